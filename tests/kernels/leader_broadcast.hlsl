[[vk::binding(0)]] StructuredBuffer<uint> src;
[[vk::binding(1)]] RWStructuredBuffer<uint> dst;

[numthreads(64, 1, 1)]
void main(uint3 gid : SV_DispatchThreadID)
{
    uint x = src[gid.x];
    if (x % 4 != 0) {
        uint base, count = WaveActiveCountBits(true);
        if (WaveIsFirstLane())
            InterlockedAdd(dst[0], count, base);
        base = WaveReadLaneFirst(base);
        dst[1 + base + WavePrefixCountBits(true)] = 1;
    }
}
/*
groups: 2
args: {src: {count: 128, fill: iota}, dst: {count: 129}}
faults:
- [inactive-lane, "WaveReadLaneFirst(base)", "WaveReadLaneAt(base, 0)", "dst[1", "WaveReadLaneAt"]
- [uninitialized, "base = WaveReadLaneFirst(base);", "", "dst[1"]
*/
