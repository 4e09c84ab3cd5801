/* Turns the stores of a loop that fills or copies an array into one memset or memcpy before it.
 *
 *     do a[i] = 0 while (++i < n)        becomes        memset(a, 0, 4 * n); do ; while (++i < n)
 */
#include "analysis/alias.h"
#include "opt/loop/loop.h"

enum { MAX_ACCESSES = 16, LEAST_TRIPS = 17 }; /* a shorter loop is better unrolled */

typedef struct Sweep {
    Ref access;
    const Affine *address;
    Location whole; /* all that it may touch in any iteration */
} Sweep;

/* The byte that the value repeats, or 0. */
static Ref repeated_byte(Function *fn, const SimpleLoop *loop, Ref value) {
    if (ir_type(fn, value) == TYPE_I8) return loop_defines(loop, value) ? 0 : value;
    if (!ir_is_const(fn, value) || type_is_aggregate(ir_info_of(fn, value))) return 0;
    u64 bits = ir_const_bits(fn, value), repeated = (bits & 0xff) * 0x0101010101010101U;
    bool repeats = !bits || (ir_bits(fn, value) <= 64 && bits == (repeated & low_mask(ir_bits(fn, value))));
    return repeats ? ir_const(fn, TYPE_I8, bits) : 0;
}

/* Whether the access covers an array with no gaps. */
static bool find_sweep(Inductions *all, Ref access, Type type, Sweep *sweep) {
    const Function *fn = all->loop.fn;
    const TypeInfo *info = ir_info(fn, type);
    const Affine *address = affine_of(all, ir_arg(fn, access, 0), VIEW_BITS);
    i64 size = info->size.fixed;
    if (!address || info->scalable || type_is_aggregate(info) || (u64)size * 8 != info->bits * info->count)
        return false;
    if (!sum_is(&address->step, size) && !sum_is(&address->step, -size)) return false;
    Ref root = atom_at(&all->atoms, address->pointer)->value;
    /* An index of its own keeps the offsets of other accesses from being compared with it. */
    *sweep = (Sweep){access, address, location_at(fn, root, UNKNOWN_SIZE, ir_inst(fn, access)->alias_tag)};
    sweep->whole.index = access;
    return ir_type(fn, root) == TYPE_PTR && loop_always_runs(&all->loop, ir_inst(fn, access)->block);
}

static Ref lowest_address(Expander *e, Inductions *all, const Affine *address) {
    return expand_pointer(e, address->step.constant > 0 ? address->base : affine_at_exit(all, address),
                          address->pointer);
}

static bool is_undisturbed(LoopWalk *walk, const U32Vec *accesses, const Sweep *to, const Sweep *from) {
    Aliasing *aliasing = walk->state;
    vec_each (other, accesses) {
        if (!ir_inst(walk->fn, *other)->block) continue;
        if (*other != to->access && (may_write(aliasing, *other, &to->whole) || may_read(aliasing, *other, &to->whole)))
            return false;
        if (from && may_write(aliasing, *other, &from->whole)) return false;
    }
    return true;
}

static void replace_store(LoopWalk *walk, Inductions *all, const U32Vec *accesses, Ref store) {
    Function *fn = walk->fn;
    Ref value = ir_arg(fn, store, 1), byte = repeated_byte(fn, &walk->loop, value);
    Sweep to, from;
    if (!byte && (ir_op(fn, value) != OP_LOAD || !loop_defines(&walk->loop, value))) return;
    if (!find_sweep(all, store, ir_type(fn, value), &to)) return;
    if (!byte &&
        (!find_sweep(all, value, ir_type(fn, value), &from) || !sum_equal(&to.address->step, &from.address->step)))
        return;
    const Trips *trips = trips_of(all);
    if (!trips || !trips->is_only_way_out || trips->exiting != walk->loop.latch || trips->most < LEAST_TRIPS) return;
    Sum bytes = sum_multiply(&all->atoms, trips->count, sum_constant(ir_info_of(fn, value)->size.fixed));
    Sum last = affine_at_exit(all, to.address), last_read = byte ? last : affine_at_exit(all, from.address);
    if (!sum_is_known(&bytes) || !sum_is_known(&last) || !sum_is_known(&last_read)) return;
    if (!is_undisturbed(walk, accesses, &to, byte ? NULL : &from) || !job_may_rewrite(walk->job)) return;

    Expander e = expander_in_preheader(fn, all);
    Inst call = {.op = byte ? OP_MEMSET : OP_MEMCPY, .align_log2 = ir_inst(fn, store)->align_log2, .type = TYPE_VOID};
    if (!byte) call.align_log2 = MIN(call.align_log2, ir_inst(fn, value)->align_log2);
    call.args[0] = lowest_address(&e, all, to.address);
    call.args[1] = byte ? byte : lowest_address(&e, all, from.address);
    call.args[2] = expand_number(&e, bytes, TYPE_I64);
    e.b.loc = ir_inst(fn, store)->loc;
    ir_insert(&e.b, &call);
    ir_remove(fn, store);
    walk_changed(walk, CHANGED_CODE);
}

static void replace_idioms(LoopWalk *walk) {
    const Function *fn = walk->fn;
    U32Vec accesses = {0};
    loop_each_block (block, &walk->loop) {
        ir_each_inst (ref, fn, block)
            if (op_has(ir_op(fn, ref), READS | WRITES)) vec_push(&walk->arena, &accesses, ref);
        if (accesses.count > MAX_ACCESSES) return;
    }
    Inductions *all = inductions_new(&walk->loop, &walk->arena);
    vec_each (access, &accesses)
        if (ir_op(fn, *access) == OP_STORE) replace_store(walk, all, &accesses, *access);
}

Changed loop_replace_idioms(Job *job) {
    static const char *const own_names[] = {"memset", "memcpy", "memmove"};
    const Symbol *symbol = ir_own_symbol(job->fn);
    if (symbol->flags & (FN_NO_BUILTIN | FN_KERNEL)) return CHANGED_NOTHING;
    for (u32 i = 0; i < COUNT_OF(own_names); i++)
        if (str_equal(symbol->name, str_from(own_names[i]))) return CHANGED_NOTHING;
    Aliasing aliasing = aliasing_make(job->fn, &job->scratch);
    return walk_loops(job, INNERMOST_ONLY, replace_idioms, &aliasing);
}
