#version 450
// The pull of `count` bodies on each. VARIANT: 0 from global memory   1 through LDS tiles   2 as 1, dividing
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Src { vec4 src[]; };
layout(binding = 1) writeonly buffer Dst { vec4 dst[]; };
layout(push_constant) uniform Params { uint count; };
shared vec4 tile[128];

vec3 pull(vec3 own, vec4 other) {
    vec3 d = other.xyz - own;
    float square = dot(d, d) + 0.01;
#if VARIANT == 2
    return d * (other.w / (square * sqrt(square)));
#else
    float inverse = inversesqrt(square);
    return d * (other.w * inverse * inverse * inverse);
#endif
}

void main() {
    vec3 own = src[gl_GlobalInvocationID.x].xyz, sum = vec3(0.0);
#if VARIANT == 0
    for (uint j = 0; j < count; j++) sum += pull(own, src[j]);
#else
    for (uint first = 0; first < count; first += 128) {
        tile[gl_LocalInvocationID.x] = src[first + gl_LocalInvocationID.x];
        barrier();
        for (uint j = 0; j < 128; j++) sum += pull(own, tile[j]);
        barrier();
    }
#endif
    dst[gl_GlobalInvocationID.x] = vec4(sum, 0.0);
}
