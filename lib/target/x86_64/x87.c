/* x86_fp80 arithmetic. An expression is evaluated on the x87 stack, which is empty between expressions; its operands
 * and its result pass through one slot, on their way from and to XMM registers. */
#include "target/x86_64/select.h"

enum { MAX_EXPRESSION_DEPTH = 3, SLOT_SIZE = 16, TOWARDS_ZERO = 0xc00 };

static Rm transit_slot(Selector *s) {
    X86State *state = s->state;
    if (!state->x87_slot) state->x87_slot = 1 + mir_new_slot(s->machine, (Size){SLOT_SIZE, 0}, 4);
    return anchored(ANCHOR_SLOT, state->x87_slot - 1, 0);
}

static u32 arithmetic_op(Op op) {
    switch (op) {
    case OP_FADD: return X86_FADDP;
    case OP_FSUB: return X86_FSUBP;
    case OP_FMUL: return X86_FMULP;
    case OP_FDIV: return X86_FDIVP;
    case OP_SQRT: return X86_FSQRT;
    default: return 0;
    }
}

static bool is_computed_on_x87(const Inst *inst) {
    return inst->type == TYPE_F80 && (arithmetic_op(inst->op) || inst->op == OP_FPEXT || inst->op == OP_SITOFP);
}

static void push_from_memory(Selector *s, Ref ref) {
    static const u16 loads[] = {[TYPE_I32] = X86_FILD32,
                                [TYPE_I64] = X86_FILD64,
                                [TYPE_F32] = X86_FLD32,
                                [TYPE_F64] = X86_FLD64,
                                [TYPE_F80] = X86_FLD80};
    const Inst *inst = select_inst(s, ref);
    Rm address;
    if (select_can_fold_load(s, ref)) {
        address = x86_address(s, inst->args[0]);
    } else if (inst->op == OP_CONST || inst->op == OP_WIDE) {
        address = anchored(ANCHOR_SYMBOL, select_constant(s, ref, SLOT_SIZE), 0);
    } else {
        address = transit_slot(s);
        Reg value = select_use(s, ref);
        EMIT_RM(s, x86_is_integer(s, inst->type) ? x86(X86_STORE, 8) : x86(X86_STORE_UPS, 16), address, use(value));
    }
    select_emit_m(s, x86(loads[inst->type], 0), address);
}

static void push(Selector *s, Ref ref, u32 depth) {
    const Inst *inst = select_inst(s, ref);
    bool folds =
        ref == s->root || (depth && select_has_one_use(s, ref) && select_is_local(s, ref) && !select_is_wanted(s, ref));
    if (!folds || !is_computed_on_x87(inst)) {
        push_from_memory(s, ref);
    } else if (!arithmetic_op(inst->op)) {
        push_from_memory(s, inst->args[0]);
    } else {
        ir_each_operand (operand, s->fn, inst) push(s, *operand, depth - 1);
        select_emit(s, x86(arithmetic_op(inst->op), 0), NULL, 0);
    }
}

void x87_push(Selector *s, Ref ref) { push(s, ref, MAX_EXPRESSION_DEPTH); }

static void pop_as(Selector *s, u32 store, Reg result, Type type) {
    select_emit_m(s, x86(store, 0), transit_slot(s));
    x86_load(s, result, type, transit_slot(s));
}

void x87_pop(Selector *s, Reg result) { pop_as(s, X86_FSTP80, result, TYPE_F80); }

static void pop_truncated(Selector *s, Reg result, Type type) {
    Rm saved = displaced(transit_slot(s), 8), changed = displaced(saved, 2);
    select_emit_m(s, x86(X86_FNSTCW, 0), saved);
    select_emit_m(s, x86(X86_FNSTCW, 0), changed);
    select_emit_m(s, x86_imm(X86_OR_IMM, 2, TOWARDS_ZERO), changed);
    select_emit_m(s, x86(X86_FLDCW, 0), changed);
    pop_as(s, X86_FISTP64, result, type);
    select_emit_m(s, x86(X86_FLDCW, 0), saved);
}

bool x87_select(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    if (is_computed_on_x87(inst)) {
        x87_push(s, ref);
        x87_pop(s, select_def(s, ref));
        return true;
    }
    if ((inst->op != OP_FPTRUNC && inst->op != OP_FPTOSI) || ir_type(s->fn, inst->args[0]) != TYPE_F80) return false;
    x87_push(s, inst->args[0]);
    if (inst->op == OP_FPTOSI)
        pop_truncated(s, select_def(s, ref), inst->type);
    else
        pop_as(s, inst->type == TYPE_F32 ? X86_FSTP32 : X86_FSTP64, select_def(s, ref), inst->type);
    return true;
}
