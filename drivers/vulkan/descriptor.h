/* Descriptor sets and their layouts.
 *
 * A table is one block without pointers into itself: a header, the bindings in order of number, then their
 * descriptors. A layout holds a blank one with its immutable samplers filled in, and a set begins as a copy
 * of that. Descriptors hold values and no handles, so nothing here minds what is destroyed afterwards. */
#ifndef DRIVERS_VULKAN_DESCRIPTOR_H
#define DRIVERS_VULKAN_DESCRIPTOR_H

#include "drivers/vulkan/image.h"

/* An inline uniform block's bytes take the place of as many of these as they need. */
struct descriptor {
    union {
        struct range buffer;
        struct view view;
    };
    ws_sampler sampler;
    bool is_written;
};

struct binding {
    uint32_t number;
    VkDescriptorType type;
    uint32_t count; /* of descriptors, or of an inline uniform block's bytes */
    uint32_t first_descriptor, first_dynamic_offset;
    bool has_immutable_samplers, has_variable_count;
};

struct descriptor_table {
    size_t size;
    uint64_t layout_hash; /* of a blank table for pushing, so equal for layouts that are defined alike */
    uint32_t binding_count, dynamic_offset_count;
    struct binding bindings[];
};

struct VkDescriptorSetLayout_T {
    struct object object;
    struct descriptor_table *table;
    bool is_pushed;
};

struct VkDescriptorSet_T {
    struct object object;
    VkDescriptorSet next, *link; /* among its pool's */
    struct descriptor_table *table;
};

/* Sets and kernels know their own shapes, so a pipeline layout is needed only to push descriptors. */
struct VkPipelineLayout_T {
    struct object object;
    struct descriptor_table *pushed;
};

/* NULL where there is no such binding. */
const struct binding *table_binding(const struct descriptor_table *table, uint32_t number);
struct descriptor *table_descriptors(const struct descriptor_table *table, const struct binding *binding);
bool binding_is_dynamic(const struct binding *binding);

#endif
