/* The cycles of a timed run, for people. */
#ifndef CLI_PRINT_TIMING_H
#define CLI_PRINT_TIMING_H

#include <jansson.h>

/* Prints nothing for a dispatch that was not timed. */
void print_timing(const json_t *dispatch);

#endif
