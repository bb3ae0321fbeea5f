#version 450
// Transforms runs of 512 complex values in the LDS, `iters` runs a workgroup.
// VARIANT: 0 in place, after a bit reversal   1 Stockham's   2 as 1, with the twiddles from a table
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Src { vec2 src[]; };
layout(binding = 1) writeonly buffer Dst { vec2 dst[]; };
layout(push_constant) uniform Params { uint iters; };
shared vec2 run[512], table[256];

vec2 turn(uint k, uint span) {
    float angle = -3.14159265 * float(k) / float(span);
    return vec2(cos(angle), sin(angle));
}

void main() {
    uint t = gl_LocalInvocationID.x;
    if (VARIANT == 2) table[t] = turn(t, 256);
    for (uint i = 0; i < iters; i++) {
        uint base = (gl_WorkGroupID.x * iters + i) * 512;
        run[VARIANT == 0 ? bitfieldReverse(t) >> 23 : t] = src[base + t];
        run[VARIANT == 0 ? bitfieldReverse(t + 256) >> 23 : t + 256] = src[base + t + 256];
        barrier();
        for (uint stage = 0; stage < 9; stage++) {
            uint span = 1u << stage, k = t & (span - 1), low = 2 * t - k;
            vec2 w = VARIANT == 2 ? table[k << (8 - stage)] : turn(k, span);
            vec2 a = run[VARIANT == 0 ? low : t], b = run[VARIANT == 0 ? low + span : t + 256];
            b = vec2(b.x * w.x - b.y * w.y, b.x * w.y + b.y * w.x);
            if (VARIANT > 0) barrier();
            run[low] = a + b;
            run[low + span] = a - b;
            barrier();
        }
        dst[base + t] = run[t];
        dst[base + t + 256] = run[t + 256];
        barrier();
    }
}
