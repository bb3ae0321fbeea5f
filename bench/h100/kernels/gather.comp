#version 450
// Loads or atomics at `stride` words between lanes, or with HASHED at random, within `mask` + 1 words.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Src { uint src[]; };
layout(binding = 1) buffer Dst { uint dst[]; };
layout(push_constant) uniform Params { uint iters; uint stride; uint mask; };

void main() {
    uint id = gl_GlobalInvocationID.x, sum = 0, at = id * stride;
#if HASHED
    at = id * 2654435761u;
    at = (at ^ at >> 15) * 2246822519u >> 8;
#endif
    for (uint i = 0; i < iters; i++) {
#if ATOMIC
        atomicAdd(dst[at + 32 * i & mask], 1);
#else
        sum += src[at + 32 * i & mask];
#endif
    }
    if (sum == 1) dst[0] = sum;
}
