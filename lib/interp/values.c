/* Whole values, and the instructions that depend on their operands alone. Recursion here follows types, whose depth is
 * limited. */
#include "interp/big.h"
#include "interp/state.h"

enum { MAX_VALUE_WORDS = 1 << 24 };

u32 value_words(Interp *interp, Type type) {
    vec_extend_to(&interp->heap, &interp->value_words, (size_t)type + 1);
    if (interp->value_words.items[type]) return interp->value_words.items[type];
    const TypeInfo *info = interp_type(interp, type);
    u64 words = 0;
    if (info->kind == KIND_STRUCT)
        for (u64 i = 0; i < info->count; i++) words += value_words(interp, info->fields[i].type);
    else if (info->kind == KIND_ARRAY)
        words = MIN(info->count, (u64)UINT32_MAX) * value_words(interp, info->element);
    else if (info->kind != KIND_VOID)
        words = (u64)lane_count(interp, info) * (1 + ir_lane_words(info));
    if (words > MAX_VALUE_WORDS) interp_fail(interp, STATUS_UNSUPPORTED, "the value is too large to interpret");
    return interp->value_words.items[type] = (u32)words;
}

static Lane *skip(Interp *interp, Type type, const Lane *value) {
    return (Lane *)((u64 *)value + value_words(interp, type));
}

static void copy_value(Interp *interp, Type type, Lane *to, const Lane *from) {
    big_copy(value_words(interp, type), (u64 *)to, (const u64 *)from);
}

typedef enum LaneAction { FIND_POISON, MAKE_POISON, FREEZE } LaneAction;

/* Says whether any lane was poison. */
static bool visit_lanes(Interp *interp, Type type, Lane *value, LaneAction action) {
    const TypeInfo *info = interp_type(interp, type);
    bool found = false;
    if (!value_words(interp, type)) return false;
    if (type_is_aggregate(info)) {
        for (u64 i = 0; i < info->count; i++) {
            found |= visit_lanes(interp, type_member(info, i).type, value, action);
            value = skip(interp, type_member(info, i).type, value);
        }
        return found;
    }
    for (u32 i = 0; i < lane_count(interp, info); i++) {
        Lane *lane = lane_at(value, info, i);
        found |= lane->is_poison != 0;
        if (action == FREEZE && lane->is_poison) big_set(ir_lane_words(info), lane->bits, 0);
        if (action != FIND_POISON) lane->is_poison = action == MAKE_POISON;
    }
    return found;
}

void value_clear(Interp *interp, Type type, Lane *value, bool is_poison) {
    big_set(value_words(interp, type), (u64 *)value, 0);
    if (is_poison) visit_lanes(interp, type, value, MAKE_POISON);
}

bool value_has_poison(Interp *interp, Type type, const Lane *value) {
    return visit_lanes(interp, type, (Lane *)value, FIND_POISON);
}

static u64 lane_position(const Interp *interp, const TypeInfo *info, u32 lane) {
    return (u64)info->bits * (interp->module->types.layout.big_endian ? lane_count(interp, info) - 1 - lane : lane);
}

void value_to_bits(const Interp *interp, const TypeInfo *info, const Lane *value, u64 *bits, u64 *poison) {
    for (u32 i = 0; i < lane_count(interp, info); i++) {
        const Lane *lane = lane_at(value, info, i);
        for (u32 bit = 0; bit < info->bits; bit++)
            if (lane->is_poison || big_bit(lane->bits, bit))
                big_set_bit(lane->is_poison ? poison : bits, lane_position(interp, info, i) + bit);
    }
}

void value_from_bits(const Interp *interp, const TypeInfo *info, Lane *value, const u64 *bits, const u64 *poison) {
    for (u32 i = 0; i < lane_count(interp, info); i++) {
        Lane *lane = lane_at(value, info, i);
        u64 first = lane_position(interp, info, i);
        big_set(1 + ir_lane_words(info), (u64 *)lane, 0);
        for (u32 bit = 0; bit < info->bits; bit++) {
            lane->is_poison |= big_bit(poison, first + bit);
            if (big_bit(bits, first + bit)) big_set_bit(lane->bits, bit);
        }
    }
}

