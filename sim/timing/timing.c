#include "sim/timing/timing.h"

struct timing *timing_prepare(const ws_dispatch *dispatch, const ws_options *options, const struct fit *fit,
                              ws_error *error)
{
    (void)dispatch, (void)options, (void)fit;
    error_set(error, WS_UNIMPLEMENTED, "the timed mode is not implemented");
    return NULL;
}

bool timing_run(struct timing *timing, ws_report *report, ws_error *error)
{
    (void)timing, (void)report;
    return error_set(error, WS_UNIMPLEMENTED, "the timed mode is not implemented");
}

void timing_free(struct timing *timing)
{
    (void)timing;
}
