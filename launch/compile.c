/* From a kernel's file to a module, through its compiler where it is source. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "isa/spirv/module.h"
#include "launch/process.h"

enum { MAX_KERNEL_BYTES = 256 << 20, MAX_SOURCE_BYTES = 16 << 20 };

struct compilation {
    struct arena arena;
    const char *path, *entry;
    const char *const *flags;
    char *scratch;
    VEC(const char *) command;
};

static void add(struct compilation *job, const char *const *arguments)
{
    for (; arguments && *arguments; arguments++)
        *vec_push(&job->arena, &job->command) = *arguments;
}

#define ADD(job, ...) add(job, (const char *const[]){__VA_ARGS__, NULL})

/* A compiler takes a leading '-' for a flag, and '@' for a file of flags. */
static const char *source_argument(struct compilation *job)
{
    return arena_printf(&job->arena, "%s%s", strchr("-@", job->path[0]) ? "./" : "", job->path);
}

static void run_command(struct compilation *job)
{
    struct guard *guard = job->arena.guard;
    struct text output = {0};

    *vec_push(&job->arena, &job->command) = NULL;
    int status = run_program(job->command.items, &output, guard->error);
    while (output.length && output.data[output.length - 1] == '\n')
        output.data[--output.length] = '\0';
    if (status > 0)
        error_set(guard->error, WS_BAD_INPUT, "%s: %s %s:\n%s", job->path, job->command.items[0],
                  status > 128 ? "crashed on it" : "refuses it", text_view(&output));
    text_free(&output);
    if (status)
        guard_leave(guard);
    job->command.count = 0;
}

static void compile_shader(struct compilation *job, bool is_hlsl, const char *output)
{
    const char *compiler = program_is_on_path("glslangValidator") ? "glslangValidator" : "glslang";
    if (!program_is_on_path(compiler))
        guard_fail(job->arena.guard, WS_BAD_INPUT,
                   "%s: compiling %s needs glslangValidator, from the package glslang-tools", job->path,
                   is_hlsl ? "HLSL" : "GLSL");

    /* For Vulkan 1.2, glslang 12 gives HLSL's structured buffers a decoration that is invalid there. */
    ADD(job, compiler, "--quiet", "-V", "-g", "-Od", "-S", "comp", "--target-env",
        is_hlsl ? "vulkan1.1" : "vulkan1.2", "--auto-map-bindings");
    if (is_hlsl)
        ADD(job, "-D", "-e", job->entry ? job->entry : "main");
    add(job, job->flags);
    ADD(job, "-o", output, source_argument(job));
    run_command(job);
}

/* The two must be of one LLVM release. Returns what ends both their names. */
static const char *find_llvm(struct compilation *job)
{
    static const char *const suffixes[] = {"-15", "-16", "-17", "-18", "-19", "-20", "-21", "-22", "-14", ""};
    const char *lone_clang = NULL;

    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if (!program_is_on_path(arena_printf(&job->arena, "clang%s", suffixes[i])))
            continue;
        if (program_is_on_path(arena_printf(&job->arena, "llvm-spirv%s", suffixes[i])))
            return suffixes[i];
        lone_clang = lone_clang ? lone_clang : suffixes[i];
    }
    if (lone_clang && *lone_clang)
        guard_fail(job->arena.guard, WS_BAD_INPUT,
                   "%s: compiling OpenCL C needs llvm-spirv, from the package llvm-spirv%s", job->path,
                   lone_clang);
    guard_fail(
        job->arena.guard, WS_BAD_INPUT,
        "%s: compiling OpenCL C needs clang and llvm-spirv, from the packages clang-15 and llvm-spirv-15",
        job->path);
}

