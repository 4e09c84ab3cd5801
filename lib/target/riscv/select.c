/* The selection hooks: where each instruction goes, and the few that belong nowhere else. */
#include "mir/common.h"
#include "target/riscv/vector.h"

void rv_begin(Selector *s) {
    s->state = arena_new(&s->job->scratch, RvState);
    s->machine->callee_saved.words[0] = SAVED_SCALARS | 1 << RA;
    rv_find_extensions(s);
    if (!cpu_has(s->cpu, HAS_V)) return;
    if (rv_keeps_vectors(s->fn, s->fn->signature)) s->machine->callee_saved.words[1] = SAVED_VECTORS;
    rvv_find_lengths(s);
}

u32 rv_class_of(const Selector *s, Type type) {
    const TypeInfo *info = ir_info(s->fn, type);
    return info->kind == KIND_VECTOR ? rvv_class_of(info) : info->kind == KIND_FLOAT ? CLASS_FPR : CLASS_GPR;
}

Ref rv_same_register(const Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    Ref source = inst->args[0];
    switch (inst->op) {
    case OP_TRUNC: return rv_is_integer(s, inst->type) ? source : 0;
    case OP_ZEXT:
    case OP_SEXT:
        return rv_is_integer(s, inst->type) && rv_is_extended(s, source, rv_extends_sign(s, inst)) ? source : 0;
    case OP_BITCAST:
    case OP_SHUFFLE:
    case OP_SUBVECTOR: return rvv_same_register(s, inst);
    default: return select_retyped_source(s, inst);
    }
}

static void make_scalar(Selector *s, Type type, i64 value, Reg reg) {
    MInst inst =
        rv(rv_is_integer(s, type) ? RV_CONSTANT : RV_FLOAT_CONSTANT, type == TYPE_F16 ? value | -0x10000 : value);
    inst.size = type == TYPE_F64 ? 8 : 4;
    select_repeatable(s, inst, reg, (Rm){0});
}

void rv_materialize(Selector *s, Ref ref, Reg reg) {
    const Inst *inst = select_inst(s, ref);
    if (inst->op == OP_SLOT) {
        select_repeatable(s, rv(RV_ADDRESS, 0), reg, anchored(ANCHOR_SLOT, select_slot(s, ref), 0));
    } else if (inst->op == OP_SYMBOL) {
        MSymbol symbol = select_symbol(inst->symbol);
        bool is_near = select_symbol_is_near(s, inst->symbol);
        select_repeatable(s, rv(is_near ? RV_ADDRESS : RV_LD, 0), reg,
                          anchored(is_near ? ANCHOR_SYMBOL : ANCHOR_GOT, symbol, 0));
    } else if (ir_info(s->fn, inst->type)->kind == KIND_VECTOR) {
        rvv_materialize(s, ref, reg);
    } else {
        make_scalar(s, inst->type, rv_constant_value(s, ref), reg);
    }
}

static Reg value_of(Selector *s, Unit unit) {
    Reg reg = rv_gpr(s);
    EMIT(s, ((MInst){.op = RV_READ_UNIT, .variant = (u8)unit}), def(reg));
    return reg;
}

/* Follows the chain of frame pointers, which only functions that keep one have. */
static Reg frame_or_return_address(Selector *s, const Inst *inst) {
    if (inst->index > UINT8_MAX) job_refuse(s->job, inst);
    s->machine->needs_frame_pointer = true;
    Reg frame = value_of(s, FP);
    for (u32 i = 0; i < inst->index; i++) frame = rv_load(s, TYPE_PTR, true, based(frame, -2 * WORD));
    return inst->op == OP_FRAME_ADDRESS ? frame : rv_load(s, TYPE_PTR, true, based(frame, -WORD));
}

static void select_stack(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    s->machine->moves_stack = true;
    if (inst->op == OP_STACK_SAVE) {
        select_result(s, ref, value_of(s, SP));
        return;
    }
    Reg operand = select_use(s, inst->args[0]);
    if (inst->op == OP_ALLOCA)
        EMIT(s, rv(RV_ALLOCA, 0), def(select_def(s, ref)), use(operand));
    else
        EMIT(s, rv(RV_RESTORE_STACK, 0), use(operand));
}

static void select_branch(Selector *s, const Inst *inst) {
    Comparison c = rv_condition(s, inst->args[0]);
    EMIT(s, ((MInst){.op = RV_BRANCH, .flags = MI_BRANCH, .variant = c.condition}), use(c.left), use(c.right));
}

static void select_table_jump(Selector *s, const Inst *inst) {
    Reg index = select_use(s, inst->args[0]);
    EMIT(s, rv(RV_TABLE_JUMP, 0), def(rv_gpr(s)), use(index));
}

static Reg compute(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    if (rv_is_arithmetic(inst->op)) return rv_held(s, rv_arithmetic(s, ref));
    switch (inst->op) {
    case OP_ICMP:
    case OP_FCMP: return rv_flag(s, ref);
    case OP_SELECT: return rv_choice(s, ref);
    case OP_UMIN:
    case OP_UMAX:
    case OP_SMIN:
    case OP_SMAX: return rv_extreme(s, ref);
    case OP_ZEXT:
    case OP_SEXT: return rv_held(s, rv_widened(s, ref));
    case OP_FRAME_ADDRESS:
    case OP_RETURN_ADDRESS: return frame_or_return_address(s, inst);
    default: return rv_float(s, ref);
    }
}

void rv_select(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    if (inst->op != OP_OPAQUE && rv_is_for_vectors(s->cpu, s->fn, inst)) {
        rvv_select(s, ref);
        return;
    }
    if (cpu_has(s->cpu, HAS_V) && ir_per_vscale(s->fn, ref)) {
        select_repeatable(s, rv(RV_SCALED, ir_per_vscale(s->fn, ref)), select_def(s, ref), (Rm){0});
        return;
    }
    switch (inst->op) {
    case OP_BRANCH: select_branch(s, inst); break;
    case OP_SWITCH: select_table_jump(s, inst); break;
    case OP_RETURN: {
        Placement results = place_results(s, ir_signature(s->fn->module, s->fn->signature));
        select_return(s, ref, &results, rv(RV_RETURN, 0));
        break;
    }
    case OP_CALL: rv_select_call(s, ref); break;
    case OP_VA_START: rv_select_va_start(s, ref); break;
    case OP_FREEZE: make_scalar(s, inst->type, 0, select_def(s, ref)); break;
    case OP_TLS_ADDRESS: select_tls_address(s, ref, rv(RV_TLS_ADDRESS, 0), A0, CLOBBERS_CALL); break;
    case OP_ALLOCA:
    case OP_STACK_SAVE:
    case OP_STACK_RESTORE: select_stack(s, ref); break;
    case OP_OPAQUE: select_opaque(s, ref); break;
    case OP_TRAP: select_emit(s, rv(RV_UNIMP, 0), NULL, 0); break;
    case OP_DEBUG_TRAP: select_emit(s, rv(RV_EBREAK, 0), NULL, 0); break;
    default:
        if (rv_select_memory(s, ref)) break;
        Reg result = compute(s, ref);
        if (!result) job_refuse(s->job, inst);
        select_result(s, ref, result);
    }
}
