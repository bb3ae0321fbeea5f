#version 450
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Input { uint src[]; };
layout(binding = 1) buffer Output { uint dst[]; };
shared uint counts[128];

void main() {
    uint x = src[gl_LocalInvocationIndex];
    bool keep = x % 3u == 0u;
    uvec4 votes = subgroupBallot(keep);
    if (subgroupElect())
        counts[gl_SubgroupID] = subgroupBallotBitCount(votes);
    barrier();
    uint slot = subgroupBallotExclusiveBitCount(votes);
    for (uint w = 0; w < gl_SubgroupID; w++)
        slot += counts[w];
    if (keep)
        dst[slot] = x + 1;
}
/*
groups: 1
args: {src: {count: 128, fill: iota}, dst: {count: 128}}
faults:
- [wave-dependent, "subgroupBallotExclusiveBitCount(votes)", "bitCount(votes.x & ((1u << gl_SubgroupInvocationID) - 1u))"]
- [out-of-bounds, "counts[128]", "counts[4]", "counts["]
- [barrier-divergence, "    if (subgroupElect())", "    if (!keep) return; if (subgroupElect())", "barrier()"]
*/
