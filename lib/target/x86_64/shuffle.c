/* Any shuffle of one or two registers. It is matched byte by byte, so the type's own lane width hides nothing. */
#include "target/x86_64/vector.h"

enum { ANY = -1, SECOND = YMM_BYTES, PSHUFB_ZERO = 0x80, SWAPPED_HALVES = 0x4e };

typedef struct Shuffle {
    Reg sources[2];
    u32 size;
    i8 picks[YMM_BYTES]; /* a byte of the first source, SECOND + one of the second, or ANY */
} Shuffle;

/* The same shuffle in lanes of `width` bytes within each `span`, which must all be shuffled alike. A lane is numbered
 * through the span of the first source and on through that of the second. */
static bool as_lanes(const Shuffle *shuffle, u32 width, u32 span, i8 *lanes) {
    memset(lanes, ANY, span / width);
    for (u32 at = 0; at < shuffle->size; at++) {
        if (shuffle->picks[at] == ANY) continue;
        u32 pick = (u32)shuffle->picks[at], byte = pick % SECOND;
        i8 lane = (i8)((byte % span + (pick >= SECOND ? span : 0)) / width), *known = &lanes[at % span / width];
        if (byte % width != at % width || byte / span != at / span || (*known != ANY && *known != lane)) return false;
        *known = lane;
    }
    return true;
}

static u32 two_bit_fields(const i8 *lanes) {
    u32 fields = 0;
    for (u32 i = 0; i < 4; i++) fields |= (lanes[i] == ANY ? i : (u32)lanes[i] % 4) << 2 * i;
    return fields;
}

static bool all_within(const i8 *lanes, u32 count, i32 first, i32 end) {
    for (u32 i = 0; i < count; i++)
        if (lanes[i] != ANY && (lanes[i] < first || lanes[i] >= end)) return false;
    return true;
}

static bool is_run(const i8 *lanes, u32 count, i32 first) {
    for (u32 i = 0; i < count; i++)
        if (lanes[i] != ANY && lanes[i] != first + (i32)i) return false;
    return true;
}

static Shuffle exchanged(Shuffle shuffle) {
    SWAP(shuffle.sources[0], shuffle.sources[1]);
    for (u32 at = 0; at < shuffle.size; at++)
        if (shuffle.picks[at] != ANY) shuffle.picks[at] ^= SECOND;
    return shuffle;
}

/* `other` is 0 to interleave the first source with itself. */
static u32 interleaving_op(const Shuffle *shuffle, u32 other) {
    i8 lanes[XMM_BYTES];
    for (u32 log2 = 4; log2--;) {
        u32 count = XMM_BYTES >> log2;
        if (!as_lanes(shuffle, 1U << log2, XMM_BYTES, lanes)) continue;
        for (u32 high = 0; high < 2; high++) {
            u32 i = 0;
            while (i < count && (lanes[i] == ANY || (u32)lanes[i] == (high * count + i) / 2 + i % 2 * other * count))
                i++;
            if (i == count) return (high ? X86_PUNPCKHBW : X86_PUNPCKLBW) + log2;
        }
    }
    return 0;
}

static Reg try_interleave(Selector *s, const Shuffle *shuffle, u32 other) {
    u32 op = interleaving_op(shuffle, other);
    return op ? vector_pair(s, op, shuffle->size, shuffle->sources[0], shuffle->sources[other]) : 0;
}

/* By how many bytes the two sources, side by side, move down; 0 if they do not move as one. */
static u32 sliding_distance(const Shuffle *shuffle) {
    i8 lanes[XMM_BYTES];
    if (!as_lanes(shuffle, 1, XMM_BYTES, lanes)) return 0;
    for (i32 distance = 1; distance < XMM_BYTES; distance++)
        if (is_run(lanes, XMM_BYTES, distance)) return (u32)distance;
    return 0;
}

static Reg either(Selector *s, u32 size, Reg so_far, Reg more) {
    return so_far && more ? vector_pair(s, X86_POR, size, so_far, more) : so_far | more;
}

/* The bytes that come from the same half of `source`, or from the other half, and zeros; 0 if there are none. */
static Reg gather_bytes(Selector *s, const Shuffle *shuffle, u32 source, bool across) {
    u8 control[YMM_BYTES];
    bool any = false;
    for (u32 at = 0; at < shuffle->size; at++) {
        u32 pick = (u32)shuffle->picks[at];
        bool is_wanted = pick / SECOND == source && ((pick ^ at) / XMM_BYTES & 1) == across;
        control[at] = is_wanted ? pick % XMM_BYTES : PSHUFB_ZERO;
        any |= is_wanted;
    }
    if (!any) return 0;
    Reg bytes = across ? vector_by_imm(s, X86_PERMQ, YMM_BYTES, shuffle->sources[source], SWAPPED_HALVES)
                       : shuffle->sources[source];
    return vector_binary(s, x86(X86_PSHUFB, shuffle->size), bytes, vector_bytes(s, control, shuffle->size));
}

