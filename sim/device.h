/* A device is only data, read from a YAML file. Code never asks for one by name. */
#ifndef SIM_DEVICE_H
#define SIM_DEVICE_H

#include "base/arena.h"

struct ws_device {
    struct arena arena;
    const char *name, *description;
    uint32_t widths; /* the wave widths that it has, or-ed together */
    uint32_t max_group_items, max_group_lds_bytes;
    uint32_t resident_groups;
};

#endif
