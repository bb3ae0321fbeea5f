/* Images and samplers. An image is a view of a ws_buffer, so a host reads and writes it as plain memory.
 *
 * A format has Vulkan's name without "VK_FORMAT_", in either case: "r8g8b8a8_unorm", "r32_sfloat",
 * "a2b10g10r10_uint_pack32". Channels may come in any order, and besides r, g, b and a there are d (depth),
 * l (luminance), i (intensity) and x (padding). GLSL's names, such as "rgba16f", will do too. A texel
 * has 1, 2, 4, 8 or 16 bytes.
 */
#ifndef WAVESTEP_IMAGES_H
#define WAVESTEP_IMAGES_H

#include "wavestep.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Four channels, as floats or as integers, whichever the format holds. */
typedef union ws_color {
    float f[4];
    int32_t i[4];
    uint32_t u[4];
} ws_color;

/* In bytes. 0 where there is no such format, and the next two then return false. */
size_t ws_texel_size(const char *format);
bool ws_texel_pack(const char *format, const ws_color *color, void *texel);
bool ws_texel_unpack(const char *format, const void *texel, ws_color *color);

/* Where one mip level lies in the buffer, in bytes. A texel's samples lie side by side. */
typedef struct ws_image_level {
    size_t offset;
    size_t row_pitch;   /* 0 for no gaps */
    size_t slice_pitch; /* between depth slices, or between layers; 0 for no gaps */
} ws_image_level;

/* The kernel's type says how many dimensions there are. A cube has six layers, a texel buffer a width. */
typedef struct ws_image {
    const char *format;
    uint32_t width, height, depth, layers, samples, levels; /* but for the width, 0 counts as 1 */
    const ws_image_level *layout; /* one for each level; NULL where they follow one another from offset 0 */
    const char *swizzle;          /* what reads give, as four of "rgba01"; NULL for "rgba" */
} ws_image;

/* These three enums begin with Vulkan's values. */
typedef enum ws_filter { WS_FILTER_NEAREST, WS_FILTER_LINEAR } ws_filter;
typedef enum ws_address_mode {
    WS_ADDRESS_REPEAT,
    WS_ADDRESS_MIRRORED_REPEAT,
    WS_ADDRESS_CLAMP_TO_EDGE,
    WS_ADDRESS_CLAMP_TO_BORDER, /* with a border of zeros, OpenCL's CLK_ADDRESS_CLAMP */
    WS_ADDRESS_MIRROR_CLAMP_TO_EDGE,
    WS_ADDRESS_NONE /* a coordinate outside the image is a finding */
} ws_address_mode;
typedef enum ws_compare {
    WS_COMPARE_NEVER,
    WS_COMPARE_LESS,
    WS_COMPARE_EQUAL,
    WS_COMPARE_LESS_OR_EQUAL,
    WS_COMPARE_GREATER,
    WS_COMPARE_NOT_EQUAL,
    WS_COMPARE_GREATER_OR_EQUAL,
    WS_COMPARE_ALWAYS
} ws_compare;

typedef struct ws_sampler {
    ws_filter mag_filter, min_filter, mip_filter;
    ws_address_mode address[3];
    bool unnormalized; /* coordinates count texels */
    ws_color border;
    ws_compare compare; /* for the instructions that take a reference depth */
    float lod_bias, min_lod, max_lod;
} ws_sampler;

/* Both copy the description. A combined image and sampler is a WS_PARAMETER_IMAGE that takes both calls;
 * an image that has no use for a sampler ignores one. A NULL buffer leaves the element without an image. */
bool ws_dispatch_set_image(ws_dispatch *dispatch, size_t parameter, uint32_t element, ws_buffer *buffer,
                           const ws_image *image, ws_error *error);
bool ws_dispatch_set_sampler(ws_dispatch *dispatch, size_t parameter, uint32_t element,
                             const ws_sampler *sampler, ws_error *error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
