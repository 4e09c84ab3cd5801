/* What Clang writes for arm_sve.h. An svbool_t has a lane for each byte; the mask of wider lanes is every n-th of
 * those, so the two are converted by interleaving. */
#include "text/vector/intrinsic.h"

enum { BYTES_PER_VSCALE = 16 };

static Ref every_nth(const VectorCall *c, Ref vector, u64 n, u32 first) {
    require_types(c, n && n <= MAX_FIELDS && vector_info(c, type_of_value(c, vector)).count % n == 0);
    return n == 1 ? vector : ir_extract(c->b, ir_deinterleave(c->b, vector, (u32)n), first);
}

static Ref from_svbool(VectorCall *c) {
    return every_nth(c, c->x[0], BYTES_PER_VSCALE / vector_info(c, c->type).count, 0);
}

static Ref to_svbool(VectorCall *c) {
    Type type = type_of_value(c, c->x[0]);
    u32 count = BYTES_PER_VSCALE / (u32)vector_info(c, type).count;
    require_types(c, count && count <= MAX_FIELDS);
    for (u32 i = 1; i < count; i++) c->x[i] = ir_const(c->fn, type, 0);
    return count == 1 ? c->x[0] : ir_interleave(c->b, (Refs){c->x, count});
}

enum { POWER_OF_TWO, EIGHT = 8, TWO_HUNDRED_FIFTY_SIX = 13, MULTIPLE_OF_FOUR = 29, MULTIPLE_OF_THREE, ALL };

static Ref count_by_pattern(const VectorCall *c, u64 lanes_per_vscale) {
    Builder *b = c->b;
    u64 pattern = constant_of(c, 0);
    Ref lanes = ir_size(b, (Size){0, (i64)lanes_per_vscale});
    if (pattern == ALL) return lanes;
    if (pattern == POWER_OF_TWO) return ir_binary(b, OP_LSHR, number(c, INT64_MIN), ir_unary(b, OP_CTLZ, lanes));
    if (pattern == MULTIPLE_OF_FOUR || pattern == MULTIPLE_OF_THREE)
        return ir_binary(b, OP_SUB, lanes, ir_binary_const(b, OP_UREM, lanes, pattern == MULTIPLE_OF_FOUR ? 4 : 3));
    u64 wanted = pattern <= EIGHT ? pattern : pattern <= TWO_HUNDRED_FIFTY_SIX ? (u64)8 << (pattern - EIGHT) : 0;
    if (wanted <= lanes_per_vscale) return number(c, (i64)wanted);
    return ir_select(b, ir_icmp_const(b, ICMP_UGE, lanes, (i64)wanted), number(c, (i64)wanted), number(c, 0));
}

static Ref count_lanes(VectorCall *c) { return count_by_pattern(c, c->row->variant); }

static Ref true_by_pattern(VectorCall *c) {
    u64 lanes = vector_info(c, c->type).count;
    return constant_of(c, 0) == ALL ? active_lanes(c, c->type)
                                    : ir_length_mask(c->b, c->type, count_by_pattern(c, lanes), 0);
}

/* The variant is the predicate. A counter that is at most the greatest number always is. */
static Ref count_while(VectorCall *c) {
    Builder *b = c->b;
    Predicate predicate = c->row->variant;
    if (predicate == ICMP_ULT)
        return ir_emit(b, (Inst){.op = OP_LANE_MASK, .type = c->type, .args = {c->x[0], c->x[1]}});
    require_types(c, ir_bits(c->fn, c->x[1]) <= 64);
    Ref left = widen_to_i64(c->r, ir_binary(b, OP_SUB, c->x[1], c->x[0]));
    if (predicate & IF_EQUAL) {
        i64 greatest = (i64)(low_mask(ir_bits(c->fn, c->x[1])) >> icmp_is_signed(predicate));
        Ref is_endless = ir_icmp_const(b, ICMP_EQ, c->x[1], greatest);
        left = ir_select(b, is_endless, number(c, -1), ir_binary_const(b, OP_ADD, left, 1));
    }
    return ir_length_mask(b, c->type, ir_select(b, ir_icmp(b, predicate, c->x[0], c->x[1]), left, number(c, 0)), 0);
}

