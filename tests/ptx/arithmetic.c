/* The instructions that only compute, as the PTX manual defines them. The approximate ones use the C library. */
#include "ptx/code.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

__extension__ typedef _Float16 Half;
__extension__ typedef __int128 i128;
__extension__ typedef unsigned __int128 u128;

typedef union Bits {
    u64 bits;
    Half f16;
    float f32;
    double f64;
} Bits;

static _Noreturn void unknown(const Instruction *in) {
    test_fail(__FILE__, __LINE__, "PTX line %u: the simulator does not know this form", in->line);
}

double float_value(u64 bits, u32 width) {
    Bits x = {bits};
    return width == 16 ? (double)x.f16 : width == 32 ? x.f32 : x.f64;
}

static double flushed(const Instruction *in, double x, u32 width) {
    return in->has[MOD_ftz] && width == 32 && fabs(x) < FLT_MIN ? copysign(0, x) : x;
}

static double source(const Instruction *in, u64 bits, u32 width) {
    return flushed(in, float_value(bits, width), width);
}

static u64 rounded(const Instruction *in, long double exact, u32 width) {
    if (in->has[MOD_sat]) exact = exact > 1 ? 1 : exact > 0 ? exact : 0;
    volatile long double value = exact;
    volatile Bits result = {0};
    if (width == 16) result.f16 = (Half)value;
    if (width == 32) result.f32 = (float)flushed(in, (float)value, width);
    if (width == 64) result.f64 = (double)value;
    return result.bits;
}

static double least(const Instruction *in, double x, double y) {
    if (isnan(x) || isnan(y)) return in->has[MOD_NaN] ? NAN : isnan(x) ? y : x;
    return x < y || (x == y && signbit(x)) ? x : y;
}

/* A double has more than twice the precision of the narrower types, so rounding twice does no harm, except to fma. */
static double in_double(const Instruction *in, volatile double x, double y, double z) {
    switch (in->opcode) {
    case PTX_add: return x + y;
    case PTX_sub: return x - y;
    case PTX_mul: return x * y;
    case PTX_div: return x / y;
    case PTX_fma: return in->types[0].bits == 32 ? fmaf((float)x, (float)y, (float)z) : fma(x, y, z);
    case PTX_abs: return fabs(x);
    case PTX_neg: return -x;
    case PTX_min: return least(in, x, y);
    case PTX_max: return -least(in, -x, -y);
    case PTX_copysign: return copysign(y, x);
    case PTX_sqrt: return sqrt(x);
    case PTX_rsqrt: return 1 / sqrt(x);
    case PTX_rcp: return 1 / x;
    case PTX_sin: return sin(x);
    case PTX_cos: return cos(x);
    case PTX_ex2: return exp2(x);
    case PTX_lg2: return log2(x);
    default: unknown(in);
    }
}

static u64 on_floats(const Instruction *in, const u64 *s) {
    u32 width = in->types[0].bits;
    u64 result = 0;
    for (u32 at = 0; at <= (in->types[0].is_pair ? width : 0); at += width) {
        double x = source(in, s[0] >> at, width), y = source(in, s[1] >> at, width), z = source(in, s[2] >> at, width);
        result |= rounded(in, in_double(in, x, y, z), width) << at;
    }
    return result;
}

static u64 convert(const Instruction *in, u64 bits) {
    DataType to = in->types[0], from = in->types[1];
    if (from.kind != 'f' && to.kind != 'f')
        return in->has[MOD_sat] ? (unknown(in), 0) : extended(extended(bits, from), to);
    if (from.kind != 'f')
        return rounded(in, from.kind == 's' ? (long double)(i64)extended(bits, from) : extended(bits, from), to.bits);
    double x = source(in, bits, from.bits);
    x = in->has[MOD_rni]   ? rint(x)
        : in->has[MOD_rzi] ? trunc(x)
        : in->has[MOD_rmi] ? floor(x)
        : in->has[MOD_rpi] ? ceil(x)
                           : x;
    if (to.kind == 'f') return rounded(in, x, to.bits);
    if (isnan(x)) return from.bits == 64 || to.bits == 64 ? (u64)1 << (to.bits - 1) : 0;
    u32 value_bits = to.bits - (to.kind == 's');
    if (x >= ldexp(1, (int)value_bits)) return low_mask(value_bits);
    if (to.kind != 's') return x < 0 ? 0 : (u64)x;
    return x < -ldexp(1, (int)value_bits) ? ~low_mask(value_bits) : (u64)(i64)x;
}

static bool compare(const Instruction *in, const u64 *s) {
    DataType type = in->types[0];
    u64 flip = type.kind == 's' ? (u64)1 << 63 : 0, a = extended(s[0], type) ^ flip, b = extended(s[1], type) ^ flip;
    bool less = a<b, equal = a == b, greater = a> b;
    if (type.kind == 'f') {
        double x = source(in, s[0], type.bits), y = source(in, s[1], type.bits);
        less = x<y, equal = x == y, greater = x> y;
    }
    bool ordered = less || equal || greater;
    const bool holds[] = {equal, less || greater, less, less || equal, greater, greater || equal};
    if (in->count > 3 || type.is_pair) unknown(in);
    for (u32 i = 0; i < COUNT_OF(holds); i++)
        if (in->has[MOD_eq + i] || in->has[MOD_equ + i]) return holds[i] || (in->has[MOD_equ + i] && !ordered);
    if (!in->has[MOD_num] && !in->has[MOD_nan]) unknown(in);
    return ordered == in->has[MOD_num];
}

static u64 multiply(const Instruction *in, u64 x, u64 y) {
    u128 product = in->types[0].kind == 's' ? (u128)((i128)(i64)x * (i64)y) : (u128)x * y;
    return (u64)(in->has[MOD_hi] ? product >> in->types[0].bits : product);
}

