/* What Clang writes for riscv_vector.h. The fields of its tuples are vectors of bytes, whatever they hold. */
#include "text/vector/intrinsic.h"

enum { BITS_PER_VSCALE = 64, LMUL_BITS = 3 };

/* The last two operands are the encodings of SEW and LMUL. */
static Ref set_length(VectorCall *c) {
    u64 sew = constant_of(c, c->count - 2), lmul = constant_of(c, c->count - 1);
    i64 lanes_log2 = log2_floor(BITS_PER_VSCALE / 8) - (i64)(sew & 3) + sign_extend(lmul, LMUL_BITS);
    require_types(c, sew < 4 && lmul < 8 && lanes_log2 >= 0);
    Ref most = ir_size(c->b, (Size){0, (i64)1 << lanes_log2});
    return c->count > 2 ? ir_binary(c->b, OP_UMIN, c->x[0], most) : most;
}

static Ref get_field(VectorCall *c) {
    require_types(c, constant_of(c, 1) < ir_info_of(c->fn, c->x[0])->count);
    return ir_cast(c->b, OP_BITCAST, ir_extract(c->b, c->x[0], (u32)constant_of(c, 1)), c->type);
}

static Ref set_field(VectorCall *c) {
    Ref field = ir_cast(c->b, OP_BITCAST, c->x[1], ir_info_of(c->fn, c->x[0])->element);
    return ir_insert_member(c->b, c->x[0], field, (u32)constant_of(c, 2));
}

/* The last operand is the logarithm of SEW. */
static Type segment_field(const VectorCall *c, Type tuple) {
    u64 sew = constant_of(c, c->count - 1);
    const TypeInfo *info = ir_info(c->fn, tuple);
    require_types(c, info->tuple && info->count <= MAX_FIELDS && sew >= 3 && sew <= 6);
    u64 bytes = ir_info(c->fn, info->element)->count;
    return type_vector(c->r->types, type_int(c->r->types, 1U << sew), bytes * 8 >> sew, true);
}

static Ref load_segments(VectorCall *c) {
    Builder *b = c->b;
    Type field = segment_field(c, c->type), bytes = ir_info(c->fn, c->type)->element;
    u32 count = (u32)ir_info(c->fn, c->type)->count;
    Records records = active_records(c, field, c->count > 1 ? c->x[0] : 0);
    Ref loaded = ir_emit(b, ir_load_of_fields(c->fn, records, field, count)), fields[MAX_FIELDS];
    for (u32 i = 0; i < count; i++) {
        Ref old = c->old ? ir_cast(b, OP_BITCAST, ir_extract(b, c->old, i), field) : 0;
        fields[i] = ir_cast(b, OP_BITCAST, keep_inactive(c, count > 1 ? ir_extract(b, loaded, i) : loaded, old), bytes);
    }
    c->old = 0;
    return ir_tuple(b, (Refs){fields, count});
}

static Ref store_segments(VectorCall *c) {
    Type field = segment_field(c, type_of_value(c, c->x[0]));
    u32 count = (u32)ir_info_of(c->fn, c->x[0])->count;
    Ref fields[MAX_FIELDS];
    for (u32 i = 0; i < count; i++) fields[i] = ir_cast(c->b, OP_BITCAST, ir_extract(c->b, c->x[0], i), field);
    Records records = active_records(c, field, c->count > 2 ? c->x[1] : 0);
    return ir_emit(c->b, ir_store_of_fields(c->fn, records, (Refs){fields, count}));
}

static Ref shift(VectorCall *c) {
    Ref amount = ir_binary_const(c->b, OP_AND, c->x[1], (i64)ir_bits(c->fn, c->x[0]) - 1);
    return ir_binary(c->b, c->row->op, c->x[0], amount);
}

static Ref high_of_mixed_product(VectorCall *c) {
    Ref is_negative = ir_binary_const(c->b, OP_ASHR, c->x[0], (i64)ir_bits(c->fn, c->x[0]) - 1);
    return ir_binary(c->b, OP_SUB, apply(c), ir_binary(c->b, OP_AND, is_negative, c->x[1]));
}

enum { TO_NEAREST_UP, TO_NEAREST_EVEN, DOWN, TO_ODD };

