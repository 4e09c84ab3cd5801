/* Prints names, numbers and constants. Any byte of a name that could mean something else is escaped. */
#include "text/lexer.h"
#include "text/printer.h"

#include "ir/gpu.h"

#include <stdarg.h>

static void print_decimal(Buffer *out, u64 value) {
    char digits[20];
    size_t start = sizeof digits;
    do digits[--start] = (char)('0' + value % 10);
    while (value /= 10);
    buffer_append(out, digits + start, sizeof digits - start);
}

static void print_signed(Buffer *out, i64 value) {
    if (value < 0) buffer_byte(out, '-');
    print_decimal(out, value < 0 ? -(u64)value : (u64)value);
}

static void print_hex(Buffer *out, u64 value, u32 digits) {
    while (digits--) buffer_byte(out, (u8) "0123456789ABCDEF"[value >> 4 * digits & 15]);
}

static void print_escaped(Buffer *out, Str text) {
    for (size_t i = 0; i < text.length; i++) {
        u8 byte = (u8)text.data[i];
        bool is_plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
        buffer_byte(out, is_plain ? byte : '\\');
        if (!is_plain) print_hex(out, byte, 2);
    }
}

void print_name(Printer *p, char sigil, Str name) {
    /* LLVM drops a first byte of 1, which also takes the special meaning from `llvm.`. */
    bool only_looks_intrinsic = str_starts_with(name, STR("llvm.")) && !is_nvvm_name(name);
    bool is_special = sigil == '@' && (str_starts_with(name, STR("\1")) || only_looks_intrinsic);
    bool is_plain = !is_special && name.length && !char_is_digit(name.data[0]);
    for (size_t i = 0; i < name.length; i++) is_plain &= char_is_name(name.data[i]);
    buffer_byte(p->out, (u8)sigil);
    if (!is_plain) buffer_text(p->out, is_special ? "\"\\01" : "\"");
    print_escaped(p->out, name);
    if (!is_plain) buffer_byte(p->out, '"');
}

/* The bits of the double that equals a float; a NaN keeps its payload. */
static u64 widen_float(u64 bits) {
    enum { FRACTION = 23, INFINITE = 0xff, MORE_BIAS = 1023 - 127 };
    u64 sign = bits >> 31 << 63, exponent = bits >> FRACTION & INFINITE, fraction = bits & low_mask(FRACTION);
    if (!exponent && !fraction) return sign;
    u32 shift = exponent ? 0 : FRACTION - log2_floor(fraction);
    exponent = exponent == INFINITE ? 0x7ff : MAX(exponent, 1U) + MORE_BIAS - shift;
    return sign | exponent << 52 | (fraction << shift & low_mask(FRACTION)) << (52 - FRACTION);
}

static void print_float(Buffer *out, Type type, const u64 *words) {
    buffer_text(out, type == TYPE_F16 ? "0xH" : type == TYPE_F80 ? "0xK" : type == TYPE_F128 ? "0xL" : "0x");
    if (type == TYPE_F80) print_hex(out, words[1], 4);
    print_hex(out, type == TYPE_F32 ? widen_float(words[0]) : words[0], type == TYPE_F16 ? 4 : 16);
    if (type == TYPE_F128) print_hex(out, words[1], 16);
}

static void print_integer(Buffer *out, u32 bits, const u64 *words) {
    u32 count = (bits + 63) / 64;
    while (count > 1 && !words[count - 1]) count--;
    if (bits == 1) {
        buffer_text(out, words[0] ? "true" : "false");
    } else if (bits <= 64) {
        print_signed(out, sign_extend(words[0], bits));
    } else if (count == 1) {
        print_decimal(out, words[0]);
    } else {
        buffer_text(out, "u0x");
        while (count--) print_hex(out, words[count], 16);
    }
}