static Ref test_any(VectorCall *c) { return ir_reduce(c->b, OP_OR, ir_binary(c->b, OP_AND, c->mask, c->x[0]), 0); }

static Ref test_first_or_last(VectorCall *c) {
    Builder *b = c->b;
    Ref (*find)(Builder *b, Ref mask) = c->row->variant ? ir_end_of_set_lanes : ir_first_set_lane;
    Ref own = find(b, set_active_lanes(c, c->x[0]));
    Ref is_same = ir_icmp(b, ICMP_EQ, own, find(b, c->mask));
    return ir_binary(b, OP_AND, is_same, test_any(c));
}

static Ref load_records(VectorCall *c) {
    TypeInfo tuple = *ir_info(c->fn, c->type);
    require_types(c, tuple.tuple && tuple.count > 1 && tuple.count <= MAX_FIELDS);
    u32 count = (u32)tuple.count;
    Ref loaded = ir_emit(c->b, ir_load_of_fields(c->fn, active_records(c, tuple.element, 0), tuple.element, count));
    for (u32 i = 0; i < count; i++)
        c->x[i] = keep_inactive(c, ir_extract(c->b, loaded, i), ir_const(c->fn, tuple.element, 0));
    c->old = 0;
    return ir_tuple(c->b, (Refs){c->x, count});
}

static Ref store_records(VectorCall *c) {
    Records records = active_records(c, type_of_value(c, c->x[0]), 0);
    return ir_emit(c->b, ir_store_of_fields(c->fn, records, (Refs){c->x, c->count}));
}

/* Any amount is allowed. */
static Ref shift(VectorCall *c) {
    Builder *b = c->b;
    u32 bits = vector_info(c, c->type).bits;
    if (c->row->op == OP_ASHR) return ir_binary(b, OP_ASHR, c->x[0], ir_binary_const(b, OP_UMIN, c->x[1], bits - 1));
    return ir_select(b, ir_icmp_const(b, ICMP_ULT, c->x[1], bits), apply(c), ir_const(c->fn, c->type, 0));
}

static Ref divide_by_power_of_two(VectorCall *c) {
    Builder *b = c->b;
    u64 bits = vector_info(c, c->type).bits, amount = constant_of(c, 1);
    require_types(c, amount >= 1 && amount <= bits);
    if (amount == bits) return ir_const(c->fn, c->type, 0);
    Ref bias = ir_binary_const(b, OP_LSHR, ir_binary_const(b, OP_ASHR, c->x[0], (i64)bits - 1), (i64)(bits - amount));
    return ir_binary_const(b, OP_ASHR, ir_binary(b, OP_ADD, c->x[0], bias), (i64)amount);
}

/* `op` gives the greater, and the variant the lesser. */
static Ref distance(VectorCall *c) {
    Ref greater = apply(c);
    return ir_binary(c->b, OP_SUB, greater, apply_to(c, c->row->variant, c->x));
}

static Ref float_distance(VectorCall *c) { return ir_unary(c->b, OP_FABS, apply(c)); }
static Ref negate(VectorCall *c) { return ir_binary(c->b, OP_SUB, ir_const(c->fn, c->type, 0), c->x[0]); }
static Ref invert(VectorCall *c) { return ir_binary_const(c->b, OP_XOR, c->x[0], -1); }
static Ref is_zero(VectorCall *c) { return ir_cast(c->b, OP_ZEXT, ir_icmp_const(c->b, ICMP_EQ, c->x[0], 0), c->type); }

