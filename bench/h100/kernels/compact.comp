#version 450
// Keeps a third of the values, in any order; `iters` values an invocation.
// VARIANT: 0 a global atomic a value   1 an LDS atomic a value   2 a ballot and an LDS atomic a wave
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Src { uint src[]; };
layout(binding = 1) writeonly buffer Dst { uint dst[]; };
layout(binding = 2) buffer Counts { uint counts[]; };
layout(push_constant) uniform Params { uint iters; };
shared uint kept;

void main() {
    uint t = gl_LocalInvocationID.x, base = gl_WorkGroupID.x * iters * 256;
    if (t == 0) kept = 0;
    barrier();
    for (uint i = 0; i < iters; i++) {
        uint v = src[base + i * 256 + t] * 2654435761u;
        bool keeps = v < 0x55555555u;
#if VARIANT == 0
        if (keeps) dst[base + atomicAdd(counts[gl_WorkGroupID.x * 32], 1)] = v;
#elif VARIANT == 1
        if (keeps) dst[base + atomicAdd(kept, 1)] = v;
#else
        uvec4 votes = subgroupBallot(keeps);
        uint first = 0;
        if (subgroupElect()) first = atomicAdd(kept, subgroupBallotBitCount(votes));
        first = subgroupBroadcastFirst(first);
        if (keeps) dst[base + first + subgroupBallotExclusiveBitCount(votes)] = v;
#endif
    }
}
