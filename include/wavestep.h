/* libwavestep: run SPIR-V compute kernels as waves on a simulated GPU.
 *
 * A module holds SPIR-V. A kernel is one entry point of it, specialized. A dispatch gives a kernel its
 * grid and arguments, and running it yields a report. A launch file does all of that from YAML.
 *
 * The library has no global state, never prints and never exits. A call that can fail takes a ws_error
 * and returns false or NULL. A handle must outlive those made from it. Devices, modules and kernels
 * may be shared between threads; any other handle belongs to one thread at a time.
 */
#ifndef WAVESTEP_H
#define WAVESTEP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define WS_VERSION "0.1.0"

/* Also the program's exit statuses. */
typedef enum ws_status { WS_OK, WS_KERNEL_FAULT, WS_BAD_INPUT, WS_UNIMPLEMENTED } ws_status;

typedef struct ws_error {
    ws_status status;
    char message[4096];
} ws_error;

typedef struct ws_device ws_device;
typedef struct ws_options ws_options;
typedef struct ws_module ws_module;
typedef struct ws_kernel ws_kernel;
typedef struct ws_buffer ws_buffer;
typedef struct ws_dispatch ws_dispatch;
typedef struct ws_report ws_report;
typedef struct ws_launch ws_launch;

/* Devices */

/* The built-in devices' names; NULL past the last. */
const char *ws_device_builtin(size_t index);
ws_device *ws_device_open(const char *name_or_path, ws_error *error);
void ws_device_free(ws_device *device);

/* Options: how to run. Keys are the command line's flags without their dashes, such as "wave". */

ws_options *ws_options_create(ws_error *error);
bool ws_options_set(ws_options *options, const char *key, const char *value, ws_error *error);
/* What the run that uses these options is doing, and how many of its workgroups have ended. Any thread may
 * ask. */
const char *ws_options_progress(const ws_options *options, uint64_t *done, uint64_t *total);
void ws_options_free(ws_options *options);

/* Modules */

/* `name` stands for the module in messages. Either byte order will do. */
ws_module *ws_module_from_spirv(const void *bytes, size_t size, const char *name, ws_error *error);
ws_module *ws_module_from_assembly(const char *text, size_t size, const char *name, ws_error *error);
/* By its extension: .spv, .spvasm, GLSL (.comp, .glsl), .hlsl or OpenCL C (.cl). The last three go through
 * their compilers, with `flags` (NULL-terminated, such as "-DTILE=16"). Only HLSL needs `entry`. Both may be
 * NULL. */
ws_module *ws_module_open(const char *path, const char *entry, const char *const *flags, ws_error *error);
/* The compute entry points' names; NULL past the last. */
const char *ws_module_entry(const ws_module *module, size_t index);
void ws_module_free(ws_module *module);

/* Kernels */

typedef struct ws_constant {
    uint32_t id;   /* SpecId */
    uint64_t bits; /* the value, in the constant's own type */
} ws_constant;

typedef enum ws_parameter_kind {
    WS_PARAMETER_BUFFER,
    WS_PARAMETER_LOCAL, /* LDS whose size the launch chooses */
    WS_PARAMETER_VALUE, /* an argument passed by value, or a member of the push constants */
    WS_PARAMETER_CONSTANT,
    WS_PARAMETER_IMAGE,
    WS_PARAMETER_SAMPLER
} ws_parameter_kind;

/* Owned by the kernel. Later releases may add fields at the end. */
typedef struct ws_parameter {
    const char *name; /* "" where the module has none */
    ws_parameter_kind kind;
    int32_t position; /* among an OpenCL kernel's parameters; like the next three, -1 for none */
    int32_t set, binding, spec_id;
    uint32_t elements; /* of a descriptor array; otherwise 1 */
    uint32_t offset;   /* of a value, within the push constants */
    uint32_t size;     /* of a value or constant, in bytes */
    bool used, read_only;
} ws_parameter;

