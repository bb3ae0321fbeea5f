#version 450
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer Input { uint src[]; };
layout(binding = 1) buffer Output { uint dst[]; };
layout(binding = 2) coherent buffer Guarded { uint lock; uint total; };

void main() {
    uint mine = src[gl_GlobalInvocationID.x];
    for (bool done = false; !done;) {
        if (atomicCompSwap(lock, 0u, 1u) == 0u) {
            memoryBarrierBuffer(); // acquire
            total += mine;
            memoryBarrierBuffer(); // release
            atomicExchange(lock, 0u);
            done = true;
        }
    }
}
/*
groups: 3
args: {src: {count: 96, fill: iota}, dst: {count: 1}, total: {count: 1}}
faults:
- [data-race, "memoryBarrierBuffer(); // acquire", "", "total +="]
- [data-race, "memoryBarrierBuffer(); // release", "groupMemoryBarrier();", "total +="]
- [data-race, "atomicExchange(lock, 0u)", "lock = 0u", "lock"]
- [hang, "atomicExchange(lock, 0u);", "", "for (bool", "atomicCompSwap"]
*/
