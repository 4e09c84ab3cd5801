/* The legalizer's walk, and the choice of a rewrite for each instruction.
 *
 * Needs valid IR. Costs one question to the target for each instruction that is already legal. */
#include "ir/clone.h"
#include "lower/vector.h"

enum { LEAST_WORK_ALLOWED = 1 << 20, WORK_PER_INSTRUCTION = 256 };

void lower_refuse(Lowering *l) { job_refuse(l->job, &l->source); }

void lower_spend(Lowering *l, u64 work) {
    const Symbol *function = ir_own_symbol(l->fn);
    if (work > l->work_left)
        ir_fail(l->fn->module, STATUS_UNSUPPORTED, l->source.loc ? l->source.loc : function->loc,
                "the values of '%s' are too large: in pieces that suit %s, they would take over a million instructions",
                function->name.data, l->job->target->name);
    l->work_left -= work;
}

static bool has_legal_types(Lowering *l, const Inst *inst) {
    if (!is_legal_type(l, inst->type)) return false;
    ir_each_operand (operand, l->fn, inst)
        if (!is_legal_type(l, type_of(l, *operand))) return false;
    return true;
}

static bool has_vectors(const Lowering *l, const Inst *inst) {
    if (is_vector(l, inst->type)) return true;
    ir_each_operand (operand, l->fn, inst)
        if (is_vector(l, type_of(l, *operand))) return true;
    return false;
}

static bool is_access(Op op) {
    return op == OP_LOAD || op == OP_STORE || op == OP_ORDERED_LOAD || op == OP_ORDERED_STORE;
}

static bool is_atomic(const Inst *inst) {
    return inst->op >= OP_ORDERED_LOAD && inst->op <= OP_CMPXCHG && inst->atomic.ordering != NOT_ATOMIC;
}

/* Selectors see i1 only as a truth value. */
static inline bool computes_on_i1(const Function *fn, const Inst *inst) {
    switch (inst->op) {
    case OP_AND:
    case OP_OR:
    case OP_XOR: return false;
    case OP_LOAD:
    case OP_ORDERED_LOAD: return inst->type == TYPE_I1;
    case OP_STORE:
    case OP_ORDERED_STORE: return ir_type(fn, inst->args[1]) == TYPE_I1;
    case OP_ICMP:
    case OP_UITOFP:
    case OP_SITOFP:
    case OP_SWITCH: return ir_type(fn, inst->args[0]) == TYPE_I1;
    default:
        if (inst->type != TYPE_I1) return false;
        if (inst->op >= OP_ADD && inst->op <= OP_BITREVERSE) return ir_type(fn, inst->args[0]) == TYPE_I1;
        return is_conversion(inst->op);
    }
}

/* For an instruction whose types are legal. */
static inline Action ask_target(const Lowering *l, const Inst *inst) {
    if (UNLIKELY(computes_on_i1(l->fn, inst))) return ACTION_WIDEN;
    if (inst->op >= OP_CALL || inst->op == OP_PHI) return ACTION_LEGAL;
    if (UNLIKELY(is_atomic(inst)) && is_misaligned_atomic(l, inst)) return ACTION_EXPAND;
    if (UNLIKELY(op_is_for_gpu(inst->op) && !l->job->target->device)) job_refuse(l->job, inst);
    return l->legality->action(l->job->cpu, l->fn, inst);
}

Action lower_action(Lowering *l, Inst inst) {
    if (!has_legal_types(l, &inst) && !(has_vectors(l, &inst) && vector_first_piece(l, &inst))) return ACTION_EXPAND;
    return ask_target(l, &inst);
}

static Ref widen_switch(Lowering *l, const Inst *inst) {
    Inst wide = *inst;
    wide.args[0] = cast(l, OP_ZEXT, inst->args[0], bits_of(l, inst->args[0]) <= 32 ? TYPE_I32 : TYPE_I64);
    ir_insert(&l->b, &wide);
    return NO_VALUE;
}

