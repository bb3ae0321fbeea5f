[[vk::binding(0)]] StructuredBuffer<uint> src;
[[vk::binding(1)]] RWStructuredBuffer<uint> dst;
[[vk::binding(2)]] globallycoherent RWStructuredBuffer<uint> next;
groupshared uint job;

[numthreads(32, 1, 1)]
void main(uint lid : SV_GroupIndex)
{
    while (true) {
        if (lid == 0) {
            uint ticket;
            InterlockedAdd(next[0], 1, ticket);
            job = ticket;
        }
        GroupMemoryBarrierWithGroupSync();
        uint mine = job;
        GroupMemoryBarrierWithGroupSync(); // all have read
        if (mine >= 8)
            break;
        uint square = 0;
        for (uint k = 0; k < 3; k++)
            square += src[mine % 8 * 32 + lid];
        dst[mine % 8 * 32 + lid] = square;
    }
}
/*
groups: 3
args: {src: {count: 256, fill: iota}, dst: {count: 256}, next: {count: 1}}
expect: {dst: {fill: iota, step: 3}}
faults:
- [data-race, "GroupMemoryBarrierWithGroupSync(); // all have read", "", "job"]
- [hang, "next[0], 1,", "next[0], 0,", "while (true)"]
*/
