/* Scalar loads, stores and atomics. The fences are those of the psABI's mapping of C's orderings. */
#include "target/riscv/select.h"

enum { MAX_CONSTANT_OFFSET = 1 << 29 };

static Sum sum_of(const Selector *s, Ref pointer, i32 reach) {
    return select_sum(s, pointer, (SumLimits){-reach, reach - 1, 0, true});
}

static bool is_near_symbol(const Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    return inst->op == OP_SYMBOL && select_symbol_is_near(s, inst->symbol);
}

static bool anchor_sum(Selector *s, Sum sum, Rm *address) {
    if (ir_op(s->fn, sum.base) == OP_SLOT)
        *address = anchored(ANCHOR_SLOT, select_slot(s, sum.base), (i32)sum.offset);
    else if (is_near_symbol(s, sum.base) && !select_hoists_constants(s))
        *address = anchored(ANCHOR_SYMBOL, select_symbol(select_inst(s, sum.base)->symbol), (i32)sum.offset);
    else
        return false;
    return true;
}

bool rv_constant_address(Selector *s, Ref pointer, Rm *address) {
    return anchor_sum(s, sum_of(s, pointer, MAX_CONSTANT_OFFSET), address);
}

Rm rv_address(Selector *s, Ref pointer) {
    Rm address;
    Sum sum = sum_of(s, pointer, MAX_CONSTANT_OFFSET);
    if (anchor_sum(s, sum, &address)) return address;
    if (!rv_fits(sum.offset)) sum = sum_of(s, pointer, 1 << (IMMEDIATE_BITS - 1));
    return based(sum.base ? select_use(s, sum.base) : 0, (i32)sum.offset);
}

static u32 size_log2_of(const Selector *s, Type type) { return log2_floor((u64)ir_info(s->fn, type)->size.fixed); }

Reg rv_load(Selector *s, Type type, bool is_signed, Rm address) {
    if (type == TYPE_F16) return rv_float_of_bits(s, rv_load(s, TYPE_I16, false, address), type);
    u32 size_log2 = size_log2_of(s, type);
    u32 op = !rv_is_integer(s, type) ? RV_FLW + (type == TYPE_F64)
                                     : (is_signed || size_log2 == 3 ? RV_LB : RV_LBU) + size_log2;
    Reg result = select_temp(s, type);
    EMIT_RM(s, rv(op, 0), address, def(result));
    return result;
}

void rv_store(Selector *s, Reg value, Type type, Rm address) {
    if (type == TYPE_F16 && value) value = rv_float_bits(s, value, type);
    bool is_float = value && (type == TYPE_F32 || type == TYPE_F64);
    EMIT_RM(s, rv(is_float ? RV_FSW + (type == TYPE_F64) : RV_SB + size_log2_of(s, type), 0), address, use(value));
}

static void fence(Selector *s, u32 before, u32 after) { select_emit(s, rv(RV_FENCE, 16 * before + after), NULL, 0); }

static Ordering ordering_of(const Inst *inst) {
    return inst->op == OP_LOAD || inst->op == OP_STORE || inst->atomic.scope == SCOPE_THREAD ? NOT_ATOMIC
                                                                                             : inst->atomic.ordering;
}

static void select_load(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    Rm address = rv_address(s, inst->args[0]);
    if (ordering_of(inst) == ORDER_SEQ_CST) fence(s, FENCE_RW, FENCE_RW);
    select_result(s, ref, rv_load(s, inst->type, !rv_is_extended(s, ref, false), address));
    if (ordering_of(inst) >= ORDER_ACQUIRE) fence(s, FENCE_R, FENCE_RW);
}

static void select_store(Selector *s, const Inst *inst) {
    Ref value = inst->args[1];
    Type type = ir_type(s->fn, value);
    Reg reg = ir_is_const_bits(s->fn, value, 0) ? 0 : select_use(s, value);
    Rm address = rv_address(s, inst->args[0]);
    if (ordering_of(inst) >= ORDER_RELEASE) fence(s, FENCE_RW, FENCE_W);
    rv_store(s, reg, type, address);
    if (ordering_of(inst) == ORDER_SEQ_CST) fence(s, FENCE_RW, FENCE_RW);
}

static void select_update(Selector *s, Ref ref) {
    static const u16 ops[] = {
        [UPDATE_XCHG] = RV_AMOSWAP, [UPDATE_ADD] = RV_AMOADD,   [UPDATE_SUB] = RV_AMOADD,  [UPDATE_AND] = RV_AMOAND,
        [UPDATE_OR] = RV_AMOOR,     [UPDATE_XOR] = RV_AMOXOR,   [UPDATE_SMAX] = RV_AMOMAX, [UPDATE_SMIN] = RV_AMOMIN,
        [UPDATE_UMAX] = RV_AMOMAXU, [UPDATE_UMIN] = RV_AMOMINU,
    };
    static const u8 orders[] = {0, 0, ATOMIC_AQ, ATOMIC_RL, ATOMIC_AQ | ATOMIC_RL, ATOMIC_AQ | ATOMIC_RL};
    const Inst *inst = select_inst(s, ref);
    Reg pointer = rv_use(s, inst->args[0]), value = rv_use(s, inst->args[1]);
    if (inst->atomic.update == UPDATE_SUB) value = rv_r(s, RV_SUB, 0, value);
    EMIT(s, rv(ops[inst->atomic.update] + (inst->type == TYPE_I32), orders[inst->atomic.ordering]),
         def(select_def(s, ref)), use(pointer), use(value));
}

static void select_compare_exchange(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    Reg pointer = rv_use(s, inst->args[0]), expected = rv_extended(s, inst->args[1], true),
        desired = rv_use(s, inst->args[2]);
    MInst exchange = {.op = RV_CMPXCHG, .size = inst->type == TYPE_I32 ? 4 : WORD, .variant = inst->atomic.ordering};
    EMIT(s, exchange, early(def(select_def(s, ref))), use(pointer), use(expected), use(desired));
}

bool rv_select_memory(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    switch (inst->op) {
    case OP_LOAD:
    case OP_ORDERED_LOAD: select_load(s, ref); break;
    case OP_STORE:
    case OP_ORDERED_STORE: select_store(s, inst); break;
    case OP_ATOMIC_RMW: select_update(s, ref); break;
    case OP_CMPXCHG: select_compare_exchange(s, ref); break;
    case OP_FENCE:
        if (ordering_of(inst))
            fence(s, ordering_of(inst) == ORDER_ACQUIRE ? FENCE_R : FENCE_RW,
                  ordering_of(inst) == ORDER_RELEASE ? FENCE_W : FENCE_RW);
        break;
    case OP_PREFETCH: break;
    default: return false;
    }
    return true;
}
