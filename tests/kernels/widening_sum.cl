kernel void sum(global const uint *src, global ulong *dst)
{
    local ulong t[32];
    uint lid = get_local_id(0);
    uint2 pair = vload2(get_global_id(0), src);
    t[lid] = (ulong)pair.x + pair.y;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid == 0) {
        ulong total = 0;
        for (int k = 0; k < 32; k++)
            total += t[k];
        dst[get_group_id(0)] = total;
    }
}
/*
groups: 2
local: 32
args: {src: {count: 128}, dst: {count: 2}}
expect: {dst: {reduce: sum, of: src, segment: 64}}
faults:
- [reduction, "ulong total", "uint total"]
- [reduction, "(ulong)pair.x + pair.y", "pair.x + pair.y"]
*/
