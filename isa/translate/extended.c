/* Extended instruction sets: GLSL.std.450 and OpenCL.std. */
#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/OpenCL.std.h>

#include "isa/translate/translator.h"

enum { FIRST_OPERAND = 5, NONE = 0xffff };

/* Functions that are one opcode for each component, or with `then` two: then(op(a, b), c). */
static const struct function {
    uint16_t glsl, opencl;
    enum opcode op, then;
} functions[] = {
    {GLSLstd450FAbs, OpenCLstd_Fabs, OP_fabs, OP_mov},
    {GLSLstd450SAbs, OpenCLstd_SAbs, OP_iabs, OP_mov},
    {GLSLstd450Floor, OpenCLstd_Floor, OP_floor, OP_mov},
    {GLSLstd450Ceil, OpenCLstd_Ceil, OP_ceil, OP_mov},
    {GLSLstd450Trunc, OpenCLstd_Trunc, OP_ftrunc, OP_mov},
    {GLSLstd450RoundEven, OpenCLstd_Rint, OP_rint, OP_mov},
    {GLSLstd450Round, NONE, OP_rint, OP_mov},
    {GLSLstd450Sqrt, OpenCLstd_Sqrt, OP_sqrt, OP_mov},
    {GLSLstd450InverseSqrt, OpenCLstd_Rsqrt, OP_rsqrt, OP_mov},
    {GLSLstd450Exp2, OpenCLstd_Exp2, OP_exp2, OP_mov},
    {GLSLstd450Log2, OpenCLstd_Log2, OP_log2, OP_mov},
    {GLSLstd450Exp, OpenCLstd_Exp, OP_exp, OP_mov},
    {GLSLstd450Log, OpenCLstd_Log, OP_log, OP_mov},
    {GLSLstd450Sin, OpenCLstd_Sin, OP_sin, OP_mov},
    {GLSLstd450Cos, OpenCLstd_Cos, OP_cos, OP_mov},
    {GLSLstd450Pow, OpenCLstd_Pow, OP_pow, OP_mov},
    {GLSLstd450Fma, OpenCLstd_Fma, OP_fma, OP_mov},
    {NONE, OpenCLstd_Mad, OP_fma, OP_mov},
    {GLSLstd450FMin, OpenCLstd_Fmin, OP_fmin, OP_mov},
    {GLSLstd450FMax, OpenCLstd_Fmax, OP_fmax, OP_mov},
    {GLSLstd450NMin, OpenCLstd_FMin_common, OP_fmin, OP_mov},
    {GLSLstd450NMax, OpenCLstd_FMax_common, OP_fmax, OP_mov},
    {GLSLstd450UMin, OpenCLstd_UMin, OP_umin, OP_mov},
    {GLSLstd450UMax, OpenCLstd_UMax, OP_umax, OP_mov},
    {GLSLstd450SMin, OpenCLstd_SMin, OP_smin, OP_mov},
    {GLSLstd450SMax, OpenCLstd_SMax, OP_smax, OP_mov},
    {GLSLstd450FClamp, OpenCLstd_FClamp, OP_fmax, OP_fmin},
    {GLSLstd450UClamp, OpenCLstd_UClamp, OP_umax, OP_umin},
    {GLSLstd450SClamp, OpenCLstd_SClamp, OP_smax, OP_smin},
    {GLSLstd450FindILsb, NONE, OP_find_lsb, OP_mov},
    {GLSLstd450FindUMsb, NONE, OP_find_msb, OP_mov},
    {NONE, OpenCLstd_Popcount, OP_popcount, OP_mov},
};

static void apply(struct translator *t, const struct function *function)
{
    struct value *result = new_result(t);
    bool is_signed = op_table[function->op].types[1] == 'S';

    for (uint32_t i = 0; i < result->type->scalars; i++) {
        struct ir_inst *in[3] = {number_operand(t, FIRST_OPERAND, i, is_signed)};
        for (uint32_t k = 1; k < 3 && FIRST_OPERAND + k < t->inst->word_count; k++)
            in[k] = number_operand(t, FIRST_OPERAND + k, i, is_signed);
        struct ir_inst *number =
            ir_op(t->ir, function->op, in[0]->bits, in[0], in[1], function->then ? NULL : in[2]);
        result->parts[i] = narrow(t, result->type,
                                  function->then ? ir_binary(t->ir, function->then, number, in[2]) : number);
    }
}

bool translate_extended(struct translator *t)
{
    if (t->inst->opcode != SpvOpExtInst)
        return false;
    enum instruction_set set = module_set_of(t->module, t->inst);
    if (set == SET_IGNORED || set == SET_CLSPV)
        return true;

    for (size_t i = 0; i < COUNT_OF(functions) && (set == SET_GLSL || set == SET_OPENCL); i++) {
        if (word(t, 4) == (set == SET_GLSL ? functions[i].glsl : functions[i].opencl)) {
            apply(t, &functions[i]);
            return true;
        }
    }
    const struct spirv_inst *import = module_definition(t->module, word(t, 3), SpvOpExtInstImport);
    unimplemented(t, "instruction %u of %s", word(t, 4), import ? spirv_string(import, 2) : "an unknown set");
}
