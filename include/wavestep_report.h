/* libwavestep: comparing runs. */
#ifndef WAVESTEP_REPORT_H
#define WAVESTEP_REPORT_H

#include "wavestep.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Runs each launch, timed, with the options of the same index, and explains how the runs differ. A launch may
 * be listed more than once. One that does not fit its device is a row of the report, not an error. The first
 * options' "html" says where to write the page, and they tell the progress. */
ws_report *ws_launch_compare(ws_launch *const *launches, const ws_options *const *options, size_t count,
                             ws_error *error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
