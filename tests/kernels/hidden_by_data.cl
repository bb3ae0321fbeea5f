kernel void common_bits(global const uint *src, global uint *dst)
{
    local uint all, most;
    int lid = get_local_id(0);
    uint product = 1;
    if (lid == 0) {
        all = ~0u;
        most = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_and(&all, src[lid]);
    atomic_max(&most, src[lid]);
    product *= src[lid];
    barrier(CLK_LOCAL_MEM_FENCE);
    dst[lid] = all + most + product;
}
/*
groups: 1
local: 32
args: {src: {count: 32, fill: iota}, dst: {count: 32}}
faults:
- [uninitialized, "most = 0;", "", "dst[lid]", "atomic_max"]
- [uninitialized, "product = 1", "product", "dst[lid]", "product *="]
*/
