/* Atomic operations that a target lacks, from compare-and-exchange loops, wider atomics or libatomic. */
#include "lower/lowering.h"

enum { WORD_BYTES = 4 };

static Type value_type(const Lowering *l, const Inst *inst) {
    return inst->op == OP_ORDERED_STORE ? type_of(l, inst->args[1]) : inst->type;
}

static bool is_pointer(const Lowering *l, Type type) { return info_of_type(l, type)->kind == KIND_POINTER; }
static Type integer_for(Lowering *l, Type type) { return type_int(l->types, bits_in(l, type) * lanes_in(l, type)); }

static Ref to_bits(Lowering *l, Ref value) {
    Type type = type_of(l, value);
    return cast(l, is_pointer(l, type) ? OP_PTRTOINT : OP_BITCAST, value, integer_for(l, type));
}

static Ref from_bits(Lowering *l, Ref bits, Type type) {
    return cast(l, is_pointer(l, type) ? OP_INTTOPTR : OP_BITCAST, bits, type);
}

static Ref updated(Lowering *l, Update update, Ref old, Ref operand) {
    static const u8 ops[] = {
        [UPDATE_ADD] = OP_ADD,     [UPDATE_SUB] = OP_SUB,     [UPDATE_AND] = OP_AND,   [UPDATE_NAND] = OP_AND,
        [UPDATE_OR] = OP_OR,       [UPDATE_XOR] = OP_XOR,     [UPDATE_SMAX] = OP_SMAX, [UPDATE_SMIN] = OP_SMIN,
        [UPDATE_UMAX] = OP_UMAX,   [UPDATE_UMIN] = OP_UMIN,   [UPDATE_FADD] = OP_FADD, [UPDATE_FSUB] = OP_FSUB,
        [UPDATE_FMAX] = OP_MAXNUM, [UPDATE_FMIN] = OP_MINNUM,
    };
    if (update == UPDATE_XCHG) return operand;
    if (update >= COUNT_OF(ops)) lower_refuse(l);
    Ref result = binary(l, ops[update], old, operand);
    return update == UPDATE_NAND ? invert(l, result) : result;
}

static Ref load_relaxed(Lowering *l, const Inst *like, Type type) {
    Inst load = {.op = OP_ORDERED_LOAD, .align_log2 = like->align_log2, .type = type, .args = {like->args[0]}};
    load.atomic = (Atomic){.ordering = ORDER_RELAXED, .scope = like->atomic.scope};
    return lower_emit(l, load);
}

static Ref exchange_if(Lowering *l, Inst like, Ref expected, Ref desired) {
    like.op = OP_CMPXCHG;
    like.type = type_of(l, expected);
    like.args[1] = expected;
    like.args[2] = desired;
    like.atomic.update = 0;
    return lower_emit(l, like);
}

static Ref update_in_loop(Lowering *l, const Inst *inst) {
    Ref first = load_relaxed(l, inst, integer_for(l, inst->type));
    Repeat loop = lower_begin_loop(l);
    Ref expected = lower_loop_variable(l, loop, first);
    Ref desired = updated(l, inst->atomic.update, from_bits(l, expected, inst->type), inst->args[1]);
    Ref seen = exchange_if(l, *inst, expected, to_bits(l, desired));
    lower_end_loop(l, loop, icmp(l, ICMP_NE, seen, expected));
    lower_set_next(l, expected, seen);
    return from_bits(l, seen, inst->type);
}

static Ref c_ordering(Lowering *l, Ordering ordering) {
    return constant(l, TYPE_I32, ordering == ORDER_RELAXED ? 0 : (i64)ordering);
}

static Ref c_ordering_on_failure(Lowering *l, const Inst *inst) {
    Ordering ordering = inst->atomic.ordering;
    return c_ordering(l, ordering == ORDER_RELEASE   ? ORDER_RELAXED
                         : ordering == ORDER_ACQ_REL ? ORDER_ACQUIRE
                                                     : ordering);
}

