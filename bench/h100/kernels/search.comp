#version 450
// Finds hashed keys in a sorted table of 4096, `iters` keys an invocation.
// VARIANT: 0 bisection in global memory   1 in the LDS   2 in the LDS, by twelve fixed steps
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Src { uint src[]; };
layout(binding = 1) writeonly buffer Dst { uint dst[]; };
layout(push_constant) uniform Params { uint iters; };
#if VARIANT == 0
#define table src
#else
shared uint table[4096];
#endif

void main() {
    uint t = gl_LocalInvocationID.x;
#if VARIANT > 0
    for (uint k = t; k < 4096; k += 256) table[k] = src[k];
    barrier();
#endif
    for (uint i = 0; i < iters; i++) {
        uint p = (gl_WorkGroupID.x * iters + i) * 256 + t, key = p * 2654435761u >> 20, low = 0;
#if VARIANT == 2
        for (uint s = 2048; s > 0; s >>= 1) low += table[low + s] <= key ? s : 0;
#else
        uint high = 4096;
        while (low < high) {
            uint middle = (low + high) / 2;
            if (table[middle] < key) low = middle + 1;
            else high = middle;
        }
#endif
        dst[p] = low;
    }
}
