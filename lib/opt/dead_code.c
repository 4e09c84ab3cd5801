/* Removes what no effect depends on, cycles of phis and unused slots included. Linear. */
#include "opt/opt.h"

typedef struct Marker {
    const Function *fn;
    bool *is_live; /* by Ref */
    Ref *pending;
} Marker;

static void mark_from(const Marker *marker, Ref root) {
    const Function *fn = marker->fn;
    u32 count = 0;
    marker->is_live[root] = true;
    marker->pending[count++] = root;
    while (count) {
        const Inst *inst = ir_inst(fn, marker->pending[--count]);
        ir_each_operand (operand, fn, inst) {
            marker->pending[count] = *operand;
            count += !marker->is_live[*operand];
            marker->is_live[*operand] = true;
        }
    }
}

Changed opt_remove_dead_code(Job *job) {
    Function *fn = job->fn;
    u32 count = fn->insts.count;
    Marker marker = {fn, arena_zeroed(&job->scratch, bool, count), arena_array(&job->scratch, Ref, count + 1)};
    for (Ref ref = 1; ref < count; ref++) {
        Op op = ir_op(fn, ref);
        if (op_has(op, HAS_EFFECT) && !marker.is_live[ref] && (op != OP_CALL || ir_traits(fn, ref) & HAS_EFFECT))
            mark_from(&marker, ref);
    }
    Changed changed = CHANGED_NOTHING;
    for (Ref ref = 1; ref < count; ref++) {
        if (marker.is_live[ref] || (!ir_inst(fn, ref)->block && ir_op(fn, ref) != OP_SLOT)) continue;
        ir_remove(fn, ref);
        changed = CHANGED_CODE;
    }
    return changed;
}
