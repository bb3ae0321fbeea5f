#version 450
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Input { float src[]; };
layout(binding = 1) buffer Output { float dst[]; };
shared uint where[64];

void main() {
    uint i = gl_LocalInvocationIndex;
    where[i] = gl_GlobalInvocationID.x;
    for (uint d = 32; d > 0; d /= 2) {
        barrier();
        if (i < d && src[where[i + d]] >= src[where[i]])
            where[i] = where[i + d];
    }
    if (i == 0)
        dst[gl_WorkGroupID.x] = src[where[0]];
}
/*
groups: 2
args: {src: {count: 128}, dst: {count: 2}}
expect: {dst: {reduce: max, of: src, segment: 64}}
verdict: this-input
faults:
- [reduction, "where[i] = where[i + d]", "where[i] = gl_GlobalInvocationID.x + d"]
*/
