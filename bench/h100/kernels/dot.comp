#version 450
// A dot product for each of `iters` tiles of 1024 a workgroup.
// VARIANT: 0 an LDS tree   1 shuffles, then an LDS atomic   2 subgroupAdd twice   3 one invocation adds all
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Src { uvec4 src[]; };
layout(binding = 1) writeonly buffer Dst { uint dst[]; };
layout(push_constant) uniform Params { uint iters; };
shared uint part[256];

void main() {
    uint t = gl_LocalInvocationID.x;
    for (uint i = 0; i < iters; i++) {
        uint n = gl_WorkGroupID.x * iters + i;
        uvec4 v = src[n * 256 + t];
        uint sum = v.x * v.y + v.z * v.w;
#if VARIANT == 0
        part[t] = sum;
        for (uint s = 128; s > 0; s /= 2) {
            barrier();
            if (t < s) part[t] = sum += part[t + s];
        }
#elif VARIANT == 1
        if (t == 0) part[0] = 0;
        barrier();
        for (uint s = 16; s > 0; s /= 2) sum += subgroupShuffleXor(sum, s);
        if (t % 32 == 0) atomicAdd(part[0], sum);
        barrier();
        if (t == 0) sum = part[0];
#elif VARIANT == 2
        sum = subgroupAdd(sum);
        if (subgroupElect()) part[gl_SubgroupID] = sum;
        barrier();
        if (gl_SubgroupID == 0) sum = subgroupAdd(t < 8 ? part[t] : 0);
#else
        part[t] = sum;
        barrier();
        if (t == 0)
            for (uint k = 1; k < 256; k++) sum += part[k];
#endif
        if (t == 0) dst[n] = sum;
        barrier();
    }
}
