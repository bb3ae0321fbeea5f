/* Running a dispatch from start to end. */
#ifndef SIM_RUN_H
#define SIM_RUN_H

#include "sim/options.h"
#include "sim/report.h"

/* Adds its findings and figures to `report`. False where the dispatch could not be run at all. */
bool run_dispatch(const ws_dispatch *dispatch, const ws_options *options, ws_report *report, ws_error *error);

#endif
