kernel void peak(global const int *src, volatile global int *dst)
{
    int mine = src[get_global_id(0)], seen = atomic_add(dst, 0);
    while (seen < mine) {
        int found = atomic_cmpxchg(dst, seen, mine);
        if (found == seen)
            break;
        seen = found;
    }
}
/*
groups: 2
local: 32
args: {src: {count: 64}, dst: {count: 1, fill: -2147483648}}
expect: {dst: {reduce: max, of: src}}
verdict: this-input
faults:
- [reduction, "found == seen", "true"]
*/
