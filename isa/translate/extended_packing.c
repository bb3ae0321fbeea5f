/* GLSL's functions that pack floats into the fields of an integer, and unpack them. */
#include "isa/translate/extended.h"

enum encoding { UNORM, SNORM, HALF };

static struct ir_inst *largest_field(struct translator *t, enum encoding encoding, unsigned bits)
{
    return float_constant(t, 32, (double)low_bits(bits - (encoding == SNORM)));
}

static struct ir_inst *encode(struct translator *t, enum encoding encoding, unsigned bits,
                              struct ir_inst *number)
{
    struct ir *ir = t->ir;
    if (encoding == HALF)
        return to_half(t, number, rounding_of(t, 16));

    number = ir_binary(ir, OP_fmax, number, float_constant(t, 32, encoding == SNORM ? -1 : 0));
    number = ir_binary(ir, OP_fmin, number, float_constant(t, 32, 1));
    number = ir_unary(ir, OP_rint, ir_binary(ir, OP_fmul, number, largest_field(t, encoding, bits)));
    return ir_binary_imm(ir, OP_and, ir_unary(ir, OP_f_to_s32, number), low_bits(bits));
}

static struct ir_inst *decode(struct translator *t, enum encoding encoding, unsigned bits,
                              struct ir_inst *field)
{
    struct ir *ir = t->ir;
    if (encoding == HALF)
        return from_half(t, field);

    struct ir_inst *number = ir_unary(ir, OP_s32_to_f, field);
    number = ir_binary(ir, OP_fdiv, number, largest_field(t, encoding, bits));
    return encoding == SNORM ? ir_binary(ir, OP_fmax, number, float_constant(t, 32, -1)) : number;
}

static void pack(struct translator *t, enum encoding encoding, unsigned bits)
{
    struct ir_inst *packed = ir_u32(t->ir, 0);

    for (uint32_t i = 0; i < 32 / bits; i++) {
        struct ir_inst *field = encode(t, encoding, bits, number_operand(t, FIRST_ARGUMENT, i, false));
        packed = ir_binary(t->ir, OP_or, ir_binary_imm(t->ir, OP_shl, field, (uint64_t)i * bits), packed);
    }
    set_scalar_result(t, packed);
}

static void unpack(struct translator *t, enum encoding encoding, unsigned bits)
{
    struct ir *ir = t->ir;
    struct ir_inst *packed = scalar_operand(t, FIRST_ARGUMENT);
    struct value *result = new_result(t);

    for (uint32_t i = 0; i < result->type->scalars; i++) {
        struct ir_inst *offset = ir_u32(ir, i * bits);
        struct ir_inst *field =
            ir_op(ir, encoding == SNORM ? OP_sbfe : OP_ubfe, 32, packed, offset, ir_u32(ir, bits));
        result->parts[i] = narrow(t, result->type, decode(t, encoding, bits, field));
    }
}

bool translate_packing_function(struct translator *t, unsigned function)
{
    switch (function) {
    case GLSL(PackUnorm4x8): pack(t, UNORM, 8); break;
    case GLSL(PackSnorm4x8): pack(t, SNORM, 8); break;
    case GLSL(PackUnorm2x16): pack(t, UNORM, 16); break;
    case GLSL(PackSnorm2x16): pack(t, SNORM, 16); break;
    case GLSL(PackHalf2x16): pack(t, HALF, 16); break;
    case GLSL(UnpackUnorm4x8): unpack(t, UNORM, 8); break;
    case GLSL(UnpackSnorm4x8): unpack(t, SNORM, 8); break;
    case GLSL(UnpackUnorm2x16): unpack(t, UNORM, 16); break;
    case GLSL(UnpackSnorm2x16): unpack(t, SNORM, 16); break;
    case GLSL(UnpackHalf2x16): unpack(t, HALF, 16); break;
    case GLSL(PackDouble2x32):
    case GLSL(UnpackDouble2x32):
        define_id(t, word(t, 2), bitcast_value(t, argument(t, 0), result_type(t)));
        break;
    default: return false;
    }
    return true;
}
