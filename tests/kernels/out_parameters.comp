#version 450
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_quad : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Input { int src[]; };
layout(binding = 1) buffer Output { int dst[]; };
shared int seen[64];

bool fetch(uint at, out int value) {
    if (at >= 50)
        return false;
    value = src[at];
    return true;
}

void main() {
    uint i = gl_LocalInvocationIndex;
    int value;
    bool found = fetch(i, value);
    seen[i] = value;
    barrier();
    int across = subgroupQuadSwapHorizontal(value);
    bool both = found && (i ^ 1u) < 50;
    dst[i] = subgroupAny(found && value < 0) ? -1 : both ? across + seen[i ^ 1u] : 0;
}
/*
groups: 1
waves: 4,32,128
args: {src: {count: 50, fill: iota}, dst: {count: 64}}
faults:
- [uninitialized, "found && value < 0", "value < 0", "dst[i]"]
- [inactive-lane, "across = subgroupQuadSwapHorizontal(value)", "across = 0; if (i % 3 != 0) across = subgroupQuadSwapHorizontal(value)", "dst[i]", "Quad"]
*/