/* Libatomic's routines for any size and address, which take their values in memory. */
static Ref call_generic_libatomic(Lowering *l, const Inst *inst, Type type) {
    Inst value = lower_temporary(l, type);
    if (inst->op != OP_ORDERED_LOAD) lower_store_at(l, &value, bytes_at(0), inst->args[1]);
    Ref size = constant(l, TYPE_I64, bits_in(l, type) / 8), order = c_ordering(l, inst->atomic.ordering);
    if (inst->op == OP_CMPXCHG) {
        Inst desired = lower_temporary(l, type);
        lower_store_at(l, &desired, bytes_at(0), inst->args[2]);
        Ref arguments[] = {size, inst->args[0], value.args[0], desired.args[0], order, c_ordering_on_failure(l, inst)};
        lower_call_runtime(l, "__atomic_compare_exchange", TYPE_I8, (Refs){arguments, COUNT_OF(arguments)}, 0);
    } else {
        Ref arguments[] = {size, inst->args[0], value.args[0], order};
        const char *name = inst->op == OP_ORDERED_LOAD ? "__atomic_load" : "__atomic_store";
        lower_call_runtime(l, name, TYPE_VOID, (Refs){arguments, COUNT_OF(arguments)}, 0);
    }
    return inst->op == OP_ORDERED_STORE ? NO_VALUE : lower_load_at(l, &value, bytes_at(0), type);
}

static Ref call_libatomic(Lowering *l, const Inst *inst) {
    Ref pointer = inst->args[0], order = c_ordering(l, inst->atomic.ordering);
    Refs with_value = {(Ref[]){pointer, inst->args[1], order}, 3};
    switch (inst->op) {
    case OP_ORDERED_LOAD:
        return lower_call_runtime(l, "__atomic_load_16", TYPE_I128, (Refs){(Ref[]){pointer, order}, 2}, 0);
    case OP_ORDERED_STORE: return lower_call_runtime(l, "__atomic_store_16", TYPE_VOID, with_value, 0);
    case OP_ATOMIC_RMW: return lower_call_runtime(l, "__atomic_exchange_16", TYPE_I128, with_value, 0);
    default: break;
    }
    Inst expected = lower_temporary(l, TYPE_I128);
    lower_store_at(l, &expected, bytes_at(0), inst->args[1]);
    Ref arguments[] = {pointer, expected.args[0], inst->args[2], order, c_ordering_on_failure(l, inst)};
    lower_call_runtime(l, "__atomic_compare_exchange_16", TYPE_I8, (Refs){arguments, COUNT_OF(arguments)}, 0);
    return lower_load_at(l, &expected, bytes_at(0), TYPE_I128);
}

static Ref with_integers(Lowering *l, const Inst *inst, Type type) {
    Inst integer = *inst;
    for (u32 i = 1; i < op_infos[inst->op].operands; i++) integer.args[i] = to_bits(l, inst->args[i]);
    if (inst->type != TYPE_VOID) integer.type = integer_for(l, type);
    Ref result = lower_emit(l, integer);
    return inst->type == TYPE_VOID ? NO_VALUE : from_bits(l, result, type);
}

bool is_misaligned_atomic(const Lowering *l, const Inst *inst) {
    return (i64)1 << inst->align_log2 < info_of_type(l, value_type(l, inst))->size.fixed;
}

Ref expand_atomic(Lowering *l, const Inst *inst) {
    Type type = value_type(l, inst);
    u32 bits = bits_in(l, type) * lanes_in(l, type);
    if (bits < 8 || bits > 128 || !is_power_of_two(bits)) return 0;
    bool is_misaligned = is_misaligned_atomic(l, inst);
    if (is_misaligned && l->job->target->device)
        ir_fail(l->fn->module, STATUS_UNSUPPORTED, l->source.loc,
                "an atomic access of %u bytes must be aligned to as many on %s", bits / 8, l->job->target->name);
    if (inst->op == OP_ATOMIC_RMW && (inst->atomic.update != UPDATE_XCHG || is_misaligned))
        return update_in_loop(l, inst);
    if (info_of_type(l, type)->kind != KIND_INT) return with_integers(l, inst, type);
    if (is_misaligned) return call_generic_libatomic(l, inst, type);
    if (type == TYPE_I128) return call_libatomic(l, inst);
    if (inst->op == OP_ATOMIC_RMW) return update_in_loop(l, inst);
    if (inst->op == OP_CMPXCHG) return bits < 8 * WORD_BYTES ? widen_atomic(l, inst) : 0;
    if (inst->op == OP_ORDERED_LOAD) return 0;
    Inst exchange = *inst;
    exchange.op = OP_ATOMIC_RMW;
    exchange.type = type;
    exchange.atomic.update = UPDATE_XCHG;
    lower_emit(l, exchange);
    return NO_VALUE;
}

