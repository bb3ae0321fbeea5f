/* Where a process's findings, figures and messages go: to `wavestep exec`, or else to standard error. */
#ifndef DRIVERS_COMMON_JOURNAL_H
#define DRIVERS_COMMON_JOURNAL_H

#include <jansson.h>
#include <stdbool.h>

void journal_dispatch(const char *kernel, const json_t *report, bool checked);
/* Counts an event of this name, and returns how many came before it. */
json_int_t journal_count(const char *topic, const char *name);

#endif
