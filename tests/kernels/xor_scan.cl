kernel void scan(global const ushort *src, global ushort *dst, local ushort *t)
{
    int lid = get_local_id(0), n = get_local_size(0), now = 0;
    ushort own = t[lid] = src[get_global_id(0)];
    for (int d = 1; d < n; d <<= 1, now ^= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        t[(1 - now) * n + lid] = t[now * n + lid] ^ (lid >= d ? t[now * n + lid - d] : 0);
    }
    dst[get_global_id(0)] = t[now * n + lid] ^ own;
}
/*
groups: 2
local: 48
args: {src: {count: 96}, dst: {count: 96}, t: {count: 96}}
expect: {dst: {scan: xor, of: src, segment: 48, exclusive: true}}
faults:
- [reduction, " ^ own", ""]
- [reduction, "lid] ^ (", "lid] | ("]
- [reduction, "d < n", "d <= n / 2"]
*/
