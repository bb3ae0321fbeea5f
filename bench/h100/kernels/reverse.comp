#version 450
// Puts runs of 1024 in bit-reversed order, `iters` runs a workgroup.
// VARIANT: 0 scattered stores   1 scattered loads   2 through the LDS   3 through padded LDS
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Src { uint src[]; };
layout(binding = 1) writeonly buffer Dst { uint dst[]; };
layout(push_constant) uniform Params { uint iters; };
shared uint run[1056];
#define AT(i) run[VARIANT == 3 ? (i) + (i) / 32 : (i)]

void main() {
    for (uint i = 0; i < iters; i++) {
        uint base = (gl_WorkGroupID.x * iters + i) * 1024;
        for (uint k = 0; k < 4; k++) {
            uint at = k * 256 + gl_LocalInvocationID.x, other = bitfieldReverse(at) >> 22;
#if VARIANT == 0
            dst[base + other] = src[base + at];
#elif VARIANT == 1
            dst[base + at] = src[base + other];
#else
            AT(other) = src[base + at];
#endif
        }
#if VARIANT >= 2
        barrier();
        for (uint k = 0; k < 4; k++) dst[base + k * 256 + gl_LocalInvocationID.x] = AT(k * 256 + gl_LocalInvocationID.x);
        barrier();
#endif
    }
}
