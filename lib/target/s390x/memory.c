/* Loads, stores, copies and atomics. */
#include "target/s390x/encode.h"
#include "target/s390x/select.h"

enum { PREFETCH_FOR_READING = 1, PREFETCH_FOR_WRITING = 2, SOURCE_OFFSET_AT = 8 };

static u32 size_log2(const Selector *s, Type type) { return log2_ceil((ir_info(s->fn, type)->bits + 7) / 8); }

static u32 integer_load_op(u32 bits, bool is_signed) {
    return bits == 64 ? S390_LG : s390_rows[s390_extending_op(bits, is_signed)].next;
}

u32 s390_load_op(const Selector *s, Type type) {
    static const u16 of_floats[] = {0, S390_VLREP, S390_LE, S390_LD, S390_LOAD_PAIR};
    if (ir_info(s->fn, type)->kind == KIND_VECTOR) return S390_VL;
    return s390_is_integer(s, type) ? integer_load_op(ir_info(s->fn, type)->bits, false)
                                    : of_floats[size_log2(s, type)];
}

u32 s390_store_op(const Selector *s, Type type) {
    static const u16 of_integers[] = {S390_STC, S390_STH, S390_ST, S390_STG};
    static const u16 of_floats[] = {0, S390_VSTEH, S390_STE, S390_STD, S390_STORE_PAIR};
    if (ir_info(s->fn, type)->kind == KIND_VECTOR) return S390_VST;
    return (s390_is_integer(s, type) ? of_integers : of_floats)[size_log2(s, type)];
}

void s390_load(Selector *s, Reg result, Type type, Rm address) {
    EMIT_RM(s, s390_lanes(s390_load_op(s, type), 1U << size_log2(s, type), 0), address, def(result));
}

static void select_load(Selector *s, Ref ref) {
    static const u16 relative[2][4] = {{0, S390_LLGHRL, S390_LLGFRL, S390_LGRL},
                                       {0, S390_LGHRL, S390_LGFRL, S390_LGRL}};
    const Inst *inst = select_inst(s, ref);
    Reg result = select_def(s, ref);
    if (!s390_is_integer(s, inst->type)) {
        s390_load(s, result, inst->type, s390_address(s, inst->args[0], s390_load_op(s, inst->type)));
        return;
    }
    bool is_signed = s390_extension(s, ref) == SIGN_EXTENDED;
    u32 size = s390_size(s, ref), op = relative[is_signed][log2_floor(size)];
    Rm address;
    if (!op || !s390_relative_address(s, inst->args[0], size, &address)) {
        op = integer_load_op(8 * size, is_signed);
        address = s390_address(s, inst->args[0], op);
    }
    EMIT_RM(s, s390(op), address, def(result));
}

static bool with_immediate(Selector *s, u32 op, Ref pointer, i64 immediate) {
    if (!s390_suits_address(s, pointer, op)) return false;
    select_emit_m(s, s390_imm(op, immediate), s390_address(s, pointer, op));
    return true;
}

static bool store_constant(Selector *s, Ref pointer, Ref value) {
    static const u16 moves[] = {S390_MVI, S390_MVHHI, S390_MVHI, S390_MVGHI};
    u32 size = s390_size(s, value);
    if (!ir_is_const(s->fn, value) || size > WORD || ir_info_of(s->fn, value)->kind == KIND_VECTOR) return false;
    i64 bits = ir_const_value(s->fn, value);
    return fits_signed(bits, 16) && with_immediate(s, moves[log2_floor(size)], pointer, bits);
}

