#pragma OPENCL EXTENSION cl_khr_subgroups : enable
kernel void swap(global const int *src, global int *dst, local int *t)
{
    uint lid = get_local_id(0);
    t[lid] = src[lid];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    int other = t[lid ^ 3];
    dst[lid] = other + sub_group_broadcast(lid & 0, 0);
}
/*
groups: 1
local: 64
waves: 4,32,64
args: {src: {count: 64, fill: iota}, dst: {count: 64}, t: {count: 64}}
faults:
- [data-race, "CLK_LOCAL", "CLK_GLOBAL", "t[lid"]
- [data-race, "lid ^ 3", "lid ^ 16", "t[lid"]
- [data-race, "sub_group_barrier(CLK_LOCAL_MEM_FENCE)", "work_group_reduce_add(1)", "t[lid"]
- [barrier-divergence, "sub_group_barrier", "if (lid & 1) sub_group_barrier", "sub_group_barrier"]
- [inactive-lane, "lid & 0, 0", "lid & 0, 31", "dst["]
*/
