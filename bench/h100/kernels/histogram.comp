#version 450
// Counts hashed values in BINS bins, `iters` values an invocation.
// VARIANT: 0 global atomics   1 LDS atomics   2 LDS atomics that add a weight
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Src { uint src[]; };
layout(binding = 1) buffer Dst { uint dst[]; };
layout(push_constant) uniform Params { uint iters; };
shared uint bins[BINS];

void main() {
    uint t = gl_LocalInvocationID.x;
#if VARIANT > 0
    for (uint b = t; b < BINS; b += 256) bins[b] = 0;
    barrier();
#endif
    for (uint i = 0; i < iters; i++) {
        uint v = src[(gl_WorkGroupID.x * iters + i) * 256 + t] * 2654435761u;
        v = (v ^ v >> 15) * 2246822519u >> 16;
#if VARIANT == 0
        atomicAdd(dst[v % BINS], 1);
#elif VARIANT == 1
        atomicAdd(bins[v % BINS], 1);
#else
        atomicAdd(bins[v % BINS], v >> 12);
#endif
    }
#if VARIANT > 0
    barrier();
    for (uint b = t; b < BINS; b += 256) atomicAdd(dst[b], bins[b]);
#endif
}
