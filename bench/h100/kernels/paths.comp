#version 450
// The cheapest way down a grid of 256 columns, `iters` rows a workgroup.
// VARIANT: 0 one LDS row and two barriers   1 two rows and one barrier   2 as 1, with branches at the edges
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Src { uint src[]; };
layout(binding = 1) writeonly buffer Dst { uint dst[]; };
layout(push_constant) uniform Params { uint iters; };
shared uint rows[2][256];

void main() {
    uint t = gl_LocalInvocationID.x, best = 0;
    for (uint i = 0; i < iters; i++) {
        uint side = VARIANT == 0 ? 0 : i & 1;
        rows[side][t] = best;
        barrier();
#if VARIANT == 2
        if (t > 0) best = min(best, rows[side][t - 1]);
        if (t < 255) best = min(best, rows[side][t + 1]);
#else
        best = min(best, min(rows[side][max(t, 1) - 1], rows[side][min(t + 1, 255)]));
#endif
        best += src[(gl_WorkGroupID.x * iters + i) * 256 + t];
        if (VARIANT == 0) barrier();
    }
    dst[gl_GlobalInvocationID.x] = best;
}
