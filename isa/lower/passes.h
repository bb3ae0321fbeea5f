/* The passes from IR to wave program, one to a file. isa/lower/pipeline.c gives their order.
 * None changes what a kernel computes, nor which accesses it makes outside private memory. */
#ifndef ISA_LOWER_PASSES_H
#define ISA_LOWER_PASSES_H

#include "isa/lower/ir.h"

/* Fills an empty IR, and its program's objects and parameters (isa/translate). */
void translate_module(struct ir *ir);

/* Those that return a bool say whether they changed anything. */
bool promote_objects(struct ir *ir);
void build_ssa(struct ir *ir);
bool simplify_values(struct ir *ir);
bool simplify_graph(struct ir *ir);
bool unroll_loops(struct ir *ir);
void remove_dead_code(struct ir *ir);
void hoist_invariants(struct ir *ir);
void fold_addresses(struct ir *ir);

void split_phi_edges(struct ir *ir);
void find_uniform_values(struct ir *ir);
void allocate_registers(struct ir *ir);
void emit_code(struct ir *ir);

/* Fails where a value is used outside the blocks that its definition dominates. */
void verify_ir(struct ir *ir);

#endif
