typedef struct { uchar tag; ushort level; } mark;

kernel void flag(global const int *src, global uchar *bytes, global mark *marks, global float *points)
{
    size_t i = get_global_id(0);
    bytes[i] = src[i] > 0;
    if (i & 1)
        marks[i / 2].tag = 1;
    else
        marks[i / 2].level = 2;
    vstore3((float3)(i), i, points);
}
/*
groups: 3
local: 6
args: {src: {count: 18}, bytes: {count: 18}, marks: {type: u8, count: 36}, points: {count: 54}}
faults:
- [data-race, "bytes[i] = src", "bytes[i / 8] |= src", "bytes["]
- [data-race, "marks[i / 2].tag = 1", "marks[i / 2] = (mark){1, 0}", "marks["]
- [data-race, "vstore3((float3)(i), i, points)", "vstore4((float4)(i), 0, points + 3 * i)", "vstore4"]
- [out-of-bounds, "vstore3((float3)(i), i, points)", "((global float3 *)points)[i] = i", "points"]
*/
