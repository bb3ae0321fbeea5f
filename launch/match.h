/* Finds what in a kernel a key of `args` refers to. */
#ifndef LAUNCH_MATCH_H
#define LAUNCH_MATCH_H

#include "launch/launch.h"

#define SELECTOR_KEYS "binding", "set", "element", "arg", "spec_id", "push_offset"

struct match {
    const struct program *interface;
    const struct parameter *parameter; /* NULL where nothing matches */
    size_t index;                      /* of that parameter */
    const struct member *member;       /* of its block; NULL for the whole */
    bool whole_push_block;             /* the key names all the push constants; `parameter` is their first */
};

/* By the entry's selector keys if it has any, otherwise by its own key. */
struct match match_entry(struct guard *guard, const struct program *interface, const struct node *entry);
void offer_parameter_names(const struct program *interface, struct nearest *nearest);
/* The name to use for a parameter in a launch file; "" where it has none. */
const char *parameter_key(const struct parameter *parameter);
/* The one scalar type that a parameter's type, or a part of it, is made of. No type where they are mixed. */
struct number_type parameter_number_type(const struct program *interface, const struct parameter *parameter,
                                         const struct type *type);
/* GLSL may declare one binding as several blocks. HLSL's registers t0 and u0 only look like that. */
bool bindings_alias(const ws_module *module);

#endif
