#version 450
// Reads or writes a buffer once, `iters` vectors an invocation: how much of it stays in L2.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Src { uvec4 src[]; };
layout(binding = 1) writeonly buffer Dst { uvec4 dst[]; };
layout(push_constant) uniform Params { uint iters; };

void main() {
    uvec4 sum = uvec4(0);
    for (uint i = 0; i < iters; i++) {
        uint p = i * gl_NumWorkGroups.x * 256 + gl_GlobalInvocationID.x;
#if VARIANT == 0
        sum += src[p];
#else
        dst[p] = VARIANT == 1 ? uvec4(p) : src[p];
#endif
    }
    if (sum == uvec4(1)) dst[0] = src[0];
}
