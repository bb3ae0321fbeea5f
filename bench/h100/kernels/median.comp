#version 450
// The median of five neighbours along a line, `iters` values an invocation.
// VARIANT: 0 by minima and maxima   1 by a bubble sort   2 as 0, through the LDS
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Src { float src[]; };
layout(binding = 1) writeonly buffer Dst { float dst[]; };
layout(push_constant) uniform Params { uint iters; };
shared float line[260];

void main() {
    uint t = gl_LocalInvocationID.x;
    for (uint i = 0; i < iters; i++) {
        uint p = (gl_WorkGroupID.x * iters + i) * 256 + t;
        float v[5];
#if VARIANT == 2
        line[t] = src[p];
        if (t < 4) line[256 + t] = src[p + 256];
        barrier();
        for (uint k = 0; k < 5; k++) v[k] = line[t + k];
        barrier();
#else
        for (uint k = 0; k < 5; k++) v[k] = src[p + k];
#endif
#if VARIANT == 1
        for (uint turn = 0; turn < 3; turn++)
            for (uint k = 0; k < 4 - turn; k++)
                if (v[k] > v[k + 1]) {
                    float larger = v[k];
                    v[k] = v[k + 1];
                    v[k + 1] = larger;
                }
        dst[p] = v[2];
#else
        float a = max(min(v[0], v[1]), min(v[2], v[3])), b = min(max(v[0], v[1]), max(v[2], v[3]));
        dst[p] = max(min(a, b), min(max(a, b), v[4]));
#endif
    }
}
