[[vk::binding(0)]] StructuredBuffer<uint> src;
[[vk::binding(1)]] RWStructuredBuffer<uint> dst;
#define AT(i) ((i) + ((i) >> 5))
groupshared uint t[132];

[numthreads(64, 1, 1)]
void main(uint lid : SV_GroupIndex, uint3 group : SV_GroupID)
{
    uint base = group.x * 128, step = 1;
    t[AT(lid)] = src[base + lid];
    t[AT(lid + 64)] = src[base + lid + 64];
    for (uint d = 64; d > 0; d >>= 1, step *= 2) {
        GroupMemoryBarrierWithGroupSync();
        if (lid < d)
            t[AT(step * (2 * lid + 2) - 1)] += t[AT(step * (2 * lid + 1) - 1)];
    }
    if (lid == 0)
        t[AT(127)] = 0;
    for (uint e = 1; e < 128; e *= 2) {
        step >>= 1;
        GroupMemoryBarrierWithGroupSync();
        if (lid < e) {
            uint a = AT(step * (2 * lid + 1) - 1), b = AT(step * (2 * lid + 2) - 1), left = t[a];
            t[a] = t[b];
            t[b] += left;
        }
    }
    GroupMemoryBarrierWithGroupSync(); // last
    dst[base + lid] = t[AT(lid)];
    dst[base + lid + 64] = t[AT(lid + 64)];
}
/*
groups: 2
args: {src: {count: 256}, dst: {count: 256}}
expect: {dst: {scan: sum, of: src, segment: 128, exclusive: true}}
faults:
- [reduction, "t[AT(127)] = 0;", ";"]
- [reduction, "e < 128", "e < 64"]
- [out-of-bounds, "lid < d", "lid <= d", "] += t[AT("]
- [data-race, "GroupMemoryBarrierWithGroupSync(); // last", "GroupMemoryBarrier();", "dst[base", "t[a] =", "t[b] +="]
*/
