#version 450
// Sorts runs of 512 hashed keys in the LDS, `iters` runs a workgroup.
// VARIANT: 0 a key an invocation, half of them idle   1 a pair an invocation   2 as 1, without a branch
layout(local_size_x = VARIANT == 0 ? 512 : 256) in;
layout(binding = 0) readonly buffer Src { uint src[]; };
layout(binding = 1) writeonly buffer Dst { uint dst[]; };
layout(push_constant) uniform Params { uint iters; };
shared uint keys[512];

void main() {
    uint t = gl_LocalInvocationID.x;
    for (uint i = 0; i < iters; i++) {
        uint base = (gl_WorkGroupID.x * iters + i) * 512;
        for (uint k = 0; k < 512; k += gl_WorkGroupSize.x) keys[k + t] = src[base + k + t] * 2654435761u;
        barrier();
        for (uint size = 2; size <= 512; size *= 2) {
            for (uint s = size / 2; s > 0; s >>= 1) {
#if VARIANT == 0
                uint low = t, high = t ^ s;
                if (high > low) {
#else
                uint low = 2 * t - (t & (s - 1)), high = low + s;
                {
#endif
                    uint a = keys[low], b = keys[high];
                    bool rising = (low & size) == 0;
#if VARIANT == 2
                    keys[low] = rising ? min(a, b) : max(a, b);
                    keys[high] = rising ? max(a, b) : min(a, b);
#else
                    if (a > b == rising) {
                        keys[low] = b;
                        keys[high] = a;
                    }
#endif
                }
                barrier();
            }
        }
        for (uint k = 0; k < 512; k += gl_WorkGroupSize.x) dst[base + k + t] = keys[k + t];
    }
}
