kernel void sum(global const float4 *src, global float *dst, local float *t, uint n)
{
    size_t lid = get_local_id(0);
    float4 acc = 0;
    for (size_t i = lid; i < n / 4; i += get_local_size(0))
        acc += src[i];
    t[lid] = dot(acc, (float4)(1.0f));
    if (lid < n % 4)
        t[lid] += ((global const float *)src)[n - 1 - lid];
    for (uint live = get_local_size(0); live > 1; live = (live + 1) / 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < live / 2)
            t[lid] += t[lid + (live + 1) / 2];
    }
    if (lid == 0)
        *dst = t[0];
}
/*
groups: 1
local: 50
args: {src: {type: f32, count: 1004}, dst: {count: 1}, t: {count: 50}, n: 1003}
expect: {dst: {reduce: sum, of: src, length: 1003}}
faults:
- [reduction, "lid < n % 4", "false"]
- [reduction, "i < n / 4", "i <= n / 4"]
- [reduction, "dot(acc, (float4)(1.0f))", "acc.x + acc.y + acc.z + acc.z"]
- [reduction, "acc += src", "acc += fabs(src[i]) + 0 * src"]
*/
