#include "sim/parallel.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "sim/progress.h"
#include "sim/schedule.h"
#include "sim/sharing.h"

/* Enough shares that uneven workgroups even out, and few enough that each covers whole pages. */
enum { SHARES_PER_THREAD = 16 };

struct crew {
    const ws_dispatch *dispatch;
    const ws_options *options;
    const struct fit *fit;
    observer_attacher *attach;
    uint64_t share_groups;
    atomic_uint_least64_t next_group;
    atomic_bool given_up;
};

struct worker {
    struct crew *crew;
    pthread_t thread;
    struct machine *machine;
    struct sharing *sharing;
    struct findings findings;
    uint64_t steps;
};

static bool must_give_up(const struct worker *worker)
{
    return worker->findings.count || worker->findings.dropped || worker->machine->printed.length ||
           worker->machine->out_of_memory || worker->sharing->entangled;
}

/* The schedule admits workgroups in order from `admitted`, so moving that hands it the next share. */
static void run_shares(struct worker *worker, struct schedule *schedule)
{
    struct crew *crew = worker->crew;
    uint64_t count = worker->machine->group_count, share_end = 0;

    while (!must_give_up(worker) && !atomic_load_explicit(&crew->given_up, memory_order_relaxed)) {
        if (schedule->admitted == share_end && share_end < count) {
            uint64_t first = atomic_fetch_add(&crew->next_group, crew->share_groups);
            schedule->admitted = MIN(first, count);
            share_end = MIN(first + crew->share_groups, count);
        }
        struct wave *wave = schedule_next(schedule);
        if (!wave)
            return;
        wave_run(wave);
    }
}

static void *work(void *context)
{
    struct worker *worker = context;
    struct crew *crew = worker->crew;
    struct schedule schedule;

    worker->machine = machine_create(crew->dispatch, crew->fit->program, &worker->findings, &(ws_error){0});
    worker->sharing = worker->machine ? sharing_attach(worker->machine) : NULL;
    if (worker->sharing) {
        crew->attach(worker->machine, crew->options);
        progress_observe(worker->machine, crew->options);
        if (schedule_start(
                &schedule, worker->machine,
                (struct schedule_settings){.step_limit = crew->options->step_limit, .resident_groups = 1}))
            run_shares(worker, &schedule);
        schedule_stop(&schedule);
        worker->steps = schedule.steps;
    }
    if (!worker->sharing || must_give_up(worker))
        atomic_store(&crew->given_up, true);
    return NULL;
}

/* A kernel that looks at what a global atomic returns is listening to other workgroups. */
static bool may_communicate(const struct program *program)
{
    foreach_item(inst, &program->code)
        if (inst->op == OP_atomic && !(inst->flags & INST_UNUSED) && inst->detail.space != SPACE_LOCAL)
            return true;
    return false;
}

bool run_in_parallel(const ws_dispatch *dispatch, const ws_options *options, const struct fit *fit,
                     observer_attacher *attach, uint64_t *steps)
{
    uint64_t groups = dispatch_group_count(dispatch);
    unsigned count = (unsigned)MIN(options->threads, groups), started = 1;
    if (count < 2 || options->schedule_seed != SEED_IN_ORDER || may_communicate(fit->program))
        return false;

    struct crew crew = {
        dispatch, options, fit, attach, divide_up(groups, (uint64_t)count * SHARES_PER_THREAD), 0, false};
    struct worker workers[MAX_THREADS];
    struct sharing *sharings[MAX_THREADS];
    for (unsigned i = 0; i < count; i++)
        workers[i] = (struct worker){.crew = &crew};
    progress_begin(options, PHASE_RUNNING, groups);
    while (started < count && !pthread_create(&workers[started].thread, NULL, work, &workers[started]))
        started++;
    work(&workers[0]);

    *steps = 0;
    for (unsigned i = 0; i < started; i++) {
        if (i)
            pthread_join(workers[i].thread, NULL);
        sharings[i] = workers[i].sharing;
        *steps += workers[i].steps;
    }
    bool merged = !atomic_load(&crew.given_up) && sharing_merge(sharings, started);
    for (unsigned i = 0; i < started; i++) {
        machine_destroy(workers[i].machine);
        findings_free(&workers[i].findings);
    }
    return merged;
}