void print_scalar(Printer *p, Type type, const u64 *words) {
    const TypeInfo *info = type_info(&p->module->types, type);
    if (info->kind == KIND_INT) {
        print_integer(p->out, info->bits, words);
    } else if (info->kind == KIND_FLOAT) {
        print_float(p->out, type, words);
    } else if (words[0]) {
        print(p, "inttoptr (i64 $i to $t)", (i64)words[0], type);
    } else {
        buffer_text(p->out, "null");
    }
}

static void print_lane(Printer *p, Ref ref, u32 lane) {
    const TypeInfo *info = ir_info_of(p->fn, ref);
    ArenaMark mark = arena_mark(&p->scratch);
    u64 few[2], *words = info->bits <= 128 ? few : arena_array(&p->scratch, u64, ir_lane_words(info));
    few[0] = few[1] = 0;
    for (u32 i = 0; i < ir_lane_words(info); i++) words[i] = ir_const_word(p->fn, ref, lane, i);
    if (info->kind == KIND_VECTOR) print(p, lane ? ", $t " : "$t ", info->element);
    print_scalar(p, info->element, words);
    arena_release(&p->scratch, mark);
}

static void print_constant(Printer *p, Ref ref) {
    const TypeInfo *info = ir_info_of(p->fn, ref);
    if (info->kind < KIND_VECTOR) {
        print_lane(p, ref, 0);
    } else if (ir_is_const_bits(p->fn, ref, 0)) {
        buffer_text(p->out, "zeroinitializer");
    } else {
        bool is_splat = ir_is_const(p->fn, ref) || info->scalable;
        buffer_text(p->out, is_splat ? "splat (" : "<");
        for (u32 lane = 0; lane < (is_splat ? 1 : info->count); lane++) print_lane(p, ref, lane);
        buffer_text(p->out, is_splat ? ")" : ">");
    }
}

static void print_numbered(Printer *p, const char *prefix, u32 number) {
    buffer_text(p->out, prefix);
    print_decimal(p->out, number);
}

static void print_value(Printer *p, Ref ref, bool with_type) {
    ref = ir_resolve(p->fn, ref);
    const Inst *inst = ir_inst(p->fn, ref);
    if (with_type) print(p, "$t ", inst->type);
    switch (inst->op) {
    case OP_CONST:
    case OP_WIDE: print_constant(p, ref); break;
    case OP_POISON:
    case OP_UNDEF: buffer_text(p->out, op_name(inst->op)); break;
    case OP_SYMBOL: print_name(p, '@', ir_symbol(p->module, inst->symbol)->name); break;
    default: print_numbered(p, "%v", ref);
    }
}

void print(Printer *p, const char *format, ...) {
    Buffer *out = p->out;
    va_list arguments;
    va_start(arguments, format);
    for (const char *at = format; *at; at++) {
        if (*at != '$') {
            buffer_byte(out, (u8)*at);
            continue;
        }
        switch (*++at) {
        case 's': buffer_text(out, va_arg(arguments, const char *)); break;
        case 'q':
            buffer_byte(out, '"');
            print_escaped(out, va_arg(arguments, Str));
            buffer_byte(out, '"');
            break;
        case 'u': print_decimal(out, va_arg(arguments, u32)); break;
        case 'i': print_signed(out, va_arg(arguments, i64)); break;
        case 't': type_print(&p->module->types, va_arg(arguments, Type), out); break;
        case 'T': type_print(&p->module->types, ir_type(p->fn, p->ref), out); break;
        case '@': print_name(p, '@', ir_symbol(p->module, va_arg(arguments, SymbolId))->name); break;
        case 'l': print_numbered(p, "%b", va_arg(arguments, Block)); break;
        case 'v':
        case 'V': print_value(p, va_arg(arguments, Ref), *at == 'V'); break;
        case '0':
        case '1':
        case '2': print_value(p, ir_arg(p->fn, p->ref, (u32)(*at - '0')), true); break;
        default:
            print_numbered(p, "%v", p->ref);
            if (*at != 'r') buffer_append(out, (char[]){'.', *at}, 2);
        }
    }
    va_end(arguments);
}