static Ref expand(Lowering *l, const Inst *inst) {
    Op op = inst->op;
    if (is_atomic(inst)) return expand_atomic(l, inst);
    if (has_vectors(l, inst)) return expand_vector(l, inst);
    if (is_access(op)) return expand_access(l, inst);
    if (is_conversion(op)) return expand_conversion(l, inst);
    if (op >= OP_FADD && op <= OP_IS_CLASS) return expand_float(l, inst);
    if (op >= OP_MEMCPY && op <= OP_MEMSET) return expand_copy(l, inst);
    switch (op) {
    case OP_ICMP:
    case OP_FCMP: return expand_compare(l, inst);
    case OP_SELECT: return expand_select(l, inst);
    case OP_BITCAST: return lower_through_memory(l, inst->args[0], inst->type);
    case OP_FREEZE: return inst->args[0];
    case OP_PREFETCH: return NO_VALUE;
    default: return expand_integer(l, inst);
    }
}

static Ref widen(Lowering *l, const Inst *inst) {
    if (inst->op == OP_SWITCH) return widen_switch(l, inst);
    if (is_atomic(inst)) return widen_atomic(l, inst);
    if (is_access(inst->op)) return lower_access(l, inst);
    return has_vectors(l, inst) ? widen_vector(l, inst) : lower_widen(l, inst);
}

/* For what only moves values about: a freeze, an OP_OPAQUE, a select with one condition. */
static Ref part_by_part(Lowering *l, const Inst *inst) {
    Refs result = new_refs(l, form_of(l, inst->type).count);
    for (u32 i = 0; i < result.count; i++) {
        Inst part = *inst;
        for (u32 at = inst->op == OP_SELECT; at < op_infos[inst->op].operands; at++) {
            part.args[at] = part_of(l, inst->args[at], i);
            part.type = type_of(l, part.args[at]);
        }
        part.flags = 0;
        result.items[i] = lower_emit(l, part);
    }
    return lower_bundle(l, inst->type, result);
}

static Ref insert_member(Lowering *l, const Inst *inst) {
    Refs members = lower_parts(l, inst->args[0]);
    members.items = arena_copy(l->arena, members.items, members.count * sizeof(Ref));
    members.items[inst->index] = inst->args[1];
    return lower_bundle(l, inst->type, members);
}

static Ref lower_scalar_bitcast(Lowering *l, Ref value, Type type) {
    Type from = type_of(l, value);
    if (form_of(l, from).kind == FORM_SOFT) return cast(l, OP_BITCAST, part_of(l, value, 0), type);
    Form form = form_of(l, type);
    if (form.kind == FORM_SOFT) return lower_wrap(l, type, cast(l, OP_BITCAST, value, form.part));
    return from == type ? value : lower_through_memory(l, value, type);
}

static Ref lower_types(Lowering *l, const Inst *inst) {
    Op op = inst->op;
    if (is_atomic(inst)) return expand_atomic(l, inst);
    if (is_access(op)) return lower_access(l, inst);
    switch (op) {
    case OP_CALL: return lower_call(l, inst);
    case OP_RETURN: return lower_return(l, inst);
    case OP_SWITCH: return widen_switch(l, inst);
    case OP_EXTRACT: return lower_parts(l, inst->args[0]).items[inst->index];
    case OP_INSERT: return insert_member(l, inst);
    default: break;
    }
    bool only_moves = op == OP_FREEZE || op == OP_OPAQUE || (op == OP_SELECT && type_of(l, inst->args[0]) == TYPE_I1);
    if (only_moves && form_of(l, inst->type).kind != FORM_MASK) return part_by_part(l, inst);
    if (has_vectors(l, inst)) return lower_vector(l, inst);
    if (op == OP_BITCAST) return lower_scalar_bitcast(l, inst->args[0], inst->type);
    if (op >= OP_TRUNC && op <= OP_SEXT) return lower_integer_cast(l, inst);
    if (op == OP_VSCALE) return resize(l, OP_ZEXT, lower_emit(l, (Inst){.op = op, .type = TYPE_I64}), inst->type);
    if (is_conversion(op) || !inst->args[0]) return expand(l, inst);
    Form form = form_of(l, type_of(l, inst->args[0]));
    if (form.kind == FORM_PROMOTED) return widen_integer(l, inst, form.part);
    return form.kind == FORM_SPLIT ? split_integer(l, inst) : expand(l, inst);
}

