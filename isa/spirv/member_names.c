/* clang gives a struct's members no OpMemberName. Its debug information has their names. */
#include <spirv/unified1/OpenCLDebugInfo100.h>
#include <string.h>

#include "isa/spirv/module.h"

enum {
    KIND_WORD = 4,
    NAME_WORD = 5,
    TYPEDEF_BASE_WORD = 6,
    MEMBER_OFFSET_WORD = 11,
    FIRST_MEMBER_WORD = 14,
};

static bool is_debug(const ws_module *module, const struct spirv_inst *inst, uint32_t kind)
{
    return inst && module_set_of(module, inst) == SET_OPENCL_DEBUG && spirv_word(inst, KIND_WORD) == kind;
}

const struct spirv_inst *module_debug_struct(const ws_module *module, const char *name)
{
    static const char prefix[] = "struct.";

    if (!module->is_opencl || strncmp(name, prefix, strlen(prefix)) != 0)
        return NULL;
    foreach_item(inst, &module->insts) {
        /* A struct without a tag goes by the name of its typedef. */
        const struct spirv_inst *described =
            is_debug(module, inst, OpenCLDebugInfo100DebugTypedef)
                ? module_definition(module, spirv_word(inst, TYPEDEF_BASE_WORD), SpvOpExtInst)
                : inst;
        const char *own = is_debug(module, described, OpenCLDebugInfo100DebugTypeComposite)
                              ? module_string(module, spirv_word(inst, NAME_WORD))
                              : NULL;
        if (own && !strcmp(own, name + strlen(prefix)))
            return described;
        if (inst->opcode == SpvOpFunction)
            break;
    }
    return NULL;
}

const char *module_debug_member_name(const ws_module *module, const struct spirv_inst *described,
                                     uint64_t offset)
{
    for (uint32_t i = FIRST_MEMBER_WORD; i < described->word_count; i++) {
        const struct spirv_inst *member = module_definition(module, described->words[i], SpvOpExtInst);
        if (is_debug(module, member, OpenCLDebugInfo100DebugTypeMember) &&
            module_constant(module, spirv_word(member, MEMBER_OFFSET_WORD)) == 8 * offset) {
            const char *name = module_string(module, spirv_word(member, NAME_WORD));
            return name ? name : "";
        }
    }
    return "";
}
