#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Input { float src[]; };
layout(binding = 1) writeonly buffer Output { float dst[]; };
shared uint best;

uint ordered(float x) {
    uint bits = floatBitsToUint(x);
    return (bits & 0x80000000u) != 0u ? ~bits : bits | 0x80000000u;
}

void main() {
    if (gl_LocalInvocationIndex == 0)
        best = 0u;
    barrier();
    atomicMax(best, ordered(src[gl_GlobalInvocationID.x]));
    barrier();
    if (gl_LocalInvocationIndex == 0)
        dst[gl_WorkGroupID.x] = uintBitsToFloat(best >= 0x80000000u ? best ^ 0x80000000u : ~best);
}
/*
groups: 2
args: {src: {count: 128}, dst: {count: 2}}
expect: {dst: {reduce: max, of: src, segment: 64}}
verdict: untraced
faults:
- [reduction, "? ~bits :", "? bits ^ 0x80000000u :"]
- [reduction, "atomicMax(", "if (gl_LocalInvocationIndex != 37) atomicMax("]
*/
