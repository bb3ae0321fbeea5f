#version 450
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Input { int src[]; };
layout(binding = 1) buffer Output { int dst[]; };
shared int totals[128];

void main() {
    uint lane = gl_SubgroupInvocationID;
    int sum = src[gl_GlobalInvocationID.x];
    for (uint d = 1; d < gl_SubgroupSize; d *= 2) {
        int below = subgroupShuffleUp(sum, d);
        sum += lane >= d ? below : 0;
    }
    if (lane == gl_SubgroupSize - 1)
        totals[gl_SubgroupID] = sum;
    barrier();
    for (uint w = 0; w < gl_SubgroupID; w++)
        sum += totals[w];
    dst[gl_GlobalInvocationID.x] = sum;
}
/*
groups: 2
args: {src: {count: 256}, dst: {count: 256}}
expect: {dst: {scan: sum, of: src, segment: 128}}
faults:
- [reduction, "d < gl_SubgroupSize", "d < 32"]
- [reduction, "lane >= d", "lane > d"]
- [inactive-lane, "lane >= d ? below : 0", "below", "dst[", "ShuffleUp"]
- [uninitialized, "lane == gl_SubgroupSize - 1", "lane == 31", "dst[", "totals[w]"]
*/
