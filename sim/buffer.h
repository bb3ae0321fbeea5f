/* Device memory. */
#ifndef SIM_BUFFER_H
#define SIM_BUFFER_H

#include "base/error.h"

struct ws_buffer {
    uint8_t *data;
    size_t size;
    bool owned;
};

#endif