static Ref count_bits(VectorCall *c) {
    c->x[0] = ir_cast(c->b, OP_BITCAST, c->x[0], c->type);
    return apply(c);
}

static Ref extend_in_place(VectorCall *c) {
    u32 bits = vector_info(c, c->type).bits, kept = c->row->variant;
    if (c->row->op == OP_AND) return ir_binary_const(c->b, OP_AND, c->x[0], (i64)low_mask(kept));
    return ir_binary_const(c->b, OP_ASHR, ir_binary_const(c->b, OP_SHL, c->x[0], bits - kept), bits - kept);
}

static Ref dot_product(VectorCall *c) {
    Builder *b = c->b;
    u64 count = vector_info(c, type_of_value(c, c->x[1])).count / vector_info(c, c->type).count;
    Ref total = c->x[0];
    for (u32 i = 0; i < count; i++) {
        Ref x = ir_cast(b, c->row->op, every_nth(c, c->x[1], count, i), c->type);
        Ref y = ir_cast(b, c->row->op, every_nth(c, c->x[2], count, i), c->type);
        total = ir_binary(b, OP_ADD, total, ir_binary(b, OP_MUL, x, y));
    }
    return total;
}

static Ref compare_magnitudes(VectorCall *c) {
    for (u32 i = 0; i < 2; i++) c->x[i] = ir_unary(c->b, OP_FABS, c->x[i]);
    return compare(c);
}

/* Between sizes, the narrow element is the low part of the wide one. `op` is the conversion, or for floats OP_FPEXT. */
static Ref convert(VectorCall *c) {
    Builder *b = c->b;
    Ref x = c->x[0];
    TypeInfo from = vector_info(c, type_of_value(c, x)), to = vector_info(c, c->type);
    Op op = c->row->op == OP_FPEXT && from.bits > to.bits ? OP_FPTRUNC : c->row->op;
    if (from.count >= to.count) return ir_cast(b, op, every_nth(c, x, from.count / to.count, 0), c->type);
    Type narrow = ir_with_lanes(c->fn, c->type, from.count), wide = with_lane_bits(c, narrow, from.bits);
    Ref result = ir_cast(b, OP_BITCAST, ir_cast(b, op, x, narrow), with_lane_bits(c, narrow, to.bits));
    result = ir_cast(b, op == OP_FPTOSI_SAT ? OP_SEXT : OP_ZEXT, result, wide);
    result = keep_inactive(c, result, c->old ? ir_cast(b, OP_BITCAST, c->old, wide) : 0);
    c->old = 0;
    return ir_cast(b, OP_BITCAST, result, c->type);
}

/* The variant extends the lanes to 64 bits. */
static Ref sum(VectorCall *c) {
    return reduce_from(c, 0, ir_cast(c->b, c->row->variant, c->x[0], with_lane_bits(c, type_of_value(c, c->x[0]), 64)));
}

static Ref sum_floats(VectorCall *c) {
    Ref zeros = ir_const(c->fn, type_of_value(c, c->x[0]), 0);
    return ir_reduce(c->b, OP_FADD, keep_inactive(c, c->x[0], zeros), c->flags);
}

static Ref series(VectorCall *c) {
    return ir_binary(c->b, OP_ADD, ir_binary(c->b, OP_MUL, ir_steps(c->b, c->type), c->x[1]), c->x[0]);
}

/* The variant says whether it is the lane after the last active one. Both wrap around. */
static Ref last_element(VectorCall *c) {
    Builder *b = c->b;
    Ref end = ir_end_of_set_lanes(b, c->mask), lanes = ir_lane_count(b, type_of_value(c, c->x[0]));
    if (c->row->variant) return ir_lane(b, c->x[0], ir_select(b, ir_icmp(b, ICMP_ULT, end, lanes), end, number(c, 0)));
    return ir_lane(b, c->x[0],
                   ir_binary_const(b, OP_ADD, ir_select(b, ir_icmp_const(b, ICMP_EQ, end, 0), lanes, end), -1));
}

