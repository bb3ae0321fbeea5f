// A three-tap filter over a ring of 64 values, with one variable in each address space.
constant float taps[3] = {0.25f, 0.5f, 0.25f};

kernel void smooth(global const float *input, global float *output)
{
    local float ring[64];
    private float sum = 0.0f;
    int lid = get_local_id(0);

    ring[lid] = input[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int tap = 0; tap < 3; tap++)
        sum += taps[tap] * ring[(lid + tap + 63) & 63];
    output[get_global_id(0)] = sum;
}
