/* wavestep exec */
#include "cli/exec.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/json.h"
#include "base/scratch.h"
#include "drivers/common/settings.h"

enum { SIGNALED_STATUS = 128, POLL_NANOSECONDS = 50 * 1000 * 1000 };

/* Blocked here, so that whatever stops the program, the table is still printed. */
static sigset_t awaited_signals(void)
{
    static const int numbers[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t set;

    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(&set, numbers[i]);
    return set;
}

static bool start_program(const struct invocation *invocation, pid_t *child, ws_error *error)
{
    sigset_t awaited = awaited_signals(), before;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;

    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &awaited, &before);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &before);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_init(&actions);
    if (invocation->json)
        posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    int failure =
        posix_spawnp(child, invocation->operands[0], &actions, &attributes, invocation->operands, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return !failure ||
           error_set(error, WS_BAD_INPUT, "cannot start %s: %s", invocation->operands[0], strerror(failure));
}

/* Returns the program's status as a shell would give it. */
static int follow_program(pid_t child, struct tally *tally, int journal)
{
    sigset_t awaited = awaited_signals();
    int status = 0;

    while (!waitpid(child, &status, WNOHANG)) {
        siginfo_t info;
        int number = sigtimedwait(&awaited, &info, &(struct timespec){.tv_nsec = POLL_NANOSECONDS});
        /* A terminal's signals have reached the program already. */
        if (number > 0 && number != SIGCHLD && info.si_code != SI_KERNEL)
            kill(child, number);
        tally_read(tally, journal);
    }
    tally_read(tally, journal);
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    fprintf(stderr, "wavestep: the program ended on signal %d (%s)\n", WTERMSIG(status),
            strsignal(WTERMSIG(status)));
    return SIGNALED_STATUS + WTERMSIG(status);
}

static int supervise(const struct invocation *invocation, pid_t child, int journal)
{
    struct tally tally = tally_start(invocation->json);

    /* Standard output is the program's. */
    if (!invocation->json)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    int program_status = follow_program(child, &tally, journal);
    int status = tally.at_fault ? WS_KERNEL_FAULT : program_status;
    if (invocation->json)
        status = print_document(invocation, json_take(tally_document(&tally, program_status)), NULL, status);
    else
        tally_print(&tally);
    tally_free(&tally);
    return status;
}

static int open_journal(ws_error *error)
{
    const char *path = getenv(JOURNAL_VARIABLE);
    int journal = path ? open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0600) : -1;

    if (journal < 0)
        error_set(error, WS_BAD_INPUT, "cannot make a temporary file: %s", strerror(errno));
    return journal;
}

static int run(const struct invocation *invocation)
{
    ws_error error;
    pid_t child;
    char *scratch = scratch_create(&error);
    int journal = scratch && prepare_environment(invocation, scratch, &error) ? open_journal(&error) : -1;
    int status = journal >= 0 && start_program(invocation, &child, &error)
                     ? supervise(invocation, child, journal)
                     : fail(invocation, &error);

    if (journal >= 0)
        close(journal);
    scratch_remove(scratch);
    return status;
}

static const struct flag flags[] = {
    FLAG_DEVICE,
    FLAG_WAVE,
    {"mode", "MODE", "fast, checked or timed (default checked, and timed where the program asks for times)",
     true},
    {"kernel", "PATTERN", "check and capture only kernels with such a name, as in 'scan_*'; may be repeated",
     false},
    {"suppress", "RULE", "findings that are intended: KIND, KIND:LINE, KIND:FILE:LINE or KIND:VARIABLE",
     true},
    {"capture", "DIR", "save each dispatch there as a launch file, with its data", false},
    {"capture-limit", "N", "save only the first N dispatches of each kernel", false},
    {"schedule", "SEED", "order of waves and workgroups: 0 by index (default), 1 reversed, others shuffled",
     true},
    FLAG_STEP_LIMIT,
    FLAG_THREADS,
    {"json", NULL, "print one JSON object; the program's own output goes to standard error", false},
    {0},
};

const struct command exec_command = {
    "exec", "-- PROGRAM [ARGS]", "Run an OpenCL or Vulkan program on wavestep, with the checks on.",
    1,      INT32_MAX,           flags,
    run};
