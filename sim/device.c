#include "sim/device.h"

#include <stdlib.h>
#include <string.h>

#include "base/lane_mask.h"
#include "base/yaml_tree.h"

static const struct builtin {
    const char *name;
    const unsigned char *text;
} builtins[] = {
#include "devices.inc"
};

const char *ws_device_builtin(size_t index)
{
    return index < COUNT_OF(builtins) ? builtins[index].name : NULL;
}

static const struct node *read_device_file(struct arena *arena, const char *name_or_path)
{
    for (size_t i = 0; i < COUNT_OF(builtins); i++)
        if (!strcmp(builtins[i].name, name_or_path))
            return yaml_parse(arena, name_or_path, (const char *)builtins[i].text,
                              strlen((const char *)builtins[i].text));
    return yaml_read(arena, name_or_path);
}

static const struct node *required(struct guard *guard, const struct node *root, const char *key)
{
    const struct node *node = node_get(root, key);
    if (!node)
        node_fail(guard, root, "'%s' is missing", key);
    return node;
}

static bool try_open(ws_device *device, const char *name_or_path, struct guard *guard)
{
    if (setjmp(guard->jump))
        return false;
    const struct node *root = read_device_file(&device->arena, name_or_path);
    device->name = node_text(guard, required(guard, root, "name"));
    device->description = node_text(guard, required(guard, root, "description"));
    foreach_item(width, &required(guard, root, "waves")->children)
        device->widths |= (uint32_t)node_unsigned(guard, width, 1, MAX_LANES);
    device->max_group_items =
        (uint32_t)node_unsigned(guard, required(guard, root, "max_group_items"), 1, 1 << 16);
    device->max_group_lds_bytes =
        (uint32_t)node_unsigned(guard, required(guard, root, "max_group_lds_bytes"), 0, 1 << 24);
    device->resident_groups =
        (uint32_t)node_unsigned(guard, required(guard, root, "resident_groups"), 1, 1 << 16);
    return true;
}

ws_device *ws_device_open(const char *name_or_path, ws_error *error)
{
    struct guard guard = {.error = error};
    ws_device *device = calloc(1, sizeof *device);
    if (!device) {
        error_out_of_memory(error);
        return NULL;
    }
    device->arena.guard = &guard;
    bool opened = try_open(device, name_or_path, &guard);
    device->arena.guard = NULL;
    if (opened)
        return device;
    ws_device_free(device);
    return NULL;
}

void ws_device_free(ws_device *device)
{
    if (device)
        arena_free(&device->arena);
    free(device);
}