static void bitcast(Interp *interp, const Operation *op) {
    ArenaMark mark = arena_mark(&interp->stack);
    u32 words = value_words(interp, op->inst->type);
    u64 *bits = arena_zeroed(&interp->stack, u64, 2 * (size_t)words);
    value_to_bits(interp, op->infos[0], op->operands[0], bits, bits + words);
    value_from_bits(interp, op->info, op->result, bits, bits + words);
    arena_release(&interp->stack, mark);
}

static void copy_lane(const TypeInfo *info, Lane *to, const Lane *from) {
    big_copy(1 + ir_lane_words(info), (u64 *)to, (const u64 *)from);
}

static void check_division_of_poison(Interp *interp, const Operation *op) {
    const Lane *divisor = op->operands[1];
    u32 n = ir_lane_words(op->info);
    if (divisor->is_poison) interp_undefined(interp, "division by poison");
    if (!big_length(n, divisor->bits)) interp_undefined(interp, "division by zero");
    big_extend(n, interp->temporaries[0], divisor->bits, op->info->bits, true);
    bool is_minus_one = big_is_negative(n, interp->temporaries[0]) && big_fits(n, interp->temporaries[0], 1, true);
    if (is_minus_one && (op->inst->op == OP_SDIV || op->inst->op == OP_SREM))
        interp_undefined(interp, "division of poison by -1");
}

static void evaluate_lane(Interp *interp, const Operation *op) {
    bool is_poison = false;
    for (u32 i = 0; i < 3 && op->operands[i]; i++) is_poison |= op->operands[i]->is_poison != 0;
    if (op->inst->op == OP_SELECT && !op->operands[0]->is_poison) {
        copy_lane(op->info, op->result, op->operands[op->operands[0]->bits[0] ? 1 : 2]);
        return;
    }
    if (is_poison && op_has(op->inst->op, MAY_TRAP)) check_division_of_poison(interp, op);
    bool uses_floats = op->info->lane_kind == KIND_FLOAT || op->infos[0]->lane_kind == KIND_FLOAT;
    op->result->is_poison = is_poison || !(uses_floats ? evaluate_float_lane : evaluate_integer_lane)(interp, op);
    if (op->result->is_poison) big_set(ir_lane_words(op->info), op->result->bits, 0);
}

/* A scalar operand serves every lane. */
static void evaluate_lanewise(Interp *interp, const Operation *op) {
    Operation one = *op;
    for (u32 lane = 0; lane < lane_count(interp, op->info); lane++) {
        one.result = lane_at(op->result, op->info, lane);
        for (u32 i = 0; i < 3 && op->operands[i]; i++)
            if (op->infos[i]->kind == KIND_VECTOR) one.operands[i] = lane_at(op->operands[i], op->infos[i], lane);
        evaluate_lane(interp, &one);
    }
}

static void reduce(Interp *interp, const Operation *op) {
    bool has_start = op->inst->op == OP_REDUCE_IN_ORDER;
    Inst step = {.op = op->inst->combiner, .flags = op->inst->flags, .type = op->inst->type};
    Lane *so_far = (Lane *)interp->temporaries[3];
    Operation one = {&step, op->info, {op->info, op->info}, op->result, {so_far}, {0}, NULL};
    copy_lane(op->info, op->result, op->operands[0]);
    for (u32 lane = !has_start; lane < lane_count(interp, op->infos[has_start]); lane++) {
        copy_lane(op->info, so_far, op->result);
        one.operands[1] = lane_at(op->operands[has_start], op->info, lane);
        evaluate_lane(interp, &one);
    }
}

static Lane *member_of(Interp *interp, const TypeInfo *info, const Lane *whole, u32 index) {
    if (info->kind == KIND_ARRAY) return (Lane *)((u64 *)whole + (size_t)index * value_words(interp, info->element));
    for (u32 i = 0; i < index; i++) whole = skip(interp, info->fields[i].type, whole);
    return (Lane *)whole;
}

static void move_lane(Interp *interp, const Operation *op) {
    const Lane *index = op->operands[op->inst->op == OP_INSERT_LANE ? 2 : 1];
    if (index->is_poison || index->bits[0] >= lane_count(interp, op->infos[0])) {
        value_clear(interp, op->inst->type, op->result, true);
    } else if (op->inst->op == OP_INSERT_LANE) {
        copy_value(interp, op->inst->type, op->result, op->operands[0]);
        copy_lane(op->info, lane_at(op->result, op->info, index->bits[0]), op->operands[1]);
    } else {
        copy_lane(op->info, op->result, lane_at(op->operands[0], op->info, index->bits[0]));
    }
}

