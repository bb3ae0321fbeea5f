#include "isa/spirv/disassemble.h"

#include <stdlib.h>
#include <string.h>

#include "isa/spirv/tools.h"

static char *copy_of_text(const uint32_t *words, size_t count)
{
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_text text = NULL;

    spvBinaryToText(context, words, count,
                    SPV_BINARY_TO_TEXT_OPTION_NO_HEADER | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES, &text,
                    NULL);
    char *copy = text ? strndup(text->str, text->length) : NULL;
    spvTextDestroy(text);
    spvContextDestroy(context);
    return copy;
}

/* A string may hold line breaks of its own. */
static char *end_of_instruction(char *at)
{
    for (bool quoted = false; *at && (quoted || *at != '\n'); at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (*at == '"')
            quoted = !quoted;
    }
    return at;
}

const char **module_disassemble(const ws_module *module, struct arena *arena)
{
    const char **lines = ARENA_NEW(arena, const char *, module->insts.count);
    uint32_t *words = arena_copy(arena, module->words, module->word_count * sizeof(uint32_t));
    size_t count = SPIRV_HEADER_WORDS;

    foreach_item(inst, &module->insts) {
        if (!module_is_debug_info(module, inst)) {
            memcpy(words + count, inst->words, inst->word_count * sizeof(uint32_t));
            count += inst->word_count;
        }
    }
    char *at = copy_of_text(words, count);
    if (!at)
        module_fail(module, arena->guard, NULL, WS_BAD_INPUT, "SPIRV-Tools cannot disassemble it");
    arena_adopt(arena, at);

    for (uint32_t i = 0; i < module->insts.count; i++) {
        if (module_is_debug_info(module, &module->insts.items[i]))
            continue;
        char *end = end_of_instruction(at);
        lines[i] = at;
        at = *end ? end + 1 : end;
        *end = '\0';
    }
    return lines;
}
