/* libwavestep: what a device is, and how much it holds. */
#ifndef WAVESTEP_TIMING_H
#define WAVESTEP_TIMING_H

#include "wavestep.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* What `wavestep devices NAME --json` prints: the keys of a device file, such as "name", "waves",
 * "compute_units", "clock_mhz", "max_group_items", "max_group_lds_bytes" and "l2": {"bytes", ...}. */
char *ws_device_json(const ws_device *device);
/* What `wavestep occupancy --json` prints, for the options' device, wave and placement. */
char *ws_occupancy_json(const ws_options *options, uint32_t group_items, uint32_t vgprs, uint32_t sgprs,
                        uint32_t lds_bytes, ws_error *error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