/* `entry` may be NULL where the module has one entry point. */
ws_kernel *ws_kernel_create(const ws_module *module, const char *entry, const ws_constant *constants,
                            size_t constant_count, ws_error *error);
/* NULL past the last. */
const ws_parameter *ws_kernel_parameter(const ws_kernel *kernel, size_t index);
/* False where the module leaves the workgroup size to the dispatch. */
bool ws_kernel_local_size(const ws_kernel *kernel, uint32_t size[3]);
void ws_kernel_free(ws_kernel *kernel);

/* Buffers */

/* Over the caller's `memory`, or over zeros of its own where that is NULL. */
ws_buffer *ws_buffer_create(void *memory, size_t size, ws_error *error);
void *ws_buffer_data(const ws_buffer *buffer);
/* A new buffer is defined throughout. A kernel that uses an undefined byte gets a finding, and one that
 * writes it defines it. */
bool ws_buffer_set_defined(ws_buffer *buffer, size_t offset, size_t size, bool defined, ws_error *error);
/* Copies bytes, and whether each is defined. The ranges may overlap. */
bool ws_buffer_copy(ws_buffer *to, size_t to_offset, const ws_buffer *from, size_t from_offset, size_t size,
                    ws_error *error);
void ws_buffer_free(ws_buffer *buffer);

/* Dispatches. `parameter` is an index as for ws_kernel_parameter. */

ws_dispatch *ws_dispatch_create(const ws_kernel *kernel, ws_error *error);
/* `local` may be NULL where the kernel fixes it, and `offset` (OpenCL's global offset) for zero. */
bool ws_dispatch_set_grid(ws_dispatch *dispatch, unsigned dimensions, const uint32_t groups[3],
                          const uint32_t local[3], const uint64_t offset[3], ws_error *error);
/* A NULL buffer is a null pointer. */
bool ws_dispatch_set_buffer(ws_dispatch *dispatch, size_t parameter, uint32_t element, ws_buffer *buffer,
                            size_t offset, size_t size, ws_error *error);
bool ws_dispatch_set_value(ws_dispatch *dispatch, size_t parameter, const void *bytes, size_t size,
                           ws_error *error);
bool ws_dispatch_set_local(ws_dispatch *dispatch, size_t parameter, size_t size, ws_error *error);
/* Makes a range reachable through the device address ws_slot_address(slot). The caller numbers slots. */
bool ws_dispatch_map(ws_dispatch *dispatch, uint32_t slot, ws_buffer *buffer, size_t offset, size_t size,
                     ws_error *error);
uint64_t ws_slot_address(uint32_t slot);
/* A faulty kernel still yields a report. NULL means that it could not be run at all. */
ws_report *ws_dispatch_run(const ws_dispatch *dispatch, const ws_options *options, ws_error *error);
void ws_dispatch_free(ws_dispatch *dispatch);

/* Launch files */

ws_launch *ws_launch_open(const char *path, ws_error *error);
/* Has each later run write an argument's final contents to a .npy, .bin, .csv or .txt file, or an image's to
 * .png. */
bool ws_launch_save(ws_launch *launch, const char *argument, const char *path, ws_error *error);
/* Starts from the file's contents each time, and compares the outcome with its `expect`. */
ws_report *ws_launch_run(ws_launch *launch, const ws_options *options, ws_error *error);
void ws_launch_free(ws_launch *launch);

/* What `wavestep inspect --json` prints about a kernel's file or a launch file. `entry` and `flags` are as
 * for ws_module_open. It fails unless every entry point that it describes can be lowered. */
char *ws_inspect(const char *path, const char *entry, const char *const *flags, const ws_options *options,
                 bool with_listing, ws_error *error);

/* Reports */

/* WS_OK or WS_KERNEL_FAULT. */
ws_status ws_report_status(const ws_report *report);
/* What `--json` prints. Like all text that the library returns as `char *`, it is the caller's to free(). */
char *ws_report_json(const ws_report *report);
void ws_report_free(ws_report *report);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
