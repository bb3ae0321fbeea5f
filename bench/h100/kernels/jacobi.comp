#version 450
// Eight sweeps of smoothing over 16 x 16 tiles in the LDS, `iters` tiles a workgroup.
// VARIANT: 0 two copies   1 two copies, lanes along columns   2 red and black in place
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Src { float src[]; };
layout(binding = 1) writeonly buffer Dst { float dst[]; };
layout(push_constant) uniform Params { uint iters; };
shared float grid[2][16][16];

float around(uint side, uint y, uint x) {
    return 0.25 * (grid[side][y - 1][x] + grid[side][y + 1][x] + grid[side][y][x - 1] + grid[side][y][x + 1]);
}

void main() {
    uint t = gl_LocalInvocationID.x, x = VARIANT == 1 ? t / 16 : t % 16, y = VARIANT == 1 ? t % 16 : t / 16;
    bool inner = x > 0 && x < 15 && y > 0 && y < 15;
    for (uint i = 0; i < iters; i++) {
        uint p = (gl_WorkGroupID.x * iters + i) * 256 + t;
        grid[0][y][x] = grid[1][y][x] = src[p];
        barrier();
        for (uint sweep = 0; sweep < (VARIANT == 2 ? 16 : 8); sweep++) {
#if VARIANT == 2
            if (inner && (x + y + sweep) % 2 == 0) grid[0][y][x] = around(0, y, x);
#else
            if (inner) grid[sweep + 1 & 1][y][x] = around(sweep & 1, y, x);
#endif
            barrier();
        }
        dst[p] = grid[0][y][x];
    }
}
