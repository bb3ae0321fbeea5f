#version 450
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 96) in;
layout(binding = 0) readonly buffer Input { float src[]; };
layout(binding = 1) buffer Output { float dst[]; };
shared float t[96];

void main() {
    uint n = gl_GlobalInvocationID.x, count = subgroupAdd(1u);
    float low = n < 150 ? src[n] : 1e20;
    for (uint d = gl_SubgroupSize / 2; d > 0; d /= 2) {
        float above = subgroupShuffleDown(low, d);
        if (gl_SubgroupInvocationID + d < count)
            low = -max(-low, -above);
    }
    if (subgroupElect())
        t[gl_SubgroupID] = low;
    barrier();
    if (gl_LocalInvocationIndex == 0) {
        for (uint w = 1; w < gl_NumSubgroups; w++)
            low = min(low, t[w]);
        dst[gl_WorkGroupID.x] = low;
    }
}
/*
groups: 2
args: {src: {count: 150}, dst: {count: 2}}
expect: {dst: {reduce: min, of: src, segment: 96}}
verdict: untraced
faults:
- [inactive-lane, "d < count", "d < gl_SubgroupSize", "dst[", "ShuffleDown"]
- [reduction, "-max(", "-min("]
*/
