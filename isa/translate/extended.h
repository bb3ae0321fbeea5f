/* What the files for GLSL.std.450 and OpenCL.std share. One numbering covers both sets. */
#ifndef ISA_TRANSLATE_EXTENDED_H
#define ISA_TRANSLATE_EXTENDED_H

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/OpenCL.std.h>

#include "isa/translate/translator.h"

enum { FIRST_ARGUMENT = 5, FUNCTIONS_PER_SET = 256, FUNCTION_COUNT = 2 * FUNCTIONS_PER_SET };

#define GLSL(name) GLSLstd450##name
#define CL(name) (FUNCTIONS_PER_SET + OpenCLstd_##name)

/* One component of a call: the arguments, widened. Those that the call lacks repeat the first. */
struct component {
    struct ir_inst *a, *b, *c;
    const struct type *type; /* the first argument's scalar */
    bool is_signed;
};

/* A function of each component on its own. It is one opcode, or built from several. */
struct componentwise {
    enum opcode op;
    struct ir_inst *(*build)(struct translator *t, struct component in);
    bool is_signed;
};

static inline const struct value *argument(struct translator *t, uint32_t index)
{
    return operand(t, FIRST_ARGUMENT + index);
}

/* extended.c */
struct component component_of_call(struct translator *t, uint32_t index, bool is_signed);
/* The number that is to be narrowed to `type`. */
struct ir_inst *build_component(struct translator *t, const struct componentwise *function,
                                struct component in, const struct type *type);
/* False where the function is all zeros, as in a table's empty row. */
bool apply_componentwise(struct translator *t, const struct componentwise *function);

/* Each returns false for a function that is not its own. */
bool translate_float_function(struct translator *t, unsigned function);
bool translate_integer_function(struct translator *t, unsigned function);
bool translate_geometric_function(struct translator *t, unsigned function);
bool translate_packing_function(struct translator *t, unsigned function);
bool translate_vector_function(struct translator *t, unsigned function);

#endif
