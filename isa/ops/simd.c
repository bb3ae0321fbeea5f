#include "isa/ops/simd.h"

#include <stdlib.h>
#include <string.h>

enum simd_level simd_host_level(void)
{
    enum simd_level level = SIMD_PORTABLE;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2"))
        level = SIMD_AVX2;
    if (level == SIMD_AVX2 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512cd"))
        level = SIMD_AVX512;
#endif
    const char *wanted = getenv("WAVESTEP_SIMD");
    if (wanted && !strcmp(wanted, "portable"))
        return SIMD_PORTABLE;
    if (wanted && !strcmp(wanted, "avx2"))
        return MIN(level, SIMD_AVX2);
    return level;
}
