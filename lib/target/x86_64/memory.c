/* Loads, stores and atomics. A narrow integer is loaded zero-extended. */
#include "target/x86_64/select.h"

enum { EXPONENT_WORD = 4 }; /* of an x86_fp80 */

static u32 vector_move(u32 size, u32 single_op) { return single_op + (size == 4 ? 0 : size == 8 ? 1 : 2); }

void x86_load(Selector *s, Reg result, Type type, Rm address) {
    u32 size = x86_size_of(s, type);
    if (x86_is_integer(s, type)) {
        EMIT_RM(s,
                x86(size == 1   ? X86_MOVZX8
                    : size == 2 ? X86_MOVZX16
                                : X86_MOV,
                    MAX(size, 4U)),
                address, def(result));
    } else if (size == 2) {
        x86_binary(s, x86_imm(X86_PINSRW, 0, 0), result, x86_zero_vector(s), address);
    } else if (type == TYPE_F80) {
        Reg significand = select_temp(s, type);
        EMIT_RM(s, x86(X86_MOVSD, 0), address, def(significand));
        x86_binary(s, x86_imm(X86_PINSRW, 0, EXPONENT_WORD), result, significand, displaced(address, 8));
    } else {
        EMIT_RM(s, x86(vector_move(size, X86_MOVSS), size), address, def(result));
    }
}

static bool store_constant(Selector *s, Ref value, u32 size, Rm address) {
    if (!ir_is_const(s->fn, value) || size > 8 || ir_info_of(s->fn, value)->kind == KIND_VECTOR) return false;
    i64 bits = sign_extend(ir_const_bits(s->fn, value), 8 * size);
    if (!fits_signed(bits, 32)) return false;
    select_emit_m(s, x86_imm(X86_STORE_IMM, size, bits), address);
    return true;
}

void x86_store(Selector *s, Ref value, Rm address) {
    const Inst *inst = select_inst(s, value);
    u32 size = x86_size_of(s, inst->type);
    if (store_constant(s, value, size, address)) return;
    if (inst->type == TYPE_F80) {
        x87_push(s, value);
        select_emit_m(s, x86(X86_FSTP80, 0), address);
        return;
    }
    if (x86_store_first_lane(s, value, address)) return;
    bool is_integer = x86_is_integer(s, inst->type);
    if (is_integer && inst->op == OP_BSWAP && select_has_one_use(s, value) && cpu_has(s->cpu, HAS_MOVBE)) {
        EMIT_RM(s, x86(X86_STORE_BE, size), address, use(select_use(s, inst->args[0])));
        return;
    }
    Reg reg = select_use(s, value);
    if (!is_integer && size == 2) {
        Reg bits = x86_gpr(s);
        EMIT(s, x86(X86_MOVD_OUT, 0), def(bits), use(reg));
        reg = bits;
    }
    EMIT_RM(s, x86(is_integer || size == 2 ? X86_STORE : vector_move(size, X86_STORE_SS), size), address, use(reg));
}

static u32 update_op(Op op) {
    switch (op) {
    case OP_ADD:
    case OP_PTRADD: return X86_ADD;
    case OP_SUB: return X86_SUB;
    case OP_AND: return X86_AND;
    case OP_OR: return X86_OR;
    case OP_XOR: return X86_XOR;
    default: return 0;
    }
}

static bool loads_from(const Selector *s, Ref load, Ref pointer) {
    return select_can_fold_load(s, load) && select_inst(s, load)->args[0] == pointer;
}

/* `*p = *p + x` as one instruction. */
static bool select_update(Selector *s, Ref pointer, Ref value) {
    const Inst *inst = select_inst(s, value);
    u32 op = update_op(inst->op);
    if (!op || !select_has_one_use(s, value) || !x86_is_integer(s, inst->type)) return false;
    Ref operand = inst->args[1];
    if (!loads_from(s, inst->args[0], pointer)) {
        if (op == X86_SUB || !loads_from(s, operand, pointer)) return false;
        operand = inst->args[0];
    }
    Rm address = x86_address(s, pointer);
    u32 size = x86_size(s, value);
    if (x86_is_immediate(s, operand))
        select_emit_m(s, x86_imm(op + TO_IMM, size, ir_const_value(s->fn, operand)), address);
    else
        EMIT_RM(s, x86(op + TO_INTO, size), address, use(select_use(s, operand)));
    return true;
}

static void exchange(Selector *s, u32 op, const Inst *inst, Reg result) {
    u32 size = x86_size(s, inst->args[1]);
    Reg value = select_use(s, inst->args[1]);
    if (inst->op == OP_ATOMIC_RMW && inst->atomic.update == UPDATE_SUB) {
        Reg negated = x86_gpr(s);
        EMIT(s, x86(X86_NEG, 8), tied(negated), use(value));
        value = negated;
    }
    Rm address = x86_address(s, inst->args[0]);
    EMIT_RM(s, x86(op, size), address, tied(result), use(value));
}

static void select_ordered_store(Selector *s, const Inst *inst) {
    bool needs_fence = inst->atomic.ordering == ORDER_SEQ_CST;
    if (needs_fence && x86_is_integer(s, ir_type(s->fn, inst->args[1]))) {
        exchange(s, X86_XCHG, inst, x86_gpr(s));
        return;
    }
    x86_store(s, inst->args[1], x86_address(s, inst->args[0]));
    if (needs_fence) select_emit(s, x86(X86_MFENCE, 0), NULL, 0);
}

static void select_compare_exchange(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    Reg expected = select_use_here(s, inst->args[1]), desired = select_use(s, inst->args[2]);
    Rm address = x86_address(s, inst->args[0]);
    EMIT_RM(s, x86(X86_CMPXCHG, x86_size(s, ref)), address, use(desired), use_in(expected, RAX),
            def_in(select_def(s, ref), RAX));
}

bool x86_select_memory(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    switch (inst->op) {
    case OP_LOAD:
    case OP_ORDERED_LOAD: {
        Rm address = x86_address(s, inst->args[0]);
        x86_load(s, select_def(s, ref), inst->type, address);
        break;
    }
    case OP_STORE:
        if (!select_update(s, inst->args[0], inst->args[1])) x86_store(s, inst->args[1], x86_address(s, inst->args[0]));
        break;
    case OP_ORDERED_STORE: select_ordered_store(s, inst); break;
    case OP_ATOMIC_RMW:
        exchange(s, inst->atomic.update == UPDATE_XCHG ? X86_XCHG : X86_XADD, inst, select_def(s, ref));
        break;
    case OP_CMPXCHG: select_compare_exchange(s, ref); break;
    case OP_FENCE:
        if (inst->atomic.ordering == ORDER_SEQ_CST && inst->atomic.scope != SCOPE_THREAD)
            select_emit(s, x86(X86_MFENCE, 0), NULL, 0);
        break;
    case OP_PREFETCH: select_emit_m(s, x86(X86_PREFETCHNTA + inst->index % 4, 0), x86_address(s, inst->args[0])); break;
    default: return false;
    }
    return true;
}