/* The same, or with no active lane the fallback, which is a scalar or a vector. */
static Ref last_element_or(VectorCall *c) {
    Ref fallback = c->x[0];
    c->x[0] = c->x[1];
    Ref last = last_element(c);
    if (ir_info(c->fn, c->type)->kind == KIND_VECTOR) last = ir_splat(c->b, c->type, last);
    return ir_select(c->b, ir_reduce(c->b, OP_OR, c->mask, 0), last, fallback);
}

/* From the first active lane to the last, and then the second vector. */
static Ref splice_span(VectorCall *c) {
    Builder *b = c->b;
    Ref first = ir_first_set_lane(b, c->mask), none = ir_undef(c->fn, c->type);
    Ref length = ir_binary(b, OP_USUB_SAT, ir_end_of_set_lanes(b, c->mask), first);
    Ref at_end = splice_at(c, none, splice_at(c, c->x[0], none, first), length);
    return splice_at(c, at_end, c->x[1], ir_binary(b, OP_SUB, ir_lane_count(b, c->type), length));
}

/* Lane i becomes lane (i & kept) + added. A quadword is what each `vscale` adds to a vector. */
static Ref pick_lanes(const VectorCall *c, Ref vector, i64 kept, Ref added) {
    Builder *b = c->b;
    VectorCall pick = *c;
    pick.type = type_of_value(c, vector);
    Type numbers = with_lane_bits(c, pick.type, 64);
    pick.x[0] = vector;
    pick.x[1] =
        ir_binary(b, OP_ADD, ir_binary_const(b, OP_AND, ir_steps(b, numbers), kept), ir_splat(b, numbers, added));
    return permute(&pick);
}

static Ref repeat_quadword(VectorCall *c) {
    i64 lanes = (i64)vector_info(c, c->type).count;
    return pick_lanes(c, c->x[0], lanes - 1, ir_binary_const(c->b, OP_MUL, c->x[1], lanes));
}

static Ref load_quadword(VectorCall *c) {
    i64 lanes = (i64)vector_info(c, c->type).count;
    c->length = number(c, lanes);
    Ref loaded = load_lanes(c);
    c->length = 0;
    return pick_lanes(c, loaded, lanes - 1, number(c, 0));
}

/* The last vector counts only for one lane of each quadword. */
static Ref multiply_by_lane(VectorCall *c) {
    u32 last = c->count - 2;
    c->x[last] = pick_lanes(c, c->x[last], -(i64)vector_info(c, c->type).count, c->x[last + 1]);
    return c->row->op == OP_FMA ? multiply_add(c) : apply(c);
}

static Ref extract_from_pair(VectorCall *c) {
    Ref offset = widen_to_i64(c->r, c->x[2]);
    if (constant_of(c, 2) >= vector_info(c, c->type).count)
        offset = ir_select(c->b, ir_icmp(c->b, ICMP_ULT, offset, ir_lane_count(c->b, c->type)), offset, number(c, 0));
    return splice_at(c, c->x[0], c->x[1], offset);
}

/* In these four, the variant is the half or the parity. */
static Ref zip(VectorCall *c) {
    return ir_subvector(c->b, ir_interleave(c->b, (Refs){c->x, 2}), c->type, c->row->variant);
}
static Ref unzip(VectorCall *c) { return every_nth(c, ir_concat(c->b, c->x[0], c->x[1]), 2, c->row->variant); }

static Ref transpose(VectorCall *c) {
    for (u32 i = 0; i < 2; i++) c->x[i] = every_nth(c, c->x[i], 2, c->row->variant);
    return ir_interleave(c->b, (Refs){c->x, 2});
}

static Ref unpack(VectorCall *c) {
    Type half = type_with_element(c->r->types, c->type, ir_info_of(c->fn, c->x[0])->element);
    return ir_cast(c->b, c->row->op, ir_subvector(c->b, c->x[0], half, c->row->variant), c->type);
}