/* 0 if the instruction is legal. */
static Ref rewrite(Lowering *l, const Inst *inst) {
    if (inst->op >= OP_SUBVECTOR && inst->op <= OP_DEINTERLEAVE) return lower_rearrangement(l, inst);
    if (inst->op == OP_LOAD_FIELDS || inst->op == OP_STORE_FIELDS) return lower_fields(l, inst);
    Ref result;
    if (has_legal_types(l, inst)) {
        Action action = ask_target(l, inst);
        if (action == ACTION_LEGAL) return 0;
        result = action == ACTION_WIDEN ? widen(l, inst) : expand(l, inst);
    } else {
        result = lower_types(l, inst);
    }
    if (!result) lower_refuse(l);
    return result;
}

static Ref on_new_inst(Builder *b, Inst *inst) {
    Lowering *l = (Lowering *)b;
    lower_spend(l, 1);
    Ref folded = lower_fold(l, inst);
    return folded ? folded : rewrite(l, inst);
}

Ref lower_emit(Lowering *l, Inst inst) {
    Ref result = on_new_inst(&l->b, &inst);
    return result ? result : ir_insert(&l->b, &inst);
}

void lowering_init(Lowering *l, Job *job) {
    const u32 always = 1 << TYPE_NONE | 1 << TYPE_VOID | 1 << TYPE_I1 | 1 << TYPE_I8 | 1 << TYPE_I16 | 1 << TYPE_I32 |
                       1 << TYPE_I64 | 1 << TYPE_PTR;
    *l = (Lowering){.b = {.fn = job->fn, .fold = on_new_inst},
                    .job = job,
                    .fn = job->fn,
                    .types = &job->module->types,
                    .arena = &job->scratch,
                    .work_left = LEAST_WORK_ALLOWED + (u64)WORK_PER_INSTRUCTION * job->fn->insts.count,
                    .legality = &job->target->legality,
                    .plain_types = always | job->target->legality.float_types};
}

static void visit(Lowering *l, Ref ref) {
    Function *fn = l->fn;
    ir_each_operand (operand, fn, ir_inst(fn, ref)) *operand = ir_resolve(fn, *operand);
    Inst inst = l->source = *ir_inst(fn, ref);
    ir_build_before(&l->b, ref);
    l->mask_width = l->mask_plan ? l->mask_plan[ref].width : 0;
    Inst folded = inst;
    Ref result = UNLIKELY(l->has_fixed_vscale) ? lower_fold(l, &folded) : 0;
    if (!result) result = lower_passes_specially(l, &inst) ? lower_types(l, &inst) : rewrite(l, &inst);
    if (!result) return;
    if (l->mask_plan && l->mask_plan[ref].wanted) result = mask_prepare(l, result, l->mask_plan[ref].wanted);
    if (inst.type == TYPE_VOID) {
        ir_remove(fn, ref);
    } else {
        ir_replace(fn, ref, result);
    }
}

/* Returns the first instruction after them. */
static Ref visit_phis(Lowering *l, Block block) {
    Ref body = ir_first_non_phi(l->fn, block);
    ir_each_phi (phi, l->fn, block) {
        if (is_legal_type(l, type_of(l, phi))) continue;
        l->source = *ir_inst(l->fn, phi);
        lower_open_phi(l, phi, l->mask_plan ? l->mask_plan[phi].width : 0);
        if (!l->mask_plan || !l->mask_plan[phi].wanted) continue;
        ir_build_before(&l->b, body);
        Ref prepared = mask_prepare(l, phi, l->mask_plan[phi].wanted);
        map_put(l->arena, &l->bundle_of, phi, prepared);
    }
    return body;
}

