kernel void sum(global const int *src, global int *partial, global atomic_uint *done, global int *dst)
{
    local bool is_last;
    int lid = get_local_id(0), total = work_group_reduce_add(src[get_global_id(0)]);
    if (lid == 0) {
        partial[get_group_id(0)] = total;
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
        is_last = atomic_fetch_add_explicit(done, 1, memory_order_relaxed) == get_num_groups(0) - 1;
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (is_last) {
        total = work_group_reduce_add(lid < get_num_groups(0) ? partial[lid] : 0);
        if (lid == 0)
            *dst = total;
    }
}
/*
groups: 5
local: 16
args: {src: {count: 80}, partial: {count: 5}, done: {type: u32, count: 1}, dst: {count: 1}}
expect: {dst: {reduce: sum, of: src}}
faults:
- [data-race, " | CLK_GLOBAL_MEM_FENCE", "", "partial["]
- [data-race, "release, memory_scope_device", "release, memory_scope_work_group", "partial["]
- [data-race, "(CLK_GLOBAL_MEM_FENCE, memory_order_acquire", "(CLK_LOCAL_MEM_FENCE, memory_order_acquire", "partial["]
- [reduction, "== get_num_groups(0) - 1", "== get_num_groups(0)"]
*/
