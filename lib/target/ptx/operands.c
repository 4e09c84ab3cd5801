/* Registers, immediates and addresses, and the formatting of a line. */
#include "target/ptx/writer.h"

#include <inttypes.h>
#include <stdarg.h>

static const struct {
    char prefix[3], type[5];
    u8 bits;
} kinds[REG_KINDS] = {{"%p", "pred", 1}, {"%h", "b16", 16}, {"%r", "b32", 32}, {"%d", "b64", 64}};

RegisterKind ptx_kind_of(const Function *fn, Type type) {
    if (type == TYPE_I1) return REG_PREDICATE;
    return type == TYPE_F16 ? REG_16 : ir_info(fn, type)->bits > 32 ? REG_64 : REG_32;
}

Reg ptx_new_register(Writer *w, RegisterKind kind) { return ++w->register_counts[kind] * REG_KINDS + kind; }

void ptx_declare_registers(const Writer *w, Buffer *out) {
    for (RegisterKind kind = 0; kind < REG_KINDS; kind++)
        if (w->register_counts[kind])
            buffer_printf(out, "\t.reg .%s %s<%u>;\n", kinds[kind].type, kinds[kind].prefix,
                          w->register_counts[kind] + 1);
}

static void put_number(Buffer *out, u64 number) {
    char digits[20];
    size_t at = sizeof digits;
    do digits[--at] = (char)('0' + number % 10);
    while (number /= 10);
    buffer_append(out, digits + at, sizeof digits - at);
}

static void put_signed(Buffer *out, i64 number) {
    if (number < 0) buffer_byte(out, '-');
    put_number(out, number < 0 ? -(u64)number : (u64)number);
}

static void put_register(Buffer *out, Reg reg) {
    buffer_append(out, kinds[reg % REG_KINDS].prefix, 2);
    put_number(out, reg / REG_KINDS);
}

static bool is_constant(Op op) { return op == OP_CONST || op == OP_POISON || op == OP_UNDEF; }

static void put_constant(Buffer *out, const Function *fn, Ref value) {
    u64 bits = ir_is_const(fn, value) ? ir_const_bits(fn, value) : 0;
    switch (ir_type(fn, value)) {
    case TYPE_I1:
    case TYPE_F16: put_number(out, bits); break;
    case TYPE_F32: buffer_printf(out, "0f%08" PRIX64, bits); break;
    case TYPE_F64: buffer_printf(out, "0d%016" PRIX64, bits); break;
    default: put_signed(out, sign_extend(bits, ir_bits(fn, value)));
    }
}

/* Where the memory lies that a floating value stands for; SPACE_GENERIC if it is no such value. */
static u32 home_of(const Function *fn, Ref ref) {
    const Inst *inst = ir_inst(fn, ref);
    if (inst->op == OP_SYMBOL) {
        const Symbol *symbol = ir_symbol(fn->module, inst->symbol);
        return symbol->kind == SYMBOL_VARIABLE ? gpu_home_of(symbol) : SPACE_GENERIC;
    }
    bool is_copy =
        inst->op == OP_PARAM && ir_signature(fn->module, fn->signature)->params[inst->index].flags & PARAM_BYVAL;
    return is_copy || inst->op == OP_SLOT ? SPACE_LOCAL : SPACE_GENERIC;
}

Ref ptx_named_object(const Writer *w, Ref pointer) {
    u32 space = ir_info_of(w->fn, pointer)->address_space;
    Ref object = ir_op(w->fn, pointer) == OP_SPACE_CAST ? ir_arg(w->fn, pointer, 0) : pointer;
    return space && (space == home_of(w->fn, object) || (space == SPACE_PARAM && object != pointer)) ? object : 0;
}

static void put_name(Writer *w, Buffer *out, Ref object) {
    const Inst *inst = ir_inst(w->fn, object);
    if (inst->op == OP_SYMBOL) {
        ptx_name(w->program, out, inst->symbol);
        return;
    }
    w->values[object].is_needed = true;
    buffer_text(out, inst->op == OP_SLOT ? "$s" : "$p");
    put_number(out, inst->op == OP_SLOT ? object : w->values[object].declared);
}

