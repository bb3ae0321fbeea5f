/* What the fuzz targets share. Each is a libFuzzer program; `make fuzz` builds and runs them. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size); // NOLINT

/* Writes the input into the working directory, under a name that no other process uses. */
static inline const char *fuzz_file(const uint8_t *data, size_t size, const char *extension)
{
    static char path[64];
    ws_error error;

    snprintf(path, sizeof path, "input-%ld%s", (long)getpid(), extension);
    if (!file_write(path, data, size, &error))
        abort();
    return path;
}

/* Short runs find more. */
static inline ws_options *fuzz_options(void)
{
    ws_error error;
    ws_options *options = ws_options_create(&error);
    if (!options || !ws_options_set(options, "step-limit", "3000", &error))
        abort();
    return options;
}

#endif
