/* An entry's `defined`: which of its bytes count as written before the first dispatch. */
#include "launch/definedness.h"

#include <string.h>

#include "base/file.h"

void definedness_parse(ws_launch *launch, struct argument *argument)
{
    struct arena *arena = &launch->arena;
    const struct node *node = node_get(argument->node, "defined");
    size_t size = contents_bytes(&argument->contents);

    if (!node || !strcmp(node_text(arena->guard, node), "true"))
        return;
    argument->has_undefined = argument->home->has_undefined = true;
    if (!strcmp(node->text, "false"))
        return;
    if (!path_has_extension(node->text, ".bin") && !path_has_extension(node->text, ".npy"))
        node_fail(arena->guard, node, "defined takes true, false, or a .bin or .npy file of bytes");

    struct array marks = {.type = {NUMBER_UNSIGNED, 1}};
    if (!data_file_read(path_in_launch(arena, node), &marks, arena->guard->error))
        launch_fail_at(launch, node);
    arena_adopt(arena, marks.data);
    if (marks.count != size)
        node_fail(arena->guard, node, "%s marks %zu bytes, but '%s' has %zu", node->text, marks.count,
                  argument->name, size);
    argument->defined = marks.data;
}

void definedness_reset(ws_launch *launch)
{
    foreach_item(home, &launch->buffers)
        if ((*home)->has_undefined)
            memset((*home)->buffer->defined, 1, (*home)->size);
    foreach_item(each, &launch->arguments) {
        const struct argument *argument = *each;
        for (size_t i = 0, size = argument->has_undefined ? contents_bytes(&argument->contents) : 0; i < size;
             i++)
            argument->home->buffer->defined[argument->offset + i] = argument->defined && argument->defined[i];
    }
}
