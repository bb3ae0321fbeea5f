#pragma OPENCL EXTENSION cl_khr_subgroups : enable
kernel void extremes(global const short *src, global short *dst)
{
    local int best;
    if (get_local_id(0) == 0)
        best = SHRT_MIN;
    barrier(CLK_LOCAL_MEM_FENCE);
    short4 four = vload4(get_global_id(0), src);
    short2 two = select(four.lo, four.hi, four.hi > four.lo);
    int most = sub_group_reduce_max((int)max(two.x, two.y));
    if (get_sub_group_local_id() == 0)
        atomic_max(&best, most);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        dst[get_group_id(0)] = best;
}
/*
groups: 2
local: 40
args: {src: {count: 320}, dst: {count: 2}}
expect: {dst: {reduce: max, of: src, segment: 160}}
verdict: this-input
faults:
- [reduction, "SHRT_MIN", "0"]
- [reduction, "four.hi > four.lo", "four.hi < four.lo"]
*/
