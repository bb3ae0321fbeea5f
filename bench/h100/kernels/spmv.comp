#version 450
// A sparse matrix of 16 to 79 entries a row, times a vector; `iters` rows for each invocation or wave.
// VARIANT: 0 a row an invocation   1 a row a wave   2 a row an invocation, stored by columns
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Columns { uint columns[]; };
layout(binding = 1) readonly buffer Values { float values[]; };
layout(binding = 2) readonly buffer X { float x[]; };
layout(binding = 3) writeonly buffer Dst { float dst[]; };
layout(push_constant) uniform Params { uint iters; uint rows; };

void main() {
    for (uint i = 0; i < iters; i++) {
#if VARIANT == 1
        uint row = (gl_WorkGroupID.x * iters + i) * 4 + gl_SubgroupID, first = gl_SubgroupInvocationID, step = 32;
#else
        uint row = (gl_WorkGroupID.x * iters + i) * 128 + gl_LocalInvocationID.x, first = 0, step = 1;
#endif
        uint entries = 16 + (row * 2654435761u >> 26);
        float sum = 0.0;
        for (uint k = first; k < entries; k += step) {
            uint at = VARIANT == 2 ? k * rows + row : row * 80 + k;
            sum += values[at] * x[columns[at] * 2654435761u >> 18];
        }
#if VARIANT == 1
        sum = subgroupAdd(sum);
        if (first == 0)
#endif
        dst[row] = sum;
    }
}
