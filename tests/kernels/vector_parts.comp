#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Input { uint src[]; };
layout(binding = 1) buffer Output { uint dst[]; };
shared uvec4 quad[16];
struct Span { uint first, count, spare; };
shared Span spans[16];

void main() {
    uint i = gl_LocalInvocationIndex;
    quad[i / 4][i % 4] = src[i];
    if (i % 4 == 0)
        spans[i / 4].first = i;
    if (i % 4 == 1)
        spans[i / 4].count = 4;
    barrier();
    Span span = spans[15 - i / 4];
    uvec4 four = quad[span.first / 4];
    dst[i] = four.x + four.w + span.count;
}
/*
groups: 1
args: {src: {count: 64, fill: iota}, dst: {count: 64}}
faults:
- [uninitialized, "+ span.count", "+ span.spare", "dst[", "Span span"]
- [uninitialized, "span.first / 4", "span.spare / 4", "quad[span", "Span span"]
- [data-race, "quad[i / 4][i % 4] = src[i];", "uvec4 q = quad[i / 4]; q[i % 4] = src[i]; quad[i / 4] = q;", "quad["]
*/
