/* Removes writes that nothing can read: those to a slot that is only written, and those that every path overwrites, or
 * outlives the slot of, before any read. One walk backwards, which keeps a few locations in mind and none across a back
 * edge. */
#include "analysis/alias.h"
#include "opt/opt.h"

enum { MAX_DOOMED = 8 };

/* Locations whose present contents will not be read. */
typedef struct Doomed {
    Location items[MAX_DOOMED];
    u32 count;
} Doomed;

typedef struct Remover {
    Job *job;
    Function *fn;
    Aliasing aliasing;
    bool *is_read;     /* by Ref, for slots; item 0 stands for all of them */
    Doomed **at_start; /* by Block; null for none */
    Changed changed;
} Remover;

static bool is_removable_write(const Inst *inst) { return is_plain_access(inst) && inst->type == TYPE_VOID; }

static void find_read_slots(Remover *r) {
    const Function *fn = r->fn;
    r->is_read = arena_zeroed(&r->job->scratch, bool, fn->insts.count);
    for (Ref ref = 1; ref < fn->insts.count; ref++) {
        const Inst *inst = ir_inst(fn, ref);
        if (!op_has(inst->op, READS)) continue;
        Refs operands = ir_operands(fn, inst);
        for (u32 i = is_removable_write(inst); i < operands.count; i++)
            if (ir_type(fn, operands.items[i]) == TYPE_PTR)
                r->is_read[alias_object(&r->aliasing, operands.items[i])] = true;
    }
}

static bool is_never_read(Remover *r, const Location *location) {
    if (!r->fn->slots.count) return false;
    Ref object = alias_object(&r->aliasing, location->base);
    if (ir_op(r->fn, object) != OP_SLOT || alias_escapes(&r->aliasing, object)) return false;
    if (!r->is_read) find_read_slots(r);
    return !r->is_read[object] && !r->is_read[0];
}

static bool is_doomed(const Doomed *doomed, const Location *location) {
    for (u32 i = 0; doomed && i < doomed->count; i++)
        if (location_covers(&doomed->items[i], location)) return true;
    return false;
}

static void doom(Doomed *doomed, Location location) {
    if (doomed->count == MAX_DOOMED) memmove(doomed->items, doomed->items + 1, --doomed->count * sizeof location);
    doomed->items[doomed->count++] = location;
}

static void start_at_end(const Remover *r, Block block, Doomed *doomed) {
    const Function *fn = r->fn;
    const Edges *succs = &ir_block(fn, block)->succs;
    doomed->count = 0;
    for (u32 i = 0; !succs->count && i < MIN(fn->slots.count, (u32)MAX_DOOMED); i++) {
        const Inst *slot = ir_inst(fn, fn->slots.items[i]);
        if (slot->op == OP_SLOT) doom(doomed, location_at(fn, fn->slots.items[i], ir_slot_size(slot).fixed, 0));
    }
    const Doomed *first = succs->count ? r->at_start[succs->items[0].block] : NULL;
    for (u32 i = 0; first && i < first->count; i++) {
        u32 agreed = 1;
        while (agreed < succs->count && is_doomed(r->at_start[succs->items[agreed].block], &first->items[i])) agreed++;
        if (agreed == succs->count) doom(doomed, first->items[i]);
    }
}

/* After a call that may not come back, other code may look at all that is not private. */
static void spare_what_is_read(Remover *r, Ref ref, Doomed *doomed) {
    bool may_leave = ir_op(r->fn, ref) == OP_CALL && ~ir_call_flags(r->fn, ref) & (FN_NO_UNWIND | FN_WILL_RETURN);
    u32 kept = 0;
    for (u32 i = 0; i < doomed->count; i++) {
        const Location *location = &doomed->items[i];
        if (may_leave && !alias_is_private(&r->aliasing, alias_object(&r->aliasing, location->base))) continue;
        if (may_leave && ir_op(r->fn, alias_object(&r->aliasing, location->base)) == OP_PARAM) continue;
        if (!may_read(&r->aliasing, ref, location)) doomed->items[kept++] = *location;
    }
    doomed->count = kept;
}

static void visit_block(Remover *r, Block block) {
    Function *fn = r->fn;
    Doomed doomed;
    start_at_end(r, block, &doomed);
    ir_each_inst_reverse (ref, fn, block) {
        Op op = ir_op(fn, ref);
        if (is_removable_write(ir_inst(fn, ref))) {
            Location location = location_of(fn, ref);
            if ((is_doomed(&doomed, &location) || is_never_read(r, &location)) && job_may_rewrite(r->job)) {
                ir_remove(fn, ref);
                r->changed = CHANGED_CODE;
                continue;
            }
            location.tag = 0; /* what it overwrites may have had another type */
            if (op != OP_MASKED_STORE && location.size != UNKNOWN_SIZE) doom(&doomed, location);
        }
        if (doomed.count && op_has(op, READS)) spare_what_is_read(r, ref, &doomed);
    }
    if (doomed.count) r->at_start[block] = arena_copy(&r->job->scratch, &doomed, sizeof doomed);
}

Changed opt_remove_dead_stores(Job *job) {
    Function *fn = job->fn;
    Remover remover = {job, fn, aliasing_make(fn, &job->scratch), .changed = CHANGED_NOTHING};
    remover.at_start = arena_zeroed(&job->scratch, Doomed *, fn->blocks.count);
    Blocks order = job_dominators(job)->order;
    for (u32 i = order.count; i--;) visit_block(&remover, order.items[i]);
    return remover.changed;
}
