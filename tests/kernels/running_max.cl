kernel void scan(global const int *src, global int *dst, int n)
{
    local int t[32];
    int lid = get_local_id(0), carry = INT_MIN;
    for (int base = 0; base < n; base += 32) {
        int own = base + lid < n ? src[base + lid] : INT_MIN;
        t[lid] = own;
        for (int d = 1; d < 32; d *= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            own = max(own, t[max(lid - d, 0)]);
            barrier(CLK_LOCAL_MEM_FENCE);
            t[lid] = own;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (base + lid < n)
            dst[base + lid] = own > carry ? own : carry;
        carry = max(carry, t[31]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
/*
groups: 1
local: 32
args: {src: {count: 100}, dst: {count: 100}, n: 100}
expect: {dst: {scan: max, of: src}}
verdict: this-input
faults:
- [reduction, "max(carry, t[31])", "t[31]"]
- [reduction, "max(lid - d, 0)", "(lid - d) & 31"]
- [reduction, "carry = INT_MIN", "carry = -1"]
*/
