[[vk::binding(0)]] StructuredBuffer<float> src;
[[vk::binding(1)]] RWStructuredBuffer<float> dst;
groupshared float tile[8][9];

[numthreads(8, 8, 1)]
void main(uint3 at : SV_GroupThreadID, uint3 group : SV_GroupID)
{
    for (uint k = 0; k < 2; k++) {
        tile[at.y][at.x] = src[(group.x * 8 + at.y) * 16 + k * 8 + at.x];
        GroupMemoryBarrierWithGroupSync(); // filled
        dst[(k * 8 + at.y) * 16 + group.x * 8 + at.x] = tile[at.x][at.y];
        AllMemoryBarrierWithGroupSync();
    }
}
/*
groups: 2
args: {src: {count: 256}, dst: {count: 256}}
faults:
- [data-race, "GroupMemoryBarrierWithGroupSync(); // filled", "DeviceMemoryBarrierWithGroupSync();", "tile[at."]
- [data-race, "AllMemoryBarrierWithGroupSync", "AllMemoryBarrier", "tile[at."]
- [data-race, "group.x * 8 + at.x] =", "group.x * 7 + at.x] =", "dst["]
- [uninitialized, "= tile[at.x][at.y]", "= tile[at.x][at.y + 1]", "dst["]
*/
