/* Address-space inference. A generic pointer that is derived, by ptradd, phi, select and freeze, only from pointers of
 * one space changes its type to that space; whatever needs it generic gets a cast back. Linear.
 *
 *     p = addrspacecast shared; q = ptradd p, n; load q        becomes        q = ptradd shared, n; load q
 */
#include "gpu/gpu.h"

/* The lattice: a Space, with SPACE_GENERIC at the bottom, and this at the top. */
enum { ANY_SPACE = 255 };

typedef struct Use {
    Ref user;
    u32 next;
} Use;

typedef struct Inference {
    Function *fn;
    Arena *arena;
    u32 count;
    u8 *spaces;    /* by Ref, for the values that were generic pointers */
    Ref *specific; /* by Ref: the cast of a root into its space */
} Inference;

static bool is_derivation(Op op) { return op == OP_PTRADD || op == OP_PHI || op == OP_SELECT || op == OP_FREEZE; }
static bool is_known(u32 space) { return space != SPACE_GENERIC && space != ANY_SPACE; }

static u8 space_of_root(const Function *fn, const Inst *inst) {
    switch (inst->op) {
    case OP_POISON:
    case OP_UNDEF: return ANY_SPACE;
    case OP_SLOT:
    case OP_ALLOCA: return SPACE_LOCAL;
    /* Only global memory has the same null as the generic space. */
    case OP_CONST: return inst_const_bits(inst) ? SPACE_GENERIC : SPACE_GLOBAL;
    case OP_SYMBOL: return ir_symbol(fn->module, inst->symbol)->kind == SYMBOL_VARIABLE ? SPACE_GLOBAL : SPACE_GENERIC;
    case OP_SPACE_CAST: return (u8)(gpu_accessed_space(fn, inst) <= SPACE_LOCAL ? gpu_accessed_space(fn, inst) : 0);
    case OP_PARAM:
        if (ir_signature(fn->module, fn->signature)->params[inst->index].flags & PARAM_BYVAL) return SPACE_LOCAL;
        return ir_own_symbol(fn)->flags & FN_KERNEL ? SPACE_GLOBAL : SPACE_GENERIC;
    default: return SPACE_GENERIC;
    }
}

static void find_spaces(Inference *in) {
    const Function *fn = in->fn;
    u32 *uses_of = arena_zeroed(in->arena, u32, in->count);
    Vec(Use) uses = {0};
    U32Vec pending = {0};
    vec_extend_to(in->arena, &uses, 1);
    for (Ref ref = 1; ref < in->count; ref++) {
        const Inst *inst = ir_inst(fn, ref);
        if (inst->type != TYPE_PTR) continue;
        in->spaces[ref] = is_derivation(inst->op) ? ANY_SPACE : space_of_root(fn, inst);
        if (in->spaces[ref] != ANY_SPACE) vec_push(in->arena, &pending, ref);
        if (!is_derivation(inst->op)) continue;
        ir_each_operand (operand, fn, inst) {
            if (ir_type(fn, *operand) != TYPE_PTR) continue;
            vec_push(in->arena, &uses, (Use){ref, uses_of[*operand]});
            uses_of[*operand] = uses.count - 1;
        }
    }
    while (pending.count) {
        Ref ref = vec_pop(&pending);
        for (u32 at = uses_of[ref]; at; at = uses.items[at].next) {
            u8 *space = &in->spaces[uses.items[at].user];
            if (*space == in->spaces[ref] || *space == SPACE_GENERIC) continue;
            *space = *space == ANY_SPACE ? in->spaces[ref] : SPACE_GENERIC;
            vec_push(in->arena, &pending, uses.items[at].user);
        }
    }
}

static u32 space_of(const Inference *in, Ref ref) { return ref < in->count ? in->spaces[ref] : SPACE_GENERIC; }

