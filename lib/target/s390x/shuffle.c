/* Any shuffle of one or two registers. It is matched byte by byte, so the type's own lane width hides nothing. */
#include "target/s390x/select.h"

/* The byte of its two operands that an instruction puts at `at`. */
static u32 byte_from(MInst inst, u32 at) {
    u32 size = inst.size, half = size / 2, number = (u32)inst.immediate;
    switch (inst.op) {
    case S390_VREP: return number * size + at % size;
    case S390_VMRH:
    case S390_VMRL:
        return (inst.op == S390_VMRL ? WORD : 0) + at / size / 2 * size + at % size + at / size % 2 * VECTOR_BYTES;
    case S390_VPK: return at / half * size + half + at % half;
    case S390_VPDI: return at < WORD ? at + (number & 4) * 2 : at + WORD + (number & 1) * WORD;
    default: return at + number;
    }
}

/* The result, if the instruction does the shuffle with some choice of the sources as its operands; or else 0. */
static Reg attempt(Selector *s, MInst inst, const Reg *sources, const i8 *picks) {
    Reg operands[2] = {0};
    for (u32 at = 0; at < VECTOR_BYTES; at++) {
        if (picks[at] == ANY_BYTE) continue;
        u32 byte = byte_from(inst, at);
        Reg source = sources[picks[at] / VECTOR_BYTES], *operand = &operands[byte / VECTOR_BYTES];
        if (byte % VECTOR_BYTES != (u32)picks[at] % VECTOR_BYTES || (*operand && *operand != source)) return 0;
        *operand = source;
    }
    Reg first = operands[0] ? operands[0] : operands[1], second = operands[1] ? operands[1] : first;
    if (inst.op == S390_VSLDB && !inst.immediate) return first;
    return s390_vector_op(s, inst, first, inst.op == S390_VREP ? 0 : second);
}

static Reg attempt_each(Selector *s, const Reg *sources, const i8 *picks, u32 first) {
    static const u16 sized[] = {S390_VREP, S390_VMRH, S390_VMRL, S390_VPK};
    u32 byte = (u32)picks[first] % VECTOR_BYTES;
    Reg result = attempt(s, s390_imm(S390_VSLDB, (byte + VECTOR_BYTES - first) % VECTOR_BYTES), sources, picks);
    for (u32 size = WORD; size; size /= 2)
        for (u32 i = 0; i < COUNT_OF(sized) - (size == 1) && !result; i++)
            result = attempt(s, s390_lanes(sized[i], size, sized[i] == S390_VREP ? byte / size : 0), sources, picks);
    for (i64 halves = 1; halves <= 4 && !result; halves *= 4)
        result = attempt(s, s390_imm(S390_VPDI, halves), sources, picks);
    return result;
}

Reg s390_shuffle_bytes(Selector *s, Reg x, Reg y, const i8 *picks) {
    u32 first = 0;
    while (first < VECTOR_BYTES && picks[first] == ANY_BYTE) first++;
    Reg result = first < VECTOR_BYTES ? attempt_each(s, (Reg[]){x, y}, picks, first) : x;
    if (result) return result;
    u64 bytes[2] = {0}, from_first[2] = {0};
    bool stays_in_place = true;
    for (u32 at = 0; at < VECTOR_BYTES; at++) {
        u32 pick = picks[at] == ANY_BYTE ? at : (u32)picks[at];
        stays_in_place &= pick % VECTOR_BYTES == at;
        bytes[at / WORD] = bytes[at / WORD] << 8 | pick;
        from_first[at / WORD] = from_first[at / WORD] << 8 | (pick < VECTOR_BYTES ? UINT8_MAX : 0);
    }
    const u64 *words = stays_in_place ? from_first : bytes;
    Reg control = s390_vector_constant(s, words[0], words[1]);
    result = s390_vector_op(s, s390(stays_in_place ? S390_VSEL : S390_VPERM), x, y);
    select_add_operand(s, use(control));
    return result;
}

Reg s390_select_shuffle(Selector *s, const Inst *inst) {
    Words lanes = ir_words(s->fn, inst);
    u32 size = VECTOR_BYTES / lanes.count;
    i8 picks[VECTOR_BYTES];
    bool is_used[2] = {false};
    for (u32 at = 0; at < VECTOR_BYTES; at++) {
        u64 lane = lanes.items[at / size];
        picks[at] = (i8)(lane == POISON_LANE ? ANY_BYTE : (i32)(lane * size + at % size));
        if (lane != POISON_LANE) is_used[lane >= lanes.count] = true;
    }
    Reg x = select_use(s, inst->args[!is_used[0]]), y = is_used[0] && is_used[1] ? select_use(s, inst->args[1]) : x;
    return s390_shuffle_bytes(s, x, y, picks);
}
