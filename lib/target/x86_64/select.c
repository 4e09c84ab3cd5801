/* The selection hooks: where each instruction goes, and the few that belong nowhere else. */
#include "target/x86_64/select.h"
#include "mir/common.h"

void x86_begin(Selector *s) {
    s->state = arena_new(&s->job->scratch, X86State);
    s->machine->callee_saved.words[0] = 1 << RBX | 1 << RBP | 1 << R12 | 1 << R13 | 1 << R14 | 1 << R15;
}

u32 x86_class_of(const Selector *s, Type type) {
    if (x86_is_integer(s, type)) return CLASS_GPR;
    const TypeInfo *info = ir_info(s->fn, type);
    return info->size.fixed > 16 ? CLASS_YMM : info->size.fixed > 8 ? CLASS_XMM : CLASS_SCALAR;
}

Ref x86_same_register(const Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    Ref source = inst->args[0];
    switch (inst->op) {
    case OP_TRUNC: return x86_is_integer(s, inst->type) ? source : 0;
    case OP_BITCAST: return x86_class_of(s, inst->type) == x86_class_of(s, ir_type(s->fn, source)) ? source : 0;
    case OP_ZEXT:
        return x86_is_integer(s, inst->type) && x86_clean_bits(s, source) <= ir_bits(s->fn, source) ? source : 0;
    default: return select_retyped_source(s, inst);
    }
}

static void make_bits(Selector *s, Type type, u64 bits, Reg reg) {
    select_repeatable(s, x86_imm(x86_is_integer(s, type) ? X86_CONSTANT : X86_ZERO_VECTOR, 0, (i64)bits), reg, (Rm){0});
}

void x86_materialize(Selector *s, Ref ref, Reg reg) {
    const Inst *inst = select_inst(s, ref);
    if (inst->op == OP_SLOT) {
        select_repeatable(s, x86(X86_LEA, 8), reg, anchored(ANCHOR_SLOT, select_slot(s, ref), 0));
    } else if (inst->op == OP_SYMBOL) {
        MSymbol symbol = select_symbol(inst->symbol);
        bool is_near = select_symbol_is_near(s, inst->symbol);
        select_repeatable(s, x86(is_near ? X86_LEA : X86_MOV, 8), reg,
                          anchored(is_near ? ANCHOR_SYMBOL : ANCHOR_GOT, symbol, 0));
    } else if (inst->op == OP_CONST && (x86_is_integer(s, inst->type) || !inst_const_bits(inst))) {
        make_bits(s, inst->type, inst_const_bits(inst), reg);
    } else if (inst->op == OP_CONST && ir_const_value(s->fn, ref) == -1 &&
               ir_info(s->fn, inst->type)->kind == KIND_VECTOR &&
               (x86_class_of(s, inst->type) == CLASS_XMM || cpu_has(s->cpu, HAS_AVX2))) {
        select_repeatable(s, x86(X86_ONES_VECTOR, x86_size_of(s, inst->type)), reg, (Rm){0});
    } else {
        u32 size = MAX((u32)ir_info(s->fn, inst->type)->size.fixed, 4U);
        MInst load = x86(size == 4 ? X86_MOVSS : size == 8 ? X86_MOVSD : X86_MOVAPS, size);
        select_repeatable(s, load, reg, anchored(ANCHOR_SYMBOL, select_constant(s, ref, size), 0));
    }
}

static Reg value_of(Selector *s, Unit unit) {
    Reg reg = x86_gpr(s);
    EMIT(s, ((MInst){.op = X86_READ_UNIT, .variant = (u8)unit}), def(reg));
    return reg;
}

/* Follows the chain of frame pointers, which only functions that keep one have. */
static void select_frame_or_return_address(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    if (inst->op == OP_RETURN_ADDRESS && !inst->index) {
        x86_load(s, select_def(s, ref), TYPE_PTR, anchored(ANCHOR_INCOMING, 0, -8));
        return;
    }
    if (inst->index > UINT8_MAX) job_refuse(s->job, inst);
    s->machine->needs_frame_pointer = true;
    Reg frame = value_of(s, RBP);
    for (u32 i = 0; i < inst->index; i++) {
        Reg outer = x86_gpr(s);
        x86_load(s, outer, TYPE_PTR, based(frame, 0));
        frame = outer;
    }
    if (inst->op == OP_FRAME_ADDRESS)
        select_copy(s, select_def(s, ref), frame);
    else
        x86_load(s, select_def(s, ref), TYPE_PTR, based(frame, 8));
}

static void select_stack(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    s->machine->moves_stack = true;
    if (inst->op == OP_STACK_SAVE) {
        select_copy(s, select_def(s, ref), value_of(s, RSP));
        return;
    }
    Reg operand = select_use(s, inst->args[0]);
    if (inst->op == OP_ALLOCA)
        EMIT(s, x86(X86_ALLOCA, 8), early(def(select_def(s, ref))), use(operand));
    else
        EMIT(s, x86(X86_RESTORE_STACK, 8), use(operand));
}

static void select_table_jump(Selector *s, Ref ref) {
    Reg index = select_use(s, select_inst(s, ref)->args[0]), table = x86_gpr(s), target = x86_gpr(s);
    EMIT(s, x86(X86_TABLE_JUMP, 8), use(index), early(def(table)), early(def(target)));
}

void x86_select(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    if ((inst->op == OP_FMA || inst->op == OP_FADD || inst->op == OP_FSUB) && x86_select_fused(s, ref)) return;
    switch (inst->op) {
    case OP_BRANCH:
        select_emit(s, (MInst){.op = X86_BRANCH, .flags = MI_BRANCH, .variant = x86_condition(s, inst->args[0])}, NULL,
                    0);
        break;
    case OP_SWITCH: select_table_jump(s, ref); break;
    case OP_RETURN: x86_select_return(s, ref); break;
    case OP_CALL: x86_select_call(s, ref); break;
    case OP_VA_START: x86_select_va_start(s, ref); break;
    case OP_ICMP:
    case OP_FCMP:
    case OP_UADD_OVERFLOWS:
    case OP_SADD_OVERFLOWS:
    case OP_USUB_OVERFLOWS:
    case OP_SSUB_OVERFLOWS:
    case OP_UMUL_OVERFLOWS:
    case OP_SMUL_OVERFLOWS: x86_select_flag(s, ref); break;
    case OP_SELECT: x86_select_choice(s, ref); break;
    case OP_FREEZE: make_bits(s, inst->type, 0, select_def(s, ref)); break;
    case OP_TLS_ADDRESS: select_tls_address(s, ref, x86(X86_TLS_ADDRESS, 0), RAX, CLOBBERS_CALL); break;
    case OP_ALLOCA:
    case OP_STACK_SAVE:
    case OP_STACK_RESTORE: select_stack(s, ref); break;
    case OP_FRAME_ADDRESS:
    case OP_RETURN_ADDRESS: select_frame_or_return_address(s, ref); break;
    case OP_OPAQUE: select_opaque(s, ref); break;
    case OP_TRAP: select_emit(s, x86(X86_UD2, 0), NULL, 0); break;
    case OP_DEBUG_TRAP: select_emit(s, x86(X86_INT3, 0), NULL, 0); break;
    default:
        if (!x86_select_memory(s, ref) && !x86_select_vector(s, ref) && !x86_select_integer(s, ref) &&
            !x87_select(s, ref) && !x86_select_float(s, ref))
            job_refuse(s->job, inst);
    }
}
