[[vk::binding(0)]] StructuredBuffer<int> src;
[[vk::binding(1)]] RWStructuredBuffer<int> dst;
groupshared int t[64];

[numthreads(64, 1, 1)]
void main(uint lid : SV_GroupIndex, uint3 gid : SV_DispatchThreadID, uint3 group : SV_GroupID)
{
    t[lid] = gid.x < 100 ? src[min(gid.x, 99u)] : 0x7fffffff;
    [unroll] for (uint d = 1; d < 64; d *= 2) {
        GroupMemoryBarrierWithGroupSync();
        if (lid % (2 * d) == 0) {
            int a = t[lid], b = t[lid + d];
            t[lid] = a < b ? a : b;
        }
    }
    if (lid == 0)
        dst[group.x] = t[0];
}
/*
groups: 2
args: {src: {count: 100}, dst: {count: 2}}
expect: {dst: {reduce: min, of: src, segment: 64}}
faults:
- [reduction, "0x7fffffff", "0"]
- [reduction, "a < b", "a > b"]
- [reduction, "a < b", "uint(a) < uint(b)"]
*/