/* The third operand is the fixed-point rounding mode. */
static bool rounds_up(const VectorCall *c) {
    if (constant_of(c, 2) != TO_NEAREST_UP && constant_of(c, 2) != DOWN)
        refuse(c->r, "%.*s is supported only with the rounding modes rnu and rdn", STR_ARG(c->name));
    return constant_of(c, 2) == TO_NEAREST_UP;
}

static Ref average(VectorCall *c) {
    Builder *b = c->b;
    Ref half = ir_binary_const(b, c->row->op, ir_binary(b, OP_XOR, c->x[0], c->x[1]), 1);
    if (rounds_up(c)) return ir_binary(b, OP_SUB, ir_binary(b, OP_OR, c->x[0], c->x[1]), half);
    return ir_binary(b, OP_ADD, ir_binary(b, OP_AND, c->x[0], c->x[1]), half);
}

static Ref shift_rounding(VectorCall *c) {
    Builder *b = c->b;
    Ref shifted = shift(c);
    if (!rounds_up(c)) return shifted;
    Ref doubled = ir_binary_const(b, OP_SHL, c->x[0], 1);
    Ref amount = ir_binary_const(b, OP_AND, c->x[1], (i64)ir_bits(c->fn, doubled) - 1);
    return ir_binary(b, OP_ADD, shifted, ir_binary_const(b, OP_AND, ir_binary(b, OP_LSHR, doubled, amount), 1));
}

static Ref clip(VectorCall *c) {
    u32 bits = vector_info(c, c->type).bits;
    Ref wide = shift_rounding(c);
    if (c->row->op == OP_LSHR) return ir_binary_const(c->b, OP_UMIN, wide, (i64)low_mask(bits));
    i64 greatest = (i64)(low_mask(bits) >> 1);
    return ir_binary_const(c->b, OP_SMAX, ir_binary_const(c->b, OP_SMIN, wide, greatest), -greatest - 1);
}

static Ref copy_opposite_sign(VectorCall *c) {
    Ref opposite = ir_unary(c->b, OP_FNEG, c->x[1]);
    return c->x[0] == c->x[1] ? opposite : ir_binary(c->b, OP_COPYSIGN, c->x[0], opposite);
}

static Ref multiply_signs(VectorCall *c) {
    Builder *b = c->b;
    if (c->x[0] == c->x[1]) return ir_unary(b, OP_FABS, c->x[0]);
    u32 bits = vector_info(c, c->type).bits;
    Type integers = with_lane_bits(c, c->type, bits);
    Ref sign = ir_binary(b, OP_AND, ir_cast(b, OP_BITCAST, c->x[1], integers),
                         ir_const(c->fn, integers, (u64)1 << (bits - 1)));
    return ir_cast(b, OP_BITCAST, ir_binary(b, OP_XOR, ir_cast(b, OP_BITCAST, c->x[0], integers), sign), c->type);
}

static Ref convert(VectorCall *c) { return ir_cast(c->b, c->row->op, c->x[0], c->type); }

/* A NaN gives the greatest integer. */
static Ref truncate_to_integer(VectorCall *c) {
    u64 greatest = low_mask(vector_info(c, c->type).bits) >> (c->row->op == OP_FPTOSI_SAT);
    Ref is_number = ir_fcmp(c->b, FCMP_ORD, c->x[0], c->x[0]);
    return ir_select(c->b, is_number, convert(c), ir_const(c->fn, c->type, greatest));
}

static Ref round_to_integer(VectorCall *c) {
    static const u8 modes[] = {ROUND_EVEN, ROUND_TRUNC, ROUND_FLOOR, ROUND_CEIL, ROUND_AWAY};
    u8 mode = c->rounding < COUNT_OF(modes) ? modes[c->rounding] : ROUND_RINT;
    c->x[0] =
        ir_emit(c->b, (Inst){.op = OP_ROUND, .rounding = mode, .type = type_of_value(c, c->x[0]), .args = {c->x[0]}});
    c->rounding = DYNAMIC_ROUNDING;
    return truncate_to_integer(c);
}

static Ref get_first(VectorCall *c) { return ir_lane(c->b, c->x[0], number(c, 0)); }

