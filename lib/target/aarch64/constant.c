/* The shortest ways to make a constant, and to add one. */
#include "target/aarch64/emit.h"

enum { VECTOR_BYTES = 16, PREDICATE_BYTES = 2 /* per vscale */, MOST_LENGTH_STEPS = 4 };

static u32 count_halfwords(u64 value) {
    u32 count = 0;
    for (; value; value >>= 16) count += (value & 0xffff) != 0;
    return count;
}

void a64_put_constant(Emitter *e, u8 unit, u64 value, u32 size) {
    value &= low_mask(8 * size);
    if (fits_unsigned(value, 32)) size = 4;
    u64 opposite = ~value & low_mask(8 * size);
    bool inverts = count_halfwords(opposite) < count_halfwords(value);
    u64 left = inverts ? opposite : value;
    if (count_halfwords(left) > 1 && a64_bitmask(value, size) >= 0) {
        PUT(e, .op = A64_ORR_IMM, .size = (u8)size, .units = {unit, ZR}, .immediate = (i64)value);
        return;
    }
    u16 op = inverts ? A64_MOVN : A64_MOVZ;
    do {
        u8 shift = trailing_zeros(left) & 48;
        PUT(e, .op = op, .size = (u8)size, .variant = shift, .units = {unit},
            .immediate = (u16)((op == A64_MOVN ? opposite : value) >> shift));
        left &= ~((u64)0xffff << shift);
        op = A64_MOVK;
    } while (left);
}

A64Inst a64_vector_immediate(u64 pattern) {
    if ((pattern & a64_repeat(1, 1)) * 0xff == pattern)
        return (A64Inst){.op = A64_V_MOVI_MASK, .size = 8, .immediate = (i64)pattern};
    for (u8 size = 1; size <= 8; size *= 2) {
        if (a64_repeat(pattern, size) != pattern) continue;
        for (u32 op = A64_V_MOVI; op <= A64_V_MVNI && size < 8; op++) {
            u64 lane = (op == A64_V_MOVI ? pattern : ~pattern) & low_mask(8 * size);
            u8 shift = trailing_zeros(lane) & 24;
            if (lane >> shift <= 0xff)
                return (A64Inst){.op = (u16)op, .size = size, .variant = shift, .immediate = (i64)(lane >> shift)};
        }
        i32 byte = size >= 4 ? a64_float8(pattern & low_mask(8 * size), size) : -1;
        if (byte >= 0) return (A64Inst){.op = A64_V_FMOV, .size = size, .immediate = byte};
    }
    return (A64Inst){0};
}

/* A size of 16 stands for the 8 bytes twice. */
void a64_put_float_constant(Emitter *e, u8 unit, u64 bits, u32 size) {
    i32 byte = size == 4 || size == 8 ? a64_float8(bits, size) : -1;
    A64Inst fill = a64_vector_immediate(a64_repeat(bits, MIN(size, 8U)));
    fill.units[0] = unit;
    if (byte >= 0) {
        PUT(e, .op = A64_FMOV_IMM, .size = (u8)size, .units = {unit}, .immediate = byte);
    } else if (fill.op) {
        a64_put(e, &fill);
    } else if (size == 16) {
        u8 lane = a64_repeat(bits, 2) == bits ? 2 : a64_repeat(bits, 4) == bits ? 4 : 8;
        a64_put_constant(e, SCRATCH, bits & low_mask(8 * lane), 8);
        PUT(e, .op = A64_V_DUP, .size = lane, .variant = true, .units = {unit, SCRATCH});
    } else {
        a64_put_constant(e, SCRATCH, bits, 8);
        PUT(e, .op = A64_FMOV_IN, .size = 8, .variant = 8, .units = {unit, SCRATCH});
    }
}

void a64_put_sve_constant(Emitter *e, u8 unit, u64 pattern) {
    u8 size = 1;
    while (a64_repeat(pattern, size) != pattern) size *= 2;
    i64 lane = sign_extend(pattern, 8 * size);
    if (fits_signed(lane, 8)) {
        PUT(e, .op = A64_Z_DUP_IMM, .size = size, .units = {unit}, .immediate = lane);
    } else if (a64_bitmask(pattern, 8) >= 0) {
        PUT(e, .op = A64_Z_DUPM, .size = 8, .units = {unit}, .immediate = (i64)pattern);
    } else {
        a64_put_constant(e, SCRATCH, pattern & low_mask(8 * size), 8);
        PUT(e, .op = A64_Z_DUP, .size = size, .units = {unit, SCRATCH});
    }
}

void a64_put_length(Emitter *e, u8 unit, i64 per_vscale) {
    if (per_vscale % VECTOR_BYTES == 0 && fits_signed(per_vscale / VECTOR_BYTES, 6)) {
        PUT(e, .op = A64_RDVL, .units = {unit}, .immediate = per_vscale / VECTOR_BYTES);
        return;
    }
    for (u8 size = 1; size <= 8; size *= 2) {
        i64 lanes = VECTOR_BYTES / size;
        if (per_vscale <= 0 || per_vscale % lanes || per_vscale / lanes > 16) continue;
        PUT(e, .op = A64_CNT, .size = size, .units = {unit}, .immediate = per_vscale / lanes);
        return;
    }
    PUT(e, .op = A64_CNT, .size = 8, .units = {unit}, .immediate = 1);
    PUT(e, .op = A64_LSR_IMM, .size = 8, .units = {unit, unit}, .immediate = 1);
    if (per_vscale == 1) return;
    a64_put_constant(e, SCRATCH2, (u64)per_vscale, 8);
    PUT(e, .op = A64_MUL, .size = 8, .units = {unit, unit, SCRATCH2});
}

static void add_register(Emitter *e, u8 to, u8 from, u8 amount) {
    PUT(e, .op = A64_ADD_EXT, .size = 8, .variant = UXTX, .units = {to, from, amount});
}

static void add_lengths(Emitter *e, u8 to, u8 from, i64 bytes) {
    if (bytes % PREDICATE_BYTES || MAX(bytes, -bytes) > MOST_LENGTH_STEPS * 31 * VECTOR_BYTES) {
        a64_put_length(e, SCRATCH, bytes);
        add_register(e, to, from, SCRATCH);
        return;
    }
    for (; bytes; from = to) {
        bool is_fine = bytes % VECTOR_BYTES && fits_signed(bytes / PREDICATE_BYTES, 6);
        i64 unit = is_fine ? PREDICATE_BYTES : VECTOR_BYTES, count = MAX(MIN(bytes / unit, 31), -32);
        PUT(e, .op = is_fine ? A64_ADDPL : A64_ADDVL, .units = {to, from}, .immediate = count);
        bytes -= count * unit;
    }
}

void a64_put_sum(Emitter *e, u8 to, u8 from, Size amount) {
    if (amount.scaled) {
        add_lengths(e, to, from, amount.scaled);
        from = to;
    }
    u16 op = amount.fixed < 0 ? A64_SUB_IMM : A64_ADD_IMM;
    i64 magnitude = MAX(amount.fixed, -amount.fixed), low = magnitude % 4096;
    if (magnitude >= 1 << 24) {
        a64_put_constant(e, SCRATCH2, (u64)amount.fixed, 8);
        add_register(e, to, from, SCRATCH2);
        return;
    }
    if (magnitude > low) {
        PUT(e, .op = op, .size = 8, .units = {to, from}, .immediate = magnitude - low);
        from = to;
    }
    if (low || from != to) PUT(e, .op = op, .size = 8, .units = {to, from}, .immediate = low);
}