static u64 add_with_carry(const Instruction *in, u64 x, u64 y, bool *carry) {
    u64 mask = low_mask(in->types[0].bits), carried = (in->opcode == PTX_addc || in->opcode == PTX_subc) && *carry;
    bool adds = in->opcode == PTX_add || in->opcode == PTX_addc;
    u128 sum = adds ? (u128)(x & mask) + (y & mask) + carried : (u128)(x & mask) - (y & mask) - carried;
    if (in->has[MOD_cc]) *carry = sum > mask;
    return (u64)sum;
}

static u64 permute(u64 bytes, u64 selectors) {
    u64 result = 0;
    for (u32 i = 0; i < 4; i++, selectors >>= 4) {
        u8 byte = (u8)(bytes >> 8 * (selectors & 7));
        result |= (u64)(selectors & 8 ? (byte & 0x80 ? 0xff : 0) : byte) << 8 * i;
    }
    return result;
}

static u64 shift_right(u64 x, u32 count, bool is_signed) {
    return is_signed ? (u64)((i64)x >> MIN(count, 63U)) : count > 63 ? 0 : x >> count;
}

static u64 on_integers(const Instruction *in, const u64 *s, bool *carry) {
    DataType type = in->types[0];
    bool is_signed = type.kind == 's';
    u64 x = extended(s[0], type), y = extended(s[1], type), both = s[1] << 32 | (u32)s[0], reversed = 0;
    bool is_less = is_signed ? (i64)x < (i64)y : x < y;
    u32 funnel = in->has[MOD_wrap] ? s[2] & 31 : MIN((u32)s[2], 32U);
    if (in->has[MOD_sat]) unknown(in);
    switch (in->opcode) {
    case PTX_add:
    case PTX_addc:
    case PTX_sub:
    case PTX_subc: return add_with_carry(in, x, y, carry);
    case PTX_mul: return multiply(in, x, y);
    case PTX_mad: return multiply(in, x, y) + s[2];
    case PTX_mul24:
        return extended(x, (DataType){type.kind, 24, false}) * extended(y, (DataType){type.kind, 24, false});
    case PTX_div: return !y ? UINT64_MAX : is_signed ? (u64)((i128)(i64)x / (i64)y) : x / y;
    case PTX_rem: return !y ? UINT64_MAX : is_signed ? (u64)((i128)(i64)x % (i64)y) : x % y;
    case PTX_abs: return (i64)x < 0 ? -x : x;
    case PTX_neg: return -x;
    case PTX_min: return is_less ? x : y;
    case PTX_max: return is_less ? y : x;
    case PTX_sad: return s[2] + (is_less ? y - x : x - y);
    case PTX_and: return x & y;
    case PTX_or: return x | y;
    case PTX_xor: return x ^ y;
    case PTX_not: return x ^ low_mask(type.bits);
    case PTX_shl: return (u32)s[1] > 63 ? 0 : x << (u32)s[1];
    case PTX_shr: return shift_right(x, (u32)s[1], is_signed);
    case PTX_shf: return in->has[MOD_l] ? both << funnel >> 32 : both >> funnel;
    case PTX_popc: return count_ones(x);
    case PTX_clz: return type.bits - (x ? log2_floor(x) + 1 : 0);
    case PTX_brev:
        for (u32 i = 0; i < type.bits; i++) reversed = reversed << 1 | (x >> i & 1);
        return reversed;
    case PTX_bfe:
        return (u8)s[2] ? extended(shift_right(x, (u8)s[1], is_signed), (DataType){type.kind, (u8)s[2], false}) : 0;
    case PTX_bfi: return (u8)s[2] > 63 ? y : y ^ ((y ^ x << (u8)s[2]) & low_mask((u8)s[3]) << (u8)s[2]);
    case PTX_prmt: return permute(both, s[2]);
    default: unknown(in);
    }
}

u64 compute(const Instruction *in, const u64 *sources, bool *carry) {
    if (in->opcode == PTX_selp) return sources[2] & 1 ? sources[0] : sources[1];
    if (in->opcode == PTX_setp) return compare(in, sources);
    if (in->opcode != PTX_cvt && in->types[0].kind != 'f') return on_integers(in, sources, carry);
    int direction = in->has[MOD_rz]   ? FE_TOWARDZERO
                    : in->has[MOD_rm] ? FE_DOWNWARD
                    : in->has[MOD_rp] ? FE_UPWARD
                                      : FE_TONEAREST;
    if (direction != FE_TONEAREST) fesetround(direction);
    u64 result = in->opcode == PTX_cvt ? convert(in, sources[0]) : on_floats(in, sources);
    if (direction != FE_TONEAREST) fesetround(FE_TONEAREST);
    return result;
}

u64 atomic_update(const Instruction *in, u64 old, u64 operand, u64 replacement) {
    static const struct {
        Modifier modifier;
        Opcode opcode;
    } updates[] = {{MOD_add, PTX_add}, {MOD_and, PTX_and}, {MOD_or, PTX_or},
                   {MOD_xor, PTX_xor}, {MOD_min, PTX_min}, {MOD_max, PTX_max}};
    if (in->has[MOD_exch]) return operand;
    if (in->has[MOD_cas]) return old == extended(operand, in->types[0]) ? replacement : old;
    for (u32 i = 0; i < COUNT_OF(updates); i++)
        if (in->has[updates[i].modifier])
            return compute(&(Instruction){updates[i].opcode, .types = {in->types[0]}}, (u64[4]){old, operand},
                           &(bool){false});
    unknown(in);
}