/* `*p += 1` or `*p |= 1` as one instruction. */
static bool update_in_place(Selector *s, Ref pointer, Ref value) {
    const Inst *inst = select_inst(s, value);
    bool adds = inst->op == OP_ADD || inst->op == OP_PTRADD, is_logic = inst->op >= OP_AND && inst->op <= OP_XOR;
    if (!(adds || is_logic) || !select_has_one_use(s, value) || !s390_is_integer(s, inst->type) ||
        !ir_is_const(s->fn, inst->args[1]) || !select_can_fold_load(s, inst->args[0]) ||
        select_inst(s, inst->args[0])->args[0] != pointer)
        return false;
    u32 size = s390_size(s, value);
    i64 constant = ir_const_value(s->fn, inst->args[1]);
    if (adds)
        return size >= 4 && fits_signed(constant, 8) &&
               with_immediate(s, size == 4 ? S390_ASI : S390_AGSI, pointer, constant);
    u64 changed = (u64)(inst->op == OP_AND ? ~constant : constant) & low_mask(8 * size);
    u32 byte = trailing_zeros(changed) / 8, op = inst->op == OP_AND ? S390_NI : inst->op == OP_OR ? S390_OI : S390_XI;
    if (!changed || changed >> 8 * byte > UINT8_MAX || !s390_suits_address(s, pointer, op)) return false;
    Rm address = displaced(s390_address(s, pointer, op), (i32)(size - 1 - byte));
    select_emit_m(s, s390_imm(op, (u8)((u64)constant >> 8 * byte)), address);
    return true;
}

/* The source of a move has no anchor, so a slot needs a register. */
static Rm block_source(Selector *s, Ref pointer, u32 size) {
    Sum sum = select_sum(s, pointer, (SumLimits){0, SHORT_REACH - (i32)size, 0, true});
    return based(sum.base ? select_use(s, sum.base) : s390_constant(s, 0), (i32)sum.offset);
}

static void move_blocks(Selector *s, Rm to, Rm from, u32 size) {
    for (u32 done = 0; done < size; done += BLOCK_BYTES) {
        i64 fields = (MIN(size - done, (u32)BLOCK_BYTES) - 1) | (i64)(from.offset + done) << SOURCE_OFFSET_AT;
        EMIT_RM(s, s390_imm(S390_MVC, fields), displaced(to, (i32)done), use(from.base));
    }
}

/* The move goes byte by byte, but two aligned objects of one size cannot overlap in part. */
static bool copy_in_place(Selector *s, const Inst *store) {
    const Inst *load = select_inst(s, store->args[1]);
    if (!select_can_fold_load(s, store->args[1])) return false;
    u32 size = (u32)ir_info(s->fn, load->type)->size.fixed;
    if (1U << MIN(load->align_log2, store->align_log2) < size || !s390_suits_address(s, store->args[0], S390_MVC) ||
        !s390_suits_address(s, load->args[0], S390_MVC))
        return false;
    Sum source = select_sum(s, load->args[0], (SumLimits){0, SHORT_REACH - 1, 0, true});
    if (!select_inst(s, source.base)->block && ir_op(s->fn, source.base) != OP_PARAM) return false;
    Rm to = s390_address(s, store->args[0], S390_MVC);
    move_blocks(s, to, block_source(s, load->args[0], size), size);
    return true;
}

static void store(Selector *s, Ref pointer, Ref value) {
    static const u16 relative[] = {0, S390_STHRL, S390_STRL, S390_STGRL},
                     swapped[] = {0, S390_STRVH, S390_STRV, S390_STRVG};
    const Inst *inst = select_inst(s, value);
    u32 op = s390_store_op(s, inst->type), size = s390_size(s, value);
    bool is_integer = s390_is_integer(s, inst->type);
    Rm address;
    if (is_integer && size > 1 && s390_relative_address(s, pointer, size, &address)) {
        op = relative[log2_floor(size)];
    } else if (store_constant(s, pointer, value) || s390_store_lane(s, pointer, value)) {
        return;
    } else {
        if (is_integer && select_is_private(s, value, OP_BSWAP)) op = swapped[log2_floor(size)], value = inst->args[0];
        address = s390_address(s, pointer, op);
    }
    EMIT_RM(s, s390(op), address, use(select_use(s, value)));
}

static Rm block_target(Selector *s, Ref pointer, u32 size) {
    return size <= BLOCK_BYTES ? s390_address(s, pointer, S390_MVC) : block_source(s, pointer, size);
}

