/* Constants. */
#include "api/body.h"

enum { DOUBLE_FRACTION = 52, DOUBLE_BIAS = 1023, DOUBLE_SPECIAL = 0x7ff };
enum { WIDE_BIAS = 16383, WIDE_SPECIAL = 0x7fff };

/* A double as significand * 2^(exponent - 63), with the top bit of the significand set unless it is zero. */
typedef struct Unpacked {
    u64 sign, significand;
    i32 exponent;
    bool is_special; /* an infinity or a NaN */
} Unpacked;

static Unpacked unpack(u64 bits) {
    u32 biased = bits >> DOUBLE_FRACTION & DOUBLE_SPECIAL;
    u64 significand = (bits & low_mask(DOUBLE_FRACTION)) << 11 | (u64)(biased != 0) << 63;
    u32 shift = 63 - log2_floor(significand);
    return (Unpacked){bits >> 63, significand << shift, (i32)MAX(biased, 1U) - DOUBLE_BIAS - (i32)shift,
                      biased == DOUBLE_SPECIAL};
}

/* Rounds a finite number to the nearest, ties to even, in a format of at most 32 bits. The sign is left out. */
static u64 round_magnitude(Unpacked x, u32 fraction, i32 bias) {
    u64 infinity = (u64)(2 * bias + 1) << fraction;
    i32 biased = x.exponent + bias;
    u32 dropped = 63 - fraction + (u32)MAX(1 - biased, 0);
    if (!x.significand || dropped > 64) return 0;
    u64 kept = dropped == 64 ? 0 : x.significand >> dropped, rest = x.significand << (64 - dropped);
    kept += rest > (u64)1 << 63 || (rest == (u64)1 << 63 && kept & 1);
    return MIN(((u64)MAX(biased - 1, 0) << fraction) + kept, infinity); /* the leading bit adds 1 to the exponent */
}

/* By hand, so that neither the host's formats nor its rounding mode matter. */
static void convert_double(double value, u32 bits, u64 words[2]) {
    memcpy(words, &value, sizeof value);
    Unpacked x = unpack(words[0]);
    if (bits < 64) {
        u32 fraction = bits == 16 ? 10 : 23;
        i32 bias = bits == 16 ? 15 : 127;
        u64 quiet = (u64)(x.significand << 1 != 0) << (fraction - 1);
        u64 special = (u64)(2 * bias + 1) << fraction | quiet | x.significand << 1 >> (64 - fraction);
        words[0] = x.sign << (bits - 1) | (x.is_special ? special : round_magnitude(x, fraction, bias));
    } else if (bits > 64) {
        u64 top = x.sign << 15 | (u64)(x.is_special ? WIDE_SPECIAL : x.significand ? x.exponent + WIDE_BIAS : 0);
        words[0] = bits == 80 ? x.significand : x.significand << 49;
        words[1] = bits == 80 ? top : top << 48 | x.significand << 1 >> 16;
    }
}

static u32 words_of_type(const TypeInfo *info) { return ir_lane_words(info) * (info->scalable ? 1 : (u32)info->count); }

/* `given` is the words of one lane, or of them all. */
static cg_value *from_words(cg_builder *builder, Type type, const u64 *given, u32 given_count) {
    const TypeInfo *info = type_info(types_of(builder), type);
    u32 per_lane = ir_lane_words(info), count = words_of_type(info);
    REQUIRE(builder, given_count == per_lane || given_count == count, "%s takes %u words for each lane, not %u in all",
            name_of_type(builder, type), per_lane, given_count);
    u64 *words = arena_array(scratch_of(builder), u64, count);
    for (u32 i = 0; i < count; i++) words[i] = given[i % given_count] & low_mask(info->bits - 64 * (i % per_lane));
    return value_handle(builder, ir_const_words(body_of(builder), type, words));
}

static Type value_type_in(cg_builder *builder, const cg_type *type) {
    builder_edit(builder);
    Type inner = type_in(builder, type, "the type");
    REQUIRE(builder, inner != TYPE_VOID, "there is no value of type void");
    return inner;
}

cg_value *cg_const_int(cg_builder *builder, cg_type *type, int64_t value) {
    ENTER(builder, NULL);
    Type inner = value_type_in(builder, type);
    TypeKind kind = type_info(types_of(builder), inner)->lane_kind;
    REQUIRE(builder, kind == KIND_INT || kind == KIND_POINTER, "%s is not an integer or a pointer type",
            name_of_type(builder, inner));
    return value_handle(builder, ir_const_signed(body_of(builder), inner, value));
}

cg_value *cg_const_float(cg_builder *builder, cg_type *type, double value) {
    ENTER(builder, NULL);
    Type inner = value_type_in(builder, type);
    const TypeInfo *info = type_info(types_of(builder), inner);
    REQUIRE(builder, info->lane_kind == KIND_FLOAT, "%s is not a float type", name_of_type(builder, inner));
    u64 words[2] = {0};
    convert_double(value, info->bits, words);
    return from_words(builder, inner, words, ir_lane_words(info));
}

cg_value *cg_const_words(cg_builder *builder, cg_type *type, const uint64_t *words, uint32_t count) {
    ENTER(builder, NULL);
    Type inner = value_type_in(builder, type);
    REQUIRE(builder, !type_is_aggregate(type_info(types_of(builder), inner)), "%s is not a scalar or a vector",
            name_of_type(builder, inner));
    require_array(builder, words, count, "words");
    return from_words(builder, inner, words, count);
}

cg_value *cg_const_zero(cg_builder *builder, cg_type *type) {
    ENTER(builder, NULL);
    Type inner = value_type_in(builder, type);
    return value_handle(builder, ir_const(body_of(builder), inner, 0));
}

cg_value *cg_const_poison(cg_builder *builder, cg_type *type) {
    ENTER(builder, NULL);
    Type inner = value_type_in(builder, type);
    return value_handle(builder, ir_poison(body_of(builder), inner));
}

cg_value *cg_const_undef(cg_builder *builder, cg_type *type) {
    ENTER(builder, NULL);
    Type inner = value_type_in(builder, type);
    return value_handle(builder, ir_undef(body_of(builder), inner));
}

cg_value *cg_const_block_address(cg_builder *builder, cg_block *block) {
    ENTER(builder, NULL);
    Function *fn = builder_edit(builder);
    return value_handle(builder, ir_block_address(fn, block_in(builder, block, "the block")));
}

static u32 word_count(const cg_value *constant) {
    const Inst *inst = inst_of(constant);
    REQUIRE(constant, inst->op == OP_CONST || inst->op == OP_WIDE, "the value is not a constant");
    return words_of_type(type_info(types_of(constant), inst->type));
}

uint32_t cg_const_word_count(cg_value *constant) {
    ENTER(constant, 0);
    return word_count(constant);
}

uint64_t cg_const_word(cg_value *constant, uint32_t index) {
    ENTER(constant, 0);
    REQUIRE(constant, index < word_count(constant), "the constant has no word %u", index);
    u32 per_lane = ir_lane_words(ir_info(body_of(constant), inst_of(constant)->type));
    return ir_const_word(body_of(constant), value_in(constant, constant, "the value"), index / per_lane,
                         index % per_lane);
}
