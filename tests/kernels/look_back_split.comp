#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer Input { float src[]; };
layout(binding = 1) buffer Output { float dst[]; };
layout(binding = 2) devicecoherent buffer Values { vec2 posted[]; };
layout(binding = 3) buffer Flags { uint ticket; uint flag[]; };
#define ORDER(how) gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_Semantics##how
shared float t[32], before;
shared uint tile;

void main() {
    uint i = gl_LocalInvocationIndex;
    if (i == 0)
        tile = atomicAdd(ticket, 1u, gl_ScopeQueueFamily, 0, 0);
    barrier();
    t[i] = src[tile * 32 + i];
    barrier();
    float sum = 0, prefix = 0;
    for (uint k = 0; k <= i; k++)
        sum += t[k];
    if (i == 31) {
        posted[tile].x = sum;
        atomicStore(flag[tile], 1u, ORDER(Release));
        for (uint back = tile; back > 0;) {
            uint state = atomicLoad(flag[back - 1], ORDER(Acquire));
            if (state == 2u) {
                prefix += posted[back - 1].y;
                break;
            }
            if (state == 1u)
                prefix += posted[--back].x;
        }
        posted[tile].y = prefix + sum;
        atomicStore(flag[tile], 2u, ORDER(Release));
        before = prefix;
    }
    barrier();
    dst[tile * 32 + i] = before + sum;
}
/*
groups: 6
args: {src: {count: 192}, dst: {count: 192}, posted: {count: 12}, flag: {count: 6}}
expect: {dst: {scan: sum, of: src}}
faults:
- [data-race, "ORDER(Acquire)", "gl_ScopeQueueFamily, 0, 0", "posted["]
- [data-race, "flag[tile], 1u, ORDER(Release)", "flag[tile], 1u, gl_ScopeQueueFamily, 0, 0", "posted["]
- [data-race, "posted[tile].y = prefix + sum;", "posted[tile] = vec2(sum, prefix + sum);", "posted["]
- [reduction, "prefix += posted[--back].x", "prefix = posted[--back].x"]
*/
