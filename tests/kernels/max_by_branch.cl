kernel void peak(global const float *src, global float *dst, uint n)
{
    local float t[64];
    uint lid = get_local_id(0);
    float best = -INFINITY;
    for (uint i = lid; i < n; i += 64)
        if (src[i] > best)
            best = src[i];
    t[lid] = best;
    for (uint d = 32; d > 0; d >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < d && t[lid + d] > t[lid])
            t[lid] = t[lid + d];
    }
    if (lid == 0)
        *dst = t[0];
}
/*
groups: 1
local: 64
args: {src: {count: 200}, dst: {count: 1}, n: 200}
expect: {dst: {reduce: max, of: src}}
verdict: this-input
faults:
- [reduction, "-INFINITY", "0"]
- [reduction, "t[lid + d] > t[lid]", "t[lid + d] < t[lid]"]
- [reduction, "d > 0", "d > 1"]
- [reduction, "i < n", "i < n - 1"]
- [reduction, "t[lid] = t[lid + d]", "best = t[lid + d]"]
*/
