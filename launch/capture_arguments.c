/* Each entry has a selector, so its key is only a label, and names need not be unique or even there. */
#include <ctype.h>
#include <string.h>

#include "launch/capture.h"
#include "launch/match.h"

/* A bound range, with the first entry that holds its bytes. */
struct bound_range {
    const struct binding *binding;
    const char *label;
};

typedef VEC(struct bound_range) range_list;

static bool is_free_label(const struct capture *capture, const char *label)
{
    foreach_item(used, &capture->labels)
        if (!strcmp(*used, label))
            return false;
    return true;
}

static const char *begin_labelled(struct capture *capture, const char *name)
{
    char *stem = arena_printf(&capture->arena, "%s", *name ? name : "arg");
    const char *label = stem;

    for (char *at = stem; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '_';
    for (unsigned copy = 2; !is_free_label(capture, label); copy++)
        label = arena_printf(&capture->arena, "%s_%u", stem, copy);
    text_printf(&capture->yaml, "%s  %s: {", capture->labels.count ? "" : "args:\n", label);
    return *vec_push(&capture->arena, &capture->labels) = label;
}

static const char *begin_entry(struct capture *capture, const struct parameter *parameter, uint32_t element)
{
    const ws_parameter *info = &parameter->info;
    const char *label = begin_labelled(capture, parameter_key(parameter));

    if (info->position >= 0)
        text_printf(&capture->yaml, "arg: %d", info->position);
    else if (info->spec_id >= 0)
        text_printf(&capture->yaml, "spec_id: %d", info->spec_id);
    else if (info->kind == WS_PARAMETER_VALUE)
        text_printf(&capture->yaml, "push_offset: %u", info->offset);
    else
        text_printf(&capture->yaml, "set: %d, binding: %d", info->set, info->binding);
    if (info->elements > 1)
        text_printf(&capture->yaml, ", element: %u", element);
    return label;
}

/* The kernel's own type where the bytes are a whole number of those. */
static struct number_type write_type(struct capture *capture, const struct parameter *parameter, size_t size)
{
    struct number_type type = {0};

    if (parameter)
        type = parameter_number_type(capture->interface, parameter, parameter->type);
    if (!type.bytes || size % type.bytes)
        type = (struct number_type){NUMBER_UNSIGNED, size % sizeof(uint32_t) ? 1 : sizeof(uint32_t)};
    if (type.kind == NUMBER_SIGNLESS)
        type.kind = NUMBER_UNSIGNED;
    text_printf(&capture->yaml, ", type: %s", number_type_name(type));
    return type;
}

static void write_value(struct capture *capture, const struct parameter *parameter, const void *bytes)
{
    begin_entry(capture, parameter, 0);
    struct number_type type = write_type(capture, parameter, parameter->info.size);
    size_t count = parameter->info.size / type.bytes;

    text_printf(&capture->yaml, count == 1 ? ", value: " : ", values: [");
    for (size_t i = 0; i < count; i++) {
        text_printf(&capture->yaml, "%s", i ? ", " : "");
        text_number(&capture->yaml, type, number_load(type, bytes, i));
    }
    text_printf(&capture->yaml, count == 1 ? "}\n" : "]}\n");
}

static void write_local(struct capture *capture, const struct parameter *parameter)
{
    size_t size = capture->dispatch->bindings[parameter->object].size;

    begin_entry(capture, parameter, 0);
    unsigned bytes = write_type(capture, parameter, size).bytes;
    text_printf(&capture->yaml, ", count: %zu}\n", size / bytes);
}

static void write_contents(struct capture *capture, const struct parameter *parameter,
                           const struct binding *binding)
{
    struct number_type type = write_type(capture, parameter, binding->size);
    struct array array = {type, binding->size / type.bytes, binding->buffer->data + binding->offset};
    struct text header = {0};

    npy_header(&header, &array);
    if (header.failed)
        guard_fail(capture->arena.guard, WS_BAD_INPUT, "out of memory");
    arena_adopt(&capture->arena, header.data);
    text_printf(&capture->yaml, ", file: %s",
                capture_store(capture, &header, array.data, binding->size, ".npy"));
}

static void write_buffer(struct capture *capture, const struct parameter *parameter, uint32_t element,
                         range_list *ranges)
{
    const struct binding *binding = &capture->dispatch->bindings[parameter->object + element];
    if (!binding->buffer)
        guard_fail(capture->arena.guard, WS_UNIMPLEMENTED, "a launch file has no null pointers");

    const char *label = begin_entry(capture, parameter, element);
    foreach_item(range, ranges) {
        const struct binding *other = range->binding;
        if (other->buffer != binding->buffer || other->offset >= binding->offset + binding->size ||
            binding->offset >= other->offset + other->size)
            continue;
        if (other->offset != binding->offset || other->size != binding->size)
            guard_fail(capture->arena.guard, WS_UNIMPLEMENTED,
                       "a launch file has no buffers that overlap in part");
        text_printf(&capture->yaml, ", use: %s}\n", range->label);
        return;
    }
    *vec_push(&capture->arena, ranges) = (struct bound_range){binding, label};
    write_contents(capture, parameter, binding);
    text_printf(&capture->yaml, "}\n");
}

/* Several blocks may share one binding, and one entry serves them all. */
static bool is_alias(const struct program *interface, const struct parameter *parameter)
{
    for (const struct parameter *earlier = interface->parameters.items; earlier < parameter; earlier++)
        if (earlier->info.used && earlier->info.binding >= 0 &&
            earlier->info.binding == parameter->info.binding && earlier->info.set == parameter->info.set)
            return true;
    return false;
}

static bool is_specialized(const struct program *interface, const struct parameter *parameter)
{
    for (size_t i = 0; i < interface->lowering.constant_count; i++)
        if ((int64_t)interface->lowering.constants[i].id == parameter->info.spec_id)
            return true;
    return false;
}

void capture_arguments(struct capture *capture)
{
    const ws_dispatch *dispatch = capture->dispatch;
    const struct program *interface = capture->interface;
    range_list ranges = {0};

    for (size_t index = 0; index < interface->parameters.count; index++) {
        const struct parameter *parameter = &interface->parameters.items[index];
        const ws_parameter *info = &parameter->info;
        if (info->kind == WS_PARAMETER_CONSTANT && is_specialized(interface, parameter))
            write_value(capture, parameter, &parameter->default_bits);
        if (info->spec_id >= 0 || !info->used || is_alias(interface, parameter))
            continue;
        if (info->kind == WS_PARAMETER_VALUE)
            write_value(capture, parameter, dispatch->values + info->offset);
        else if (info->kind == WS_PARAMETER_LOCAL)
            write_local(capture, parameter);
        else if (info->kind != WS_PARAMETER_BUFFER)
            guard_fail(capture->arena.guard, WS_UNIMPLEMENTED, "a launch file has no images or samplers");
        for (uint32_t element = 0; info->kind == WS_PARAMETER_BUFFER && element < info->elements; element++)
            if (dispatch->bindings[parameter->object + element].bound)
                write_buffer(capture, parameter, element, &ranges);
    }
    if (dispatch->mapped_count)
        guard_fail(capture->arena.guard, WS_UNIMPLEMENTED, "a launch file has no device addresses");
}