static void shuffle(Interp *interp, const Operation *op) {
    u32 source_lanes = lane_count(interp, op->infos[0]);
    value_clear(interp, op->inst->type, op->result, true);
    for (u32 i = 0; i < lane_count(interp, op->info); i++) {
        u64 from = op->words.items[i % op->words.count];
        if (from == POISON_LANE) continue;
        const Lane *source = lane_at(op->operands[from / source_lanes], op->info, from % source_lanes);
        copy_lane(op->info, lane_at(op->result, op->info, i), source);
    }
}

static void number_lanes(Interp *interp, const Operation *op) {
    bool is_mask = op->inst->op == OP_LANE_MASK;
    bool is_poison = is_mask && (op->operands[0]->is_poison || op->operands[1]->is_poison);
    u64 base = is_mask ? op->operands[0]->bits[0] : 0, limit = is_mask ? op->operands[1]->bits[0] : 0;
    value_clear(interp, op->inst->type, op->result, is_poison);
    for (u32 i = 0; i < lane_count(interp, op->info); i++) {
        u64 number = op->inst->op == OP_VSCALE ? interp->options.vscale : i;
        lane_at(op->result, op->info, i)->bits[0] =
            is_mask ? base < limit && i < limit - base : number & low_mask(op->info->bits);
    }
}

/* Which lane of its operands, taken together, a rearrangement puts at `lane`, of `lanes` in all. */
static u64 origin_of(const Operation *op, u64 lane, u64 lanes) {
    u64 fields = (op->inst->op == OP_INTERLEAVE ? op->infos[0] : op->info)->count;
    switch (op->inst->op) {
    case OP_SUBVECTOR: return op->inst->index * lanes + lane;
    case OP_SPLICE: return op->operands[2]->bits[0] + lane;
    case OP_REVERSE: return lanes - 1 - lane;
    case OP_INTERLEAVE: return lane % fields * (lanes / fields) + lane / fields;
    case OP_DEINTERLEAVE: return lane % (lanes / fields) * fields + lane / (lanes / fields);
    default: return lane;
    }
}

/* The lanes of a struct of like vectors lie as those of one long vector. */
static void rearrange(Interp *interp, const Operation *op) {
    const TypeInfo *info = op->info->kind == KIND_VECTOR ? op->info : op->infos[0];
    u32 lanes = lane_count(interp, info);
    u32 in_first = op->infos[1] ? lane_count(interp, op->infos[0]) : UINT32_MAX;
    if (op->inst->op == OP_SPLICE && (op->operands[2]->is_poison || op->operands[2]->bits[0] > lanes)) {
        value_clear(interp, op->inst->type, op->result, true);
        return;
    }
    for (u32 i = 0; i < lanes; i++) {
        u64 from = origin_of(op, i, lanes);
        copy_lane(info, lane_at(op->result, info, i), lane_at(op->operands[from / in_first], info, from % in_first));
    }
}

/* The instructions below are made only by legalization. */
static void cast_mask(Interp *interp, const Operation *op) {
    u64 from = lane_count(interp, op->infos[0]), to = lane_count(interp, op->info), fewer = MIN(from, to);
    value_clear(interp, op->inst->type, op->result, false);
    for (u64 i = 0; i < fewer; i++)
        copy_lane(op->info, lane_at(op->result, op->info, i * to / fewer),
                  lane_at(op->operands[0], op->info, i * from / fewer));
}

static void compare_to_mask(Interp *interp, const Operation *op) {
    Inst compare = *op->inst;
    compare.op = op->inst->op == OP_ICMP_MASK ? OP_ICMP : OP_FCMP;
    Operation test = *op;
    test.inst = &compare;
    evaluate_lanewise(interp, &test);
    for (u32 i = 0; i < lane_count(interp, op->info); i++) {
        Lane *lane = lane_at(op->result, op->info, i);
        if (lane->bits[0]) lane->bits[0] = low_mask(op->info->bits);
    }
}

static bool is_clear_or_set(const TypeInfo *info, const Lane *lane) {
    return !lane->is_poison && (!lane->bits[0] || lane->bits[0] == low_mask(info->bits));
}

