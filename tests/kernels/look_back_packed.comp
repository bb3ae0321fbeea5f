#version 450
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer Input { uint src[]; };
layout(binding = 1) buffer Output { uint dst[]; };
layout(binding = 2) coherent buffer State { uint ticket; uint state[]; };
const uint OWN = 1u << 30, PREFIX = 2u << 30, VALUE = OWN - 1u;
shared uint t[32], tile, before;

void main() {
    uint i = gl_LocalInvocationIndex, sum = 0;
    if (i == 0)
        tile = atomicAdd(ticket, 1u);
    barrier();
    t[i] = src[tile * 32 + i];
    barrier();
    for (uint k = 0; k <= i; k++)
        sum += t[k];
    if (i == 31) {
        uint prefix = 0;
        atomicExchange(state[tile], OWN | sum);
        for (int back = int(tile) - 1; back >= 0;) {
            uint seen = atomicOr(state[back], 0u);
            if (seen < OWN)
                continue;
            prefix += seen & VALUE;
            back = (seen & PREFIX) != 0u ? -1 : back - 1;
        }
        atomicExchange(state[tile], PREFIX | (prefix + sum));
        before = prefix;
    }
    barrier();
    dst[tile * 32 + i] = before + sum;
}
/*
groups: 6
args: {src: {count: 192}, dst: {count: 192}, state: {count: 6}}
expect: {dst: {scan: sum, of: src}}
verdict: untraced
faults:
- [reduction, "? -1 : back - 1", "? back - 1 : back - 1"]
- [reduction, "PREFIX | (prefix + sum)", "PREFIX | sum"]
- [reduction, "(seen & PREFIX) != 0u", "true"]
*/
