#version 450
// The Haar transform of runs of 512, `iters` runs a workgroup. VARIANT: 0 strided in place   1 packed   2 as 0, padded
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Src { float src[]; };
layout(binding = 1) writeonly buffer Dst { float dst[]; };
layout(push_constant) uniform Params { uint iters; };
shared float run[528];
#define AT(i) run[VARIANT == 2 ? (i) + (i) / 32 : (i)]

void main() {
    uint t = gl_LocalInvocationID.x;
    for (uint i = 0; i < iters; i++) {
        uint base = (gl_WorkGroupID.x * iters + i) * 512;
        AT(t) = src[base + t];
        AT(t + 256) = src[base + t + 256];
        for (uint pairs = 256, s = 1; pairs > 0; pairs /= 2, s *= 2) {
            barrier();
#if VARIANT == 1
            float a = run[2 * t], b = run[2 * t + 1];
            barrier();
            if (t < pairs) {
                run[t] = 0.5 * (a + b);
                run[pairs + t] = 0.5 * (a - b);
            }
#else
            if (t < pairs) {
                float a = AT(2 * s * t), b = AT(2 * s * t + s);
                AT(2 * s * t) = 0.5 * (a + b);
                AT(2 * s * t + s) = 0.5 * (a - b);
            }
#endif
        }
        barrier();
        dst[base + t] = AT(t);
        dst[base + t + 256] = AT(t + 256);
    }
}
