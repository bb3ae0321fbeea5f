kernel void sum(global const uint *src, global atomic_uint *dst)
{
    uint total = work_group_reduce_add(src[get_global_id(0)]);
    if (get_local_id(0) == 0)
        atomic_fetch_add(dst, total);
}
/*
groups: 4
local: 32
args: {src: {count: 128}, dst: {type: u32, count: 1}}
expect: {dst: {reduce: sum, of: src}}
faults:
- [reduction, "atomic_fetch_add(dst, total)", "atomic_store(dst, atomic_load(dst) + total)"]
*/