/* At -O2 the translator aborts on many real programs, and the optimizer hides faults. */
static void compile_opencl(struct compilation *job, const char *output)
{
    const char *suffix = find_llvm(job), *bitcode = arena_printf(&job->arena, "%s/kernel.bc", job->scratch);

    ADD(job, arena_printf(&job->arena, "clang%s", suffix), "-c", "-emit-llvm", "-target", "spir64",
        "-cl-std=CL3.0", "-O0", "-g", "-cl-kernel-arg-info", "-fno-discard-value-names", "-fgnu89-inline",
        "-D__OPENCL_VERSION__=300");
    add(job, job->flags);
    ADD(job, "-o", bitcode, "-x", "cl", source_argument(job));
    run_command(job);
    ADD(job, arena_printf(&job->arena, "llvm-spirv%s", suffix),
        "--preserve-ocl-kernel-arg-type-metadata-through-string", bitcode, "-o", output);
    run_command(job);
}

static ws_module *read_binary(const char *path, const char *name, ws_error *error)
{
    size_t size;
    char *bytes = file_read(path, MAX_KERNEL_BYTES, &size, error);
    ws_module *module = bytes ? ws_module_from_spirv(bytes, size, name, error) : NULL;
    free(bytes);
    return module;
}

static ws_module *try_compile(struct compilation *job)
{
    struct guard *guard = job->arena.guard;
    if (setjmp(guard->jump))
        return NULL;

    const char *output = arena_printf(&job->arena, "%s/kernel.spv", job->scratch);
    if (path_has_extension(job->path, ".cl"))
        compile_opencl(job, output);
    else
        compile_shader(job, path_has_extension(job->path, ".hlsl"), output);
    return read_binary(output, job->path, guard->error);
}

static ws_module *compile(const char *path, const char *entry, const char *const *flags, ws_error *error)
{
    struct guard guard = {.error = error};
    struct compilation job = {.arena.guard = &guard,
                              .path = path,
                              .entry = entry,
                              .flags = flags,
                              .scratch = scratch_create(error)};
    ws_module *module = job.scratch ? try_compile(&job) : NULL;

    scratch_remove(job.scratch);
    arena_free(&job.arena);
    return module;
}

/* Calls the kernel's own file what the user called it, and reads the texts that the module lacks. */
static void attach_sources(ws_module *module, const char *path)
{
    struct stat own, other;
    bool has_own = !stat(path, &own);

    foreach_item(each, &module->files) {
        struct source_file *file = *each;
        if (stat(file->path, &other) || !S_ISREG(other.st_mode))
            continue;
        if (has_own && own.st_dev == other.st_dev && own.st_ino == other.st_ino)
            file->path = module->name;
        size_t size;
        char *text = file->text ? NULL : file_read_text(file->path, MAX_SOURCE_BYTES, &size, &(ws_error){0});
        if (text)
            file->text = arena_string(&module->arena, text, size);
        free(text);
    }
}

static ws_module *open_text(const char *path, const char *entry, const char *const *flags, ws_error *error)
{
    size_t size;
    char *text = file_read_text(path, MAX_KERNEL_BYTES, &size, error);
    ws_module *module = !text ? NULL
                        : path_has_extension(path, ".spvasm")
                            ? ws_module_from_assembly(text, size, path, error)
                            : compile(path, entry, flags, error);
    free(text);
    return module;
}

ws_module *ws_module_open(const char *path, const char *entry, const char *const *flags, ws_error *error)
{
    static const char *const text_extensions[] = {".spvasm", ".comp", ".glsl", ".hlsl", ".cl"};
    bool is_text = false;

    for (size_t i = 0; i < COUNT_OF(text_extensions); i++)
        is_text |= path_has_extension(path, text_extensions[i]);
    if (!is_text && !path_has_extension(path, ".spv")) {
        error_set(error, WS_BAD_INPUT,
                  "%s: a kernel's name must end in .spv, .spvasm, .comp, .glsl, .hlsl or .cl", path);
        return NULL;
    }
    ws_module *module = is_text ? open_text(path, entry, flags, error) : read_binary(path, path, error);
    if (module)
        attach_sources(module, path);
    return module;
}
