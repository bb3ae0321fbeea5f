/* A compute pipeline is a kernel, with how it is to run. */
#ifndef DRIVERS_VULKAN_PIPELINE_H
#define DRIVERS_VULKAN_PIPELINE_H

#include "drivers/vulkan/device.h"

struct VkPipeline_T {
    struct object object;
    ws_module *module;
    ws_kernel *kernel;
    char *default_name;
    unsigned wave;          /* 0 for the session's */
    const char *robustness; /* the value of the option "robust" */
    bool uses_addresses;
};

/* The program's own name for it, if it has given one. */
const char *pipeline_name(VkPipeline pipeline);

#endif
