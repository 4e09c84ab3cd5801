/* Scalar instructions as bytes and as text. The listing leaves compression to the assembler. */
#include "target/riscv/emit.h"

#include <inttypes.h>

const RvRow rv_rows[RV_FIRST_PSEUDO] = {
#define X(id, name, form, bits) [RV_##id] = {name, FORM_##form, bits},
    RV_INSTRUCTIONS(X)
#undef X
};

const char *rv_name(u32 unit) {
    /* clang-format off */
    static const char names[][5] = {
        "s0", "s1", "a0", "a1", "a2", "a3", "a4", "a5", "a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7",
        "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6", "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2",
        "fs0", "fs1", "fa0", "fa1", "fa2", "fa3", "fa4", "fa5", "fa6", "fa7", "fs2", "fs3", "fs4", "fs5", "fs6", "fs7",
        "fs8", "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11", "ft0", "ft1", "ft2", "ft3", "ft4", "ft5", "ft6", "ft7",
        "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23",
        "v24", "v25", "v26", "v27", "v28", "v29", "v30", "v31", "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7",
    };
    /* clang-format on */
    return names[unit];
}

u32 rv_with_i(u32 word, i64 immediate) { return (word & 0xfffff) | field(immediate, 11, 0, 20); }
u32 rv_with_s(u32 word, i64 immediate) {
    return (word & 0x1fff07f) | field(immediate, 11, 5, 25) | field(immediate, 4, 0, 7);
}
u32 rv_with_j(u32 word, i64 distance) {
    return (word & 0xfff) | field(distance, 20, 20, 31) | field(distance, 10, 1, 21) | field(distance, 11, 11, 20) |
           field(distance, 19, 12, 12);
}
u32 rv_with_high(u32 word, i64 value) { return (word & 0xfff) | (u32)rv_high_part(value); }

static u32 encode(u32 op, u32 a, u32 b, u32 c, i64 immediate) {
    const RvRow *row = &rv_rows[op];
    u32 with_rd = row->bits | rv_number(a) << 7, with_rs1 = with_rd | rv_number(b) << 15;
    switch (row->form) {
    case FORM_R: return with_rs1 | rv_number(c) << 20;
    case FORM_I:
    case FORM_LOAD: return with_rs1 | field(immediate, 11, 0, 20);
    case FORM_STORE: return rv_with_s(with_rs1 | rv_number(a) << 20, immediate);
    case FORM_U: return with_rd | field(immediate, 19, 0, 12);
    case FORM_R4: return with_rs1 | rv_number(c) << 20 | rv_number((u32)immediate) << 27;
    case FORM_UNARY: return with_rs1;
    case FORM_ROUNDED: return with_rs1 | (u32)immediate << 12;
    case FORM_ATOMIC:
    case FORM_RESERVE: return with_rs1 | rv_number(c) << 20 | (u32)immediate << 25;
    case FORM_FENCE: return row->bits | (u32)immediate << 20;
    case FORM_READ: return with_rd;
    case FORM_SET_MODE: return with_rd | (u32)immediate << 15;
    default: return row->bits;
    }
}

/* The compressing functions return 0 where there is no short form. */

static bool is_popular(u32 unit) { return unit % BANK_SIZE < 8; }
static u32 small(u32 bits, u32 rd, i64 immediate) {
    return bits | rv_number(rd) << 7 | field(immediate, 5, 5, 12) | field(immediate, 4, 0, 2);
}
static u32 compressed_move(u32 to, u32 from) { return 0x8002 | rv_number(to) << 7 | rv_number(from) << 2; }

static u32 compress_addi(u32 a, u32 b, i64 n) {
    if (a == ZERO) return 0;
    if (b == ZERO) return fits_signed(n, 6) ? small(0x4001, a, n) : 0;
    if (!n) return compressed_move(a, b);
    if (a == b && fits_signed(n, 6)) return small(0x0001, a, n);
    if (b == SP && a == SP && n % 16 == 0 && fits_signed(n, 10))
        return 0x6101 | field(n, 9, 9, 12) | field(n, 4, 4, 6) | field(n, 6, 6, 5) | field(n, 8, 7, 3) |
               field(n, 5, 5, 2);
    if (b == SP && is_popular(a) && n % 4 == 0 && fits_unsigned((u64)n, 10))
        return field(n, 5, 4, 11) | field(n, 9, 6, 7) | field(n, 2, 2, 6) | field(n, 3, 3, 5) | a << 2;
    return 0;
}

