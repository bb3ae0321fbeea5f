void add_float(volatile global float *at, float value)
{
    union { uint u; float f; } seen, wanted, found;
    found.f = as_float(atomic_or((volatile global uint *)at, 0));
    do {
        seen.f = found.f;
        wanted.f = seen.f + value;
        found.u = atomic_cmpxchg((volatile global uint *)at, seen.u, wanted.u);
    } while (found.u != seen.u);
}

kernel void sum(global const float *src, global float *dst)
{
    add_float(dst, src[get_global_id(0)]);
}
/*
groups: 3
local: 32
args: {src: {count: 96}, dst: {count: 1}}
expect: {dst: {reduce: sum, of: src}}
verdict: this-input
faults:
- [reduction, "found.u != seen.u", "false"]
- [reduction, "seen.f + value", "(value += seen.f)"]
*/
