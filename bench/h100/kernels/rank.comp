#version 450
// Sorts runs of 256 hashed keys, `iters` runs a workgroup.
// VARIANT: 0 each counts the smaller keys   1 odd-even transposition   2 merges, by bisection
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Src { uint src[]; };
layout(binding = 1) writeonly buffer Dst { uint dst[]; };
layout(push_constant) uniform Params { uint iters; };
shared uint keys[256];

void main() {
    uint t = gl_LocalInvocationID.x;
    for (uint i = 0; i < iters; i++) {
        uint base = (gl_WorkGroupID.x * iters + i) * 256, own = src[base + t] * 2654435761u;
        keys[t] = own;
        barrier();
#if VARIANT == 0
        uint place = 0;
        for (uint k = 0; k < 256; k++) place += keys[k] < own ? 1 : 0;
        dst[base + place] = own;
#elif VARIANT == 1
        for (uint turn = 0; turn < 256; turn++) {
            uint low = 2 * t + turn % 2;
            if (low < 255) {
                uint a = keys[low], b = keys[low + 1];
                keys[low] = min(a, b);
                keys[low + 1] = max(a, b);
            }
            barrier();
        }
        dst[base + t] = keys[t];
#else
        for (uint run = 1; run < 256; run *= 2) {
            uint other = (t ^ run) & ~(run - 1), low = 0, high = run;
            own = keys[t];
            while (low < high) {
                uint middle = (low + high) / 2;
                if (keys[other + middle] < own) low = middle + 1;
                else high = middle;
            }
            barrier();
            keys[(t & ~(2 * run - 1)) + (t & (run - 1)) + low] = own;
            barrier();
        }
        dst[base + t] = keys[t];
#endif
        barrier();
    }
}
