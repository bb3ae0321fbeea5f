kernel void tally(global atomic_uint *next, global atomic_uint *serving, global uint *log)
{
    if (get_local_id(0) != 0)
        return;
    uint ticket = atomic_fetch_add_explicit(next, 1, memory_order_relaxed);
    while (atomic_load_explicit(serving, memory_order_acquire) != ticket) {}
    log[0] += get_group_id(0);
    atomic_store_explicit(serving, ticket + 1, memory_order_release);
}
/*
groups: 6
local: 8
args: {next: {type: u32, count: 1}, serving: {type: u32, count: 1}, log: {count: 1}}
faults:
- [data-race, "memory_order_acquire", "memory_order_relaxed", "log[0]"]
- [data-race, "memory_order_release", "memory_order_release, memory_scope_work_group", "log[0]"]
- [data-race, "atomic_fetch_add_explicit(next, 1, memory_order_relaxed);", "atomic_load(next); atomic_store(next, ticket + 1);", "log[0]"]
*/
