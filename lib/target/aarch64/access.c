/* Loads and stores once registers and the frame are known: offsets out of reach, spills, and pairs.
 *
 * `Emitter.memory` has a bit, by index modulo 64, for each later instruction that a pair has taken. */
#include "target/aarch64/emit.h"

#include <elf.h>

enum { PAIR_WINDOW = 12, VECTOR_BYTES = 16, PREDICATE_BYTES = 2 };

static bool is_in_frame(const MInst *inst) {
    return inst->anchor_kind >= ANCHOR_SLOT && inst->anchor_kind <= ANCHOR_OUTGOING;
}

A64Inst a64_real(const Emitter *e, const MInst *inst) {
    A64Inst real = {.op = inst->op, .size = inst->size, .variant = inst->variant, .immediate = inst->immediate};
    const MOperand *operand = mir_operands(e->machine, inst), *end = operand + inst->count;
    real.addressing = a64_addressing(inst);
    real.scale_log2 = inst->scale_log2;
    if (inst->flags & MI_HAS_INDEX) real.index = (u8)(--end)->unit;
    if (inst->flags & MI_HAS_BASE) real.base = (u8)(--end)->unit;
    if (real.addressing == THEN_STEP || real.addressing == STEP_FIRST) {
        real.base = (u8)operand->unit;
        operand += 2;
    }
    for (u32 i = 0; i < COUNT_OF(real.units); i++) {
        if (inst->extra >> i & 1) {
            real.units[i] = ZR;
        } else if (operand < end) {
            real.units[i] = (u8)operand->unit;
            operand += operand->role & ROLE_TIED ? 2 : 1;
        }
    }
    if (inst->anchor_kind == ANCHOR_SYMBOL) real.symbol = inst->anchor;
    return real;
}

/* The bytes per vscale that one step of an SVE offset stands for, if it is in reach; else 0. */
static i64 length_in_reach(const A64Inst *access, i64 offset) {
    FormId form = a64_rows[access->op].form;
    i64 length = form == FORM_P_FILL ? PREDICATE_BYTES : VECTOR_BYTES;
    if (form == FORM_Z_FILL || form == FORM_P_FILL)
        return offset % length || !fits_signed(offset / length, 9) ? 0 : length;
    i64 registers = a64_list_length(access->op);
    if (registers == 1) length = length * access->size / access->variant;
    return offset % (length * registers) || !fits_signed(offset / (length * registers), 4) ? 0 : length;
}

void a64_put_access(Emitter *e, A64Inst access, Size offset) {
    static const u16 low_bits[] = {R_AARCH64_LDST8_ABS_LO12_NC, R_AARCH64_LDST16_ABS_LO12_NC,
                                   R_AARCH64_LDST32_ABS_LO12_NC, R_AARCH64_LDST64_ABS_LO12_NC,
                                   R_AARCH64_LDST128_ABS_LO12_NC};
    access.immediate = 0;
    if (access.symbol) {
        access.immediate = offset.fixed;
        access.base = access.op == A64_LDR ? access.units[0] : SCRATCH;
        access.relocation = low_bits[log2_floor(access.size)];
        PUT(e, .op = A64_ADRP, .units = {access.base}, .symbol = access.symbol, .immediate = offset.fixed,
            .relocation = R_AARCH64_ADR_PREL_PG_HI21);
        offset.fixed = 0;
    } else if (access.addressing == BY_LENGTHS) {
        i64 length = length_in_reach(&access, offset.scaled);
        if (length) access.immediate = offset.scaled / length, offset.scaled = 0;
    } else {
        access.immediate = a64_is_offset(offset.fixed, access.size) ? offset.fixed : offset.fixed % 4096 & -access.size;
        if (!a64_is_offset(access.immediate, access.size)) access.immediate = 0;
        offset.fixed -= access.immediate;
    }
    if (offset.fixed || offset.scaled) {
        a64_put_sum(e, SCRATCH, access.base, offset);
        access.base = SCRATCH;
    }
    a64_put(e, &access);
}

typedef struct Access {
    A64Inst inst;
    Size offset;
} Access;

static Access access_of(const Emitter *e, const MInst *inst) {
    Access access = {a64_real(e, inst), {0}};
    if (inst->op == MOP_SPILL || inst->op == MOP_RELOAD) {
        u32 class = inst->variant;
        u16 load = class == CLASS_GPR ? A64_LDR : class < CLASS_Z ? A64_LDR_F : class < CLASS_P ? A64_Z_LDR : A64_P_LDR;
        access.inst.op = load + (inst->op == MOP_SPILL);
        access.inst.size = class <= CLASS_D ? 8 : VECTOR_BYTES;
        access.inst.addressing = class < CLASS_Z ? BY_OFFSET : BY_LENGTHS;
    }
    if (is_in_frame(inst)) {
        FramePlace place = a64_frame_place(e, inst);
        access.inst.base = place.base;
        access.offset = place.offset;
    } else {
        *(access.inst.addressing == BY_LENGTHS ? &access.offset.scaled : &access.offset.fixed) = inst->offset;
    }
    return access;
}

static u64 pairing_bit(const Emitter *e, const MInst *inst) { return (u64)1 << (inst - e->machine->insts.items) % 64; }

bool a64_was_paired(Emitter *e, const MInst *inst) {
    bool was = e->memory & pairing_bit(e, inst);
    e->memory &= ~pairing_bit(e, inst);
    return was;
}