/* A byte or two within their aligned word. */
typedef struct Subword {
    Inst access; /* to the word */
    Ref shift, others;
} Subword;

static Subword find_subword(Lowering *l, const Inst *inst) {
    Subword field = {.access = *inst};
    u32 bits = bits_in(l, inst->type);
    Ref byte = binary_const(l, OP_AND, cast(l, OP_PTRTOINT, inst->args[0], TYPE_I64), WORD_BYTES - 1);
    field.access.args[0] = binary(l, OP_PTRADD, inst->args[0], negate(l, byte));
    field.access.align_log2 = (u8)log2_floor(WORD_BYTES);
    if (is_big_endian(l)) byte = binary_const(l, OP_XOR, byte, WORD_BYTES - bits / 8);
    field.shift = binary_const(l, OP_SHL, cast(l, OP_TRUNC, byte, TYPE_I32), 3);
    field.others = invert(l, binary(l, OP_SHL, lower_const_ones(l, TYPE_I32, 0, bits), field.shift));
    return field;
}

static Ref in_place(Lowering *l, const Subword *field, Ref value) {
    return binary(l, OP_SHL, cast(l, OP_ZEXT, value, TYPE_I32), field->shift);
}

static Ref out_of(Lowering *l, const Subword *field, Ref word, Type type) {
    return cast(l, OP_TRUNC, binary(l, OP_LSHR, word, field->shift), type);
}

/* Tries again while only the other bytes of the word have changed. */
static Ref exchange_subword(Lowering *l, const Inst *inst, const Subword *field) {
    Ref expected = in_place(l, field, inst->args[1]), desired = in_place(l, field, inst->args[2]);
    Ref first = binary(l, OP_AND, load_relaxed(l, &field->access, TYPE_I32), field->others);
    Repeat loop = lower_begin_loop(l);
    Ref around = lower_loop_variable(l, loop, first);
    Ref whole = binary(l, OP_OR, around, expected);
    Ref seen = exchange_if(l, field->access, whole, binary(l, OP_OR, around, desired));
    Ref now_around = binary(l, OP_AND, seen, field->others);
    lower_end_loop(l, loop, icmp(l, ICMP_NE, now_around, around));
    lower_set_next(l, around, now_around);
    return seen;
}

static Ref update_subword(Lowering *l, const Inst *inst, const Subword *field) {
    Update update = inst->atomic.update;
    if (update == UPDATE_OR || update == UPDATE_XOR || update == UPDATE_AND) {
        Inst word = field->access;
        word.type = TYPE_I32;
        word.args[1] = in_place(l, field, inst->args[1]);
        if (update == UPDATE_AND) word.args[1] = binary(l, OP_OR, word.args[1], field->others);
        return lower_emit(l, word);
    }
    Ref first = load_relaxed(l, &field->access, TYPE_I32);
    Repeat loop = lower_begin_loop(l);
    Ref expected = lower_loop_variable(l, loop, first);
    Ref changed = in_place(l, field, updated(l, update, out_of(l, field, expected, inst->type), inst->args[1]));
    Ref desired = binary(l, OP_OR, binary(l, OP_AND, expected, field->others), changed);
    Ref seen = exchange_if(l, field->access, expected, desired);
    lower_end_loop(l, loop, icmp(l, ICMP_NE, seen, expected));
    lower_set_next(l, expected, seen);
    return seen;
}

Ref widen_atomic(Lowering *l, const Inst *inst) {
    bool changes = inst->op == OP_CMPXCHG || inst->op == OP_ATOMIC_RMW;
    if (!changes || (inst->type != TYPE_I8 && inst->type != TYPE_I16)) return expand_atomic(l, inst);
    Subword field = find_subword(l, inst);
    Ref word = inst->op == OP_CMPXCHG ? exchange_subword(l, inst, &field) : update_subword(l, inst, &field);
    return out_of(l, &field, word, inst->type);
}
