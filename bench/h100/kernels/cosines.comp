#version 450
// The cosine transform of runs of 32, `iters` values an invocation.
// VARIANT: 0 computes the cosines   1 takes them from the LDS   2 as 1, with the inputs by shuffles
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Src { float src[]; };
layout(binding = 1) writeonly buffer Dst { float dst[]; };
layout(push_constant) uniform Params { uint iters; };
shared float table[32][32], run[256];

void main() {
    uint t = gl_LocalInvocationID.x, lane = t % 32;
    for (uint k = 0; k < 4; k++) table[t / 32 + 8 * k][lane] = cos(float((2 * (t / 32 + 8 * k) + 1) * lane) * 0.0490874);
    for (uint i = 0; i < iters; i++) {
        uint p = (gl_WorkGroupID.x * iters + i) * 256 + t;
        float own = src[p], sum = 0.0;
        run[t] = own;
        barrier();
        for (uint k = 0; k < 32; k++)
            sum += (VARIANT == 2 ? subgroupShuffle(own, k) : run[t - lane + k]) *
                   (VARIANT == 0 ? cos(float((2 * k + 1) * lane) * 0.0490874) : table[k][lane]);
        dst[p] = sum;
        barrier();
    }
}
