/* Device memory and buffers. */
#ifndef DRIVERS_VULKAN_MEMORY_H
#define DRIVERS_VULKAN_MEMORY_H

#include "drivers/vulkan/device.h"

struct VkDeviceMemory_T {
    struct object object;
    uint64_t id;
    uint8_t *data;
    size_t size;
    ws_buffer *buffer;
    uint8_t *pages; /* for host_writes.c */
    atomic_bool was_mapped;
    VkDeviceMemory next_freed;
};

/* Descriptors and commands may outlive the memory that they name, so they hold its id and no pointer. */
struct range {
    uint64_t memory; /* 0 for none */
    VkDeviceSize offset, size;
};

/* A range whose memory is there, until the running command ends. */
struct span {
    VkDeviceMemory memory;
    size_t offset, size;
};

struct VkBuffer_T {
    struct object object;
    struct range range;
    bool has_address;
    uint32_t slot;
    VkBuffer next_addressed;
};

/* `size` may be VK_WHOLE_SIZE. What does not lie within the whole has no memory. */
struct range range_part(struct range whole, VkDeviceSize offset, VkDeviceSize size);
/* For the executor. False where the range has no memory, or that has been freed. */
bool range_resolve(VkDevice device, struct range range, struct span *span);
/* The same, but failing loses the device. */
bool range_require(VkDevice device, struct range range, const char *command, struct span *span);

static inline uint8_t *span_data(struct span span)
{
    return span.memory->data + span.offset;
}

/* Both keep track of which bytes have been written. */
void span_define(struct span span);
bool span_copy(struct span target, struct span source, ws_error *error);

void describe_memory_needs(VkDeviceSize size, VkMemoryRequirements2 *needs);
/* Makes every buffer that has a device address reachable through it. */
bool map_addressed_buffers(VkDevice device, ws_dispatch *dispatch, ws_error *error);
/* Releases what was freed during the last command. The caller holds the lock. */
void memory_collect(VkDevice device);
void memory_free_all(VkDevice device);

/* host_writes.c; the caller holds the lock. */
size_t host_writes_page_count(size_t memory_size);
void host_writes_watch(struct span mapped);
void host_writes_gather(struct span used);

#endif
