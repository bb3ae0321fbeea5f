#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_clustered : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Input { uint src[]; };
layout(binding = 1) buffer Product { uint product[]; };
layout(binding = 2) buffer Common { uint in_all[]; };
shared uint t[64];

void main() {
    uint n = gl_GlobalInvocationID.x;
    bool inside = n < src.length();
    uint x = inside ? src[n] : 1u, part = subgroupMul(x);
    uint bits = subgroupAnd(inside ? x : ~0u);
    if (subgroupElect()) {
        t[gl_SubgroupID] = part;
        atomicAnd(in_all[0], bits);
    }
    barrier();
    if (gl_LocalInvocationIndex == 0) {
        uint all = 1;
        for (uint w = 0; w < gl_NumSubgroups; w++)
            all *= t[w];
        product[gl_WorkGroupID.x] = all;
    }
}
/*
groups: 2
args: {src: {count: 100}, product: {count: 2}, in_all: {count: 1, fill: 0xffffffff}}
expect: {product: {reduce: product, of: src, segment: 64}, in_all: {reduce: and, of: src}}
faults:
- [reduction, ": 1u", ": 0u"]
- [reduction, "~0u", "0xffffu"]
- [reduction, "all = 1", "all = part"]
- [reduction, "atomicAnd", "atomicMin"]
*/
