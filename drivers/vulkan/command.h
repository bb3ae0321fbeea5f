/* Command buffers. Binding commands take effect as they are recorded; each of the others becomes a structure
 * that holds all that it needs, so a secondary command buffer's can simply join the primary's list. */
#ifndef DRIVERS_VULKAN_COMMAND_H
#define DRIVERS_VULKAN_COMMAND_H

#include "base/arena.h"
#include "drivers/vulkan/device.h"

/* The first member of each command's structure. */
struct command {
    /* Gets that structure. False where the command must wait, and be run again. */
    bool (*run)(VkQueue queue, const void *arguments);
};

struct bound_set {
    const struct descriptor_table *table;
    const uint32_t *dynamic_offsets;
};

struct compute_state {
    VkPipeline pipeline;
    struct bound_set sets[MAX_SETS];
    uint8_t push_constants[MAX_PUSH_BYTES];
};

struct VkCommandBuffer_T {
    struct object object;
    VkCommandBuffer next, *link; /* among its pool's */
    struct arena arena;
    const struct command **commands;
    size_t command_count, command_capacity;
    struct compute_state state;
    const struct descriptor_table *pushed; /* the latest */
    VkResult result;                       /* the first failure, for vkEndCommandBuffer to return */
};

/* A copy that lasts as long as the recording, or NULL after noting the failure. */
void *command_copy(VkCommandBuffer commands, const void *bytes, size_t size);
void command_record(VkCommandBuffer commands, const void *command, size_t size);
#define RECORD(commands, type, ...) command_record(commands, &(struct type){__VA_ARGS__}, sizeof(struct type))
void refuse_command(VkCommandBuffer commands, const char *what);

#endif
