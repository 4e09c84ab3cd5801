/* Shuffles, seen as bytes so that a pattern is found at any lane width. A table lookup does the rest. */
#include "target/aarch64/vector.h"

enum { QUAD = 16, ANY = 0xff };

typedef struct Shuffle {
    Ref sources[2];
    u32 source_size, size;
    u8 picks[QUAD]; /* QUAD times the source, and the byte in it */
} Shuffle;

static Shuffle shuffle_of(const Selector *s, const Inst *inst) {
    const TypeInfo *source = ir_info_of(s->fn, inst->args[0]);
    u32 lane_size = source->bits / 8, used = 0;
    Words lanes = ir_words(s->fn, inst);
    Shuffle shuffle = {{inst->args[0], inst->args[1]}, (u32)source->size.fixed, lanes.count * lane_size, {0}};
    for (u32 i = 0; i < shuffle.size; i++) {
        u64 lane = lanes.items[i / lane_size];
        bool is_second = lane >= source->count;
        shuffle.picks[i] = ANY;
        if (lane == POISON_LANE || a64_is_unspecified(s, inst->args[is_second])) continue;
        shuffle.picks[i] = (u8)((is_second ? QUAD : 0) + lane % source->count * lane_size + i % lane_size);
        used |= 1U << is_second;
    }
    if (used != 3) shuffle.sources[0] = shuffle.sources[1] = inst->args[used == 2];
    return shuffle;
}

/* The lane, of two operands side by side, that an instruction puts at `lane`. */
static u32 lane_taken(MInst inst, u32 lane, u32 lanes) {
    switch (inst.op) {
    case A64_V_UZP1:
    case A64_V_UZP2: return 2 * lane + (inst.op == A64_V_UZP2);
    case A64_V_TRN1:
    case A64_V_TRN2: return (lane & ~1U) + lane % 2 * lanes + (inst.op == A64_V_TRN2);
    case A64_V_ZIP1:
    case A64_V_ZIP2: return lane / 2 + lane % 2 * lanes + (inst.op == A64_V_ZIP2 ? lanes / 2 : 0);
    case A64_V_EXT: return lane + (u32)inst.immediate;
    case A64_V_DUP_LANE: return (u32)inst.immediate;
    case A64_V_INS_LANE: return lane == inst.immediate ? lanes + inst.variant : lane;
    case MOP_COPY: return lane;
    default: return lane ^ ((2U << (inst.op - A64_V_REV16)) / inst.size - 1);
    }
}

static bool does_it(const Shuffle *shuffle, MInst inst, const Ref operands[2]) {
    u32 lanes = MAX(shuffle->size, shuffle->source_size) / inst.size;
    for (u32 i = 0; i < shuffle->size; i++) {
        u32 pick = shuffle->picks[i], lane = lane_taken(inst, i / inst.size, lanes);
        if (pick != ANY && (shuffle->sources[pick / QUAD] != operands[lane / lanes] ||
                            pick % QUAD != lane % lanes * inst.size + i % inst.size))
            return false;
    }
    return true;
}

static bool try_inst(Selector *s, Ref ref, const Shuffle *shuffle, MInst inst) {
    for (u32 order = 0; order < 4; order++) {
        Ref operands[] = {shuffle->sources[order / 2], shuffle->sources[!(order % 2)]};
        if (!does_it(shuffle, inst, operands)) continue;
        bool is_unary =
            inst.op == MOP_COPY || inst.op == A64_V_DUP_LANE || (inst.op >= A64_V_REV16 && inst.op <= A64_V_REV64);
        Reg first = select_use(s, operands[0]), second = is_unary ? 0 : select_use(s, operands[1]);
        if (inst.op == A64_V_INS_LANE) return a64_update(s, inst, select_def(s, ref), first, second, 0, 0);
        inst.variant = inst.op != MOP_COPY && MAX(shuffle->size, shuffle->source_size) == QUAD;
        return a64_compute(s, inst, select_def(s, ref), first, second, 0);
    }
    return false;
}

static bool try_lanes_of(Selector *s, Ref ref, const Shuffle *shuffle, u32 size) {
    for (u32 op = A64_V_UZP1; op <= A64_V_ZIP2; op++)
        if (try_inst(s, ref, shuffle, a64(op, size))) return true;
    for (u32 op = A64_V_REV16 + log2_floor(size); op <= A64_V_REV64; op++)
        if (try_inst(s, ref, shuffle, a64(op, size))) return true;
    for (u32 at = 0; at < shuffle->size; at += size) {
        if (shuffle->picks[at] == ANY) continue;
        u32 lane = shuffle->picks[at] % QUAD / size;
        if (try_inst(s, ref, shuffle, a64_imm(A64_V_DUP_LANE, size, lane)) ||
            try_inst(s, ref, shuffle, a64_with(A64_V_INS_LANE, size, lane, at / size)))
            return true;
    }
    return false;
}

/* The indices that take the bytes of one source, and none for the others. */
static Reg indices_for(Selector *s, const Shuffle *shuffle, Ref source) {
    u8 indices[QUAD];
    for (u32 i = 0; i < shuffle->size; i++) {
        u8 pick = shuffle->picks[i];
        indices[i] = pick != ANY && shuffle->sources[pick / QUAD] == source ? pick % QUAD : ANY;
    }
    MInst load = a64(A64_LDR_F, shuffle->size);
    load.anchor_kind = ANCHOR_SYMBOL;
    load.anchor = select_bytes(s, indices, shuffle->size);
    return select_invariant(s, load, shuffle->size == QUAD ? CLASS_Q : CLASS_D);
}

static void look_up(Selector *s, Ref ref, const Shuffle *shuffle) {
    bool has_two = shuffle->sources[0] != shuffle->sources[1], is_full = shuffle->size == QUAD;
    Reg result = has_two ? select_temp(s, ir_type(s->fn, ref)) : select_def(s, ref);
    Reg table = select_use(s, shuffle->sources[0]);
    a64_compute(s, a64_with(A64_V_TBL, 1, is_full, 0), result, table, indices_for(s, shuffle, shuffle->sources[0]), 0);
    if (!has_two) return;
    table = select_use(s, shuffle->sources[1]);
    Reg indices = indices_for(s, shuffle, shuffle->sources[1]);
    a64_update(s, a64_with(A64_V_TBX, 1, is_full, 0), select_def(s, ref), result, table, indices, 0);
}

void neon_select_shuffle(Selector *s, Ref ref) {
    Shuffle shuffle = shuffle_of(s, select_inst(s, ref));
    if (try_inst(s, ref, &shuffle, a64(MOP_COPY, 1))) return;
    u32 widest = MAX(shuffle.size, shuffle.source_size);
    for (u32 size = widest / 2; size; size /= 2)
        if (try_lanes_of(s, ref, &shuffle, size)) return;
    for (u32 offset = 1; offset < widest; offset++)
        if (try_inst(s, ref, &shuffle, a64_imm(A64_V_EXT, 1, offset))) return;
    look_up(s, ref, &shuffle);
}
