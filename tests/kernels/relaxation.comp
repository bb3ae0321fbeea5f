#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Input { uint src[]; };
layout(binding = 1) buffer Output { uint dst[]; };
shared uint level[64];
shared bool changed;

void main() {
    uint i = gl_LocalInvocationIndex;
    level[i] = src[gl_GlobalInvocationID.x];
    for (uint round = 0;; round++) {
        barrier(); // read
        uint next = min(level[i], level[(i + 8) % 64]);
        bool mine = next != level[i];
        if (i == 0)
            changed = round < 8;
        barrier();
        level[i] = next;
        if (!changed)
            break;
    }
    dst[gl_GlobalInvocationID.x] = level[i];
}
/*
groups: 2
args: {src: {count: 128, fill: iota}, dst: {count: 128}}
faults:
- [barrier-divergence, "!changed", "!mine", "barrier()"]
- [data-race, "if (i == 0)", "if (mine || i == 0)", "changed ="]
- [hang, "round < 8", "true", "for (uint round"]
*/
