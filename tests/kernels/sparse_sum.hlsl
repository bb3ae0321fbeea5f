[[vk::binding(0)]] StructuredBuffer<int> src;
[[vk::binding(1)]] RWStructuredBuffer<int> dst;

[numthreads(64, 1, 1)]
void main(uint3 gid : SV_DispatchThreadID)
{
    int x = src[gid.x];
    if (x != 0) {
        int total = WaveActiveSum(x);
        if (WaveIsFirstLane())
            InterlockedAdd(dst[0], total);
    }
}
/*
groups: 2
args: {src: {count: 128}, dst: {count: 1}}
expect: {dst: {reduce: sum, of: src}}
verdict: this-input
faults:
- [reduction, "WaveIsFirstLane()", "WaveGetLaneIndex() == 0"]
- [reduction, "x != 0", "x > 0"]
*/
