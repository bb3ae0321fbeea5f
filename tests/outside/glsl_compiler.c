/* glslang for ctypes. Its command spends longer on its built-in functions than on a random kernel. */
#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <stdio.h>

size_t compile_glsl(const char *source, unsigned *spirv, size_t most_words);

/* Returns the number of words; 0 where the source is at fault, which is then explained on stderr. */
size_t compile_glsl(const char *source, unsigned *spirv, size_t most_words)
{
    glslang_input_t input = {.language = GLSLANG_SOURCE_GLSL,
                             .stage = GLSLANG_STAGE_COMPUTE,
                             .client = GLSLANG_CLIENT_VULKAN,
                             .client_version = GLSLANG_TARGET_VULKAN_1_1,
                             .target_language = GLSLANG_TARGET_SPV,
                             .target_language_version = GLSLANG_TARGET_SPV_1_3,
                             .code = source,
                             .default_version = 450,
                             .default_profile = GLSLANG_NO_PROFILE,
                             .messages = GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT,
                             .resource = glslang_default_resource()};
    size_t words = 0;

    glslang_initialize_process();
    glslang_shader_t *shader = glslang_shader_create(&input);
    glslang_program_t *program = glslang_program_create();
    glslang_program_add_shader(program, shader);
    if (glslang_shader_preprocess(shader, &input) && glslang_shader_parse(shader, &input) &&
        glslang_program_link(program, input.messages)) {
        glslang_program_SPIRV_generate(program, input.stage);
        words = glslang_program_SPIRV_get_size(program);
    } else {
        fprintf(stderr, "%s%s", glslang_shader_get_info_log(shader), glslang_program_get_info_log(program));
    }
    if (words && words <= most_words)
        glslang_program_SPIRV_get(program, spirv);
    glslang_program_delete(program);
    glslang_shader_delete(shader);
    return words <= most_words ? words : 0;
}
