#version 450
// Scales rows of 1024 to a mean square of one, `iters` rows a workgroup.
// VARIANT: 0 an LDS tree   1 subgroup sums   2 as 1, with each invocation's four values side by side
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Src { float src[]; };
layout(binding = 1) writeonly buffer Dst { float dst[]; };
layout(push_constant) uniform Params { uint iters; };
shared float part[256];

void main() {
    uint t = gl_LocalInvocationID.x;
    for (uint i = 0; i < iters; i++) {
        uint first = (gl_WorkGroupID.x * iters + i) * 1024 + (VARIANT == 2 ? 4 * t : t), step = VARIANT == 2 ? 1 : 256;
        float v[4], sum = 0.0;
        for (uint k = 0; k < 4; k++) {
            v[k] = src[first + k * step];
            sum += v[k] * v[k];
        }
#if VARIANT == 0
        part[t] = sum;
        barrier();
        for (uint s = 128; s > 0; s >>= 1) {
            if (t < s) part[t] += part[t + s];
            barrier();
        }
        sum = part[0];
#else
        sum = subgroupAdd(sum);
        if (gl_SubgroupInvocationID == 0) part[gl_SubgroupID] = sum;
        barrier();
        sum = 0.0;
        for (uint w = 0; w < 8; w++) sum += part[w];
#endif
        barrier();
        for (uint k = 0; k < 4; k++) dst[first + k * step] = v[k] * inversesqrt(sum / 1024.0 + 1e-5);
    }
}
