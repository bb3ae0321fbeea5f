/* A module's instructions as assembly text. */
#ifndef ISA_SPIRV_DISASSEMBLE_H
#define ISA_SPIRV_DISASSEMBLE_H

#include "isa/spirv/module.h"

/* One string for each of module->insts, in the arena, which must have a guard. Debug information is left
 * out, as NULL: SPIRV-Tools cannot always read it. */
const char **module_disassemble(const ws_module *module, struct arena *arena);

#endif
