kernel void sum(global const uchar *src, global uint *dst)
{
    uint word = ((global const uint *)src)[get_global_id(0)];
    uint four = (word & 255) + (word >> 8 & 255) + (word >> 16 & 255) + (word >> 24);
    uint total = work_group_reduce_add(four);
    if (get_local_id(0) == 0)
        atomic_add(dst, total);
}
/*
groups: 2
local: 32
args: {src: {count: 256}, dst: {count: 1}}
expect: {dst: {reduce: sum, of: src}}
verdict: untraced
faults:
- [reduction, "word >> 16", "word >> 8"]
- [reduction, "uint four", "uchar four"]
*/
