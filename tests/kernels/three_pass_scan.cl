kernel void tiles(global int *data, global int *totals)
{
    int sum = work_group_scan_inclusive_add(data[get_global_id(0)]);
    data[get_global_id(0)] = sum;
    if (get_local_id(0) == get_local_size(0) - 1)
        totals[get_group_id(0)] = sum;
}

kernel void carries(global int *totals)
{
    totals[get_local_id(0)] = work_group_scan_exclusive_add(totals[get_local_id(0)]);
}

kernel void spread(global int *data, global const int *totals)
{
    data[get_global_id(0)] += totals[get_group_id(0)];
}
/*
args: {data: {type: i32, count: 160}, totals: {type: i32, count: 5}}
dispatches:
- {entry: tiles, groups: 5, local: 32}
- {entry: carries, groups: 1, local: 5}
- {entry: spread, groups: 5, local: 32}
expect: {data: {scan: sum, of: data}}
faults:
- [reduction, "scan_exclusive", "scan_inclusive"]
*/