/* With a length of 0, nothing is written. */
static Ref with_first(VectorCall *c, Ref element) {
    Ref old = c->old;
    c->old = 0;
    if (old && c->length)
        element =
            ir_select(c->b, ir_icmp_const(c->b, ICMP_NE, c->length, 0), element, ir_lane(c->b, old, number(c, 0)));
    return ir_ternary(c->b, OP_INSERT_LANE, old ? old : ir_undef(c->fn, c->type), element, number(c, 0));
}

static Ref set_first(VectorCall *c) { return with_first(c, c->x[0]); }

static Ref reduce_extended(VectorCall *c, Op extension) {
    Type wide = type_with_element(c->r->types, type_of_value(c, c->x[0]), vector_info(c, c->type).element);
    Ref start = ir_lane(c->b, c->x[1], number(c, 0));
    return with_first(c, reduce_from(c, start, ir_cast(c->b, extension, c->x[0], wide)));
}

static Ref reduce_signed(VectorCall *c) { return reduce_extended(c, OP_SEXT); }
static Ref reduce_unsigned(VectorCall *c) { return reduce_extended(c, OP_ZEXT); }
static Ref reduce_floats(VectorCall *c) { return reduce_extended(c, OP_FPEXT); }

static Ref fill(VectorCall *c) { return ir_const(c->fn, with_lane_bits(c, c->type, 1), c->row->variant); }
static Ref steps(VectorCall *c) { return ir_steps(c->b, c->type); }

static Ref first_set(VectorCall *c) {
    Ref first = ir_first_set_lane(c->b, set_active_lanes(c, c->x[0]));
    Ref is_found = ir_icmp(c->b, ICMP_ULT, first, ir_lane_count(c->b, type_of_value(c, c->x[0])));
    return ir_select(c->b, is_found, first, number(c, -1));
}

static Ref slide_down(VectorCall *c) {
    Ref offset = ir_binary(c->b, OP_UMIN, c->x[1], ir_lane_count(c->b, c->type));
    return splice_at(c, c->x[0], ir_const(c->fn, c->type, 0), offset);
}

static Ref slide_up(VectorCall *c) {
    Ref offset = ir_binary(c->b, OP_USUB_SAT, ir_lane_count(c->b, c->type), c->x[1]);
    Ref moved = splice_at(c, ir_undef(c->fn, c->type), c->x[0], offset);
    return c->old ? ir_select(c->b, ir_length_mask(c->b, c->type, c->x[1], 0), c->old, moved) : moved;
}

static Ref slide_one_down(VectorCall *c) {
    Ref moved = splice_at(c, c->x[0], c->x[1], number(c, 1));
    if (!c->length) return moved;
    return ir_select(c->b, ir_length_mask(c->b, c->type, ir_binary_const(c->b, OP_USUB_SAT, c->length, 1), 0), moved,
                     c->x[1]);
}

/* Most intrinsics start with the kept lanes, and end with the mask, the length and the policy. */
#define PLAIN(operands) "o" operands "MlY"
#define ROUNDED(operands) "o" operands "MrlY"
#define FIXED_POINT(operands) "o" operands "MclY"
#define TEST(operands) "O" operands "Ml"

