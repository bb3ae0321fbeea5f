[[vk::binding(0)]] StructuredBuffer<float> src;
[[vk::binding(1)]] RWStructuredBuffer<float> dst;
[[vk::binding(2)]] globallycoherent RWStructuredBuffer<float> partial;
[[vk::binding(3)]] globallycoherent RWByteAddressBuffer done;
groupshared float t[64];
groupshared uint ticket;

float group_max(float x, uint lid)
{
    x = WaveActiveMax(x);
    if (WaveIsFirstLane())
        t[lid / WaveGetLaneCount()] = x;
    GroupMemoryBarrierWithGroupSync();
    for (uint w = 0; w * WaveGetLaneCount() < 64; w++)
        x = max(x, t[w]);
    return x;
}

[numthreads(64, 1, 1)]
void main(uint lid : SV_GroupIndex, uint3 gid : SV_DispatchThreadID, uint3 group : SV_GroupID)
{
    float most = group_max(src[gid.x], lid);
    if (lid == 0) {
        partial[group.x] = most;
        DeviceMemoryBarrier(); // release
        uint before;
        done.InterlockedAdd(0, 1u, before);
        DeviceMemoryBarrier();
        ticket = before;
    }
    AllMemoryBarrierWithGroupSync();
    if (ticket == 3) {
        most = group_max(lid < 4 ? partial[min(lid, 3u)] : -3.402823466e+38, lid);
        if (lid == 0)
            dst[0] = most;
    }
}
/*
groups: 4
args: {src: {count: 256}, dst: {count: 1}, partial: {count: 4}, done: {type: u32, count: 1}}
expect: {dst: {reduce: max, of: src}}
faults:
- [data-race, "DeviceMemoryBarrier(); // release", "", "partial["]
- [reduction, "-3.402823466e+38", "1.175494351e-38"]
*/
