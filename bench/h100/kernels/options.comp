#version 450
// Black-Scholes prices, `iters` options an invocation. VARIANT: 0 a polynomial for the normal law   1 a logistic curve
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Src { float src[]; };
layout(binding = 1) writeonly buffer Dst { float dst[]; };
layout(push_constant) uniform Params { uint iters; };

float normal(float d) {
#if VARIANT == 0
    float k = 1.0 / (1.0 + 0.2316419 * abs(d));
    float tail = 0.39894228 * exp(-0.5 * d * d) * k * (0.3193815 + k * (-0.3565638 + k * (1.781478 + k * (-1.821256 + k * 1.330274))));
    return d > 0.0 ? 1.0 - tail : tail;
#else
    return 1.0 / (1.0 + exp(-1.702 * d));
#endif
}

void main() {
    for (uint i = 0; i < iters; i++) {
        uint p = (gl_WorkGroupID.x * iters + i) * 256 + gl_LocalInvocationID.x;
        float spot = src[p] + 10.0, strike = float(p % 64) + 20.0, years = 0.25 + 0.01 * spot, root = 0.3 * sqrt(years);
        float d = (log(spot / strike) + 0.065 * years) / root;
        dst[p] = spot * normal(d) - strike * exp(-0.02 * years) * normal(d - root);
    }
}