static Ref in_space(Inference *in, Ref ref, u32 space) {
    Function *fn = in->fn;
    Type type = type_pointer(&fn->module->types, space);
    Inst inst = *ir_inst(fn, ref);
    if (in->spaces[ref] == ANY_SPACE) return ir_undef(fn, type);
    if (is_derivation(inst.op)) return ref;
    if (inst.op == OP_SPACE_CAST) return inst.args[0];
    if (inst.op == OP_CONST) return ir_const(fn, type, 0);
    if (!in->specific[ref]) {
        Builder b = ir_builder_before(fn, inst.block ? inst.next : ir_block(fn, ENTRY_BLOCK)->first);
        in->specific[ref] = ir_cast(&b, OP_SPACE_CAST, ref, type);
    }
    return in->specific[ref];
}

static bool is_address(const Inst *inst, u32 operand) {
    if (inst->op == OP_MEMCPY || inst->op == OP_MEMMOVE) return operand < 2;
    bool accesses = inst->op == OP_LOAD || inst->op == OP_STORE || (inst->op >= OP_MEMSET && inst->op <= OP_CMPXCHG);
    return accesses && !operand;
}

/* The space in which `user` would have the operand, or SPACE_GENERIC. */
static u32 wanted_space(const Inference *in, Ref user, u32 operand) {
    const Inst *inst = ir_inst(in->fn, user);
    u32 own = space_of(in, ir_arg(in->fn, user, operand));
    if (is_derivation(inst->op)) return is_known(in->spaces[user]) ? in->spaces[user] : SPACE_GENERIC;
    return is_address(inst, operand) && is_known(own) ? own : SPACE_GENERIC;
}

static void rewrite_operands(Inference *in, Ref user) {
    Function *fn = in->fn;
    Inst inst = *ir_inst(fn, user);
    u32 first = inst.op == OP_ICMP || inst.op == OP_SPACE_CAST ? space_of(in, inst.args[0]) : SPACE_GENERIC;
    if (inst.op == OP_SPACE_CAST && is_known(first) && first == ir_info(fn, inst.type)->address_space) {
        if (!op_has(ir_op(fn, inst.args[0]), IS_FLOATING) && ir_op(fn, inst.args[0]) != OP_ALLOCA)
            ir_replace(fn, user, in_space(in, inst.args[0], first));
        return;
    }
    bool compares_alike = inst.op == OP_ICMP && is_known(first) && first == space_of(in, inst.args[1]);
    for (u32 i = 0; i < ir_operands(fn, &inst).count; i++) {
        Ref value = ir_operands(fn, ir_inst(fn, user)).items[i];
        if (!space_of(in, value)) continue;
        u32 wanted = compares_alike ? first : wanted_space(in, user, i);
        if (wanted) {
            ir_set_arg(fn, user, i, in_space(in, value, wanted));
        } else if (ir_type(fn, value) != TYPE_PTR) {
            Builder b = ir_builder_before(fn, inst.op == OP_PHI ? ir_terminator(fn, ir_pred(fn, inst.block, i)) : user);
            ir_set_arg(fn, user, i, ir_cast(&b, OP_SPACE_CAST, value, TYPE_PTR));
        }
    }
}

Changed gpu_infer_spaces(Job *job) {
    Function *fn = job->fn;
    Inference in = {fn, &job->scratch, fn->insts.count, NULL, NULL};
    in.spaces = arena_zeroed(in.arena, u8, in.count);
    in.specific = arena_zeroed(in.arena, Ref, in.count);
    find_spaces(&in);
    for (Ref ref = 1; ref < in.count; ref++)
        if (is_derivation(ir_op(fn, ref)) && is_known(in.spaces[ref]))
            ir_inst(fn, ref)->type = type_pointer(&job->module->types, in.spaces[ref]);
    for (Ref ref = 1; ref < in.count; ref++)
        if (ir_inst(fn, ref)->block && ir_op(fn, ref) != OP_FORWARD) rewrite_operands(&in, ref);
    return CHANGED_CODE;
}