/* A move onto the next byte repeats the first. */
static void select_fill(Selector *s, const Inst *inst, u32 size) {
    if (ir_is_const_bits(s->fn, inst->args[1], 0)) {
        Rm to = block_target(s, inst->args[0], size);
        for (u32 done = 0; done < size; done += BLOCK_BYTES)
            select_emit_m(s, s390_imm(S390_XC, MIN(size - done, (u32)BLOCK_BYTES) - 1), displaced(to, (i32)done));
        return;
    }
    Rm to = block_source(s, inst->args[0], size);
    if (ir_is_const(s->fn, inst->args[1]))
        select_emit_m(s, s390_imm(S390_MVI, ir_const_value(s->fn, inst->args[1])), to);
    else
        EMIT_RM(s, s390(S390_STC), to, use(select_use(s, inst->args[1])));
    move_blocks(s, displaced(to, 1), to, size - 1);
}

static void select_any_length(Selector *s, const Inst *inst) {
    bool copies = inst->op == OP_MEMCPY;
    Reg size = select_use(s, inst->args[2]), to = select_use(s, inst->args[0]);
    Reg from = copies ? select_use(s, inst->args[1]) : 0;
    MInst blocks = {.op = S390_BLOCKS, .extra = copies ? S390_MVC : S390_XC};
    EMIT(s, blocks, early(def(s390_gpr(s))), use(size), use(to));
    if (copies) select_add_operand(s, use(from));
}

static void select_block_operation(Selector *s, const Inst *inst) {
    if (!ir_is_const(s->fn, inst->args[2])) {
        select_any_length(s, inst);
        return;
    }
    u32 size = (u32)ir_const_bits(s->fn, inst->args[2]);
    if (inst->op == OP_MEMSET) {
        select_fill(s, inst, size);
        return;
    }
    Rm to = block_target(s, inst->args[0], size);
    move_blocks(s, to, block_source(s, inst->args[1], size), size);
}

static void select_update(Selector *s, Ref ref) {
    static const u16 rows[] = {[UPDATE_ADD] = S390_LAA,
                               [UPDATE_SUB] = S390_LAA,
                               [UPDATE_AND] = S390_LAN,
                               [UPDATE_OR] = S390_LAO,
                               [UPDATE_XOR] = S390_LAX};
    const Inst *inst = select_inst(s, ref);
    u32 op = rows[inst->atomic.update] + (ir_bits(s->fn, ref) == 64);
    Reg value = select_use(s, inst->args[1]);
    if (inst->atomic.update == UPDATE_SUB) {
        Reg negated = s390_gpr(s);
        EMIT(s, s390(S390_LCGR), def(negated), use(value));
        value = negated;
    }
    Rm address = s390_address(s, inst->args[0], op);
    EMIT_RM(s, s390(op), address, def(select_def(s, ref)), use(value));
}

static void select_compare_exchange(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    u32 op = ir_bits(s->fn, ref) == 64 ? S390_CSG : S390_CSY;
    Reg expected = select_use(s, inst->args[1]), desired = select_use(s, inst->args[2]);
    Rm address = s390_address(s, inst->args[0], op);
    EMIT_RM(s, s390(op), address, tied(select_def(s, ref)), use(expected), use(desired));
}

/* Only a later load can pass a store. */
static void serialize(Selector *s, Atomic atomic) {
    if (atomic.ordering == ORDER_SEQ_CST && atomic.scope != SCOPE_THREAD) select_emit(s, s390(S390_SERIALIZE), NULL, 0);
}

bool s390_select_memory(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    switch (inst->op) {
    case OP_LOAD:
    case OP_ORDERED_LOAD: select_load(s, ref); break;
    case OP_STORE:
        if (!update_in_place(s, inst->args[0], inst->args[1]) && !copy_in_place(s, inst))
            store(s, inst->args[0], inst->args[1]);
        break;
    case OP_ORDERED_STORE:
        store(s, inst->args[0], inst->args[1]);
        serialize(s, inst->atomic);
        break;
    case OP_MEMCPY:
    case OP_MEMSET: select_block_operation(s, inst); break;
    case OP_ATOMIC_RMW: select_update(s, ref); break;
    case OP_CMPXCHG: select_compare_exchange(s, ref); break;
    case OP_FENCE: serialize(s, inst->atomic); break;
    case OP_PREFETCH:
        select_emit_m(s, s390_imm(S390_PFD, inst->index / 4 ? PREFETCH_FOR_WRITING : PREFETCH_FOR_READING),
                      s390_address(s, inst->args[0], S390_PFD));
        break;
    default: return false;
    }
    return true;
}
