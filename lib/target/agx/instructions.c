#include "target/agx/instructions.h"

enum { TEXT_BINARY_ZERO, TEXT_ZERO, TEXT_ATOMIC, TEXT_GROUP_ATOMIC, TEXT_STACK, TEXT_FOUR, TEXT_BARRIER };
const char *const agx_fixed_texts[] = {"0b0", "0", "1, 0, 1, 4, 2", "0, 2, 128, 0", "1, 0", "4", "1, 2, 9"};

/* clang-format off */
#define R(first, last) {first, (last) - (first) + 1}
#define ATTRIBUTE(form, name, ...) {FIELD_##form, offsetof(AgxInst, name) - offsetof(AgxInst, attributes), {__VA_ARGS__}, {{0}}}
#define FIXED(text) {FIELD_FIXED, TEXT_##text, {{0}}, {{0}}}

/* The low six bits of a source are at `p`, its kind follows them, and its top two bits are at `e`. */
#define SOURCE(form, at, p, e, kind_bits) {FIELD_##form, AT_##at, {{p, 6}, {e, 2}}, {{(p) + 6, kind_bits}}}
#define D(e) {FIELD_RESULT, AT_RESULT, {R(9, 14), {e, 2}}, {R(7, 8)}}
#define S(at, p, e) SOURCE(BITS, at, p, e, 4)
#define I(at, p, e) SOURCE(ADDEND, at, p, e, 5)
#define F(at, p, e) SOURCE(FLOAT, at, p, e, 6)
#define H(at, p, e) SOURCE(HALF, at, p, e, 5)
#define X(at, p, e) SOURCE(SELECTED, at, p, e, 3)
#define TWO(source) source(A, 16, 42), source(B, 28, 40)
#define THREE(source) source(A, 16, 58), source(B, 28, 56), source(C, 40, 54)
#define WORD(form, ...) {FIELD_##form, AT_A, {__VA_ARGS__}, {{0}}}

#define SATURATES ATTRIBUTE(SILENT, saturates, R(6, 6))
#define ADD_SHIFT ATTRIBUTE(SHIFT, amount, R(39, 39), R(52, 53))
#define BIT_FIELD D(60), THREE(S), ATTRIBUTE(WIDTH, amount, R(38, 39), R(50, 51), R(63, 63))
#define FUNCTION(name, base) {name, base, 6, AGX_SHORTENS, {D(44), F(A, 16, 42), SATURATES}}
#define CMPSEL(condition, source) \
    ATTRIBUTE(condition, variant, R(61, 63)), D(76), source(A, 16, 74), source(B, 28, 72), X(C, 40, 70), X(D, 52, 68)
#define BALLOT(condition, source) D(44), ATTRIBUTE(condition, variant, R(61, 63), R(47, 47)), TWO(source)

#define MASKS (AGX_HAS_EFFECT | AGX_DRAINS | AGX_SETS_MASK)
#define NESTING {FIELD_NESTING, AT_RESULT, {{0}}, {R(7, 7)}}
#define LEVELS ATTRIBUTE(NUMBER, amount, R(11, 12))
#define TEST(name, base, condition, source) \
    {name, base, 6, MASKS, {NESTING, ATTRIBUTE(condition, variant, R(13, 15), R(8, 8)), TWO(source), LEVELS}}

#define LOADS (AGX_READS | AGX_IS_ASYNCHRONOUS)
#define STORES (AGX_HAS_EFFECT | AGX_IS_ASYNCHRONOUS)
#define SLOT ATTRIBUTE(NUMBER, slot, R(30, 30))
#define MASK ATTRIBUTE(MASK, mask, R(52, 55))
#define ELEMENTS(at) {FIELD_ELEMENTS, AT_##at, {R(10, 15), R(40, 41)}, {R(49, 49)}}
#define INDEX {FIELD_INDEX, AT_INDEX, {R(20, 23), R(32, 35), R(56, 63)}, {R(24, 24)}}
#define ADDRESS {FIELD_BASE, AT_BASE, {R(16, 19), R(36, 39)}, {R(27, 27)}}, INDEX, ATTRIBUTE(SIGNEDNESS, is_unsigned, R(25, 25))
#define DEVICE(at) SLOT, ATTRIBUTE(FORMAT, format, R(7, 9), R(48, 48)), MASK, ELEMENTS(at), ADDRESS, \
    ATTRIBUTE(SHIFT, amount, R(42, 43)), ATTRIBUTE(SILENT, coherence, R(44, 45))
