kernel void count(global const uchar *src, global uint *dst, int n)
{
    local uint bins[48];
    int lid = get_local_id(0);
    for (int b = lid; b < 48; b += 32)
        bins[b] = 0;
    barrier(CLK_LOCAL_MEM_FENCE); // cleared
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_inc(&bins[src[i] % 48]);
    barrier(CLK_LOCAL_MEM_FENCE); // counted
    for (int b = lid; b < 48; b += 32)
        if (bins[b])
            atomic_add(&dst[b], bins[b]);
}
/*
groups: 2
local: 32
args: {src: {count: 200, fill: iota}, dst: {count: 48}, n: 200}
faults:
- [uninitialized, "b < 48", "b < 32", "if (bins[b])", "atomic_inc"]
- [data-race, "barrier(CLK_LOCAL_MEM_FENCE); // cleared", "", "bins["]
- [data-race, "barrier(CLK_LOCAL_MEM_FENCE); // counted", "mem_fence(CLK_LOCAL_MEM_FENCE);", "bins["]
- [out-of-bounds, "src[i] % 48", "(char)src[i] % 48", "atomic_inc"]
- [barrier-divergence, "atomic_inc(&bins[src[i] % 48]);", "{ atomic_inc(&bins[src[i] % 48]); barrier(CLK_LOCAL_MEM_FENCE); }", "atomic_inc"]
*/
