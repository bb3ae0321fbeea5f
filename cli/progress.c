/* A line on the terminal that says how far a long run has come. */
#include <inttypes.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

#include "cli/cli.h"

enum { QUIET_SECONDS = 2, REFRESH_NANOSECONDS = 250000000, SECOND = 1000000000 };

static struct {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t stop;
    bool running;
} ticker = {.lock = PTHREAD_MUTEX_INITIALIZER, .stop = PTHREAD_COND_INITIALIZER};

static void show(const ws_options *options, long seconds)
{
    uint64_t done, total;
    const char *phase = ws_options_progress(options, &done, &total);

    fprintf(stderr, "\r\033[K%s", phase);
    if (total)
        fprintf(stderr, ": %" PRIu64 " of %" PRIu64 " workgroups", done, total);
    fprintf(stderr, " (%ld s)", seconds);
}

static void *tick(void *options)
{
    struct timespec start, wake;
    bool shown = false;

    clock_gettime(CLOCK_REALTIME, &start);
    wake = (struct timespec){start.tv_sec + QUIET_SECONDS, start.tv_nsec};
    pthread_mutex_lock(&ticker.lock);
    while (ticker.running) {
        if (!pthread_cond_timedwait(&ticker.stop, &ticker.lock, &wake) || !ticker.running)
            continue;
        show(options, (long)(wake.tv_sec - start.tv_sec - (wake.tv_nsec < start.tv_nsec)));
        shown = true;
        wake.tv_sec += (wake.tv_nsec + REFRESH_NANOSECONDS) / SECOND;
        wake.tv_nsec = (wake.tv_nsec + REFRESH_NANOSECONDS) % SECOND;
    }
    pthread_mutex_unlock(&ticker.lock);
    if (shown)
        fputs("\r\033[K", stderr);
    return NULL;
}

void start_progress(const ws_options *options)
{
    if (ticker.running || !isatty(STDERR_FILENO))
        return;
    ticker.running = true;
    if (pthread_create(&ticker.thread, NULL, tick, (void *)options))
        ticker.running = false;
}

void stop_progress(void)
{
    if (!ticker.running)
        return;
    pthread_mutex_lock(&ticker.lock);
    ticker.running = false;
    pthread_cond_signal(&ticker.stop);
    pthread_mutex_unlock(&ticker.lock);
    pthread_join(ticker.thread, NULL);
}
