/* Shifts, masks and extensions as one instruction that rotates a register and then takes a run of its bits.
 *
 *     zext (and (lshr i32 x, 8), 255) << 2  is  risbgn 54, 61 + 128, 58
 */
#include "analysis/known_bits.h"
#include "target/s390x/select.h"

enum { MAX_FIELD_DEPTH = 5, ROTATION_AT = 16 };

/* The register of `source`, rotated left, under a mask that takes no bit from above its width. */
typedef struct BitField {
    Ref source;
    u64 mask;
    u32 rotation;
    u32 folded;      /* instructions that it stands for */
    bool is_private; /* none of them has another user */
} BitField;

static u64 rotated(u64 value, u32 by) { return value << by % 64 | value >> (64 - by % 64) % 64; }
static bool is_plain_run(u64 mask) { return mask && !((mask + (mask & -mask)) & mask); }

/* Bits are numbered from the top. */
bool s390_find_run(u64 mask, u32 bits, i64 *ends) {
    u64 holes = ~mask & low_mask(bits);
    if (is_plain_run(mask))
        *ends = (bits - 1 - log2_floor(mask)) | (i64)(bits - 1 - trailing_zeros(mask)) << 8;
    else if (mask && is_plain_run(holes))
        *ends = (bits - trailing_zeros(holes)) | (i64)(bits - 2 - log2_floor(holes)) << 8;
    else
        return false;
    return true;
}

static bool may_look_into(const Selector *s, Ref ref) {
    Op op = ir_op(s->fn, ref);
    if (ref == s->root || op == OP_TRUNC) return true;
    bool is_cast = op == OP_ZEXT || op == OP_SEXT;
    return select_is_near(s, ref) && (select_has_one_use(s, ref) || (is_cast && !select_is_wanted(s, ref)));
}

static bool look_into_shift(const Selector *s, const Inst *inst, BitField *field) {
    Ref amount = inst->args[inst->op == OP_FSHL ? 2 : 1];
    u32 bits = ir_bits(s->fn, field->source);
    if (!ir_is_const(s->fn, amount) || ir_const_bits(s->fn, amount) >= bits) return false;
    u32 count = (u32)ir_const_bits(s->fn, amount);
    bool goes_left = inst->op == OP_SHL || inst->op == OP_FSHL;
    u64 filled =
        inst->op == OP_FSHL ? 0 : rotated(goes_left ? low_mask(count) : ~low_mask(bits - count), field->rotation);
    if ((inst->op == OP_ASHR && field->mask & filled) || (inst->op == OP_FSHL && bits < 64)) return false;
    field->mask &= ~filled;
    field->rotation = (field->rotation + (goes_left ? count : 64 - count)) % 64;
    return true;
}

static bool look_into(const Selector *s, BitField *field) {
    const Inst *inst = select_inst(s, field->source);
    u64 above;
    switch (inst->op) {
    case OP_TRUNC: break;
    case OP_AND:
        if (!ir_is_const(s->fn, inst->args[1])) return false;
        field->mask &= rotated(ir_const_bits(s->fn, inst->args[1]), field->rotation);
        field->folded++;
        break;
    case OP_ZEXT:
    case OP_SEXT:
        above = rotated(~low_mask(ir_bits(s->fn, inst->args[0])), field->rotation);
        if (inst->op == OP_SEXT && field->mask & above) return false;
        field->mask &= ~above;
        field->folded += !s390_extends_for_free(s, inst);
        break;
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
    case OP_FSHL:
        if (!look_into_shift(s, inst, field)) return false;
        field->folded++;
        break;
    default: return false;
    }
    field->is_private &= field->source == s->root || select_has_one_use(s, field->source);
    field->source = inst->args[0];
    return true;
}

/* The field that stands for the most instructions and is a run. */
static BitField widest_field(const Selector *s, BitField field) {
    BitField best = field;
    for (u32 depth = 0; depth < MAX_FIELD_DEPTH && may_look_into(s, field.source) && look_into(s, &field); depth++)
        if (field.folded > best.folded && s390_find_run(field.mask, 64, &(i64){0})) best = field;
    return best;
}

static BitField field_of(const Selector *s, Ref ref) {
    return widest_field(s, (BitField){ref, low_mask(ir_bits(s->fn, ref)), 0, 0, true});
}

static MInst on_field(u32 op, BitField field, i64 options) {
    i64 ends = 0;
    s390_find_run(field.mask, 64, &ends);
    return s390_imm(op, ends | options | (i64)field.rotation << ROTATION_AT);
}

/* A field that is whole bytes of a loaded value, and ends up in the low bits, is a narrower load. */
static bool load_field(Selector *s, Reg result, BitField field) {
    u32 bits = count_ones(field.mask), lowest = (64 - field.rotation) % 64;
    if (!select_can_fold_load(s, field.source) || (bits != 8 && bits != 16 && bits != 32) ||
        field.mask != low_mask(bits) || lowest % 8 || lowest + bits > ir_bits(s->fn, field.source))
        return false;
    u32 op = s390_extending_op(bits, false);
    Rm address = s390_address(s, select_inst(s, field.source)->args[0], op);
    s390_unary(s, s390(op), result, displaced(address, (i32)(s390_size(s, field.source) - (lowest + bits) / 8)));
    return true;
}

static void extract(Selector *s, Reg result, BitField field) {
    if (field.is_private && load_field(s, result, field)) return;
    Reg source = select_use(s, field.source);
    EMIT(s, on_field(S390_RISBGN, field, CLEARS_OTHER_BITS), def(result), use(source));
}

bool s390_select_field(Selector *s, Ref ref, u32 least_folded) {
    BitField field = field_of(s, ref);
    if (field.folded < least_folded) return false;
    extract(s, select_def(s, ref), field);
    return true;
}

Reg s390_times_four(Selector *s, Ref ref) {
    Reg result = s390_gpr(s);
    extract(s, result, widest_field(s, (BitField){ref, ~(u64)3, 2, 0, false}));
    return result;
}

/* What `kept` was before the field's bits were cleared in it, or 0. */
static Ref before_clearing(const Selector *s, Ref kept, BitField field) {
    const Inst *inst = select_inst(s, kept);
    if (!select_is_private(s, kept, OP_AND) || !ir_is_const(s->fn, inst->args[1])) return 0;
    u64 mask = ir_const_bits(s->fn, inst->args[1]), lost = low_mask(ir_bits(s->fn, kept)) & ~mask & ~field.mask;
    return mask & field.mask || (lost && lost & ~known_bits(s->fn, inst->args[0]).zeros) ? 0 : inst->args[0];
}

/* An `or` or a `xor` with a field. */
bool s390_select_field_merge(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    BitField fields[] = {field_of(s, inst->args[0]), field_of(s, inst->args[1])};
    u32 side = fields[1].folded >= fields[0].folded;
    if (!fields[side].folded) return false;
    u32 op = inst->op == OP_XOR ? S390_RXSBG : S390_ROSBG;
    Ref kept = inst->args[!side];
    for (u32 i = 0; i < 2 && !s390_state(s)->extensions[ref].promised; i++) {
        Ref whole = before_clearing(s, inst->args[!i], fields[i]);
        if (whole) op = S390_RISBGN, kept = whole, side = i;
    }
    Reg target = select_use(s, kept), source = select_use(s, fields[side].source);
    EMIT(s, on_field(op, fields[side], 0), tied(select_def(s, ref)), use(target), use(source));
    return true;
}
