/* The formats that `wavestep check` writes for CI. Both take the reports of all its launch files. */
#ifndef CLI_CHECK_H
#define CLI_CHECK_H

#include "cli/cli.h"

bool write_sarif(const char *path, const json_t *reports, ws_error *error);
bool write_junit(const char *path, const json_t *reports, ws_error *error);

#endif
