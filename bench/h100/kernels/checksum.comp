#version 450
// A CRC of four words an invocation, `iters` times. VARIANT: 0 bit by bit   1 a table in the LDS   2 in global memory
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Src { uint src[]; };
layout(binding = 1) writeonly buffer Dst { uint dst[]; };
layout(push_constant) uniform Params { uint iters; };
shared uint table[256];

void main() {
    uint t = gl_LocalInvocationID.x;
    table[t] = src[t] * 2654435761u;
    barrier();
    for (uint i = 0; i < iters; i++) {
        uint base = (gl_WorkGroupID.x * iters + i) * 1024, crc = ~0u;
        for (uint word = 0; word < 4; word++) {
            crc ^= src[base + word * 256 + t] * 40503u;
#if VARIANT == 0
            for (uint bit = 0; bit < 32; bit++) crc = crc >> 1 ^ ((crc & 1) != 0 ? 0xedb88320u : 0);
#else
            for (uint byte = 0; byte < 4; byte++) crc = crc >> 8 ^ (VARIANT == 1 ? table[crc & 255] : src[crc & 255]);
#endif
        }
        dst[base / 4 + t] = crc;
    }
}
