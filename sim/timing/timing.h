/* The timed pass. It runs the dispatch a second time, on copies of the buffers, with the modelled SIMDs
 * choosing the waves. So results and findings never depend on it. */
#ifndef SIM_TIMING_TIMING_H
#define SIM_TIMING_TIMING_H

#include "sim/fit.h"
#include "sim/report.h"

/* Before the untimed run, while the buffers still have their initial contents. */
struct timing *timing_prepare(const ws_dispatch *dispatch, const ws_options *options, const struct fit *fit,
                              ws_error *error);
/* Only after an untimed run that finished. Adds the cycles and their causes to the report. */
bool timing_run(struct timing *timing, ws_report *report, ws_error *error);
void timing_free(struct timing *timing);

#endif