/* With SSE2 alone: those that move by `distance`, and zeros. */
static Reg slide_bytes(Selector *s, const Shuffle *shuffle, u32 source, i32 distance) {
    u8 kept[XMM_BYTES];
    bool any = false;
    for (i32 at = 0; at < XMM_BYTES; at++) {
        i32 from = at + distance;
        kept[at] = from >= 0 && from < XMM_BYTES && shuffle->picks[at] == from + (i32)source * SECOND ? 0xff : 0;
        any |= kept[at];
    }
    if (!any) return 0;
    Reg moved = shuffle->sources[source];
    if (distance)
        moved =
            vector_by_imm(s, distance > 0 ? X86_PSRLDQ : X86_PSLLDQ, XMM_BYTES, moved, (u32)MAX(distance, -distance));
    return vector_binary(s, x86(X86_PAND, XMM_BYTES), moved, vector_bytes(s, kept, XMM_BYTES));
}

static Reg shuffle_bytes(Selector *s, const Shuffle *shuffle) {
    Reg result = 0;
    for (u32 source = 0; source < 2; source++) {
        for (u32 across = 0; across < 2 && has_sse4(s); across++)
            result = either(s, shuffle->size, result, gather_bytes(s, shuffle, source, across));
        for (i32 distance = 1 - XMM_BYTES; distance < XMM_BYTES && !has_sse4(s); distance++)
            result = either(s, shuffle->size, result, slide_bytes(s, shuffle, source, distance));
    }
    return result;
}

Reg vector_broadcast(Selector *s, Shape shape, Reg first_lane) {
    if (cpu_has(s->cpu, HAS_AVX2))
        return vector_unary(s, x86(X86_PBROADCASTB + shape.lane_log2, shape.size), in_register(first_lane));
    if (!shape.lane_log2) first_lane = vector_pair(s, X86_PUNPCKLBW, XMM_BYTES, first_lane, first_lane);
    if (shape.lane_log2 < 2) first_lane = vector_by_imm(s, X86_PSHUFLW, XMM_BYTES, first_lane, 0);
    return vector_by_imm(s, X86_PSHUFD, XMM_BYTES, first_lane, shape.lane_log2 == 3 ? 0x44 : 0);
}

static Reg try_words(Selector *s, const Shuffle *shuffle) {
    i8 lanes[8];
    if (!as_lanes(shuffle, 2, XMM_BYTES, lanes) || !all_within(lanes, 4, 0, 4) || !all_within(lanes + 4, 4, 4, 8))
        return 0;
    Reg result = shuffle->sources[0];
    if (!is_run(lanes, 4, 0)) result = vector_by_imm(s, X86_PSHUFLW, shuffle->size, result, two_bit_fields(lanes));
    return is_run(lanes + 4, 4, 4) ? result
                                   : vector_by_imm(s, X86_PSHUFHW, shuffle->size, result, two_bit_fields(lanes + 4));
}

static Reg control_bytes(Selector *s, const u8 *bytes, u32 size) {
    MInst load = x86(X86_MOVAPS, size);
    load.flags = MI_REPEATABLE;
    return vector_unary(s, load, vector_bytes(s, bytes, size));
}

static Reg try_across_halves(Selector *s, const Shuffle *shuffle) {
    i8 lanes[8];
    if (shuffle->size != YMM_BYTES) return 0;
    if (as_lanes(shuffle, 8, YMM_BYTES, lanes))
        return vector_by_imm(s, X86_PERMQ, YMM_BYTES, shuffle->sources[0], two_bit_fields(lanes));
    if (!as_lanes(shuffle, 4, YMM_BYTES, lanes)) return 0;
    u8 indices[YMM_BYTES] = {0};
    for (size_t i = 0; i < 8; i++) indices[4 * i] = (u8)lanes[i] % 8;
    return vector_pair(s, X86_PERMD, YMM_BYTES, control_bytes(s, indices, YMM_BYTES), shuffle->sources[0]);
}

static Reg permute(Selector *s, const Shuffle *shuffle) {
    i8 lanes[YMM_BYTES];
    u32 size = shuffle->size;
    Reg source = shuffle->sources[0];
    if (is_run(shuffle->picks, size, 0)) return source;
    if (as_lanes(shuffle, 4, XMM_BYTES, lanes))
        return vector_by_imm(s, X86_PSHUFD, size, source, two_bit_fields(lanes));
    u32 distance = sliding_distance(shuffle);
    if (distance) return vector_by_imm(s, X86_PSRLDQ, size, source, distance);
    Reg found = try_interleave(s, shuffle, 0);
    if (!found) found = try_words(s, shuffle);
    for (u32 log2 = 0; log2 < 4 && !found; log2++)
        if (as_lanes(shuffle, 1U << log2, size, lanes) && all_within(lanes, size >> log2, 0, 1))
            found = vector_broadcast(s, (Shape){size, log2}, source);
    if (!found) found = try_across_halves(s, shuffle);
    return found ? found : shuffle_bytes(s, shuffle);
}