Reg ptx_register(Writer *w, Ref value) {
    const Function *fn = w->fn;
    u32 home = ir_inst(fn, value)->block ? SPACE_GENERIC : home_of(fn, value);
    w->values[value].is_needed = true;
    if (w->values[value].reg) return w->values[value].reg;

    RegisterKind kind = ptx_kind_of(fn, ir_type(fn, value));
    Reg reg = ptx_new_register(w, kind);
    Buffer *out = &w->text;
    bool is_converted = home && ir_type(fn, value) == TYPE_PTR;
    if (is_converted && ir_op(fn, value) != OP_PARAM)
        buffer_printf(out, "\tcvta%s.u64 ", ptx_space_name(fn->module, home, w->inst->loc));
    else
        buffer_printf(out, "\tmov.%s ", is_constant(ir_op(fn, value)) ? kinds[kind].type : "u64");
    put_register(out, reg);
    buffer_text(out, ", ");
    is_constant(ir_op(fn, value)) ? put_constant(out, fn, value) : put_name(w, out, value);
    buffer_text(out, ";\n");
    if (is_converted && ir_op(fn, value) == OP_PARAM)
        buffer_printf(out, "\tcvta.local.u64 %%d%u, %%d%u;\n", reg / REG_KINDS, reg / REG_KINDS);
    return reg;
}

static void put_operand(Writer *w, Ref value) {
    if (is_constant(ir_op(w->fn, value)) && ptx_kind_of(w->fn, ir_type(w->fn, value)) >= REG_32)
        put_constant(&w->line, w->fn, value);
    else
        put_register(&w->line, ptx_register(w, value));
}

static void put_address(Writer *w, Ref pointer) {
    Ref base = ptx_base(w, pointer), object = ptx_named_object(w, base);
    /* Only its address makes a parameter local. */
    if (ir_op(w->fn, object) == OP_PARAM && ir_info_of(w->fn, base)->address_space != SPACE_PARAM) object = 0;
    buffer_byte(&w->line, '[');
    object ? put_name(w, &w->line, object) : put_register(&w->line, ptx_register(w, base));
    if (w->values[pointer].offset) buffer_byte(&w->line, '+'), put_signed(&w->line, w->values[pointer].offset);
    buffer_byte(&w->line, ']');
}

static void put_formatted(Writer *w, const char *format, va_list arguments) {
    Buffer *out = &w->line;
    for (const char *at = format; *at; at++) {
        if (*at != '#') {
            buffer_byte(out, (u8)*at);
            continue;
        }
        switch (*++at) {
        case 'd': put_register(out, w->values[w->ref].reg); break;
        case 'w': put_number(out, kinds[ptx_kind_of(w->fn, w->inst->type)].bits); break;
        case 'W': put_number(out, kinds[ptx_kind_of(w->fn, ir_type(w->fn, w->inst->args[0]))].bits); break;
        case 'v': put_operand(w, va_arg(arguments, Ref)); break;
        case 'r': put_register(out, va_arg(arguments, Reg)); break;
        case 'a': put_address(w, va_arg(arguments, Ref)); break;
        case 'n': put_name(w, out, va_arg(arguments, Ref)); break;
        case 's': buffer_text(out, va_arg(arguments, const char *)); break;
        case 'u': put_number(out, va_arg(arguments, u32)); break;
        default: put_operand(w, w->inst->args[*at - '0']);
        }
    }
}

void ptx_put(Writer *w, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    put_formatted(w, format, arguments);
    va_end(arguments);
}

void ptx_line(Writer *w, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    put_formatted(w, format, arguments);
    va_end(arguments);
    buffer_byte(&w->text, '\t');
    buffer_append(&w->text, w->line.bytes, w->line.size);
    buffer_append(&w->text, ";\n", 2);
    w->line.size = 0;
}
