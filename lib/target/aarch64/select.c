/* The selection hooks: where each instruction goes, and the few that belong nowhere else. */
#include "mir/common.h"
#include "target/aarch64/emit.h"
#include "target/aarch64/vector.h"

static void add_sources(Selector *s, u32 position, Reg x, Reg y, Reg z) {
    const Reg sources[] = {x, y, z};
    for (u32 i = 0; i < COUNT_OF(sources) && sources[i]; i++) {
        if (sources[i] == ZERO)
            vec_last(&s->machine->insts).extra |= 1U << (position + i);
        else
            select_add_operand(s, use(sources[i]));
    }
}

Reg a64_compute(Selector *s, MInst inst, Reg result, Reg x, Reg y, Reg z) {
    MOperand defined = def(result);
    select_emit(s, inst, &defined, result != 0);
    add_sources(s, result != 0, x, y, z);
    return result;
}

Reg a64_update(Selector *s, MInst inst, Reg result, Reg old, Reg x, Reg y, Reg z) {
    EMIT(s, inst, tied(result), use(old));
    add_sources(s, 1, x, y, z);
    return result;
}

Reg a64_use_or_zero(Selector *s, Ref ref) {
    return ir_is_const_bits(s->fn, ref, 0) && a64_is_integer(s, ir_type(s->fn, ref)) ? ZERO : select_use(s, ref);
}

/* In the other forms, that number means the stack pointer. */
static bool has_zero_register(u32 op) {
    FormId form = a64_rows[op].form;
    return (form < FORM_EXTENDED || form > FORM_ADDEND_TEST) && form < FORM_ZZ;
}

Reg a64_apply(Selector *s, MInst inst, Reg result, Ref x, Ref y, Ref z) {
    Reg (*ask)(Selector *, Ref) = has_zero_register(inst.op) ? a64_use_or_zero : select_use;
    Reg first = ask(s, x), second = y ? ask(s, y) : 0, third = z ? ask(s, z) : 0;
    return a64_compute(s, inst, result, first, second, third);
}

Reg a64_constant(Selector *s, u64 value) {
    return select_invariant(s, a64_imm(A64_CONSTANT, 8, (i64)value), CLASS_GPR);
}

void a64_prepare(Job *job) {
    if (!cpu_has(job->cpu, HAS_SVE)) return;
    a64_forbid_tail_calls(job->fn);
    sve_declare_constants(job->fn);
}

void a64_finish(Job *job) {
    if (!job->options->level) return;
    a64_gather_pairs(job);
    a64_fold_steps(job);
}

void a64_begin(Selector *s) {
    A64State *state = s->state = arena_new(&s->job->scratch, A64State);
    state->notes = arena_zeroed(&s->job->scratch, u8, s->fn->insts.count);
    if (s->job->options->level) a64_choose_signed_loads(s);
    bool keeps_more = a64_is_sve_signature(s->fn, s->fn->signature);
    u64 integers = SAVED_GPRS | 1U << LR; /* which calls overwrite, but which may serve between them once it is saved */
    s->machine->callee_saved = keeps_more ? (UnitSet){{integers | SVE_SAVED_VECTORS, SVE_SAVED_PREDICATES}}
                                          : (UnitSet){{integers | SAVED_VECTORS}};
}

u32 a64_class_of(const Selector *s, Type type) {
    if (a64_is_integer(s, type)) return CLASS_GPR;
    const TypeInfo *info = ir_info(s->fn, type);
    if (info->scalable) return info->bits == 1 ? CLASS_P : CLASS_Z;
    return info->size.fixed > 8 ? CLASS_Q : CLASS_D;
}

static Ref scalable_same_register(const Selector *s, Ref ref) {
    return ir_info_of(s->fn, ref)->scalable ? sve_same_register(s, ref) : 0;
}

Ref a64_same_register(const Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    Ref source = inst->args[0];
    switch (inst->op) {
    case OP_TRUNC: return a64_is_integer(s, inst->type) ? source : scalable_same_register(s, ref);
    case OP_SELECT:
    case OP_MASK_CAST: return scalable_same_register(s, ref);
    case OP_BITCAST: return a64_class_of(s, inst->type) == a64_class_of(s, ir_type(s->fn, source)) ? source : 0;
    case OP_ZEXT:
    case OP_SEXT:
        if (!a64_is_integer(s, inst->type)) return scalable_same_register(s, ref);
        return a64_is_extended(s, source, inst->op == OP_SEXT, 8) ||
                       (inst->op == OP_SEXT && (*a64_notes(s, source) & SIGNED_TO) == a64_alu_size(s, ref))
                   ? source
                   : 0;
    default: return select_retyped_source(s, inst);
    }
}

/* A scalar, or a vector with these bits in each lane. */
static MInst uniform_constant(const Selector *s, Type type, u64 bits) {
    const TypeInfo *info = ir_info(s->fn, type);
    if (a64_is_integer(s, type)) return a64_imm(A64_CONSTANT, 8, (i64)bits);
    if (info->scalable) return sve_constant(info, bits);
    if (info->kind == KIND_VECTOR) return a64_imm(A64_FLOAT_CONSTANT, 16, (i64)a64_repeat(bits, info->bits / 8));
    return a64_imm(A64_FLOAT_CONSTANT, info->bits / 8, (i64)bits);
}

