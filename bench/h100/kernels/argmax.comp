#version 450
// Where the largest of 256 hashed values is, `iters` runs a workgroup.
// VARIANT: 0 an LDS tree of values and places   1 LDS atomics   2 subgroupMax and a ballot
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Src { uint src[]; };
layout(binding = 1) writeonly buffer Dst { uint dst[]; };
layout(push_constant) uniform Params { uint iters; };
shared uint values[256], places[256];

void main() {
    uint t = gl_LocalInvocationID.x;
    for (uint i = 0; i < iters; i++) {
        uint n = gl_WorkGroupID.x * iters + i, v = src[n * 256 + t] * 2654435761u;
#if VARIANT == 0
        values[t] = v;
        places[t] = t;
        barrier();
        for (uint s = 128; s > 0; s >>= 1) {
            if (t < s && values[t + s] > values[t]) {
                values[t] = values[t + s];
                places[t] = places[t + s];
            }
            barrier();
        }
#else
        if (t == 0) values[0] = 0;
        barrier();
#if VARIANT == 1
        atomicMax(values[0], v);
#else
        if (subgroupBallotFindLSB(subgroupBallot(v == subgroupMax(v))) == gl_SubgroupInvocationID) atomicMax(values[0], v);
#endif
        barrier();
        if (v == values[0]) places[0] = t;
        barrier();
#endif
        if (t == 0) dst[n] = places[0];
    }
}
