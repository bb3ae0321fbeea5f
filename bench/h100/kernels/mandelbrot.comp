#version 450
// Escape times on a SIZE x SIZE grid. VARIANT: 0 a wave is a row   1 a wave is an 8 x 4 block   2 scattered
layout(local_size_x = 256) in;
layout(binding = 0) writeonly buffer Dst { uint dst[]; };
layout(push_constant) uniform Params { uint limit; };

void main() {
    uint id = gl_GlobalInvocationID.x;
#if VARIANT == 1
    uint x = id / 32 % (SIZE / 8) * 8 + id % 8, y = id / (4 * SIZE) * 4 + id / 8 % 4;
#else
    uint at = VARIANT == 2 ? id * 40503u % (SIZE * SIZE) : id, x = at % SIZE, y = at / SIZE;
#endif
    vec2 c = vec2(x, y) * (2.5 / SIZE) - vec2(2.0, 1.25), z = vec2(0.0);
    uint n = 0;
    while (n < limit && dot(z, z) < 4.0) {
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
        n++;
    }
    dst[y * SIZE + x] = n;
}
