#version 450
// The nearest of `count` centres to points of 8 floats, `iters` points an invocation.
// VARIANT: 0 points stored one by one   1 stored by coordinate   2 as 1, with the centres in the LDS
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Src { float src[]; };
layout(binding = 1) writeonly buffer Dst { uint dst[]; };
layout(push_constant) uniform Params { uint iters; uint count; uint points; };
shared float centres[256];

void main() {
    uint t = gl_LocalInvocationID.x;
#if VARIANT == 2
    centres[t] = src[t];
    barrier();
#endif
    for (uint i = 0; i < iters; i++) {
        uint p = (gl_WorkGroupID.x * iters + i) * 256 + t, best = 0;
        float least = 1e30;
        for (uint c = 0; c < count; c++) {
            float square = 0.0;
            for (uint k = 0; k < 8; k++) {
                float d = src[VARIANT == 0 ? p * 8 + k : k * points + p] - (VARIANT == 2 ? centres[c * 8 + k] : src[c * 8 + k]);
                square += d * d;
            }
            if (square < least) {
                least = square;
                best = c;
            }
        }
        dst[p] = best;
    }
}
