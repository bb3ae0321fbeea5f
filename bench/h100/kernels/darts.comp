#version 450
// Counts random points in a circle, 32 for each of `iters`. VARIANT: 0 a linear generator   1 xorshift   2 by a modulus
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Src { uint src[]; };
layout(binding = 1) writeonly buffer Dst { uint dst[]; };
layout(push_constant) uniform Params { uint iters; };

float draw(inout uint state) {
#if VARIANT == 0
    state = state * 1664525u + 1013904223u;
#elif VARIANT == 1
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
#else
    state = (state % 65521u * 17364u + 1u) * 65537u;
#endif
    return float(state >> 8) / 16777216.0;
}

void main() {
    uint state = src[gl_GlobalInvocationID.x] * 2654435761u + 1, hits = 0;
    for (uint i = 0; i < 32 * iters; i++) {
        float x = draw(state), y = draw(state);
        if (x * x + y * y < 1.0) hits++;
    }
    dst[gl_GlobalInvocationID.x] = hits;
}