static u32 compress_access(u32 funct3, u32 a, u32 base, i64 n) {
    bool is_word = funct3 % 4 == 2, is_store = funct3 >= 4;
    u32 size_log2 = is_word ? 2 : 3, bits = funct3 << 13;
    if (n & (i64)low_mask(size_log2)) return 0;
    if (base == SP && fits_unsigned((u64)n, size_log2 + 6)) {
        if (is_store) return bits | 2 | field(n, 5, size_log2, 7 + size_log2) | field(n, 8, 6, 7) | rv_number(a) << 2;
        if (a == ZERO) return 0;
        return bits | 2 | rv_number(a) << 7 | field(n, 5, 5, 12) | field(n, 4, size_log2, 2 + size_log2) |
               field(n, 8, 6, 2);
    }
    if (!is_popular(a) || !is_popular(base) || !fits_unsigned((u64)n, size_log2 + 5)) return 0;
    return bits | field(n, 5, 3, 10) | base << 7 | field(n, 2, 2, 6) | field(n, 7, 6, 5) | a % BANK_SIZE << 2;
}

static u32 compress_arithmetic(u32 bits, bool commutes, u32 a, u32 b, u32 c) {
    if (commutes && a == c) SWAP(b, c);
    return a == b && is_popular(a) && is_popular(c) ? bits | a << 7 | c << 2 : 0;
}

static u32 compress_in_place(u32 bits, u32 a, u32 b, i64 n) {
    return a == b && is_popular(a) ? bits | a << 7 | field(n, 5, 5, 12) | field(n, 4, 0, 2) : 0;
}

static u32 compress_add(u32 a, u32 b, u32 c) {
    if (a == c || c == ZERO) SWAP(b, c);
    if (a == ZERO || c == ZERO) return 0;
    return b == ZERO ? compressed_move(a, c) : a == b ? compressed_move(a, c) | 0x1000 : 0;
}

static u32 compress(u32 op, u32 a, u32 b, u32 c, i64 n) {
    switch (op) {
    case RV_ADDI: return compress_addi(a, b, n);
    case RV_ADDIW: return a == b && a != ZERO && fits_signed(n, 6) ? small(0x2001, a, n) : 0;
    case RV_LUI: return a != SP && a != ZERO && n && fits_signed(sign_extend((u64)n, 20), 6) ? small(0x6001, a, n) : 0;
    case RV_SLLI: return a == b && a != ZERO && n ? small(0x0002, a, n) : 0;
    case RV_SRLI: return n ? compress_in_place(0x8001, a, b, n) : 0;
    case RV_SRAI: return n ? compress_in_place(0x8401, a, b, n) : 0;
    case RV_ANDI: return fits_signed(n, 6) ? compress_in_place(0x8801, a, b, n) : 0;
    case RV_ADD: return compress_add(a, b, c);
    case RV_SUB: return compress_arithmetic(0x8c01, false, a, b, c);
    case RV_XOR: return compress_arithmetic(0x8c21, true, a, b, c);
    case RV_OR: return compress_arithmetic(0x8c41, true, a, b, c);
    case RV_AND: return compress_arithmetic(0x8c61, true, a, b, c);
    case RV_SUBW: return compress_arithmetic(0x9c01, false, a, b, c);
    case RV_ADDW: return compress_arithmetic(0x9c21, true, a, b, c);
    case RV_FLD: return compress_access(1, a, b, n);
    case RV_LW: return compress_access(2, a, b, n);
    case RV_LD: return compress_access(3, a, b, n);
    case RV_FSD: return compress_access(5, a, b, n);
    case RV_SW: return compress_access(6, a, b, n);
    case RV_SD: return compress_access(7, a, b, n);
    case RV_JALR: return !n && b != ZERO && (a == ZERO || a == RA) ? compressed_move(b, ZERO) | (a == RA) << 12 : 0;
    case RV_EBREAK: return 0x9002;
    default: return 0;
    }
}

