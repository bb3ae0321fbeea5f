#version 450
// The greatest common divisor of hashed pairs, `iters` pairs an invocation. VARIANT: 0 Euclid's   1 by halving
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Src { uint src[]; };
layout(binding = 1) writeonly buffer Dst { uint dst[]; };
layout(push_constant) uniform Params { uint iters; };

void main() {
    for (uint i = 0; i < iters; i++) {
        uint p = (gl_WorkGroupID.x * iters + i) * 256 + gl_LocalInvocationID.x;
        uint a = src[p] * 2654435761u >> 12 | 1, b = src[p] * 2246822519u >> 12;
        while (b != 0) {
#if VARIANT == 0
            uint rest = a % b;
            a = b;
            b = rest;
#else
            b >>= findLSB(b);
            uint smaller = min(a, b);
            b = max(a, b) - smaller;
            a = smaller;
#endif
        }
        dst[p] = a;
    }
}