/* A bit for each lane that stays in place but comes from the second source; -1 if any lane moves. */
static i32 blend_bits(const Shuffle *shuffle, u32 width, u32 span) {
    i8 lanes[YMM_BYTES];
    i32 bits = 0, count = (i32)(span / width);
    if (!as_lanes(shuffle, width, span, lanes)) return -1;
    for (i32 i = 0; i < count; i++) {
        if (lanes[i] != ANY && lanes[i] % count != i) return -1;
        bits |= (lanes[i] >= count) << i;
    }
    return bits;
}

static Reg on_both(Selector *s, u32 op, const Shuffle *shuffle, u32 immediate) {
    return vector_binary(s, x86_imm(op, shuffle->size, immediate), shuffle->sources[0],
                         in_register(shuffle->sources[1]));
}

static Reg try_one_instruction(Selector *s, const Shuffle *shuffle) {
    i8 lanes[4];
    i32 dwords = blend_bits(shuffle, 4, shuffle->size), words = blend_bits(shuffle, 2, XMM_BYTES);
    if (has_sse4(s) && MAX(dwords, words) >= 0)
        return on_both(s, dwords >= 0 ? X86_BLENDPS : X86_PBLENDW, shuffle, (u32)(dwords >= 0 ? dwords : words));
    if (dwords == 1) return on_both(s, X86_MERGE_SS, shuffle, 0);
    Reg interleaved = try_interleave(s, shuffle, 1);
    if (interleaved) return interleaved;
    if (as_lanes(shuffle, 4, XMM_BYTES, lanes) && all_within(lanes, 2, 0, 4) && all_within(lanes + 2, 2, 4, 8))
        return on_both(s, X86_SHUFPS, shuffle, two_bit_fields(lanes));
    if (shuffle->size == YMM_BYTES && as_lanes(shuffle, XMM_BYTES, YMM_BYTES, lanes))
        return on_both(s, X86_PERM2F128, shuffle, (u32)(lanes[0] & 3) | (u32)(lanes[1] & 3) << 4);
    u32 distance = has_sse4(s) ? sliding_distance(shuffle) : 0;
    return distance ? vector_binary(s, x86_imm(X86_PALIGNR, shuffle->size, distance), shuffle->sources[1],
                                    in_register(shuffle->sources[0]))
                    : 0;
}

/* The even or the odd lanes of 32 bytes are one instruction but for the order of quadwords. */
static Reg try_with_quadwords_exchanged(Selector *s, const Shuffle *shuffle) {
    if (shuffle->size != YMM_BYTES) return 0;
    Shuffle before = *shuffle;
    memcpy(before.picks + 8, shuffle->picks + 16, 8);
    memcpy(before.picks + 16, shuffle->picks + 8, 8);
    Reg unordered = try_one_instruction(s, &before);
    return unordered ? vector_by_imm(s, X86_PERMQ, YMM_BYTES, unordered, 0xd8) : 0;
}

static u32 with_quadwords_exchanged(u32 byte) { return (byte & ~24U) | (byte & 8) << 1 | (byte & 16) >> 1; }

/* The same, with the exchange made in the sources. */
static Reg try_interleave_across_halves(Selector *s, const Shuffle *shuffle) {
    if (shuffle->size != YMM_BYTES) return 0;
    Shuffle after = *shuffle;
    for (u32 at = 0; at < YMM_BYTES; at++)
        if (after.picks[at] != ANY) after.picks[at] = (i8)with_quadwords_exchanged((u32)after.picks[at]);
    u32 op = interleaving_op(&after, 1);
    if (!op) return 0;
    Reg first = vector_by_imm(s, X86_PERMQ, YMM_BYTES, after.sources[0], 0xd8);
    return vector_pair(s, op, YMM_BYTES, first, vector_by_imm(s, X86_PERMQ, YMM_BYTES, after.sources[1], 0xd8));
}

/* The two sources, side by side, move down by more than a half. */
static Reg try_sliding_across_halves(Selector *s, const Shuffle *shuffle) {
    i32 distance = (u8)shuffle->picks[0];
    if (shuffle->size != YMM_BYTES || distance <= XMM_BYTES || distance >= SECOND ||
        !is_run(shuffle->picks, YMM_BYTES, distance))
        return 0;
    Reg middle = on_both(s, X86_PERM2F128, shuffle, 0x21);
    return vector_binary(s, x86_imm(X86_PALIGNR, YMM_BYTES, (u32)distance - XMM_BYTES), shuffle->sources[1],
                         in_register(middle));
}

