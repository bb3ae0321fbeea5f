#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Input { uint src[]; };
layout(binding = 1) buffer Output { uint dst[]; };
#define SHARED(scope, order) gl_Scope##scope, gl_StorageSemanticsShared, gl_Semantics##order
shared uint parcel[256], posted;

void main() {
    uint i = gl_LocalInvocationIndex;
    if (i == 0)
        posted = 0u;
    controlBarrier(gl_ScopeWorkgroup, SHARED(Workgroup, AcquireRelease));
    if (i < 128) {
        parcel[i] = src[i];
        controlBarrier(gl_ScopeSubgroup, SHARED(Subgroup, AcquireRelease));
        if (subgroupElect())
            atomicAdd(posted, gl_SubgroupSize, SHARED(Workgroup, Release));
    } else {
        while (atomicLoad(posted, SHARED(Workgroup, Acquire)) < 128u) {}
        dst[i - 128] = parcel[255 - i];
    }
}
/*
groups: 1
args: {src: {count: 128, fill: iota}, dst: {count: 128}}
faults:
- [data-race, "controlBarrier(gl_ScopeSubgroup, SHARED(Subgroup, AcquireRelease));", "", "parcel["]
- [data-race, "SHARED(Workgroup, Release)", "gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsRelease", "parcel["]
- [data-race, "SHARED(Workgroup, AcquireRelease)", "SHARED(Subgroup, AcquireRelease)", "posted"]
- [data-race, "SHARED(Workgroup, AcquireRelease)", "gl_ScopeWorkgroup, 0, 0", "posted"]
- [hang, "posted, gl_SubgroupSize", "posted, 32u", "while ("]
*/
