kernel void mirror(global const int *src, global int *dst)
{
    local int in[64], out[64];
    size_t lid = get_local_id(0), base = get_group_id(0) * 64;
    event_t arrived = async_work_group_copy(in, src + base, 64, 0);
    wait_group_events(1, &arrived);
    out[63 - lid] = in[lid ^ 21];
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t sent = async_work_group_copy(dst + base, out, 64, 0);
    wait_group_events(1, &sent);
}
/*
groups: 2
local: 64
args: {src: {count: 128, fill: iota}, dst: {count: 128}}
faults:
- [data-race, "wait_group_events(1, &arrived);", "", "in[lid", "(in,"]
- [data-race, "barrier(CLK_LOCAL_MEM_FENCE);", "", "out[63", "out, 64"]
*/
