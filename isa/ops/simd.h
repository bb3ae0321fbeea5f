/* Files named *.simd.c are compiled once for each x86 level (once in all, elsewhere). SIMD_NAME keeps
 * their symbols apart, and SIMD_PICK chooses among them at run time. All levels give the same results. */
#ifndef ISA_OPS_SIMD_H
#define ISA_OPS_SIMD_H

#include "isa/inst.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

#ifndef SIMD_LEVEL
#define SIMD_LEVEL portable
#endif
#define SIMD_JOIN_(name, level) name##_##level
#define SIMD_JOIN(name, level) SIMD_JOIN_(name, level)
#define SIMD_NAME(name) SIMD_JOIN(name, SIMD_LEVEL)

enum simd_level { SIMD_PORTABLE, SIMD_AVX2, SIMD_AVX512 };

/* The best that the host has, or the lower one that WAVESTEP_SIMD names. */
enum simd_level simd_host_level(void);

#ifdef __x86_64__
#define SIMD_DECLARE(type, name) type name##_portable, name##_avx2, name##_avx512
#define SIMD_PICK(name, level) \
    ((level) == SIMD_AVX512 ? name##_avx512 : (level) == SIMD_AVX2 ? name##_avx2 : name##_portable)
#else
#define SIMD_DECLARE(type, name) type name##_portable
#define SIMD_PICK(name, level) ((void)(level), name##_portable)
#endif

/* The handler for an instruction, or NULL where it is not this file's to run. */
typedef inst_handler *handler_finder(const struct inst *inst);
SIMD_DECLARE(handler_finder, find_lane_handler);

#define FOR_CHUNK_LANES(i) _Pragma("omp simd") for (unsigned i = 0; i < CHUNK_LANES; i++)

/* Bit i says whether word i of a chunk is not zero. */
static inline uint32_t chunk_nonzero(const uint32_t *words)
{
#if defined __AVX512F__
    __m512i chunk = _mm512_loadu_si512(words);
    return _mm512_test_epi32_mask(chunk, chunk);
#elif defined __SSE2__
    __m128i zero[4];
    for (int i = 0; i < 4; i++)
        zero[i] = _mm_cmpeq_epi32(_mm_loadu_si128((const __m128i *)words + i), _mm_setzero_si128());
    __m128i bytes = _mm_packs_epi16(_mm_packs_epi32(zero[0], zero[1]), _mm_packs_epi32(zero[2], zero[3]));
    return (uint32_t)_mm_movemask_epi8(bytes) ^ 0xffff;
#else
    uint32_t bits = 0;
    for (unsigned i = 0; i < CHUNK_LANES; i++)
        bits |= (uint32_t)(words[i] != 0) << i;
    return bits;
#endif
}

/* The active lanes in which a boolean holds. */
static inline lane_mask lanes_where(const struct lanes *lanes, const struct operand *condition)
{
    const uint32_t *row = operand_row(lanes, condition);
    if (!condition->stride)
        return row[0] ? lanes->active : 0;
    lane_mask mask = 0;
    for (size_t chunk = lanes->chunks; chunk--;)
        mask = mask << CHUNK_LANES | chunk_nonzero(row + chunk * CHUNK_LANES);
    return mask & lanes->active;
}

static inline void lanes_activate(struct lanes *lanes, lane_mask mask)
{
    static const uint32_t bit[CHUNK_LANES] = {1,   2,   4,    8,    16,   32,   64,    128,
                                              256, 512, 1024, 2048, 4096, 8192, 16384, 32768};

    lanes->active = mask;
    for (size_t chunk = 0, chunks = lanes->chunks; chunk < chunks; chunk++, mask >>= CHUNK_LANES) {
        int32_t *enabled = lanes->enabled + chunk * CHUNK_LANES;
        uint32_t bits = (uint32_t)mask;
        FOR_CHUNK_LANES(i)
        enabled[i] = bits & bit[i] ? -1 : 0;
    }
}

#endif
