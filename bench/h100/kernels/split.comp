#version 450
// One pass of a radix sort: moves the even keys of 256 before the odd, `iters` runs a workgroup.
// VARIANT: 0 a scan in the LDS   1 ballots
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Src { uint src[]; };
layout(binding = 1) writeonly buffer Dst { uint dst[]; };
layout(push_constant) uniform Params { uint iters; };
shared uint counts[2][256];

void main() {
    uint t = gl_LocalInvocationID.x;
    for (uint i = 0; i < iters; i++) {
        uint base = (gl_WorkGroupID.x * iters + i) * 256, key = src[base + t] * 2654435761u >> 9, odd = key & 1;
        uint before = 0, all = 0;
#if VARIANT == 0
        uint side = 0;
        counts[0][t] = odd;
        barrier();
        for (uint s = 1; s < 256; s *= 2, side ^= 1) {
            counts[side ^ 1][t] = counts[side][t] + (t >= s ? counts[side][t - s] : 0);
            barrier();
        }
        before = counts[side][t] - odd;
        all = counts[side][255];
#else
        uvec4 votes = subgroupBallot(odd != 0);
        if (gl_SubgroupInvocationID == 0) counts[0][gl_SubgroupID] = subgroupBallotBitCount(votes);
        barrier();
        for (uint w = 0; w < 8; w++) {
            if (w < gl_SubgroupID) before += counts[0][w];
            all += counts[0][w];
        }
        before += subgroupBallotExclusiveBitCount(votes);
#endif
        dst[base + (odd != 0 ? 256 - all + before : t - before)] = key;
        barrier();
    }
}
