#version 450
// Floyd and Warshall's shortest paths among 16 places, `iters` graphs a workgroup.
// VARIANT: 0 stores only what improves   1 always stores   2 as 1, with lanes along columns
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Src { uint src[]; };
layout(binding = 1) writeonly buffer Dst { uint dst[]; };
layout(push_constant) uniform Params { uint iters; };
shared uint length[16][16];

void main() {
    uint t = gl_LocalInvocationID.x, to = VARIANT == 2 ? t / 16 : t % 16, from = VARIANT == 2 ? t % 16 : t / 16;
    for (uint i = 0; i < iters; i++) {
        uint p = (gl_WorkGroupID.x * iters + i) * 256 + t;
        length[from][to] = src[p] * 2654435761u >> 24;
        for (uint via = 0; via < 16; via++) {
            barrier();
            uint through = length[from][via] + length[via][to];
#if VARIANT == 0
            if (through < length[from][to]) length[from][to] = through;
#else
            barrier();
            length[from][to] = min(length[from][to], through);
#endif
        }
        dst[p] = length[from][to];
        barrier();
    }
}
