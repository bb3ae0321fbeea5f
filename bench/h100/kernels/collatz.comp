#version 450
// Steps until 1, `iters` numbers an invocation. VARIANT: 0 by if and else   1 by a select   2 all halvings at once
layout(local_size_x = 128) in;
layout(binding = 0) writeonly buffer Dst { uint dst[]; };
layout(push_constant) uniform Params { uint iters; };

void main() {
    for (uint i = 0; i < iters; i++) {
        uint p = (gl_WorkGroupID.x * iters + i) * 128 + gl_LocalInvocationID.x, n = p % 20000 + 1, steps = 0;
        while (n != 1) {
#if VARIANT == 0
            if (n % 2 == 0) n /= 2;
            else n = 3 * n + 1;
            steps++;
#elif VARIANT == 1
            n = mix(n >> 1, 3 * n + 1, (n & 1) != 0);
            steps++;
#else
            if ((n & 1) != 0) {
                n = 3 * n + 1;
                steps++;
            }
            uint zeros = findLSB(n);
            n >>= zeros;
            steps += zeros;
#endif
        }
        dst[p] = steps;
    }
}
