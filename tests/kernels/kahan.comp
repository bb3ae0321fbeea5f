#version 450
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer Input { float src[]; };
layout(binding = 1) buffer Output { float dst[]; };
shared vec2 t[32];

vec2 add(vec2 total, float x) {
    precise float sum = total.x + x, back = sum - total.x;
    precise float lost = (total.x - (sum - back)) + (x - back);
    return vec2(sum, total.y + lost);
}

void main() {
    uint i = gl_LocalInvocationIndex;
    vec2 total = vec2(0);
    for (uint k = i; k < src.length(); k += 32)
        total = add(total, src[k]);
    t[i] = total;
    barrier();
    if (i == 0) {
        for (uint k = 1; k < 32; k++)
            total = add(total, t[k].x) + vec2(0, t[k].y);
        dst[0] = total.x + total.y;
    }
}
/*
groups: 1
args: {src: {count: 300}, dst: {count: 1}}
expect: {dst: {reduce: sum, of: src}}
faults:
- [reduction, "k = 1", "k = 0"]
- [reduction, "(x - back)", "(x + back)"]
*/
