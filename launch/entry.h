/* The data in one entry of `args`, read as the kernel's type for it. All fail through the arena's guard. */
#ifndef LAUNCH_ENTRY_H
#define LAUNCH_ENTRY_H

#include "launch/match.h"

struct contents entry_contents(struct arena *arena, const struct match *match, const struct node *entry,
                               const struct type *type);
/* Exactly the type's size. */
uint8_t *entry_value_bytes(struct arena *arena, const struct match *match, const struct node *entry,
                           const struct type *type);
size_t entry_local_bytes(struct arena *arena, const struct match *match, const struct node *entry);
bool has_runtime_array(const struct type *type);

#endif
