#version 450
// Softmax over rows of 512, `iters` rows for each workgroup, wave or invocation.
// VARIANT: 0 a row a workgroup, by LDS trees   1 a row a wave   2 a row an invocation
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Src { float src[]; };
layout(binding = 1) writeonly buffer Dst { float dst[]; };
layout(push_constant) uniform Params { uint iters; uint columns; };
#define TEAM (VARIANT == 0 ? 128 : VARIANT == 1 ? 32 : 1)
shared float part[128];

float combine(float v, bool adds) {
#if VARIANT == 0
    uint t = gl_LocalInvocationID.x;
    barrier();
    part[t] = v;
    barrier();
    for (uint s = 64; s > 0; s >>= 1) {
        if (t < s) part[t] = adds ? part[t] + part[t + s] : max(part[t], part[t + s]);
        barrier();
    }
    return part[0];
#elif VARIANT == 1
    return adds ? subgroupAdd(v) : subgroupMax(v);
#else
    return v;
#endif
}

void main() {
    uint lane = gl_LocalInvocationID.x % TEAM;
    for (uint i = 0; i < iters; i++) {
        uint row = (gl_GlobalInvocationID.x / TEAM * iters + i) * columns;
        float top = -1e30, sum = 0.0;
        for (uint k = lane; k < columns; k += TEAM) top = max(top, src[row + k]);
        top = combine(top, false);
        for (uint k = lane; k < columns; k += TEAM) sum += exp(src[row + k] - top);
        sum = combine(sum, true);
        for (uint k = lane; k < columns; k += TEAM) dst[row + k] = exp(src[row + k] - top) / sum;
    }
}