static Reg try_blend_bytes(Selector *s, const Shuffle *shuffle) {
    u8 mask[YMM_BYTES];
    for (u32 at = 0; at < shuffle->size; at++) {
        if (shuffle->picks[at] != ANY && (u32)shuffle->picks[at] % SECOND != at) return 0;
        mask[at] = shuffle->picks[at] >= SECOND ? 0xff : 0;
    }
    return vector_blend(s, (Shape){shuffle->size, 0}, control_bytes(s, mask, shuffle->size), shuffle->sources[1],
                        shuffle->sources[0], true);
}

/* Puts each source's lanes in their places, and then chooses between the two. */
static Reg permute_and_blend(Selector *s, const Shuffle *shuffle) {
    Shuffle blend = *shuffle;
    for (u32 source = 0; source < 2; source++) {
        Shuffle own = {{shuffle->sources[source]}, shuffle->size, {0}};
        for (u32 at = 0; at < own.size; at++) {
            bool is_own = shuffle->picks[at] != ANY && (u32)shuffle->picks[at] / SECOND == source;
            own.picks[at] = (i8)(is_own ? shuffle->picks[at] % SECOND : ANY);
            if (is_own) blend.picks[at] = (i8)(at + source * SECOND);
        }
        blend.sources[source] = permute(s, &own);
    }
    Reg blended = try_one_instruction(s, &blend);
    return blended ? blended : shuffle_bytes(s, &blend);
}

static Reg shuffle_two(Selector *s, const Shuffle *shuffle) {
    i8 lanes[8];
    Shuffle opposite = exchanged(*shuffle);
    Reg found = try_one_instruction(s, shuffle);
    if (!found) found = try_one_instruction(s, &opposite);
    if (!found) found = try_with_quadwords_exchanged(s, shuffle);
    if (!found) found = try_interleave_across_halves(s, shuffle);
    if (!found) found = try_sliding_across_halves(s, shuffle);
    if (!found) found = try_blend_bytes(s, shuffle);
    if (found) return found;
    return as_lanes(shuffle, 4, shuffle->size, lanes) ? permute_and_blend(s, shuffle) : shuffle_bytes(s, shuffle);
}

Reg vector_half(Selector *s, Reg whole, bool high) {
    Reg half = vector_temp(s, XMM_BYTES);
    if (high)
        EMIT(s, x86_imm(X86_EXTRACTF128, YMM_BYTES, 1), def(half), use(whole));
    else
        select_copy(s, half, whole);
    return half;
}

static bool is_unspecified(const Selector *s, Ref ref) {
    return ir_op(s->fn, ref) == OP_POISON || ir_op(s->fn, ref) == OP_UNDEF;
}

static Reg select_join(Selector *s, const Inst *inst, Words picks) {
    Reg low = select_use(s, inst->args[0]);
    bool uses_high = false;
    for (u32 i = picks.count / 2; i < picks.count; i++) uses_high |= picks.items[i] != POISON_LANE;
    if (!uses_high || is_unspecified(s, inst->args[1])) return low;
    return vector_binary(s, x86_imm(X86_INSERTF128, YMM_BYTES, 1), low, vector_rm(s, inst->args[1]));
}

Reg select_shuffle(Selector *s, const Inst *inst) {
    Words picks = ir_words(s->fn, inst);
    Shape from = shape_of(s->fn, ir_type(s->fn, inst->args[0]));
    u32 lanes = from.size >> from.lane_log2;
    if (picks.count < lanes) return vector_half(s, select_use(s, inst->args[0]), picks.items[0]);
    if (picks.count > lanes) return select_join(s, inst, picks);
    Shuffle shuffle = {.size = from.size};
    for (u32 at = 0; at < from.size; at++) {
        u64 pick = picks.items[at >> from.lane_log2];
        u32 source = pick >= lanes && inst->args[0] != inst->args[1];
        shuffle.picks[at] = ANY;
        if (pick == POISON_LANE || is_unspecified(s, inst->args[source])) continue;
        shuffle.picks[at] = (i8)((pick % lanes << from.lane_log2) + at % (1U << from.lane_log2) + (u64)source * SECOND);
        if (!shuffle.sources[source]) shuffle.sources[source] = select_use(s, inst->args[source]);
    }
    if (shuffle.sources[0] && shuffle.sources[1]) return shuffle_two(s, &shuffle);
    if (shuffle.sources[1]) shuffle = exchanged(shuffle);
    return shuffle.sources[0] ? permute(s, &shuffle) : vector_zero(s, from.size);
}
