/* Exceptions. LLVM's `invoke` is an ordinary call followed by a terminator that asks how the call ended, so that all
 * which is known about calls holds for it too:
 *
 *     %r = call @f()                    pad:  %e = landingpad clauses...
 *     invoke %r, normal, pad                  %s = selector %e
 *
 * In settled IR the call stands right before its `invoke`, and its result is used only along successor 0. Successor 1
 * starts, after its phis, with a landing pad, which only such edges reach and which its selector follows at once.
 * A pass may split these edges and insert anywhere, as if the call had returned poison; `ir_settle_invokes` mends that.
 *
 * A pad's operands are its clauses. A symbol or null catches that type; an i32 constant N starts a filter of the next
 * N.
 */
#pragma once

#include "ir/builder.h"

/* Whether an `invoke` follows this call. */
static inline bool ir_is_invoked(const Function *fn, Ref call) {
    const Inst *inst = ir_inst(fn, call);
    return inst->op == OP_CALL && ir_op(fn, inst->next) == OP_INVOKE;
}

static inline bool ir_is_unwind_edge(const Function *fn, Edge pred) {
    return pred.index == 1 && ir_op(fn, ir_terminator(fn, pred.block)) == OP_INVOKE;
}

/* These two give 0 if there is none. */
Ref ir_landing_pad(const Function *fn, Block block);
Ref ir_selector(const Function *fn, Ref pad);

/* Ends the builder's block, and leaves the new phi operands to the caller. */
Ref ir_invoke(Builder *b, Ref call, Block normal, Block pad);
Ref ir_new_landing_pad(Builder *b, Refs clauses, bool is_cleanup);
Ref ir_new_selector(Builder *b, Ref pad);

/* Says whether it changed anything. Settled IR costs one look at each block. */
bool ir_settle_invokes(Function *fn, Arena *scratch);

/* The types that one function catches. A selector holds a number from this table. */
typedef struct TypeTable {
    Arena *arena;
    U32Vec symbols; /* number N is item N - 1; symbol 0 stands for every type */
    Map numbers;
} TypeTable;

/* Of a symbol or of null, which is added if it is new. */
u32 type_table_number(TypeTable *table, const Function *fn, Ref type);
