/* A device file, and a timed run on it. */
#include <string.h>

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) // NOLINT
{
    static ws_launch *launch;
    ws_error error;

    if (!launch && !(launch = ws_launch_open("local_sum.clspv.yaml", &error)))
        abort();
    /* Keeps `extends` to the files of its own directory. */
    if (memchr(data, '/', size) || memchr(data, '\\', size))
        return 0;
    ws_options *options = fuzz_options();
    if (ws_options_set(options, "device", fuzz_file(data, size, ".yaml"), &error))
        ws_report_free(ws_launch_run(launch, options, &error));
    ws_options_free(options);
    return 0;
}
