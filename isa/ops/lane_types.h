/* What the expressions of opcodes.def may use, for the files that turn them into code. */
#ifndef ISA_OPS_LANE_TYPES_H
#define ISA_OPS_LANE_TYPES_H

#include "base/half.h"
#include "base/util.h"
#include "isa/ops/math_library.h"

typedef uint32_t W, N;
typedef int32_t I;
typedef float R;
typedef uint64_t Q;
typedef int64_t L;
typedef double D;
__extension__ typedef unsigned __int128 wide_unsigned;
__extension__ typedef __int128 wide_signed;
typedef float float32_t;
typedef double float64_t;

/* Declares U, S, F and BITS for one size. */
#define SIZED_TYPES(size)                              \
    typedef uint##size##_t U __attribute__((unused));  \
    typedef int##size##_t S __attribute__((unused));   \
    typedef float##size##_t F __attribute__((unused)); \
    enum { BITS = (size) }

/* Calls the C library's function for the size. */
#define SIZED(function, ...) _Generic((F)0, float : function##f, double : (function))(__VA_ARGS__)

static inline uint32_t same_32(uint32_t bits)
{
    return bits;
}

static inline uint64_t same_64(uint64_t bits)
{
    return bits;
}

/* A value's bits as the unsigned integer of its size, and back. */
#define BITS_OF(value) \
    _Generic(value, R : bits_of_float, D : bits_of_double, W : same_32, I : same_32, default : same_64)(value)
#define VALUE_OF(type, bits) \
    (type) _Generic((type)0, R : float_of_bits, D : double_of_bits, default : same_64)(bits)

static inline uint64_t reverse_bits(uint64_t bits)
{
    bits = (bits & 0x5555555555555555) << 1 | (bits >> 1 & 0x5555555555555555);
    bits = (bits & 0x3333333333333333) << 2 | (bits >> 2 & 0x3333333333333333);
    bits = (bits & 0x0f0f0f0f0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f0f0f0f0f);
    return __builtin_bswap64(bits);
}

static inline int64_t saturate_signed(wide_signed value, unsigned bits)
{
    int64_t largest = (int64_t)low_bits(bits - 1);
    return value > largest ? largest : value < -largest - 1 ? -largest - 1 : (int64_t)value;
}

/* A sign of 0x80 reads that word's bytes as signed, and 0 as unsigned. */
static inline uint32_t dot_of_bytes(uint32_t a, uint32_t a_sign, uint32_t b, uint32_t b_sign)
{
#define BYTE_PRODUCT(shift) \
    ((((a >> shift & 0xff) ^ a_sign) - a_sign) * (((b >> shift & 0xff) ^ b_sign) - b_sign))
    return BYTE_PRODUCT(0) + BYTE_PRODUCT(8) + BYTE_PRODUCT(16) + BYTE_PRODUCT(24);
#undef BYTE_PRODUCT
}

#endif
