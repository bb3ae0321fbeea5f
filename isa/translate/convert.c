/* Conversions and casts. */
#include "isa/translate/translator.h"

struct value *bitcast_value(struct translator *t, const struct value *value, const struct type *type)
{
    struct ir *ir = t->ir;
    struct value *result = new_value(t, type);
    unsigned from = type_scalar(value->type)->bits, to = type_scalar(type)->bits;

    if (from < 8 || to < 8 || (uint64_t)from * value->type->scalars != (uint64_t)to * type->scalars)
        invalid(t, "a bitcast needs types of the same size");
    for (uint32_t i = 0; i < type->scalars; i++) {
        if (from == 32 && to == 64) {
            result->parts[i] = ir_op(ir, OP_pair, 32, part(t, value, 2 * i), part(t, value, 2 * i + 1), NULL);
        } else if (from < to) {
            result->parts[i] = ir_constant(ir, register_bits(type), 0);
            for (uint32_t k = 0; k < to / from; k++) {
                struct ir_inst *piece = ir_resize(ir, part(t, value, i * to / from + k), register_bits(type));
                result->parts[i] = ir_binary(ir, OP_or, ir_binary_imm(ir, OP_shl, piece, (uint64_t)k * from),
                                             result->parts[i]);
            }
        } else {
            struct ir_inst *whole = part(t, value, i * to / from);
            uint32_t shift = i * to % from;
            if (from > to && from == 64)
                whole = ir_op(ir, shift >= 32 ? OP_high : OP_low, 32, whole, NULL, NULL);
            result->parts[i] = from > to && to < 32
                                   ? ir_op(ir, OP_ubfe, 32, whole, ir_u32(ir, shift % 32), ir_u32(ir, to))
                                   : whole;
        }
    }
    if (result->target && value->target)
        result->uncast_target = value->uncast_target ? value->uncast_target : value->target;
    return result;
}

static struct ir_inst *float_to_integer(struct translator *t, struct ir_inst *number, const struct type *to,
                                        bool is_signed)
{
    enum opcode op =
        to->bits == 64 ? (is_signed ? OP_f_to_s64 : OP_f_to_u64) : (is_signed ? OP_f_to_s32 : OP_f_to_u32);
    return ir_unary(t->ir, op, number);
}

static struct ir_inst *integer_to_float(struct translator *t, struct ir_inst *number, const struct type *to,
                                        bool is_signed)
{
    enum opcode op = number->bits == 64 ? (is_signed ? OP_s64_to_f : OP_u64_to_f)
                                        : (is_signed ? OP_s32_to_f : OP_u32_to_f);
    return ir_op(t->ir, op, register_bits(to), number, NULL, NULL);
}

static struct ir_inst *convert_component(struct translator *t, const struct value *from,
                                         const struct type *to, uint32_t index)
{
    SpvOp opcode = t->inst->opcode;
    bool is_signed = opcode == SpvOpConvertFToS || opcode == SpvOpConvertSToF || opcode == SpvOpSConvert;
    struct ir_inst *scalar = part(t, from, index);

    switch (opcode) {
    case SpvOpConvertFToU:
    case SpvOpConvertFToS: return float_to_integer(t, widen(t, from->type, scalar, false), to, is_signed);
    case SpvOpConvertUToF:
    case SpvOpConvertSToF: return integer_to_float(t, widen(t, from->type, scalar, is_signed), to, is_signed);
    case SpvOpFConvert:
        scalar = widen(t, from->type, scalar, false);
        if (to->bits == 16 || to->bits == scalar->bits)
            return scalar;
        return ir_op(t->ir, to->bits == 64 ? OP_f32_to_f64 : OP_f64_to_f32, 64, scalar, NULL, NULL);
    default: return integer_as(t, from->type, scalar, register_bits(to), is_signed);
    }
}

static void convert(struct translator *t)
{
    const struct value *from = operand(t, 3);
    struct value *result = new_result(t);

    if (result_has_decoration(t, SpvDecorationFPRoundingMode) ||
        result_has_decoration(t, SpvDecorationSaturatedConversion))
        unimplemented(t, "a conversion with a rounding mode or saturation");
    for (uint32_t i = 0; i < result->type->scalars; i++)
        result->parts[i] = narrow(t, result->type, convert_component(t, from, type_scalar(result->type), i));
}

bool translate_conversion(struct translator *t)
{
    switch (t->inst->opcode) {
    case SpvOpConvertFToU:
    case SpvOpConvertFToS:
    case SpvOpConvertUToF:
    case SpvOpConvertSToF:
    case SpvOpUConvert:
    case SpvOpSConvert:
    case SpvOpFConvert:
    case SpvOpConvertPtrToU:
    case SpvOpConvertUToPtr: convert(t); return true;
    case SpvOpBitcast:
    case SpvOpPtrCastToGeneric:
    case SpvOpGenericCastToPtr:
        define_id(t, word(t, 2), bitcast_value(t, operand(t, 3), result_type(t)));
        return true;
    default: return false;
    }
}
