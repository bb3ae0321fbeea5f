typedef struct { int key; float weight; char tag; } entry;

entry lookup(local const entry *table, int at) { return table[at]; }

kernel void pick(global int *dst, global float4 *wide, int n)
{
    local entry table[32];
    int lid = get_local_id(0), fallback;
    float4 v;
    if (lid < n)
        table[lid].key = lid;
    barrier(CLK_LOCAL_MEM_FENCE);
    entry found = lookup(table, lid);
    v.xy = (float2)(1, 2);
    v.zw = v.yx;
    wide[lid] = v;
    if (n > 100)
        fallback = 1;
    int2 keys = select((int2)(-1), (int2)(found.key, fallback), (int2)(lid, 100) < n);
    dst[lid] = bitselect(found.key, keys.x + keys.y, -1) + ((lid < n) & (found.key > 3));
}
/*
groups: 1
local: 32
args: {dst: {count: 32}, wide: {type: f32, count: 128}, n: 20}
faults:
- [uninitialized, "v.zw = v.yx", "v.z = v.y", "wide[lid]"]
- [uninitialized, "(lid, 100)", "(lid, 0)", "dst[lid]"]
- [uninitialized, "(lid < n) & ", "", "dst[lid]", "table[at]"]
*/
