#version 450
// dst = matrix * x, with 256 columns; `iters` rows for each invocation or wave.
// VARIANT: 0 a row an invocation   1 the same, stored by columns   2 as 1, with x in the LDS   3 a row a wave
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Matrix { float matrix[]; };
layout(binding = 1) readonly buffer X { float x[]; };
layout(binding = 2) writeonly buffer Dst { float dst[]; };
layout(push_constant) uniform Params { uint iters; uint rows; uint columns; };
shared float near[256];

void main() {
    uint t = gl_LocalInvocationID.x;
#if VARIANT == 2
    near[t] = x[t];
    barrier();
#endif
    for (uint i = 0; i < iters; i++) {
        float sum = 0.0;
#if VARIANT == 3
        uint row = (gl_WorkGroupID.x * iters + i) * 8 + t / 32;
        for (uint k = t % 32; k < columns; k += 32) sum += matrix[row * columns + k] * x[k];
        sum = subgroupAdd(sum);
        if (subgroupElect()) dst[row] = sum;
#else
        uint row = (gl_WorkGroupID.x * iters + i) * 256 + t;
        for (uint k = 0; k < columns; k++)
            sum += matrix[VARIANT == 0 ? row * columns + k : k * rows + row] * (VARIANT == 2 ? near[k] : x[k]);
        dst[row] = sum;
#endif
    }
}
