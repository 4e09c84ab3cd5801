/* Assembly text, from the syntax of each form. */
#include "target/aarch64/encode.h"

#include <elf.h>
#include <inttypes.h>

const char *a64_mnemonic(u32 op) {
    static const char mnemonics[][12] = {
#define X(id, mnemonic, ...) [A64_##id] = {mnemonic},
        A64_INSTRUCTIONS(X)
#undef X
    };
    return mnemonics[op];
}

const char *a64_syntax(FormId form) {
    static const char syntaxes[][28] = {
#define X(id, syntax, ...) syntax,
        A64_FORMS(X)
#undef X
    };
    return syntaxes[form];
}

static char size_letter(u32 size) { return "bhsdq"[log2_floor(size)]; }

static void print_integer_register(Buffer *out, u32 unit, u32 size) {
    char letter = size == 8 ? 'x' : 'w';
    if (unit == SP)
        buffer_text(out, size == 8 ? "sp" : "wsp");
    else if (unit == ZR)
        buffer_printf(out, "%czr", letter);
    else
        buffer_printf(out, "%c%u", letter, unit);
}

static void print_lanes(Buffer *out, u32 number, u32 size, bool is_full) {
    buffer_printf(out, "v%u.%u%c", number, (is_full ? 16 : 8) / size, size_letter(size));
}

static void print_scalable(Buffer *out, char bank, u32 number, u32 size) {
    buffer_printf(out, "%c%u.%c", bank, number, size_letter(size));
}

static void print_register(Buffer *out, const A64Inst *inst, char kind, u32 unit) {
    u32 number = unit & 31, size = inst->size, variant = inst->variant;
    switch (kind) {
    case 'r':
    case 'R': print_integer_register(out, unit, size); break;
    case 'w': print_integer_register(out, unit, 4); break;
    case 'x':
    case 'X': print_integer_register(out, unit, 8); break;
    case 'u': print_integer_register(out, unit, variant); break;
    case 'e': print_integer_register(out, unit, variant == UXTX ? size : 4); break;
    case 'f':
    case 'F':
    case 'd': buffer_printf(out, "%c%u", size_letter(kind == 'f' ? size : kind == 'F' ? variant : 8), number); break;
    case 'v': print_lanes(out, number, size, variant); break;
    case 'b': print_lanes(out, number, 1, variant); break;
    case 'l': print_lanes(out, number, 2 * size, true); break;
    case 'W': print_lanes(out, number, size, true); break;
    case 'V': print_scalable(out, 'v', number, size); break;
    case 'z':
    case 'p': print_scalable(out, kind, number, size); break;
    case 'Z': print_scalable(out, 'z', number, variant); break;
    case 'y': print_scalable(out, 'z', number, size / 2); break;
    case 'D': print_scalable(out, 'z', number, 8); break;
    case 'q': print_scalable(out, 'p', number, 1); break;
    case 'o': print_scalable(out, 'p', number, 2); break;
    case 'n':
    case 'g': buffer_printf(out, "%c%u", kind == 'n' ? 'z' : 'p', number); break;
    default:
        for (u32 i = 0; i < a64_list_length(inst->op); i++) {
            buffer_text(out, i ? ", " : "{");
            print_register(out, inst, kind == 'L' ? 'v' : 'z', unit + i);
        }
        buffer_byte(out, '}');
    }
}

static const char *relocation_prefix(u32 type) {
    switch (type) {
    case R_AARCH64_CALL26:
    case R_AARCH64_JUMP26:
    case R_AARCH64_ADR_PREL_PG_HI21: return "";
    case R_AARCH64_ADR_GOT_PAGE: return ":got:";
    case R_AARCH64_LD64_GOT_LO12_NC: return ":got_lo12:";
    case R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21: return ":gottprel:";
    case R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC: return ":gottprel_lo12:";
    case R_AARCH64_TLSDESC_ADR_PAGE21: return ":tlsdesc:";
    case R_AARCH64_TLSDESC_LD64_LO12:
    case R_AARCH64_TLSDESC_ADD_LO12: return ":tlsdesc_lo12:";
    default: return ":lo12:";
    }
}

static void print_immediate(const Emitter *e, const A64Inst *inst) {
    if (!inst->symbol) {
        buffer_printf(e->text, "#%" PRId64, inst->immediate);
        return;
    }
    buffer_text(e->text, relocation_prefix(inst->relocation));
    image_print_symbol(e->image, e->text, inst->symbol);
    if (inst->immediate) buffer_printf(e->text, "%+" PRId64, inst->immediate);
}

