#version 450
// A box filter of radius R over a WIDTH-wide image, `iters` 32 x 8 tiles a workgroup. The source has a margin.
// VARIANT: 0 straight from global memory   1 through an LDS tile with a halo   2 as 0, with x and y swapped
layout(local_size_x = 32, local_size_y = 8) in;
layout(binding = 0) readonly buffer Src { float src[]; };
layout(binding = 1) writeonly buffer Dst { float dst[]; };
layout(push_constant) uniform Params { uint iters; };
#define PITCH (WIDTH + 32)
#if VARIANT == 1
shared float tile[8 + 2 * R][32 + 2 * R];
#endif

void main() {
#if VARIANT == 2
    uint x = gl_LocalInvocationIndex / 8, y = gl_LocalInvocationIndex % 8;
#else
    uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
#endif
    for (uint i = 0; i < iters; i++) {
        uint n = gl_WorkGroupID.x * iters + i, left = n % (WIDTH / 32) * 32, top = n / (WIDTH / 32) * 8;
        float sum = 0.0;
#if VARIANT == 1
        for (uint v = y; v < 8 + 2 * R; v += 8)
            for (uint u = x; u < 32 + 2 * R; u += 32) tile[v][u] = src[(top + v) * PITCH + left + u];
        barrier();
        for (uint v = 0; v <= 2 * R; v++)
            for (uint u = 0; u <= 2 * R; u++) sum += tile[y + v][x + u];
        barrier();
#else
        for (uint v = 0; v <= 2 * R; v++)
            for (uint u = 0; u <= 2 * R; u++) sum += src[(top + y + v) * PITCH + left + x + u];
#endif
        dst[(top + y) * WIDTH + left + x] = sum;
    }
}
