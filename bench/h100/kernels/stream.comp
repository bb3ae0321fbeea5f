#version 450
// y = 2 * x + y over records of FIELDS floats, of which one is used; `iters` records an invocation.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Src { float src[]; };
layout(binding = 1) buffer Dst { float dst[]; };
layout(push_constant) uniform Params { uint iters; };

void main() {
    for (uint i = 0; i < iters; i++) {
        uint p = (i * gl_NumWorkGroups.x * 256 + gl_GlobalInvocationID.x) * FIELDS;
        dst[p] = 2.0 * src[p] + dst[p];
    }
}
