/* Directories that wavestep makes: private ones for intermediate files, and those that it is told to fill. */
#ifndef BASE_SCRATCH_H
#define BASE_SCRATCH_H

#include "base/error.h"

char *scratch_create(ws_error *error);
/* Removes it with all that is in it, and frees the name. NULL is harmless. */
void scratch_remove(char *directory);

/* Also makes its parents. One that exists will do. */
bool directory_create(const char *path, ws_error *error);

#endif