/* Loading a constant takes two instructions, and so may making it. */
static bool is_quickly_made(MInst constant) {
    u64 bits = (u64)constant.immediate;
    if (constant.op != A64_FLOAT_CONSTANT || constant.size < 8 || a64_vector_immediate(bits).op) return true;
    if (constant.size == 16) return a64_repeat(bits, 2) == bits;
    return !(bits << 16) || a64_bitmask(bits, 8) >= 0;
}

void a64_materialize(Selector *s, Ref ref, Reg reg) {
    const Inst *inst = select_inst(s, ref);
    if (inst->op == OP_SLOT) {
        select_repeatable(s, a64(A64_ADDRESS, 8), reg, anchored(ANCHOR_SLOT, select_slot(s, ref), 0));
        return;
    }
    if (inst->op == OP_SYMBOL) {
        MSymbol symbol = select_symbol(inst->symbol);
        bool is_near = select_symbol_is_near(s, inst->symbol);
        select_repeatable(s, a64(A64_ADDRESS, 8), reg, anchored(is_near ? ANCHOR_SYMBOL : ANCHOR_GOT, symbol, 0));
        return;
    }
    if (inst->op == OP_CONST && (inst->type != TYPE_F128 || !inst_const_bits(inst))) {
        MInst constant = uniform_constant(s, inst->type, inst_const_bits(inst));
        if (is_quickly_made(constant)) {
            select_repeatable(s, constant, reg, (Rm){0});
            return;
        }
    }
    u32 size = (u32)ir_info(s->fn, inst->type)->size.fixed;
    select_repeatable(s, a64(A64_LDR_F, size), reg, anchored(ANCHOR_SYMBOL, select_constant(s, ref, size), 0));
}

/* Follows the chain of frame records, which only functions that keep one are part of. */
static void select_frame_or_return_address(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    if (inst->index > UINT8_MAX) job_refuse(s->job, inst);
    s->machine->moves_stack = true; /* which gives it a record from its first instruction */
    Reg frame = a64_compute(s, a64_with(A64_READ_UNIT, 8, FP, 0), a64_gpr(s), 0, 0, 0);
    for (u32 i = 0; i < inst->index; i++) {
        Reg outer = a64_gpr(s);
        a64_load(s, outer, TYPE_PTR, based(frame, 0));
        frame = outer;
    }
    if (inst->op == OP_FRAME_ADDRESS)
        select_copy(s, select_def(s, ref), frame);
    else
        a64_load(s, select_def(s, ref), TYPE_PTR, based(frame, 8));
}

static void select_stack(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    s->machine->moves_stack = true;
    if (inst->op == OP_STACK_SAVE) {
        EMIT(s, a64_with(A64_READ_UNIT, 8, SP, 0), def(select_def(s, ref)));
        return;
    }
    Reg operand = select_use(s, inst->args[0]);
    if (inst->op == OP_ALLOCA)
        EMIT(s, a64(A64_ALLOCA, 8), def(select_def(s, ref)), use(operand));
    else
        EMIT(s, a64(A64_RESTORE_STACK, 8), use(operand));
}

static void select_own_return(Selector *s, Ref ref) {
    Placement results = place_results(s, ir_signature(s->fn->module, s->fn->signature));
    select_return(s, ref, &results, a64(A64_RET, 8));
}

static bool select_by_type(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    bool is_plain_choice = inst->op == OP_SELECT && ir_type(s->fn, inst->args[0]) == TYPE_I1;
    if (a64_involves_vectors(s->fn, inst) && !is_plain_choice)
        return a64_is_scalable(s->fn, inst) ? sve_select(s, ref) : neon_select(s, ref);
    return a64_select_memory(s, ref) || a64_select_conditional(s, ref) || a64_select_integer(s, ref) ||
           a64_select_float(s, ref);
}

void a64_select(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    switch (inst->op) {
    case OP_SWITCH: EMIT(s, a64(A64_TABLE_JUMP, 8), use(select_use(s, inst->args[0]))); break;
    case OP_RETURN: select_own_return(s, ref); break;
    case OP_CALL: a64_select_call(s, ref); break;
    case OP_VA_START: a64_select_va_start(s, ref); break;
    case OP_FREEZE: select_repeatable(s, uniform_constant(s, inst->type, 0), select_def(s, ref), (Rm){0}); break;
    case OP_TLS_ADDRESS: select_tls_address(s, ref, a64(A64_TLS_ADDRESS, 8), X0, CLOBBERS_CALL); break;
    case OP_ALLOCA:
    case OP_STACK_SAVE:
    case OP_STACK_RESTORE: select_stack(s, ref); break;
    case OP_FRAME_ADDRESS:
    case OP_RETURN_ADDRESS: select_frame_or_return_address(s, ref); break;
    case OP_OPAQUE: select_opaque(s, ref); break;
    case OP_TRAP: select_emit(s, a64(A64_TRAP, 8), NULL, 0); break;
    case OP_DEBUG_TRAP: select_emit(s, a64(A64_BREAK, 8), NULL, 0); break;
    default:
        if (!select_by_type(s, ref)) job_refuse(s->job, inst);
    }
}
