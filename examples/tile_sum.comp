#version 450
// Sums 128 numbers through the LDS, and gets it wrong. docs/debugging.md finds out why.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Input { uint numbers[]; };
layout(binding = 1) buffer Output { uint total; };
shared uint tile[128];

void main()
{
    uint id = gl_LocalInvocationID.x;
    tile[id] = numbers[id];
    barrier();
    for (uint stride = 64; stride > 0; stride /= 2) {
        if (id < stride)
            tile[id] += tile[id + stride];
    }
    if (id == 0)
        total = tile[0];
}
