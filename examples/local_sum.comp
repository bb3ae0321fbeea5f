#version 450
// Each workgroup sums its inputs in LDS.

layout(local_size_x = 256) in;

layout(binding = 0) readonly buffer Input { float values[]; } inputs;
layout(binding = 1) writeonly buffer Output { float sums[]; } outputs;
layout(push_constant) uniform Arguments { int n; };

shared float scratch[gl_WorkGroupSize.x];

void main()
{
    int gid = int(gl_GlobalInvocationID.x);
    uint lid = gl_LocalInvocationID.x;

    scratch[lid] = gid < n ? inputs.values[gid] : 0.0;
    barrier();

    for (uint stride = gl_WorkGroupSize.x / 2; stride > 0; stride >>= 1) {
        if (lid < stride)
            scratch[lid] += scratch[lid + stride];
        barrier();
    }

    if (lid == 0)
        outputs.sums[gl_WorkGroupID.x] = scratch[0];
}