#define STACK_FORMAT ATTRIBUTE(FORMAT, format, R(8, 9), R(50, 51)), FIXED(STACK), MASK, FIXED(FOUR)
#define GROUP_ADDRESS {FIELD_GROUP_BASE, AT_BASE, {R(16, 21), R(58, 59)}, {R(22, 23)}}, \
    {FIELD_GROUP_INDEX, AT_INDEX, {R(28, 33), R(48, 57)}, {R(34, 34)}}
#define GROUP(at) ATTRIBUTE(FORMAT, format, R(24, 27)), ATTRIBUTE(MASK, mask, R(36, 39)), \
    {FIELD_ELEMENTS, AT_##at, {R(9, 14), R(60, 61)}, {R(8, 8)}}, GROUP_ADDRESS

const AgxFormat agx_formats[AGX_OP_COUNT] = {
    [AGX_MOV_IMM16] = {"mov_imm", 0x62, 6, AGX_SHORTENS, {D(44), WORD(WORD, R(16, 31))}},
    [AGX_MOV_IMM32] = {"mov_imm", 0x162, 8, AGX_SHORTENS, {D(60), WORD(WORD, R(16, 47)), FIXED(BINARY_ZERO)}},
    [AGX_GET_SR] = {"get_sr", 0x72, 4, 0, {D(28), ATTRIBUTE(SPECIAL, variant, R(16, 21), R(26, 27))}},
    [AGX_IADD] = {"iadd", 0x0E, 8, 0, {D(44), TWO(I), ADD_SHIFT, SATURATES}},
    [AGX_ISUB] = {"isub", 0x800000E, 8, 0, {D(44), TWO(I), ADD_SHIFT, SATURATES}},
    [AGX_IMADD] = {"imadd", 0x1E, 8, 0, {D(60), THREE(I), ADD_SHIFT, SATURATES}},
    [AGX_IMSUB] = {"imsub", 0x800001E, 8, 0, {D(60), THREE(I), ADD_SHIFT, SATURATES}},
    [AGX_BFI] = {"bfi", 0x2E, 8, 0, {BIT_FIELD}},
    [AGX_BFEIL] = {"bfeil", 0x802E, 8, 0, {BIT_FIELD}},
    [AGX_EXTR] = {"extr", 0x400002E, 8, 0, {BIT_FIELD}},
    [AGX_SHLHI] = {"shlhi", 0x800002E, 8, 0, {BIT_FIELD}},
    [AGX_SHRHI] = {"shrhi", 0x800802E, 8, 0, {BIT_FIELD}},
    [AGX_ASR] = {"asr", 0x400802E, 8, 0, {D(60), S(A, 16, 58), S(B, 28, 56)}},
    [AGX_ASRH] = {"asrh", 0xC00802E, 8, 0, {D(60), S(A, 16, 58), S(B, 28, 56)}},
    [AGX_BITOP] = {"bitop", 0x7E, 6, 0, {ATTRIBUTE(TABLE, variant, R(26, 27), R(38, 39)), D(44), TWO(S)}},
    [AGX_BITREV] = {"bitrev", 0x400003E, 6, 0, {D(44), S(A, 16, 42)}},
    [AGX_POPCOUNT] = {"popcount", 0x800003E, 6, 0, {D(44), S(A, 16, 42)}},
    [AGX_FFS] = {"ffs", 0xC00003E, 6, 0, {D(44), S(A, 16, 42)}},

    [AGX_FADD32] = {"fadd32", 0x2A, 6, AGX_SHORTENS, {D(44), TWO(F), SATURATES}},
    [AGX_FMUL32] = {"fmul32", 0x1A, 6, AGX_SHORTENS, {D(44), TWO(F), SATURATES}},
    [AGX_FMADD32] = {"fmadd32", 0x3A, 8, AGX_SHORTENS, {D(60), THREE(F), SATURATES}},
    [AGX_FADD16] = {"fadd16", 0x26, 6, AGX_SHORTENS, {D(44), TWO(H), SATURATES}},
    [AGX_FMUL16] = {"fmul16", 0x16, 6, AGX_SHORTENS, {D(44), TWO(H), SATURATES}},
    [AGX_FMADD16] = {"fmadd16", 0x36, 8, AGX_SHORTENS, {D(60), THREE(H), SATURATES}},
    [AGX_FLOOR] = FUNCTION("floor", 0x0A),
    [AGX_CEIL] = FUNCTION("ceil", 0x10000000A),
    [AGX_TRUNC] = FUNCTION("trunc", 0x20000000A),
    [AGX_RINT] = FUNCTION("rint", 0x30000000A),
    [AGX_RCP] = FUNCTION("rcp", 0x8000000A),
    [AGX_RSQRT] = FUNCTION("rsqrt", 0x9000000A),
    [AGX_RSQRT_SPECIAL] = FUNCTION("rsqrt_special", 0x1000000A),
    [AGX_SIN_PT_1] = FUNCTION("sin_pt_1", 0xA000000A),
    [AGX_SIN_PT_2] = FUNCTION("sin_pt_2", 0xE000000A),
    [AGX_LOG2] = FUNCTION("log2", 0xC000000A),
    [AGX_EXP2] = FUNCTION("exp2", 0xD000000A),
    [AGX_CONVERT] = {"convert", 0x803E, 6, 0,
        {ATTRIBUTE(CONVERSION, variant, R(16, 21)), D(44), S(A, 28, 40), ATTRIBUTE(ROUNDING, amount, R(26, 27))}},

    [AGX_ICMPSEL] = {"icmpsel", 0x12, 10, AGX_SHORTENS, {CMPSEL(INT_CONDITION, S)}},
    [AGX_FCMPSEL] = {"fcmpsel", 0x02, 10, AGX_SHORTENS, {CMPSEL(FLOAT_CONDITION, F)}},

    [AGX_ICMP_BALLOT] = {"icmp_ballot", 0x1000000000032, 8, AGX_HAS_EFFECT, {BALLOT(INT_CONDITION, S)}},
    [AGX_FCMP_BALLOT] = {"fcmp_ballot", 0x1000000000022, 8, AGX_HAS_EFFECT, {BALLOT(FLOAT_CONDITION, F)}},
    [AGX_SHUFFLE] = {"simd_shuffle", 0x400006F, 6, AGX_HAS_EFFECT, {D(44), TWO(S)}},
    [AGX_SHUFFLE_UP] = {"simd_shuffle_up", 0x800400006F, 6, AGX_HAS_EFFECT, {D(44), TWO(S)}},
    [AGX_SHUFFLE_DOWN] = {"simd_shuffle_down", 0xC00400006F, 6, AGX_HAS_EFFECT, {D(44), TWO(S)}},
    [AGX_SHUFFLE_XOR] = {"simd_shuffle_xor", 0x400400006F, 6, AGX_HAS_EFFECT, {D(44), TWO(S)}},

    [AGX_DEVICE_LOAD] = {"device_load", 0xC00004000005, 8, LOADS, {DEVICE(RESULT)}},
    [AGX_DEVICE_STORE] = {"device_store", 0xC00004000045, 8, STORES, {DEVICE(DATA), FIXED(ZERO)}},
    [AGX_ATOMIC] = {"atomic", 0x500084000015, 8, STORES,
        {ATTRIBUTE(UPDATE, variant, R(6, 9)), SLOT, {FIELD_OLD_VALUE, AT_RESULT, {R(10, 15), R(40, 41)}, {R(47, 47)}},
         ADDRESS, {FIELD_NEW_VALUE, AT_DATA, {R(48, 55)}, {{0}}}, ATTRIBUTE(SILENT, coherence, R(45, 45)), FIXED(ATOMIC)}},
    [AGX_STACK_LOAD] = {"stack_load", 0xC00004000035, 8, LOADS, {ELEMENTS(RESULT), STACK_FORMAT, INDEX, SLOT}},
    [AGX_STACK_STORE] = {"stack_store", 0xC000040000B5, 8, STORES, {STACK_FORMAT, ELEMENTS(DATA), INDEX, SLOT}},
    [AGX_THREADGROUP_LOAD] = {"threadgroup_load", 0x8069, 8, AGX_READS, {GROUP(RESULT)}},
    [AGX_THREADGROUP_STORE] = {"threadgroup_store", 0x8029, 8, AGX_HAS_EFFECT, {GROUP(DATA)}},
    [AGX_THREADGROUP_ATOMIC] = {"threadgroup_atomic", 0x801000008019, 10, AGX_HAS_EFFECT,
        {ATTRIBUTE(UPDATE, variant, R(24, 27)), {FIELD_OLD_VALUE, AT_RESULT, {R(9, 14), R(60, 61)}, {R(8, 8), R(38, 38)}},
         GROUP_ADDRESS, {FIELD_NEW_VALUE, AT_DATA, {R(64, 71)}, {{0}}}, FIXED(GROUP_ATOMIC)}},
    [AGX_STACK_ADJUST] = {"stack_adjust", 0x8020050100B5, 8, AGX_HAS_EFFECT, {WORD(WORD, R(20, 23), R(32, 35), R(56, 63))}},
    [AGX_WAIT] = {"wait", 0x38, 2, AGX_HAS_EFFECT, {ATTRIBUTE(NUMBER, slot, R(8, 8))}},
    [AGX_THREADGROUP_BARRIER] = {"threadgroup_barrier", 0x68, 2, AGX_HAS_EFFECT | AGX_DRAINS, {{0}}},
    [AGX_MEMORY_BARRIER] = {"memory_barrier", 0x96F5, 2, AGX_HAS_EFFECT | AGX_DRAINS, {FIXED(BARRIER)}},

    [AGX_IF_ICMP] = TEST("if_icmp", 0x52, INT_CONDITION, S),
    [AGX_IF_FCMP] = TEST("if_fcmp", 0x42, FLOAT_CONDITION, F),
    [AGX_ELSE_ICMP] = TEST("else_icmp", 0x252, INT_CONDITION, S),
    [AGX_ELSE_FCMP] = TEST("else_fcmp", 0x242, FLOAT_CONDITION, F),
    [AGX_WHILE_ICMP] = TEST("while_icmp", 0x452, INT_CONDITION, S),
    [AGX_WHILE_FCMP] = TEST("while_fcmp", 0x442, FLOAT_CONDITION, F),
    [AGX_POP_EXEC] = {"pop_exec", 0x652, 6, MASKS, {NESTING, LEVELS}},
    [AGX_JMP_EXEC_ANY] = {"jmp_exec_any", 0xC000, 6, AGX_HAS_EFFECT | AGX_DRAINS, {WORD(JUMP, R(16, 47))}},
    [AGX_JMP_EXEC_NONE] = {"jmp_exec_none", 0xC020, 6, AGX_HAS_EFFECT | AGX_DRAINS, {WORD(JUMP, R(16, 47))}},
    [AGX_STOP] = {"stop", 0x88, 2, AGX_HAS_EFFECT, {{0}}},
    [AGX_TRAP] = {"trap", 0x08, 2, AGX_HAS_EFFECT, {{0}}},

    [AGX_JUMP] = {.traits = AGX_HAS_EFFECT},
    [AGX_RETURN] = {.traits = AGX_HAS_EFFECT},
    [AGX_LABEL] = {.traits = AGX_DRAINS},
};
/* clang-format on */

/* A minifloat is a sign, three bits of exponent and four of fraction; the least exponent is subnormal. */
int agx_minifloat(u32 bits, u32 width) {
    u32 fraction_bits = width == 1 ? 10 : 23, sign_at = 16 * width - 1, magnitude = bits & (u32)low_mask(sign_at);
    int sign = (int)(bits >> sign_at & 1) << 7, exponent = (int)(magnitude >> fraction_bits) - (width == 1 ? 15 : 127);
    if (!magnitude) return sign;
    if (exponent < -6 || exponent > 4) return -1;
    u32 significand = (magnitude & (u32)low_mask(fraction_bits)) | 1U << fraction_bits;
    u32 dropped = fraction_bits - 4 + (u32)MAX(-2 - exponent, 0);
    if (significand & low_mask(dropped)) return -1;
    return sign | MAX(exponent + 3, 0) << 4 | (int)(significand >> dropped & 15);
}

float agx_minifloat_value(u32 code) {
    u32 exponent = code >> 4 & 7, fraction = code & 15;
    float magnitude = (float)(exponent ? (16 + fraction) << (exponent - 1) : fraction) / 64;
    return code & 0x80 ? -magnitude : magnitude;
}