static void use_mask(Interp *interp, const Operation *op) {
    value_clear(interp, op->inst->type, op->result, op->inst->op == OP_BLEND);
    for (u32 i = 0; i < lane_count(interp, op->infos[0]); i++) {
        const Lane *flag = lane_at(op->operands[0], op->infos[0], i);
        if (op->inst->op == OP_MASK_BITS) {
            op->result->bits[0] |= (flag->bits[0] & 1) << i % 64;
        } else if (is_clear_or_set(op->infos[0], flag)) {
            const Lane *chosen = lane_at(op->operands[flag->bits[0] ? 1 : 2], op->info, i);
            copy_lane(op->info, lane_at(op->result, op->info, i), chosen);
        }
    }
}

static void repack(Interp *interp, const Operation *op) {
    bool unpacks = op->inst->op == OP_UNPACK;
    Inst step = {.op = op->inst->combiner, .flags = op->inst->flags & ~FLAG_EXACT, .type = op->info->element};
    u32 source_lanes = lane_count(interp, op->infos[0]), scale = source_lanes / (u32)op->infos[0]->count;
    for (u32 i = 0; i < lane_count(interp, op->info); i++) {
        u32 from = i + (unpacks ? op->inst->index * scale : 0);
        const Lane *source = lane_at(op->operands[from / source_lanes], op->infos[0], from % source_lanes);
        Operation one = {&step, op->info, {op->infos[0]}, lane_at(op->result, op->info, i), {source}, {0}, NULL};
        evaluate_lane(interp, &one);
        if (op->inst->flags & FLAG_EXACT && !is_clear_or_set(op->infos[0], source)) one.result->is_poison = true;
    }
}

void evaluate_pure(Interp *interp, const Operation *op) {
    const Inst *inst = op->inst;
    const Lane *first = op->operands[0];
    switch (inst->op) {
    case OP_FREEZE:
    case OP_OPAQUE:
        copy_value(interp, inst->type, op->result, first);
        if (inst->op == OP_FREEZE) visit_lanes(interp, inst->type, op->result, FREEZE);
        break;
    case OP_SELECT:
        if (op->infos[0]->kind == KIND_VECTOR)
            evaluate_lanewise(interp, op);
        else if (first->is_poison)
            value_clear(interp, inst->type, op->result, true);
        else
            copy_value(interp, inst->type, op->result, op->operands[first->bits[0] ? 1 : 2]);
        break;
    case OP_EXTRACT:
        copy_value(interp, inst->type, op->result, member_of(interp, op->infos[0], first, inst->index));
        break;
    case OP_INSERT:
        copy_value(interp, inst->type, op->result, first);
        copy_value(interp, type_member(op->info, inst->index).type,
                   member_of(interp, op->info, op->result, inst->index), op->operands[1]);
        break;
    case OP_SPLAT:
        for (u32 i = 0; i < lane_count(interp, op->info); i++)
            copy_lane(op->info, lane_at(op->result, op->info, i), first);
        break;
    case OP_BITCAST: bitcast(interp, op); break;
    case OP_EXTRACT_LANE:
    case OP_INSERT_LANE: move_lane(interp, op); break;
    case OP_SHUFFLE: shuffle(interp, op); break;
    case OP_SUBVECTOR:
    case OP_CONCAT:
    case OP_SPLICE:
    case OP_REVERSE:
    case OP_INTERLEAVE:
    case OP_DEINTERLEAVE: rearrange(interp, op); break;
    case OP_MASK_CAST: cast_mask(interp, op); break;
    case OP_REDUCE:
    case OP_REDUCE_IN_ORDER: reduce(interp, op); break;
    case OP_ICMP_MASK:
    case OP_FCMP_MASK: compare_to_mask(interp, op); break;
    case OP_BLEND:
    case OP_MASK_BITS: use_mask(interp, op); break;
    case OP_UNPACK:
    case OP_PACK: repack(interp, op); break;
    case OP_VSCALE:
    case OP_STEP_VECTOR:
    case OP_LANE_MASK: number_lanes(interp, op); break;
    default: (op->info->kind == KIND_VECTOR ? evaluate_lanewise : evaluate_lane)(interp, op);
    }
}
