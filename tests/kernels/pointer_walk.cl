typedef struct { uint count; uint items[7]; } bucket;

void push(local bucket *into, uint item)
{
    uint slot = atomic_inc(&into->count);
    if (slot < 7)
        into->items[slot] = item;
}

kernel void fill(constant uint *src, global uint *dst)
{
    local bucket one;
    const uint weights[3] = {1, 2, 4};
    uint lid = get_local_id(0), pair[2] = {src[lid], weights[lid % 3]};
    if (lid == 0)
        one.count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    push(&one, pair[1] / weights[lid % 3]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < min(one.count, 7u))
        dst[lid] = one.items[lid];
}
/*
groups: 1
local: 16
args: {src: {count: 16}, dst: {count: 7}}
faults:
- [out-of-bounds, "slot < 7", "slot <= 7", "items[slot]"]
- [out-of-bounds, "pair[1] /", "pair[2] /", "pair[2] /"]
- [out-of-bounds, "/ weights[lid % 3]", "/ weights[3]", "push(&one"]
- [schedule-dependent, "pair[1] / weights[lid % 3]", "lid"]
*/
