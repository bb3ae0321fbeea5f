#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, r32ui) coherent uniform uimage2D picture;

void main() {
    ivec2 at = ivec2(gl_LocalInvocationID.xy);
    imageStore(picture, at, uvec4(at.x));
    memoryBarrierImage();
    barrier();
    uvec4 across = imageLoad(picture, at.yx);
    groupMemoryBarrier();
    barrier();
    imageStore(picture, at, across);
}
/*
groups: 1
args: {picture: {format: r32ui, size: [8, 8]}}
faults:
- [data-race, "memoryBarrierImage", "memoryBarrierBuffer", "picture, at"]
*/
