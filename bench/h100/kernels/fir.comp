#version 450
// A filter of 17 taps along a line, `iters` tiles of 1024 a workgroup.
// VARIANT: 0 from global memory   1 through the LDS   2 through the LDS, four neighbours an invocation
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Src { float src[]; };
layout(binding = 1) writeonly buffer Dst { float dst[]; };
layout(push_constant) uniform Params { uint iters; };
shared float line[1024 + 16];

void main() {
    uint t = gl_LocalInvocationID.x;
    for (uint i = 0; i < iters; i++) {
        uint base = (gl_WorkGroupID.x * iters + i) * 1024;
#if VARIANT > 0
        for (uint k = 0; k < 4; k++) line[k * 256 + t] = src[base + k * 256 + t];
        if (t < 16) line[1024 + t] = src[base + 1024 + t];
        barrier();
#endif
        for (uint k = 0; k < 4; k++) {
            uint at = VARIANT == 2 ? 4 * t + k : k * 256 + t;
            float sum = 0.0;
            for (uint tap = 0; tap < 17; tap++)
                sum += float(tap + 1) * (VARIANT == 0 ? src[base + at + tap] : line[at + tap]);
            dst[base + at] = sum;
        }
#if VARIANT > 0
        barrier();
#endif
    }
}
