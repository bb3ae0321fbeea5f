/* SPIR-V to wave program, as a list of passes. */
#include <stdlib.h>

#include "isa/lower/passes.h"

enum { MAX_PRIVATE_BYTES = 4 << 20 };

/* Each round can expose more: a pointer that was kept in a variable lets its target be promoted next. */
static void clean_up(struct ir *ir)
{
    enum { MAX_ROUNDS = 32 };

    bool changed = true;
    for (unsigned round = 0; changed && round < MAX_ROUNDS; round++) {
        changed = promote_objects(ir);
        if (changed)
            build_ssa(ir);
        changed |= simplify_values(ir);
        changed |= simplify_graph(ir);
        remove_dead_code(ir);
    }
}

static void optimize(struct ir *ir)
{
    enum { DEEPEST_UNROLLED_NEST = 6 };

    clean_up(ir);
    for (unsigned depth = 0; depth < DEEPEST_UNROLLED_NEST && unroll_loops(ir); depth++)
        clean_up(ir);
    fold_addresses(ir);
    hoist_invariants(ir);
    simplify_values(ir);
}

static void lay_out_private_memory(struct ir *ir)
{
    struct program *program = ir->program;

    foreach_item(object, &program->objects) {
        if (object->space != SPACE_PRIVATE || !object->used || object->promoted)
            continue;
        uint64_t end = program->private_bytes + round_up(object->size, 4);
        ir->at.place = object->place;
        if (end > MAX_PRIVATE_BYTES)
            ir_fail(ir, WS_BAD_INPUT, "private variables take more than the limit of 4 MiB a work-item");
        object->private_offset = program->private_bytes;
        program->private_bytes = (uint32_t)end;
    }
}

static void lower(struct ir *ir)
{
    verify_ir(ir);
    build_ssa(ir);
    if (ir->program->lowering.optimize)
        optimize(ir);
    remove_dead_code(ir);
    lay_out_private_memory(ir);
    split_phi_edges(ir);
    verify_ir(ir);
    find_uniform_values(ir);
    allocate_registers(ir);
    emit_code(ir);
}

static bool try_build(struct program *program, bool whole, struct guard *guard)
{
    if (setjmp(guard->jump))
        return false;
    program->ir = ir_create(program);
    translate_module(program->ir);
    if (whole)
        lower(program->ir);
    return true;
}

static struct program *build(const ws_module *module, const struct lowering *lowering, bool whole,
                             ws_error *error)
{
    struct guard guard = {.error = error};
    struct program *program = calloc(1, sizeof *program);
    if (!program) {
        error_out_of_memory(error);
        return NULL;
    }
    *program = (struct program){.arena.guard = &guard, .module = module, .lowering = *lowering};
    bool built = try_build(program, whole, &guard);
    program->arena.guard = NULL;
    if (built)
        return program;
    program_free(program);
    return NULL;
}

struct program *program_reflect(const ws_module *module, const struct lowering *lowering, ws_error *error)
{
    return build(module, lowering, false, error);
}

struct program *program_lower(const ws_module *module, const struct lowering *lowering, ws_error *error)
{
    return build(module, lowering, true, error);
}

void program_free(struct program *program)
{
    if (program)
        arena_free(&program->arena);
    free(program);
}
