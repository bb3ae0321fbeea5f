/* Rounding modes, the flushing of subnormals, and halves. */
#include "isa/translate/translator.h"

static unsigned float_bits(const struct type *type)
{
    return type_scalar(type)->kind == TYPE_FLOAT ? type_scalar(type)->bits : 0;
}

enum rounding rounding_of(const struct translator *t, unsigned bits)
{
    uint32_t rounding =
        module_decoration_value(t->module, spirv_result_id(t->inst), NO_MEMBER, SpvDecorationFPRoundingMode,
                                t->truncated_widths & bits ? ROUND_TO_ZERO : ROUND_TO_EVEN);
    if (rounding > ROUND_DOWN)
        invalid(t, "there is no rounding mode %u", rounding);
    return rounding;
}

enum opcode rounded_opcode(const struct translator *t, enum opcode op)
{
    static const uint16_t truncating[OP_COUNT] = {
        [OP_fadd] = OP_fadd_rtz,   [OP_fsub] = OP_fsub_rtz, [OP_fmul] = OP_fmul_rtz,
        [OP_fdiv] = OP_fdiv_rtz,   [OP_fma] = OP_fma_rtz,   [OP_fma_f16] = OP_fma_rtz,
        [OP_ldexp] = OP_ldexp_rtz,
    };
    enum rounding rounding = truncating[op] ? rounding_of(t, float_bits(result_type(t))) : ROUND_TO_EVEN;

    if (rounding > ROUND_TO_ZERO)
        unimplemented(t, "arithmetic that rounds toward an infinity");
    return rounding == ROUND_TO_ZERO ? truncating[op] : op;
}

struct ir_inst *float_op(struct translator *t, enum opcode op, struct ir_inst *a, struct ir_inst *b)
{
    return ir_binary(t->ir, rounded_opcode(t, op), a, b);
}

struct ir_inst *flush_subnormal(struct translator *t, unsigned bits, struct ir_inst *scalar)
{
    struct ir *ir = t->ir;
    if (bits != 16)
        return ir_unary(ir, OP_flush, scalar);

    struct ir_inst *sign = ir_binary_imm(ir, OP_and, scalar, 0x8000);
    struct ir_inst *is_normal = ir_binary_imm(ir, OP_ine, ir_binary_imm(ir, OP_and, scalar, 0x7c00), 0);
    return ir_select(ir, is_normal, scalar, sign);
}

struct ir_inst *apply_subnormal_mode(struct translator *t, unsigned bits, struct ir_inst *scalar)
{
    return t->flushed_widths & bits ? flush_subnormal(t, bits, scalar) : scalar;
}

struct ir_inst *from_half(struct translator *t, struct ir_inst *half)
{
    return ir_op(t->ir, OP_f16_to_f, 32, apply_subnormal_mode(t, 16, half), NULL, NULL);
}

struct ir_inst *to_half(struct translator *t, struct ir_inst *number, enum rounding rounding)
{
    return apply_subnormal_mode(t, 16,
                                rounding == ROUND_TO_EVEN
                                    ? ir_unary(t->ir, OP_f_to_f16, number)
                                    : ir_binary_imm(t->ir, OP_f_to_f16_rounded, number, rounding));
}

struct ir_inst *float_resize(struct translator *t, struct ir_inst *number, unsigned size)
{
    if (number->bits == size)
        return number;
    return ir_op(t->ir, size == 64 ? OP_f32_to_f64 : OP_f64_to_f32, 64, number, NULL, NULL);
}
