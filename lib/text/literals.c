/* Reads numbers of any width, whatever the host's locale. */
#include "text/reader.h"

#include <stdio.h>
#include <stdlib.h>

enum { DOUBLE_FRACTION = 52, DOUBLE_BIAS = 1023, DOUBLE_INFINITE = 0x7ff, MAX_DECIMAL_DIGITS = 800 };

static void multiply_and_add(u64 *words, u32 count, u32 factor, u64 carry) {
    for (u32 i = 0; i < count; i++) {
        u64 low = (words[i] & UINT32_MAX) * factor + carry, high = (words[i] >> 32) * factor + (low >> 32);
        words[i] = high << 32 | (low & UINT32_MAX);
        carry = high >> 32;
    }
}

/* As in LLVM, a number that is too wide loses its high bits. */
static void read_integer(Lexer *in, u32 bits, u64 *words, u32 count) {
    bool is_negative = *in->at == '-', is_hex = *in->at == 'u';
    const char *end = in->at + (is_hex ? 3 : is_negative), *start = end;
    if (count == 1 && !is_hex) {
        for (; char_is_digit(*end); end++) words[0] = 10 * words[0] + (u64)(*end - '0');
    } else {
        u32 base = is_hex ? 16 : 10;
        for (; char_hex_value(*end) < base; end++) multiply_and_add(words, count, base, char_hex_value(*end));
    }
    if (end == start || char_is_name(*end)) lex_unexpected(in, "an integer");
    if (is_negative) {
        for (u32 i = 0; i < count; i++) words[i] = ~words[i];
        multiply_and_add(words, count, 1, 1);
    }
    words[count - 1] &= low_mask(bits - 64 * (count - 1));
    lex_move_to(in, end);
}

static u64 take_hex(const char **at, u32 most_digits) {
    u64 value = 0;
    for (; most_digits && char_hex_value(**at) < 16; most_digits--) value = value << 4 | char_hex_value(*(*at)++);
    return value;
}

/* Returns a double's bits. `strtod` is given no decimal point, the one thing that its locale changes. */
static u64 take_decimal(Lexer *in, const char **end) {
    char text[MAX_DECIMAL_DIGITS + 24];
    size_t length = 0;
    long exponent = 0;
    bool is_fraction = false;
    const char *at = in->at;
    if (*at == '-' || *at == '+') text[length++] = *at++;
    if (!char_is_digit(*at)) lex_unexpected(in, "a floating-point number");
    for (; char_is_digit(*at) || (*at == '.' && !is_fraction); at++) {
        if (length == MAX_DECIMAL_DIGITS) lex_fail(in, STATUS_UNSUPPORTED, "the number has too many digits");
        exponent -= is_fraction;
        is_fraction |= *at == '.';
        if (*at != '.') text[length++] = *at;
    }
    if (!is_fraction) lex_unexpected(in, "a floating-point number, with a decimal point");
    if ((*at | 0x20) == 'e') {
        long sign = at[1] == '-' ? -1 : 1, written = 0;
        for (at += at[1] == '-' || at[1] == '+' ? 2 : 1; char_is_digit(*at); at++)
            written = MIN(10 * written + (*at - '0'), 100000L);
        exponent += sign * written;
    }
    (void)snprintf(text + length, sizeof text - length, "e%ld", exponent);
    double value = strtod(text, NULL);
    u64 bits;
    memcpy(&bits, &value, sizeof bits);
    *end = at;
    return bits;
}

/* LLVM writes a float as the double of the same value. Done on the bits, so that a signalling NaN stays one. */
static u64 narrow(Lexer *in, u64 wide, u32 bits, u32 fraction_bits) {
    u32 infinite = (u32)low_mask(bits - 1 - fraction_bits), exponent = (u32)(wide >> DOUBLE_FRACTION) & DOUBLE_INFINITE;
    u64 sign = wide >> 63 << (bits - 1), fraction = wide & low_mask(DOUBLE_FRACTION);
    u32 dropped = DOUBLE_FRACTION - fraction_bits;
    if (!exponent && !fraction) return sign;
    i32 biased = (i32)exponent - DOUBLE_BIAS + (i32)infinite / 2;
    bool is_too_great = exponent != DOUBLE_INFINITE && biased >= (i32)infinite;
    if (exponent == DOUBLE_INFINITE) biased = (i32)infinite;
    if (biased <= 0) {
        fraction |= (u64)1 << DOUBLE_FRACTION;
        dropped += (u32)(1 - biased);
        biased = 0;
    }
    if (is_too_great || fraction & low_mask(dropped))
        lex_fail(in, STATUS_INVALID, "the number is not exactly a %s", bits == 16 ? "half" : "float");
    return sign | (u64)biased << fraction_bits | fraction >> dropped;
}

static void read_float(Lexer *in, Type type, u64 *words) {
    const char *end = in->at + 3;
    if (type == TYPE_F16 && lex_is_at(in, "0xH")) {
        words[0] = take_hex(&end, 4);
    } else if (type == TYPE_F80 && lex_is_at(in, "0xK")) {
        words[1] = take_hex(&end, 4);
        words[0] = take_hex(&end, 16);
    } else if (type == TYPE_F128 && lex_is_at(in, "0xL")) {
        words[0] = take_hex(&end, 16);
        words[1] = take_hex(&end, 16);
    } else if (type == TYPE_F80 || type == TYPE_F128) {
        lex_unexpected(in, type == TYPE_F80 ? "a number that starts with 0xK" : "a number that starts with 0xL");
    } else {
        end = in->at + 2;
        words[0] = lex_is_at(in, "0x") ? take_hex(&end, 16) : take_decimal(in, &end);
        if (type != TYPE_F64) words[0] = type == TYPE_F32 ? narrow(in, words[0], 32, 23) : narrow(in, words[0], 16, 10);
    }
    if (char_is_name(*end)) lex_unexpected(in, "a floating-point number of this type");
    lex_move_to(in, end);
}

bool read_literal(Reader *r, Type type, u64 *words) {
    Lexer *in = &r->in;
    const TypeInfo *info = info_of_type(r, type);
    u32 count = ir_lane_words(info);
    for (u32 i = 0; i < count; i++) words[i] = 0;
    if (char_is_digit(*in->at) || *in->at == '-' || *in->at == '+' || lex_is_at(in, "u0x")) {
        if (info->kind == KIND_INT) {
            read_integer(in, info->bits, words, count);
        } else if (info->kind == KIND_FLOAT) {
            read_float(in, type, words);
        } else {
            lex_fail(in, STATUS_INVALID, "a number cannot have the type %s", spelled(r, type));
        }
        return true;
    }
    if (type == TYPE_I1 && lex_accept_word(in, "true")) {
        words[0] = 1;
        return true;
    }
    return (info->kind == KIND_POINTER && lex_accept_word(in, "null")) ||
           (type == TYPE_I1 && lex_accept_word(in, "false")) || lex_accept_word(in, "zeroinitializer") ||
           lex_accept_word(in, "undef") || lex_accept_word(in, "poison");
}
