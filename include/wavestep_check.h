/* Validating a launch file across wave widths and schedules. */
#ifndef WAVESTEP_CHECK_H
#define WAVESTEP_CHECK_H

#include "wavestep.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Runs the launch at each width of the option "waves" and under several schedules, compares the results, and
 * traces its claims. The report holds the findings of all the runs. */
ws_report *ws_launch_check(ws_launch *launch, const ws_options *options, ws_error *error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