static bool is_plain(const Access *access) {
    const A64Inst *inst = &access->inst;
    return inst->op >= A64_LDR && inst->op <= A64_LDRS_X && inst->addressing == BY_OFFSET && !inst->symbol &&
           !access->offset.scaled;
}

/* Ordered accesses have a `variant`, and never pair. */
static bool is_single_access(const MInst *inst) {
    if (inst->op == MOP_SPILL || inst->op == MOP_RELOAD) return inst->variant <= CLASS_Q;
    return inst->op >= A64_LDR && inst->op <= A64_LDRS_X && !inst->variant;
}

static bool put_pair(Emitter *e, const Access *first, const Access *second) {
    if (second->offset.fixed < first->offset.fixed) SWAP(first, second);
    A64Inst pair = first->inst;
    i64 size = pair.size, offset = first->offset.fixed;
    if (second->offset.fixed != offset + size || offset % size || !fits_signed(offset / size, 7)) return false;
    pair.op += A64_LDP - A64_LDR;
    pair.units[1] = second->inst.units[0];
    pair.immediate = offset;
    a64_put(e, &pair);
    return true;
}

static bool are_apart(const Access *a, const Access *b) {
    return a->inst.base == b->inst.base &&
           (a->offset.fixed + a->inst.size <= b->offset.fixed || b->offset.fixed + b->inst.size <= a->offset.fixed);
}

static u64 unit_bit(u32 unit) { return unit < P0 ? (u64)1 << unit : 0; }

/* Looks ahead for the access beside this one, and does it now if nothing in between minds. */
static bool pair_with_later(Emitter *e, const MInst *inst, const Access *first) {
    bool stores = a64_is_store(first->inst.op);
    u64 written = stores ? 0 : unit_bit(first->inst.units[0]), named = written;
    Access passed[PAIR_WINDOW];
    u32 passed_count = 0;
    for (const MInst *end = MIN(inst + PAIR_WINDOW, e->block_end - 1); ++inst < end;) {
        if (written & unit_bit(first->inst.base) || inst->op == A64_MOVE_IF) return false;
        if (is_single_access(inst)) {
            Access other = access_of(e, inst);
            if (!is_plain(&other) && (stores || a64_is_store(other.inst.op))) return false;
            bool may_move = other.inst.op == first->inst.op && other.inst.size == first->inst.size &&
                            other.inst.base == first->inst.base && is_plain(&other) &&
                            !((stores ? written : named) & unit_bit(other.inst.units[0])) &&
                            !(e->memory & pairing_bit(e, inst));
            for (u32 i = 0; i < passed_count && may_move; i++) may_move = are_apart(&passed[i], &other);
            if (may_move && put_pair(e, first, &other)) {
                e->memory |= pairing_bit(e, inst);
                return true;
            }
            if (stores || a64_is_store(other.inst.op)) passed[passed_count++] = other;
        } else if (a64_touches_memory(inst) || inst->op == MOP_NONE) {
            return false;
        }
        mir_each_operand (operand, e->machine, inst) {
            if (operand->reg && mir_class(e->machine, operand->reg)->width > 1) return false;
            named |= unit_bit(operand->unit);
            if (mir_is_def(operand)) written |= unit_bit(operand->unit);
        }
    }
    return false;
}

/* The partner's offset is from the new base. */
static bool pair_and_step(Emitter *e, const MInst *inst, A64Inst pair) {
    if (!(inst->extra & LEADS_PAIR) || inst[1].op != inst->op || !a64_is_plain_access(inst + 1) ||
        e->memory & pairing_bit(e, inst + 1))
        return false;
    Access other = access_of(e, inst + 1);
    i64 size = pair.size, step = pair.immediate,
        distance = other.offset.fixed + (pair.addressing == THEN_STEP ? step : 0);
    pair.units[1] = other.inst.units[0];
    if (!is_plain(&other) || other.inst.size != size || other.inst.base != pair.base || distance != size ||
        step % size || pair.units[1] == pair.base || (pair.units[0] == pair.units[1] && !a64_is_store(pair.op)))
        return false;
    pair.op += A64_LDP - A64_LDR;
    a64_put(e, &pair);
    e->memory |= pairing_bit(e, inst + 1);
    return true;
}

void a64_emit_access(Emitter *e, const MInst *inst) {
    Access access = access_of(e, inst);
    Addressing mode = access.inst.addressing;
    if (mode >= THEN_STEP && pair_and_step(e, inst, access.inst)) return;
    if (mode != BY_OFFSET && mode != BY_LENGTHS)
        a64_put(e, &access.inst);
    else if (!e->job->options->level || !is_single_access(inst) || !is_plain(&access) || access.inst.size < 4 ||
             access.inst.op > A64_STR_F || !pair_with_later(e, inst, &access))
        a64_put_access(e, access.inst, access.offset);
}

void a64_emit_spill_or_reload(Emitter *e, const MInst *inst) {
    u32 width = e->machine->registers->classes[inst->variant].width;
    if (width == 1) {
        a64_emit_access(e, inst);
        return;
    }
    for (Access part = access_of(e, inst); width--; part.inst.units[0]++) {
        a64_put_access(e, part.inst, part.offset);
        *(part.inst.addressing == BY_LENGTHS ? &part.offset.scaled : &part.offset.fixed) += VECTOR_BYTES;
    }
}
