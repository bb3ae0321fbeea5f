/* Building OpenCL C programs from memory, and saving dispatches as launch files. */
#ifndef WAVESTEP_OPENCL_H
#define WAVESTEP_OPENCL_H

#include "wavestep.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct ws_file {
    const char *name;
    const void *bytes;
    size_t size;
} ws_file;

/* What a step of a build leaves. Both are the caller's to free(). Also a step that fails has a log. */
typedef struct ws_build {
    void *bytes;
    size_t size;
    char *log;
} ws_build;

/* Compiles the first file to an object; the others are headers that it may include. `flags` are clang's,
 * NULL-terminated. `cache` is a directory that keeps results for later calls. Both may be NULL. */
bool ws_opencl_compile(const ws_file *files, size_t count, const char *const *flags, const char *cache,
                       ws_build *build, ws_error *error);
/* Links objects and SPIR-V modules to one object, or else to SPIR-V that carries its source text. */
bool ws_opencl_link(const ws_file *files, size_t count, bool to_object, const char *cache, ws_build *build,
                    ws_error *error);
/* The extensions and optional features of OpenCL C that those programs may use; NULL past the last. */
const char *ws_opencl_feature(size_t index);
/* How OpenCL C declared the kernel: {"attributes", "required_wave", "lds_bytes", "private_bytes",
 * "global_bytes", "arguments": [{"name", "type", "qualifiers", "space", "access", "shape"}]}. The byte
 * counts are those of its own variables. */
char *ws_opencl_declaration(const ws_kernel *kernel);
/* Makes `value` the default of a specialization constant, in place, so that it outlasts linking. Returns
 * the constant's size in bytes, or 0 where there is none. Nothing changes unless that is `value_size`. */
size_t ws_opencl_specialize(void *spirv, size_t size, uint32_t id, const void *value, size_t value_size);

/* Saves the dispatch, with its buffers as they are now, as the launch file "NUMBER-name.yaml" in
 * `directory`, numbered after those that are there. Returns that file's path. */
char *ws_dispatch_capture(const ws_dispatch *dispatch, const char *directory, const char *name,
                          ws_error *error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
