/* How `wavestep exec` and the drivers in the program's processes talk to each other.
 *
 * Settings go down as environment variables, which a user may also set by hand. Each flag of `exec` is one:
 * --step-limit is WAVESTEP_STEP_LIMIT. The values of a repeated flag are separated by newlines.
 *
 * Reports come back through the journal, a file to which every process appends one JSON object a line, each
 * in one write. So nothing is lost when the program crashes, forks or closes its descriptors.
 *
 *   {"finding": {...}, "key": "...", "kernel": "..."}   the first time that a process meets a finding
 *   {"kernel": "...", "wave": 32, "groups": 4, "instructions": 99, "cycles": 1234, "checked": true,
 *    "ok": true, "keys": ["..."]}                       a dispatch, with the keys of its findings
 *   {"message": "..."}                                  from session_say
 */
#ifndef DRIVERS_COMMON_SETTINGS_H
#define DRIVERS_COMMON_SETTINGS_H

#include <stdbool.h>

#define JOURNAL_VARIABLE "WAVESTEP_JOURNAL"
#define KERNEL_VARIABLE "WAVESTEP_KERNEL"
#define CAPTURE_VARIABLE "WAVESTEP_CAPTURE"
#define CAPTURE_LIMIT_VARIABLE "WAVESTEP_CAPTURE_LIMIT"
#define MODE_VARIABLE "WAVESTEP_MODE"
#define WAVE_VARIABLE "WAVESTEP_WAVE"
#define DEVICE_VARIABLE "WAVESTEP_DEVICE"

struct setting_variable {
    const char *flag, *variable;
    enum setting_kind { SETTING_PLAIN, SETTING_OPTION } kind; /* an option goes to ws_options_set */
    bool repeats;
};

static const struct setting_variable setting_variables[] = {
    {"device", DEVICE_VARIABLE, SETTING_OPTION, false},
    {"wave", WAVE_VARIABLE, SETTING_OPTION, false},
    {"mode", MODE_VARIABLE, SETTING_OPTION, false},
    {"schedule", "WAVESTEP_SCHEDULE", SETTING_OPTION, false},
    {"step-limit", "WAVESTEP_STEP_LIMIT", SETTING_OPTION, false},
    {"threads", "WAVESTEP_THREADS", SETTING_OPTION, false},
    {"suppress", "WAVESTEP_SUPPRESS", SETTING_OPTION, true},
    {"kernel", KERNEL_VARIABLE, SETTING_PLAIN, true},
    {"capture", CAPTURE_VARIABLE, SETTING_PLAIN, false},
    {"capture-limit", CAPTURE_LIMIT_VARIABLE, SETTING_PLAIN, false},
};

#endif