/* clang-format off */
static const VectorIntrinsic rows[] = {
    {"vsetvli",          "icc",             set_length,      0, 0},
    {"vsetvlimax",       "cc",              set_length,      0, 0},
    {"tuple.extract",    "tc",              get_field,       0, 0},
    {"tuple.insert",     "tvc",             set_field,       0, 0},

    {"vle",              PLAIN("p"),        load_lanes,      0, 0},
    {"vlse",             PLAIN("pi"),       load_lanes,      0, 0},
    {"vluxei",           PLAIN("pv"),       load_indexed,    OP_ZEXT, 0},
    {"vloxei",           PLAIN("pv"),       load_indexed,    OP_ZEXT, 0},
    {"vlseg#",           PLAIN("p") "c",    load_segments,   0, 0},
    {"vlsseg#",          PLAIN("pi") "c",   load_segments,   0, 0},
    {"vse",              "vpMl",            store_lanes,     0, 0},
    {"vsse",             "vpiMl",           store_lanes,     0, 0},
    {"vsuxei",           "vpvMl",           store_indexed,   OP_ZEXT, 0},
    {"vsoxei",           "vpvMl",           store_indexed,   OP_ZEXT, 0},
    {"vsseg#",           "tpMlc",           store_segments,  0, 0},
    {"vssseg#",          "tpiMlc",          store_segments,  0, 0},

    {"vadd",             PLAIN("ss"),       apply,           OP_ADD, 0},
    {"vsub",             PLAIN("ss"),       apply,           OP_SUB, 0},
    {"vrsub",            PLAIN("ss"),       apply_reversed,  OP_SUB, 0},
    {"vmul",             PLAIN("ss"),       apply,           OP_MUL, 0},
    {"vmulh",            PLAIN("ss"),       apply,           OP_SMULH, 0},
    {"vmulhu",           PLAIN("uu"),       apply,           OP_UMULH, 0},
    {"vmulhsu",          PLAIN("su"),       high_of_mixed_product, OP_UMULH, 0},
    {"vdiv",             PLAIN("ss"),       divide_totally,  OP_SDIV, 0},
    {"vdivu",            PLAIN("uu"),       divide_totally,  OP_UDIV, 0},
    {"vrem",             PLAIN("ss"),       divide_totally,  OP_SREM, 0},
    {"vremu",            PLAIN("uu"),       divide_totally,  OP_UREM, 0},
    {"vand",             PLAIN("ss"),       apply,           OP_AND, 0},
    {"vor",              PLAIN("ss"),       apply,           OP_OR, 0},
    {"vxor",             PLAIN("ss"),       apply,           OP_XOR, 0},
    {"vsll",             PLAIN("uu"),       shift,           OP_SHL, 0},
    {"vsrl",             PLAIN("uu"),       shift,           OP_LSHR, 0},
    {"vsra",             PLAIN("su"),       shift,           OP_ASHR, 0},
    {"vnsrl",            PLAIN("uu"),       shift,           OP_LSHR, 0},
    {"vnsra",            PLAIN("su"),       shift,           OP_ASHR, 0},
    {"vmin",             PLAIN("ss"),       apply,           OP_SMIN, 0},
    {"vminu",            PLAIN("uu"),       apply,           OP_UMIN, 0},
    {"vmax",             PLAIN("ss"),       apply,           OP_SMAX, 0},
    {"vmaxu",            PLAIN("uu"),       apply,           OP_UMAX, 0},
    {"vsadd",            PLAIN("ss"),       apply,           OP_SADD_SAT, 0},
    {"vsaddu",           PLAIN("uu"),       apply,           OP_UADD_SAT, 0},
    {"vssub",            PLAIN("ss"),       apply,           OP_SSUB_SAT, 0},
    {"vssubu",           PLAIN("uu"),       apply,           OP_USUB_SAT, 0},
    {"vaadd",            FIXED_POINT("ss"), average,         OP_ASHR, 0},
    {"vaaddu",           FIXED_POINT("uu"), average,         OP_LSHR, 0},
    {"vssra",            FIXED_POINT("su"), shift_rounding,  OP_ASHR, 0},
    {"vssrl",            FIXED_POINT("uu"), shift_rounding,  OP_LSHR, 0},
    {"vnclip",           FIXED_POINT("su"), clip,            OP_ASHR, 0},
    {"vnclipu",          FIXED_POINT("uu"), clip,            OP_LSHR, 0},
    {"vsext",            PLAIN("s"),        first_operand,   0, 0},
    {"vzext",            PLAIN("u"),        first_operand,   0, 0},
    {"vwadd",            PLAIN("ss"),       apply,           OP_ADD, 0},
    {"vwadd.w",          PLAIN("ss"),       apply,           OP_ADD, 0},
    {"vwaddu",           PLAIN("uu"),       apply,           OP_ADD, 0},
    {"vwaddu.w",         PLAIN("uu"),       apply,           OP_ADD, 0},
    {"vwsub",            PLAIN("ss"),       apply,           OP_SUB, 0},
    {"vwsub.w",          PLAIN("ss"),       apply,           OP_SUB, 0},
    {"vwsubu",           PLAIN("uu"),       apply,           OP_SUB, 0},
    {"vwsubu.w",         PLAIN("uu"),       apply,           OP_SUB, 0},
    {"vwmul",            PLAIN("ss"),       apply,           OP_MUL, 0},
    {"vwmulu",           PLAIN("uu"),       apply,           OP_MUL, 0},
    {"vwmulsu",          PLAIN("su"),       apply,           OP_MUL, 0},
    {"vmacc",            "kssMly",          multiply_add,    OP_MUL, 0},
    {"vnmsac",           "kssMly",          multiply_add,    OP_MUL, MINUS_PRODUCT},
    {"vmadd",            "kssMly",          multiply_add,    OP_MUL, ADDEND_LAST},
    {"vnmsub",           "kssMly",          multiply_add,    OP_MUL, ADDEND_LAST | MINUS_PRODUCT},
    {"vwmacc",           "kssMly",          multiply_add,    OP_MUL, 0},
    {"vwmaccu",          "kuuMly",          multiply_add,    OP_MUL, 0},
    {"vwmaccsu",         "ksuMly",          multiply_add,    OP_MUL, 0},
    {"vwmaccus",         "kusMly",          multiply_add,    OP_MUL, 0},

    {"vfadd",            ROUNDED("ss"),     apply,           OP_FADD, 0},
    {"vfsub",            ROUNDED("ss"),     apply,           OP_FSUB, 0},
    {"vfrsub",           ROUNDED("ss"),     apply_reversed,  OP_FSUB, 0},
    {"vfmul",            ROUNDED("ss"),     apply,           OP_FMUL, 0},
    {"vfdiv",            ROUNDED("ss"),     apply,           OP_FDIV, 0},
    {"vfrdiv",           ROUNDED("ss"),     apply_reversed,  OP_FDIV, 0},
    {"vfsqrt",           ROUNDED("s"),      apply,           OP_SQRT, 0},
    {"vfwadd",           ROUNDED("ss"),     apply,           OP_FADD, 0},
    {"vfwadd.w",         ROUNDED("ss"),     apply,           OP_FADD, 0},
    {"vfwsub",           ROUNDED("ss"),     apply,           OP_FSUB, 0},
    {"vfwsub.w",         ROUNDED("ss"),     apply,           OP_FSUB, 0},
    {"vfwmul",           ROUNDED("ss"),     apply,           OP_FMUL, 0},
    {"vfmin",            PLAIN("ss"),       apply,           OP_MINNUM, 0},
    {"vfmax",            PLAIN("ss"),       apply,           OP_MAXNUM, 0},
    {"vfsgnj",           PLAIN("ss"),       apply,           OP_COPYSIGN, 0},
    {"vfsgnjn",          PLAIN("ss"),       copy_opposite_sign, 0, 0},
    {"vfsgnjx",          PLAIN("ss"),       multiply_signs,  0, 0},
    {"vfmacc",           "kssMrly",         multiply_add,    OP_FMA, 0},
    {"vfnmacc",          "kssMrly",         multiply_add,    OP_FMA, MINUS_PRODUCT | MINUS_ADDEND},
    {"vfmsac",           "kssMrly",         multiply_add,    OP_FMA, MINUS_ADDEND},
    {"vfnmsac",          "kssMrly",         multiply_add,    OP_FMA, MINUS_PRODUCT},
    {"vfwmacc",          "kssMrly",         multiply_add,    OP_FMA, 0},
    {"vfwnmacc",         "kssMrly",         multiply_add,    OP_FMA, MINUS_PRODUCT | MINUS_ADDEND},
    {"vfwmsac",          "kssMrly",         multiply_add,    OP_FMA, MINUS_ADDEND},
    {"vfwnmsac",         "kssMrly",         multiply_add,    OP_FMA, MINUS_PRODUCT},
    {"vfmadd",           "kssMrly",         multiply_add,    OP_FMA, ADDEND_LAST},
    {"vfnmadd",          "kssMrly",         multiply_add,    OP_FMA, ADDEND_LAST | MINUS_PRODUCT | MINUS_ADDEND},
    {"vfmsub",           "kssMrly",         multiply_add,    OP_FMA, ADDEND_LAST | MINUS_ADDEND},
    {"vfnmsub",          "kssMrly",         multiply_add,    OP_FMA, ADDEND_LAST | MINUS_PRODUCT},

    {"vfcvt.x.f.v",      ROUNDED("v"),      round_to_integer,    OP_FPTOSI_SAT, 0},
    {"vfcvt.xu.f.v",     ROUNDED("v"),      round_to_integer,    OP_FPTOUI_SAT, 0},
    {"vfwcvt.x.f.v",     ROUNDED("v"),      round_to_integer,    OP_FPTOSI_SAT, 0},
    {"vfwcvt.xu.f.v",    ROUNDED("v"),      round_to_integer,    OP_FPTOUI_SAT, 0},
    {"vfncvt.x.f.w",     ROUNDED("v"),      round_to_integer,    OP_FPTOSI_SAT, 0},
    {"vfncvt.xu.f.w",    ROUNDED("v"),      round_to_integer,    OP_FPTOUI_SAT, 0},
    {"vfcvt.rtz.x.f.v",  PLAIN("v"),        truncate_to_integer, OP_FPTOSI_SAT, 0},
    {"vfcvt.rtz.xu.f.v", PLAIN("v"),        truncate_to_integer, OP_FPTOUI_SAT, 0},
    {"vfwcvt.rtz.x.f.v", PLAIN("v"),        truncate_to_integer, OP_FPTOSI_SAT, 0},
    {"vfwcvt.rtz.xu.f.v", PLAIN("v"),       truncate_to_integer, OP_FPTOUI_SAT, 0},
    {"vfncvt.rtz.x.f.w", PLAIN("v"),        truncate_to_integer, OP_FPTOSI_SAT, 0},
    {"vfncvt.rtz.xu.f.w", PLAIN("v"),       truncate_to_integer, OP_FPTOUI_SAT, 0},
    {"vfcvt.f.x.v",      ROUNDED("v"),      convert,         OP_SITOFP, 0},
    {"vfcvt.f.xu.v",     ROUNDED("v"),      convert,         OP_UITOFP, 0},
    {"vfwcvt.f.x.v",     PLAIN("v"),        convert,         OP_SITOFP, 0},
    {"vfwcvt.f.xu.v",    PLAIN("v"),        convert,         OP_UITOFP, 0},
    {"vfwcvt.f.f.v",     PLAIN("v"),        convert,         OP_FPEXT, 0},
    {"vfncvt.f.x.w",     ROUNDED("v"),      convert,         OP_SITOFP, 0},
    {"vfncvt.f.xu.w",    ROUNDED("v"),      convert,         OP_UITOFP, 0},
    {"vfncvt.f.f.w",     ROUNDED("v"),      convert,         OP_FPTRUNC, 0},

    {"vmseq",            TEST("ss"),        compare,         OP_ICMP, ICMP_EQ},
    {"vmsne",            TEST("ss"),        compare,         OP_ICMP, ICMP_NE},
    {"vmslt",            TEST("ss"),        compare,         OP_ICMP, ICMP_SLT},
    {"vmsle",            TEST("ss"),        compare,         OP_ICMP, ICMP_SLE},
    {"vmsgt",            TEST("ss"),        compare,         OP_ICMP, ICMP_SGT},
    {"vmsge",            TEST("ss"),        compare,         OP_ICMP, ICMP_SGE},
    {"vmsltu",           TEST("uu"),        compare,         OP_ICMP, ICMP_ULT},
    {"vmsleu",           TEST("uu"),        compare,         OP_ICMP, ICMP_ULE},
    {"vmsgtu",           TEST("uu"),        compare,         OP_ICMP, ICMP_UGT},
    {"vmsgeu",           TEST("uu"),        compare,         OP_ICMP, ICMP_UGE},
    {"vmfeq",            TEST("ss"),        compare,         OP_FCMP, FCMP_OEQ},
    {"vmfne",            TEST("ss"),        compare,         OP_FCMP, FCMP_UNE},
    {"vmflt",            TEST("ss"),        compare,         OP_FCMP, FCMP_OLT},
    {"vmfle",            TEST("ss"),        compare,         OP_FCMP, FCMP_OLE},
    {"vmfgt",            TEST("ss"),        compare,         OP_FCMP, FCMP_OGT},
    {"vmfge",            TEST("ss"),        compare,         OP_FCMP, FCMP_OGE},

    {"vmand",            "vvl",             mask_logic,      OP_AND, 0},
    {"vmnand",           "vvl",             mask_logic,      OP_AND, NOT_RESULT},
    {"vmandn",           "vvl",             mask_logic,      OP_AND, NOT_SECOND},
    {"vmor",             "vvl",             mask_logic,      OP_OR, 0},
    {"vmnor",            "vvl",             mask_logic,      OP_OR, NOT_RESULT},
    {"vmorn",            "vvl",             mask_logic,      OP_OR, NOT_SECOND},
    {"vmxor",            "vvl",             mask_logic,      OP_XOR, 0},
    {"vmxnor",           "vvl",             mask_logic,      OP_XOR, NOT_RESULT},
    {"vmclr",            "l",               fill,            0, 0},
    {"vmset",            "l",               fill,            0, 1},
    {"vcpop",            "vMl",             count_set,       0, 0},
    {"vfirst",           "vMl",             first_set,       0, 0},
    {"vmsbf",            TEST("v"),         lanes_before_first, 0, BEFORE_FIRST},
    {"vmsif",            TEST("v"),         lanes_before_first, 0, BEFORE_FIRST | AT_FIRST},
    {"vmsof",            TEST("v"),         lanes_before_first, 0, AT_FIRST},

    {"vredsum",          "ovvMl",           reduce_signed,   OP_ADD, 0},
    {"vredand",          "ovvMl",           reduce_signed,   OP_AND, 0},
    {"vredor",           "ovvMl",           reduce_signed,   OP_OR, 0},
    {"vredxor",          "ovvMl",           reduce_signed,   OP_XOR, 0},
    {"vredmin",          "ovvMl",           reduce_signed,   OP_SMIN, 0},
    {"vredmax",          "ovvMl",           reduce_signed,   OP_SMAX, 0},
    {"vredminu",         "ovvMl",           reduce_unsigned, OP_UMIN, 0},
    {"vredmaxu",         "ovvMl",           reduce_unsigned, OP_UMAX, 0},
    {"vwredsum",         "ovvMl",           reduce_signed,   OP_ADD, 0},
    {"vwredsumu",        "ovvMl",           reduce_unsigned, OP_ADD, 0},
    {"vfredmin",         "ovvMl",           reduce_floats,   OP_MINNUM, 0},
    {"vfredmax",         "ovvMl",           reduce_floats,   OP_MAXNUM, 0},
    {"vfredusum",        "ovvMrl",          reduce_floats,   OP_FADD, 0},
    {"vfwredusum",       "ovvMrl",          reduce_floats,   OP_FADD, 0},
    {"vfredosum",        "ovvMrl",          reduce_floats,   OP_FADD, OP_REDUCE_IN_ORDER},
    {"vfwredosum",       "ovvMrl",          reduce_floats,   OP_FADD, OP_REDUCE_IN_ORDER},

    {"vmerge",           "ossml",           choose_by_mask,  0, 1},
    {"vfmerge",          "ossml",           choose_by_mask,  0, 1},
    {"vmv.v.v",          "osl",             first_operand,   0, 0},
    {"vmv.v.x",          "osl",             first_operand,   0, 0},
    {"vfmv.v.f",         "osl",             first_operand,   0, 0},
    {"vmv.s.x",          "oel",             set_first,       0, 0},
    {"vfmv.s.f",         "oel",             set_first,       0, 0},
    {"vmv.x.s",          "v",               get_first,       0, 0},
    {"vfmv.f.s",         "v",               get_first,       0, 0},
    {"vid",              PLAIN(""),         steps,           0, 0},
    {"vslidedown",       "oviMly",          slide_down,      0, 0},
    {"vslideup",         "oviMly",          slide_up,        0, 0},
    {"vslide1up",        PLAIN("ss"),       slide_one_up,    0, 0},
    {"vfslide1up",       PLAIN("ss"),       slide_one_up,    0, 0},
    {"vslide1down",      PLAIN("ss"),       slide_one_down,  0, 0},
    {"vfslide1down",     PLAIN("ss"),       slide_one_down,  0, 0},
    {"vrgather.vx",      PLAIN("vi"),       permute,         0, 0},
    {"vrgather.vv",      PLAIN("vv"),       permute,         0, 0},
    {"vrgatherei16.vv",  PLAIN("vv"),       permute,         0, 0},
};
/* clang-format on */

const VectorIntrinsics rvv_intrinsics = {"llvm.riscv.", rows, COUNT_OF(rows)};