/* A rewrite may cut the block; the instructions after the cut learn their new block here, so that many cuts are
 * still linear. */
static void visit_from(Lowering *l, Ref ref, bool all_types_plain) {
    while (ref) {
        Inst *inst = ir_inst(l->fn, ref);
        Ref next = inst->next;
        inst->block = l->b.block;
        if (UNLIKELY(l->fn->has_forwards))
            ir_each_operand (operand, l->fn, inst) *operand = ir_resolve(l->fn, *operand);
        if (!all_types_plain || ask_target(l, inst) != ACTION_LEGAL) visit(l, ref);
        ref = next;
    }
}

static void install_signature(Lowering *l, SignatureId signature, U32Vec params) {
    Function *fn = l->fn, copy;
    ir_function_init(&copy, fn->module, fn->symbol, signature, fn->insts.count, fn->blocks.count);
    Builder b = ir_builder_at_end(&copy, ENTRY_BLOCK);
    Cloner cloner = cloner_make(l->arena, fn, &b);
    for (u32 i = 0; i < params.count; i++) cloner.values[params.items[i]] = ir_param(i);
    cloner.blocks[ENTRY_BLOCK] = ENTRY_BLOCK;
    clone_blocks(&cloner, ir_reverse_postorder(fn, l->arena));
    ir_function_free(fn);
    *fn = copy;
}

/* Definitions must be rewritten before their uses. Returns whether the function was replaced. */
static bool legalize_types(Lowering *l) {
    Function *fn = l->fn;
    fuse_interleaving(l);
    l->has_fixed_vscale = lower_fix_vector_length(l);
    Blocks order = ir_reverse_postorder(fn, l->arena);
    Ref entry = ir_block(fn, ENTRY_BLOCK)->first;
    l->mask_plan = plan_mask_widths(l, order);
    ir_build_before(&l->b, entry);
    U32Vec params = {0};
    SignatureId signature = lower_parameters(l, &params);
    visit_from(l, entry, false);
    for (u32 i = 1; i < order.count; i++) {
        l->b.block = order.items[i];
        visit_from(l, visit_phis(l, order.items[i]), false);
    }
    lower_close_phis(l);
    if (signature == fn->signature) return false;
    install_signature(l, signature, params);
    return true;
}

static bool has_only_plain_types(const Lowering *l) {
    u32 seen = 1U << MIN(ir_signature(l->fn->module, l->fn->signature)->result.type, 31U);
    vec_each (inst, &l->fn->insts) seen |= 1U << (inst->op == OP_VSCALE ? 31U : MIN(inst->type, 31U));
    vec_each (slot, &l->fn->slots)
        if (ir_op(l->fn, *slot) == OP_SLOT && ir_slot_size(ir_inst(l->fn, *slot)).scaled) return false;
    if (l->legality->passes_byval_by_reference)
        vec_each (inst, &l->fn->insts)
            if (inst->op == OP_CALL && inst->block && lower_passes_specially(l, inst)) return false;
    return !(seen & ~l->plain_types) && !(l->legality->passes_wide_by_reference && seen & 1U << TYPE_F128);
}

Changed legalize(Job *job) {
    Lowering l;
    lowering_init(&l, job);
    Function *fn = job->fn;
    u32 blocks = fn->blocks.count, insts = fn->insts.count;
    bool replaced = false;
    if (has_only_plain_types(&l)) {
        for (Block block = ENTRY_BLOCK; block < blocks; block++) {
            l.b.block = block;
            visit_from(&l, ir_block(fn, block)->first, true);
        }
        lower_close_phis(&l);
    } else {
        replaced = legalize_types(&l);
    }
    bool changed = fn->has_forwards || fn->insts.count != insts || l.source.op;
    ir_resolve_forwards(fn);
    if (replaced || fn->blocks.count != blocks) return CHANGED_CFG;
    return changed ? CHANGED_CODE : CHANGED_NOTHING;
}