static bool list_alias(Buffer *text, u32 op, u32 a, u32 b, i64 n) {
    if (op == RV_JALR && a == ZERO && b == RA && !n)
        buffer_text(text, "\tret\n");
    else if (op == RV_ADDI && b == ZERO)
        buffer_printf(text, "\tli\t%s, %" PRId64 "\n", rv_name(a), n);
    else if ((op == RV_ADDI || op == RV_ADDIW) && !n)
        buffer_printf(text, "\t%s\t%s, %s\n", op == RV_ADDI ? "mv" : "sext.w", rv_name(a), rv_name(b));
    else
        return false;
    return true;
}

static COLD void list(Buffer *text, u32 op, u32 a, u32 b, u32 c, i64 n) {
    static const char modes[][4] = {"rne", "rtz", "rdn", "rup", "rmm", "", "", "dyn"};
    static const char orders[][6] = {"", ".rl", ".aq", ".aqrl"}, accesses[][3] = {"", "w", "r", "rw"};
    if (list_alias(text, op, a, b, n)) return;
    const RvRow *row = &rv_rows[op];
    const char *first = rv_name(a), *second = rv_name(b), *third = rv_name(c);
    buffer_printf(text, "\t%s", row->name);
    switch (row->form) {
    case FORM_R: buffer_printf(text, "\t%s, %s, %s", first, second, third); break;
    case FORM_I: buffer_printf(text, "\t%s, %s, %" PRId64, first, second, n); break;
    case FORM_LOAD:
    case FORM_STORE: buffer_printf(text, "\t%s, %" PRId64 "(%s)", first, n, second); break;
    case FORM_SET_MODE:
    case FORM_U: buffer_printf(text, "\t%s, %" PRId64, first, n); break;
    case FORM_R4: buffer_printf(text, "\t%s, %s, %s, %s", first, second, third, rv_name((u32)n)); break;
    case FORM_UNARY: buffer_printf(text, "\t%s, %s", first, second); break;
    case FORM_ROUNDED: buffer_printf(text, "\t%s, %s, %s", first, second, modes[n]); break;
    case FORM_ATOMIC: buffer_printf(text, "%s\t%s, %s, (%s)", orders[n], first, third, second); break;
    case FORM_RESERVE: buffer_printf(text, "%s\t%s, (%s)", orders[n], first, second); break;
    case FORM_FENCE: buffer_printf(text, "\t%s, %s", accesses[n / 16], accesses[n % 16]); break;
    case FORM_READ: buffer_printf(text, "\t%s, vlenb", first); break;
    default: break;
    }
    buffer_byte(text, '\n');
}

void rv_put(Emitter *e, u32 op, u32 a, u32 b, u32 c, i64 immediate) {
    u32 half = compress(op, a, b, c, immediate);
    store_integer(buffer_room(&e->code, 4), half ? half : encode(op, a, b, c, immediate), 4, false);
    e->code.size += half ? 2 : 4;
    if (UNLIKELY(e->text)) list(e->text, op, a, b, c, immediate);
}

size_t rv_put_unlisted(Emitter *e, u32 op, u32 a, u32 b) {
    buffer_integer(&e->code, encode(op, a, b, ZERO, 0), 4, false);
    return e->code.size - 4;
}

void rv_put_constant(Emitter *e, u32 to, i64 value) {
    if (rv_fits(value)) {
        rv_put_i(e, RV_ADDI, to, ZERO, value);
        return;
    }
    Recipe recipe = rv_recipe(value);
    for (u32 i = 0; i < recipe.count; i++)
        rv_put_i(e, recipe.steps[i].op, to, i ? to : ZERO, recipe.steps[i].immediate);
}

void rv_put_add(Emitter *e, u32 to, u32 from, i64 amount) {
    enum { ALIGNED_STEP = 2032 };
    i64 step = amount < 0 ? -ALIGNED_STEP : ALIGNED_STEP;
    if (rv_fits(amount)) {
        if (amount || to != from) rv_put_i(e, RV_ADDI, to, from, amount);
    } else if (to != SP && rv_fits(amount - step)) {
        rv_put_i(e, RV_ADDI, to, from, step);
        rv_put_i(e, RV_ADDI, to, to, amount - step);
    } else {
        rv_put_constant(e, SCRATCH, amount);
        rv_put_r(e, RV_ADD, to, from, SCRATCH);
    }
}