/* The merging form, and the one whose inactive lanes do not matter. */
#define BINARY(name, ...)                                                                                              \
    {name, "mks", __VA_ARGS__}, { name ".u", "mss", __VA_ARGS__ }
#define TERNARY(name, ...)                                                                                             \
    {name, "mkss", __VA_ARGS__}, { name ".u", "msss", __VA_ARGS__ }
#define INDEXED(name, form, formula)                                                                                   \
    {name, form, formula, OP_SEXT, 0}, {name ".index", form, formula, OP_SEXT, IN_ELEMENTS},                           \
        {name ".sxtw", form, formula, OP_SEXT, 0}, {name ".sxtw.index", form, formula, OP_SEXT, IN_ELEMENTS},          \
        {name ".uxtw", form, formula, OP_ZEXT, 0}, {                                                                   \
        name ".uxtw.index", form, formula, OP_ZEXT, IN_ELEMENTS                                                        \
    }

/* clang-format off */
static const VectorIntrinsic rows[] = {
    {"convert.from.svbool", "v",  from_svbool,     0, 0},
    {"convert.to.svbool", "v",    to_svbool,       0, 0},
    {"cntb",          "c",        count_lanes,     0, 16},
    {"cnth",          "c",        count_lanes,     0, 8},
    {"cntw",          "c",        count_lanes,     0, 4},
    {"cntd",          "c",        count_lanes,     0, 2},
    {"cntp",          "mv",       count_set,       0, 0},
    {"ptrue",         "c",        true_by_pattern, 0, 0},
    {"whilelo",       "ee",       count_while,     0, ICMP_ULT},
    {"whilels",       "ee",       count_while,     0, ICMP_ULE},
    {"whilelt",       "ee",       count_while,     0, ICMP_SLT},
    {"whilele",       "ee",       count_while,     0, ICMP_SLE},
    {"ptest.any",     "mv",       test_any,        0, 0},
    {"ptest.first",   "mv",       test_first_or_last, 0, 0},
    {"ptest.last",    "mv",       test_first_or_last, 0, 1},
    {"and.z",         "zvv",      mask_logic,      OP_AND, 0},
    {"nand.z",        "zvv",      mask_logic,      OP_AND, NOT_RESULT},
    {"bic.z",         "zvv",      mask_logic,      OP_AND, NOT_SECOND},
    {"orr.z",         "zvv",      mask_logic,      OP_OR, 0},
    {"nor.z",         "zvv",      mask_logic,      OP_OR, NOT_RESULT},
    {"orn.z",         "zvv",      mask_logic,      OP_OR, NOT_SECOND},
    {"eor.z",         "zvv",      mask_logic,      OP_XOR, 0},
    {"brkb.z",        "zv",       lanes_before_first, 0, BEFORE_FIRST},
    {"brka.z",        "zv",       lanes_before_first, 0, BEFORE_FIRST | AT_FIRST},
    {"brkb",          "omv",      lanes_before_first, 0, BEFORE_FIRST},
    {"brka",          "omv",      lanes_before_first, 0, BEFORE_FIRST | AT_FIRST},

    {"ld1",           "zp",       load_lanes,      0, 0},
    {"ldnt1",         "zp",       load_lanes,      0, 0},
    {"ld#.sret",      "zp",       load_records,    0, 0},
    {"st1",           "vmp",      store_lanes,     0, 0},
    {"stnt1",         "vmp",      store_lanes,     0, 0},
    {"st2",           "vvmp",     store_records,   0, 0},
    {"st3",           "vvvmp",    store_records,   0, 0},
    {"st4",           "vvvvmp",   store_records,   0, 0},
    INDEXED("ld1.gather",  "zpv",  load_indexed),
    INDEXED("st1.scatter", "vmpv", store_indexed),

    BINARY("add",     apply,          OP_ADD, 0),
    BINARY("sub",     apply,          OP_SUB, 0),
    BINARY("subr",    apply_reversed, OP_SUB, 0),
    BINARY("mul",     apply,          OP_MUL, 0),
    BINARY("smulh",   apply,          OP_SMULH, 0),
    BINARY("umulh",   apply,          OP_UMULH, 0),
    BINARY("sdiv",    divide_totally, OP_SDIV, BY_ZERO_GIVES_ZERO),
    BINARY("udiv",    divide_totally, OP_UDIV, BY_ZERO_GIVES_ZERO),
    BINARY("sdivr",   divide_totally, OP_SDIV, BY_ZERO_GIVES_ZERO | DIVISOR_FIRST),
    BINARY("udivr",   divide_totally, OP_UDIV, BY_ZERO_GIVES_ZERO | DIVISOR_FIRST),
    BINARY("smin",    apply,          OP_SMIN, 0),
    BINARY("umin",    apply,          OP_UMIN, 0),
    BINARY("smax",    apply,          OP_SMAX, 0),
    BINARY("umax",    apply,          OP_UMAX, 0),
    BINARY("sabd",    distance,       OP_SMAX, OP_SMIN),
    BINARY("uabd",    distance,       OP_UMAX, OP_UMIN),
    BINARY("and",     apply,          OP_AND, 0),
    BINARY("orr",     apply,          OP_OR, 0),
    BINARY("eor",     apply,          OP_XOR, 0),
    BINARY("bic",     mask_logic,     OP_AND, NOT_SECOND),
    BINARY("lsl",     shift,          OP_SHL, 0),
    BINARY("lsr",     shift,          OP_LSHR, 0),
    BINARY("asr",     shift,          OP_ASHR, 0),
    TERNARY("mla",    multiply_add,   OP_MUL, 0),
    TERNARY("mls",    multiply_add,   OP_MUL, MINUS_PRODUCT),
    TERNARY("mad",    multiply_add,   OP_MUL, ADDEND_LAST),
    TERNARY("msb",    multiply_add,   OP_MUL, ADDEND_LAST | MINUS_PRODUCT),
    {"asrd",          "mkc",      divide_by_power_of_two, 0, 0},
    {"sqadd.x",       "ss",       apply,           OP_SADD_SAT, 0},
    {"uqadd.x",       "ss",       apply,           OP_UADD_SAT, 0},
    {"sqsub.x",       "ss",       apply,           OP_SSUB_SAT, 0},
    {"uqsub.x",       "ss",       apply,           OP_USUB_SAT, 0},
    {"sdot",          "vvv",      dot_product,     OP_SEXT, 0},
    {"udot",          "vvv",      dot_product,     OP_ZEXT, 0},
    {"neg",           "oms",      negate,          0, 0},
    {"not",           "oms",      invert,          0, 0},
    {"cnot",          "oms",      is_zero,         0, 0},
    {"abs",           "oms",      apply,           OP_ABS, 0},
    {"cnt",           "omv",      count_bits,      OP_CTPOP, 0},
    {"clz",           "omv",      count_bits,      OP_CTLZ, 0},
    {"revb",          "oms",      apply,           OP_BSWAP, 0},
    {"rbit",          "oms",      apply,           OP_BITREVERSE, 0},
    {"sxtb",          "oms",      extend_in_place, OP_ASHR, 8},
    {"sxth",          "oms",      extend_in_place, OP_ASHR, 16},
    {"sxtw",          "oms",      extend_in_place, OP_ASHR, 32},
    {"uxtb",          "oms",      extend_in_place, OP_AND, 8},
    {"uxth",          "oms",      extend_in_place, OP_AND, 16},
    {"uxtw",          "oms",      extend_in_place, OP_AND, 32},

    BINARY("fadd",    apply,          OP_FADD, 0),
    BINARY("fsub",    apply,          OP_FSUB, 0),
    BINARY("fsubr",   apply_reversed, OP_FSUB, 0),
    BINARY("fmul",    apply,          OP_FMUL, 0),
    BINARY("fdiv",    apply,          OP_FDIV, 0),
    BINARY("fdivr",   apply_reversed, OP_FDIV, 0),
    BINARY("fmin",    apply,          OP_MINIMUM, 0),
    BINARY("fmax",    apply,          OP_MAXIMUM, 0),
    BINARY("fminnm",  apply,          OP_MINNUM, 0),
    BINARY("fmaxnm",  apply,          OP_MAXNUM, 0),
    BINARY("fabd",    float_distance, OP_FSUB, 0),
    TERNARY("fmla",   multiply_add,   OP_FMA, 0),
    TERNARY("fmls",   multiply_add,   OP_FMA, MINUS_PRODUCT),
    TERNARY("fnmla",  multiply_add,   OP_FMA, MINUS_PRODUCT | MINUS_ADDEND),
    TERNARY("fnmls",  multiply_add,   OP_FMA, MINUS_ADDEND),
    TERNARY("fmad",   multiply_add,   OP_FMA, ADDEND_LAST),
    TERNARY("fmsb",   multiply_add,   OP_FMA, ADDEND_LAST | MINUS_PRODUCT),
    TERNARY("fnmad",  multiply_add,   OP_FMA, ADDEND_LAST | MINUS_PRODUCT | MINUS_ADDEND),
    TERNARY("fnmsb",  multiply_add,   OP_FMA, ADDEND_LAST | MINUS_ADDEND),
    {"fmul.lane",     "vvi",      multiply_by_lane, OP_FMUL, 0},
    {"fmla.lane",     "vvvi",     multiply_by_lane, OP_FMA, 0},
    {"fmls.lane",     "vvvi",     multiply_by_lane, OP_FMA, MINUS_PRODUCT},
    {"fneg",          "oms",      apply,           OP_FNEG, 0},
    {"fabs",          "oms",      apply,           OP_FABS, 0},
    {"fsqrt",         "oms",      apply,           OP_SQRT, 0},
    {"frinta",        "oms",      apply,           OP_ROUND, ROUND_AWAY},
    {"frinti",        "oms",      apply,           OP_ROUND, ROUND_NEARBYINT},
    {"frintm",        "oms",      apply,           OP_ROUND, ROUND_FLOOR},
    {"frintn",        "oms",      apply,           OP_ROUND, ROUND_EVEN},
    {"frintp",        "oms",      apply,           OP_ROUND, ROUND_CEIL},
    {"frintx",        "oms",      apply,           OP_ROUND, ROUND_RINT},
    {"frintz",        "oms",      apply,           OP_ROUND, ROUND_TRUNC},
    {"scvtf",         "omv",      convert,         OP_SITOFP, 0},
    {"ucvtf",         "omv",      convert,         OP_UITOFP, 0},
    {"fcvtzs",        "omv",      convert,         OP_FPTOSI_SAT, 0},
    {"fcvtzu",        "omv",      convert,         OP_FPTOUI_SAT, 0},
    {"fcvt",          "omv",      convert,         OP_FPEXT, 0},

    {"cmpeq",         "zss",      compare,         OP_ICMP, ICMP_EQ},
    {"cmpne",         "zss",      compare,         OP_ICMP, ICMP_NE},
    {"cmpgt",         "zss",      compare,         OP_ICMP, ICMP_SGT},
    {"cmpge",         "zss",      compare,         OP_ICMP, ICMP_SGE},
    {"cmphi",         "zss",      compare,         OP_ICMP, ICMP_UGT},
    {"cmphs",         "zss",      compare,         OP_ICMP, ICMP_UGE},
    {"fcmpeq",        "zss",      compare,         OP_FCMP, FCMP_OEQ},
    {"fcmpne",        "zss",      compare,         OP_FCMP, FCMP_UNE},
    {"fcmpgt",        "zss",      compare,         OP_FCMP, FCMP_OGT},
    {"fcmpge",        "zss",      compare,         OP_FCMP, FCMP_OGE},
    {"fcmpuo",        "zss",      compare,         OP_FCMP, FCMP_UNO},
    {"facgt",         "zss",      compare_magnitudes, OP_FCMP, FCMP_OGT},
    {"facge",         "zss",      compare_magnitudes, OP_FCMP, FCMP_OGE},

    {"saddv",         "mv",       sum,             OP_ADD, OP_SEXT},
    {"uaddv",         "mv",       sum,             OP_ADD, OP_ZEXT},
    {"sminv",         "mv",       reduce_active,   OP_SMIN, 0},
    {"uminv",         "mv",       reduce_active,   OP_UMIN, 0},
    {"smaxv",         "mv",       reduce_active,   OP_SMAX, 0},
    {"umaxv",         "mv",       reduce_active,   OP_UMAX, 0},
    {"andv",          "mv",       reduce_active,   OP_AND, 0},
    {"orv",           "mv",       reduce_active,   OP_OR, 0},
    {"eorv",          "mv",       reduce_active,   OP_XOR, 0},
    {"faddv",         "mv",       sum_floats,      0, 0},
    {"fadda",         "mev",      reduce_active,   OP_FADD, OP_REDUCE_IN_ORDER},
    {"fminv",         "mv",       reduce_active,   OP_MINIMUM, 0},
    {"fmaxv",         "mv",       reduce_active,   OP_MAXIMUM, 0},
    {"fminnmv",       "mv",       reduce_active,   OP_MINNUM, 0},
    {"fmaxnmv",       "mv",       reduce_active,   OP_MAXNUM, 0},

    {"dup.x",         "s",        first_operand,   0, 0},
    {"dup",           "oms",      first_operand,   0, 0},
    {"index",         "ss",       series,          0, 0},
    {"sel",           "mvv",      choose_by_mask,  0, 0},
    {"lastb",         "mv",       last_element,    0, 0},
    {"lasta",         "mv",       last_element,    0, 1},
    {"clastb",        "mvv",      last_element_or, 0, 0},
    {"clasta",        "mvv",      last_element_or, 0, 1},
    {"clastb.n",      "mev",      last_element_or, 0, 0},
    {"clasta.n",      "mev",      last_element_or, 0, 1},
    {"splice",        "mvv",      splice_span,     0, 0},
    {"dupq.lane",     "vi",       repeat_quadword, 0, 0},
    {"ld1rq",         "zp",       load_quadword,   0, 0},
    {"ext",           "vvc",      extract_from_pair, 0, 0},
    {"insr",          "ss",       slide_one_up,    0, 0},
    {"tbl",           "vv",       permute,         0, 0},
    {"zip1",          "vv",       zip,             0, 0},
    {"zip2",          "vv",       zip,             0, 1},
    {"uzp1",          "vv",       unzip,           0, 0},
    {"uzp2",          "vv",       unzip,           0, 1},
    {"trn1",          "vv",       transpose,       0, 0},
    {"trn2",          "vv",       transpose,       0, 1},
    {"sunpklo",       "v",        unpack,          OP_SEXT, 0},
    {"sunpkhi",       "v",        unpack,          OP_SEXT, 1},
    {"uunpklo",       "v",        unpack,          OP_ZEXT, 0},
    {"uunpkhi",       "v",        unpack,          OP_ZEXT, 1},
    {"punpklo",       "v",        unpack,          OP_ZEXT, 0},
    {"punpkhi",       "v",        unpack,          OP_ZEXT, 1},
};
/* clang-format on */

const VectorIntrinsics sve_intrinsics = {"llvm.aarch64.sve.", rows, COUNT_OF(rows)};
