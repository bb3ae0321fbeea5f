#version 450
// Prefix sums of 256 values at a time, `iters` runs a workgroup.
// VARIANT: 0 Hillis-Steele   1 Blelloch   2 Blelloch with padding   3 subgroup scans   4 shuffles
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Src { uint src[]; };
layout(binding = 1) writeonly buffer Dst { uint dst[]; };
layout(push_constant) uniform Params { uint iters; };
shared uint part[264];
#if VARIANT == 2
#define AT(i) part[(i) + (i) / 32]
#else
#define AT(i) part[i]
#endif

void main() {
    uint t = gl_LocalInvocationID.x;
    for (uint i = 0; i < iters; i++) {
        uint p = (gl_WorkGroupID.x * iters + i) * 256 + t, v = src[p];
#if VARIANT == 0
        for (uint s = 1; s < 256; s *= 2) {
            part[t] = v;
            barrier();
            if (t >= s) v += part[t - s];
            barrier();
        }
#elif VARIANT <= 2
        AT(t) = t == 255 ? 0 : v;
        for (uint s = 1; s < 128; s *= 2) {
            barrier();
            uint at = 2 * s * (t + 1) - 1;
            if (at < 256) AT(at) += AT(at - s);
        }
        barrier();
        if (t == 0) AT(255) = 0;
        for (uint s = 128; s > 0; s >>= 1) {
            barrier();
            uint at = 2 * s * (t + 1) - 1;
            if (at < 256) {
                uint low = AT(at - s);
                AT(at - s) = AT(at);
                AT(at) += low;
            }
        }
        barrier();
        v += AT(t);
#else
#if VARIANT == 3
        v = subgroupInclusiveAdd(v);
#else
        for (uint s = 1; s < 32; s *= 2) {
            uint below = subgroupShuffleUp(v, s);
            if (gl_SubgroupInvocationID >= s) v += below;
        }
#endif
        if (gl_SubgroupInvocationID == 31) part[gl_SubgroupID] = v;
        barrier();
        for (uint w = 0; w < gl_SubgroupID; w++) v += part[w];
        barrier();
#endif
        dst[p] = v;
    }
}
