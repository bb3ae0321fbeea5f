float weigh(const float *window, int n)
{
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += window[k];
    return sum;
}

kernel void blur(global const float *src, global float *dst, int n)
{
    int i = get_global_id(0);
    float window[3], scale;
    for (int k = 0; k < 3; k++)
        window[k] = src[clamp(i + k - 1, 0, n - 1)];
    switch (i % 3) {
    case 0: scale = 1; break;
    default: scale = 2;
    }
    for (uint k = 3; k-- > 0;)
        scale *= 0.5f;
    dst[i] = scale * weigh(window, 3);
}
/*
groups: 2
local: 16
args: {src: {count: 32, fill: iota}, dst: {count: 32}, n: 32}
faults:
- [out-of-bounds, "k < 3", "k <= 3", "window[k] ="]
- [out-of-bounds, "window, 3", "window, 4", "sum += window"]
- [out-of-bounds, "clamp(i + k - 1, 0, n - 1)", "min(i + k - 1, n - 1)", "window[k] ="]
- [uninitialized, "sum = 0", "sum", "dst[i]", "sum +="]
- [uninitialized, "default:", "case 1:", "dst[i]"]
- [uninitialized, "k < 3", "k < 2", "dst[i]", "sum +="]
*/