static void print_address_part(Buffer *out, const A64Inst *inst, u32 unit, u32 size) {
    print_register(out, inst, unit >= V0 ? 'D' : size == 8 ? 'x' : 'w', unit);
}

static void print_address(const Emitter *e, const A64Inst *inst) {
    Buffer *out = e->text;
    Addressing mode = inst->addressing;
    buffer_byte(out, '[');
    print_address_part(out, inst, inst->base, 8);
    if (mode >= BY_INDEX && mode <= BY_SIGNED_WORD) {
        buffer_text(out, ", ");
        print_address_part(out, inst, inst->index, mode == BY_INDEX ? 8 : 4);
        if (mode != BY_INDEX) buffer_text(out, mode == BY_SIGNED_WORD ? ", sxtw" : ", uxtw");
        if (inst->scale_log2) buffer_printf(out, "%s #%u", mode == BY_INDEX ? ", lsl" : "", inst->scale_log2);
    } else if (inst->immediate || inst->symbol || mode == THEN_STEP || mode == STEP_FIRST) {
        buffer_text(out, mode == THEN_STEP ? "], " : ", ");
        print_immediate(e, inst);
        if (mode == BY_LENGTHS) buffer_text(out, ", mul vl");
    }
    if (mode != THEN_STEP) buffer_text(out, mode == STEP_FIRST ? "]!" : "]");
}

static void print_target(const Emitter *e, const A64Inst *inst) {
    if (inst->symbol)
        print_immediate(e, inst);
    else if (inst->label)
        emit_print_label(e, inst->label);
    else
        buffer_printf(e->text, ".%+" PRId64, inst->immediate);
}

/* Every such value is a whole number of 128ths. */
static void print_float8(Buffer *out, u32 byte) {
    u32 parts = (16 + (byte & 15)) << ((byte >> 4 & 7) ^ 4);
    buffer_printf(out, "#%s%u.%07u", byte >> 7 ? "-" : "", parts / 128, parts % 128 * 78125);
}

static void print_detail(const Emitter *e, const A64Inst *inst, char kind) {
    static const char conditions[] = "eqnehslomiplvsvchilsgeltgtle", shifts[] = "lsllsrasrror";
    Buffer *out = e->text;
    u32 variant = inst->variant, value = (u32)inst->immediate;
    switch (kind) {
    case 'i': print_immediate(e, inst); break;
    case 'x': buffer_printf(out, "#0x%" PRIx64, (u64)inst->immediate & low_mask(8 * inst->size)); break;
    case 'd': buffer_printf(out, "%u", value); break;
    case 'v': buffer_printf(out, "%u", variant); break;
    case 'f': print_float8(out, value); break;
    case 'm': print_address(e, inst); break;
    case 'l': print_target(e, inst); break;
    case 'c': buffer_append(out, conditions + 2 * variant, 2); break;
    case 'n': buffer_printf(out, "#%u", value & 15); break;
    case '5': buffer_printf(out, "#%u", value >> 4); break;
    case 'e': buffer_printf(out, ", %cxt%c #%u", variant >= SXTB ? 's' : 'u', "bhwx"[variant % 4], value); break;
    case 's':
        if (value || variant) buffer_printf(out, ", %.3s #%u", shifts + 3 * variant, value);
        break;
    case 'w':
        if (variant) buffer_printf(out, ", lsl #%u", variant);
        break;
    case '2': buffer_text(out, variant ? "2" : ""); break;
    case 'b': buffer_text(out, inst->size == 1 ? "b" : inst->size == 2 ? "h" : ""); break;
    default: buffer_byte(out, (u8) "bhwd"[log2_floor(inst->size)]);
    }
}

static void print_syntax(const Emitter *e, const A64Inst *inst, const char *at) {
    if (*at) buffer_byte(e->text, '\t');
    for (; *at; at++) {
        if (*at == '%') {
            print_register(e->text, inst, at[1], inst->units[at[2] - '0']);
            at += 2;
        } else if (*at == '$') {
            print_detail(e, inst, *++at);
        } else {
            buffer_byte(e->text, (u8)*at);
        }
    }
}

void a64_list(const Emitter *e, const A64Inst *inst) {
    print_syntax(e, inst, a64_mnemonic(inst->op));
    print_syntax(e, inst, a64_syntax(a64_rows[inst->op].form));
    buffer_byte(e->text, '\n');
}
