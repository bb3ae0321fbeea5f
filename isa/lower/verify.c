/* The IR's invariants, as code. */
#include <assert.h>

#include "isa/lower/passes.h"

static void verify_operands(struct ir *ir, struct ir_inst *inst, const bool *defined)
{
    const struct ir_block *block = inst->block;

    assert(inst->op != OP_phi || inst->operand_count == block->predecessors.count);
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        const struct ir_inst *value = ir_operand(inst, i);
        const struct ir_block *at = inst->op == OP_phi ? block->predecessors.items[i] : block;
        if (ir_is_constant(value) ||
            (ir_dominates(value->block, at) && (inst->op == OP_phi || defined[value->number])))
            continue;
        ir->at.place = inst->place;
        ir_fail(ir, WS_BAD_INPUT, "a value is used where its definition has not run");
    }
}

void verify_ir(struct ir *ir)
{
    bool *defined = ARENA_NEW(ir->arena, bool, ir->inst_count);

    ir_analyze(ir);
    foreach_block(block, ir) {
        assert(block->last && op_is(block->last->op, ENDS_BLOCK));
        assert(!block->successors[1] || (block->successors[0]->position > block->position &&
                                         block->successors[1]->position > block->position));
        foreach_inst(inst, block) {
            assert(inst->block == block && !inst->replacement);
            verify_operands(ir, inst, defined);
            defined[inst->number] = true;
        }
    }
}
