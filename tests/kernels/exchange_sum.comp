#version 450
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer Input { float src[]; };
layout(binding = 1) buffer Output { uint bits[]; };

void main() {
    float carried = src[gl_GlobalInvocationID.x];
    do {
        carried += uintBitsToFloat(atomicExchange(bits[0], 0u));
        carried = uintBitsToFloat(atomicExchange(bits[0], floatBitsToUint(carried)));
    } while (carried != 0.0);
}
/*
groups: 3
args: {src: {count: 96}, bits: {type: f32, count: 1}}
expect: {bits: {reduce: sum, of: src}}
verdict: this-input
faults:
- [reduction, "carried != 0.0", "false"]
*/
