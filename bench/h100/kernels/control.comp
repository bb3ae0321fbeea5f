#version 450
// What control flow costs, in a loop that the driver cannot unroll. The first `takers` invocations take the `if`.
// VARIANT: 0 no `if`   1 a predicated update of the LDS   2 an arm that is too long to predicate   3 two such arms
layout(local_size_x = WAVES * 32) in;
layout(binding = 0) writeonly buffer Dst { uint dst[]; };
layout(push_constant) uniform Params { uint iters; uint takers; };
shared uint part[2048];
#define TWICE(statement) statement statement
#define MIX(k) TWICE(TWICE(TWICE(x = x * x + k;)))

void main() {
    uint t = gl_LocalInvocationID.x, x = t;
    part[t] = part[t + 1024] = t;
    barrier();
    for (uint left = iters; left > 0; left = left - 1 & 0xffffff) {
#if VARIANT == 0
        x = x * x + 3;
#elif VARIANT == 1
        if (t < takers + (left >> 20)) part[t] += part[t + 1024 + (left >> 20)];
#else
        if (t < takers + (left >> 20)) { MIX(3) MIX(5) }
#if VARIANT == 3
        else { MIX(7) MIX(9) }
#endif
#endif
#if BARRIER
        barrier();
#endif
    }
    dst[t] = x + part[t];
}
