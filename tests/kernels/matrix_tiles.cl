#define TILE 8
kernel __attribute__((reqd_work_group_size(TILE, TILE, 1)))
void multiply(global const float *a, global const float *b, global float *c, int n)
{
    local float as[TILE][TILE], bs[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int t = 0; t < n; t += TILE) {
        as[y][x] = row < n && t + x < n ? a[row * n + t + x] : 0;
        if (column < n && t + y < n)
            bs[y][x] = b[(t + y) * n + column];
        else
            bs[y][x] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum = fma(as[y][k], bs[k][x], sum);
        barrier(CLK_LOCAL_MEM_FENCE); // used
    }
    if (row < n && column < n)
        c[row * n + column] = sum;
}
/*
groups: [2, 2]
args: {a: {count: 144, fill: iota}, b: {count: 144, fill: 1}, c: {count: 144}, n: 12}
faults:
- [data-race, "barrier(CLK_LOCAL_MEM_FENCE); // used", "", "s[y]"]
- [barrier-divergence, "float sum = 0;", "float sum = 0; if (row >= n) return;", "barrier("]
- [out-of-bounds, "row < n && t + x < n", "t + x < n", "as[y][x] ="]
*/
