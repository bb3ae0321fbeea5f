/* Running the source compilers. No shell is involved. */
#ifndef LAUNCH_PROCESS_H
#define LAUNCH_PROCESS_H

#include "base/error.h"
#include "base/text.h"

bool program_is_on_path(const char *name);
/* Collects its standard output and error in `output`. Returns its exit status, above 128 for a signal,
 * or -1 with `error` set where it could not be started. */
int run_program(const char *const *arguments, struct text *output, ws_error *error);

/* A private directory for intermediate files. Removing it also removes the files directly within. */
char *scratch_create(ws_error *error);
void scratch_remove(char *directory);

#endif
