#include "traces/trace_file.h"

#include <stdlib.h>

struct trace_file *trace_file_open(const char *path, ws_error *error)
{
    struct trace_file *file = path_has_extension(path, ".csv") ? csv_create() : perfetto_create();
    if (!file) {
        error_out_of_memory(error);
        return NULL;
    }
    if (!output_open(&file->output, path, error)) {
        trace_file_free(file);
        return NULL;
    }
    file->write_header(file);
    return file;
}

bool trace_file_commit(struct trace_file *file, ws_error *error)
{
    if (file->write_footer)
        file->write_footer(file);
    return file->out_of_memory ? error_out_of_memory(error) : output_commit(&file->output, error);
}

void trace_file_free(struct trace_file *file)
{
    if (!file)
        return;
    if (file->release)
        file->release(file);
    output_discard(&file->output);
    free(file);
}
