#include "sim/buffer.h"

#include <stdlib.h>

ws_buffer *ws_buffer_create(void *memory, size_t size, ws_error *error)
{
    ws_buffer *buffer = calloc(1, sizeof *buffer);
    uint8_t *data = memory || !buffer ? memory : calloc(MAX(size, 1), 1);

    if (!buffer || !data) {
        free(buffer);
        error_set(error, WS_BAD_INPUT, "out of memory for a buffer of %zu bytes", size);
        return NULL;
    }
    *buffer = (ws_buffer){data, size, !memory};
    return buffer;
}

void *ws_buffer_data(const ws_buffer *buffer)
{
    return buffer->data;
}

void ws_buffer_free(ws_buffer *buffer)
{
    if (buffer && buffer->owned)
        free(buffer->data);
    free(buffer);
}
