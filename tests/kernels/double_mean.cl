#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void sum(global const half *src, global float *dst)
{
    double sum = 0, lost = 0;
    for (size_t i = get_local_id(0); i < 100; i += 16) {
        double x = vload_half(get_group_id(0) * 100 + i, src) * 0.1f, next = sum + x;
        lost += fabs(sum) >= fabs(x) ? sum - next + x : x - next + sum;
        sum = next;
    }
    double total = work_group_reduce_add(sum + lost);
    if (get_local_id(0) == 0)
        dst[get_group_id(0)] = total * 10;
}
/*
groups: 2
local: 16
args: {src: {type: f16, count: 200}, dst: {count: 2}}
expect: {dst: {reduce: sum, of: src, segment: 100}}
verdict: untraced
faults:
- [reduction, "total * 10", "total"]
- [reduction, "i += 16", "i += 8"]
- [reduction, "double total", "int total"]
*/
