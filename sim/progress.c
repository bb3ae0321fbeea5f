#include "sim/progress.h"

#include <stdatomic.h>
#include <stdlib.h>

struct progress {
    atomic_int phase;
    atomic_uint_least64_t done, total;
};

struct counter {
    struct observer observer;
    struct progress *progress;
};

struct progress *progress_create(void)
{
    return calloc(1, sizeof(struct progress));
}

void progress_begin(const ws_options *options, enum phase phase, uint64_t groups)
{
    atomic_store(&options->progress->done, 0);
    atomic_store(&options->progress->total, groups);
    atomic_store(&options->progress->phase, phase);
}

static void count_group(struct observer *self, struct workgroup *group)
{
    (void)group;
    atomic_fetch_add_explicit(&((struct counter *)self)->progress->done, 1, memory_order_relaxed);
}

static void destroy(struct observer *self)
{
    free(self);
}

void progress_observe(struct machine *machine, const ws_options *options)
{
    struct counter *counter = malloc(sizeof *counter);
    if (!counter)
        return;
    *counter = (struct counter){{.group_end = count_group, .destroy = destroy}, options->progress};
    machine_observe(machine, &counter->observer);
}

const char *ws_options_progress(const ws_options *options, uint64_t *done, uint64_t *total)
{
    static const char *const phases[] = {"loading", "running", "timing"};

    *done = atomic_load(&options->progress->done);
    *total = atomic_load(&options->progress->total);
    return phases[atomic_load(&options->progress->phase)];
}
