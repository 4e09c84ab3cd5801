#include "obj/unwind.h"

#include <inttypes.h>

enum { LEB_BITS = 7, LEB_MORE = 0x80 };

void buffer_uleb128(Buffer *buffer, u64 value) {
    for (; !fits_unsigned(value, LEB_BITS); value >>= LEB_BITS) buffer_byte(buffer, (u8)value | LEB_MORE);
    buffer_byte(buffer, (u8)value);
}

void buffer_sleb128(Buffer *buffer, i64 value) {
    for (; !fits_signed(value, LEB_BITS); value >>= LEB_BITS) buffer_byte(buffer, (u8)value | LEB_MORE);
    buffer_byte(buffer, (u8)value & (LEB_MORE - 1));
}

enum { DW_CFA_DEF_CFA_EXPRESSION = 0x0f, DW_CFA_EXPRESSION = 0x10 };
enum { DW_OP_CONSTS = 0x11, DW_OP_MUL = 0x1e, DW_OP_PLUS = 0x22, DW_OP_BREGX = 0x92 };

static void push_register(Buffer *expression, u32 reg) {
    buffer_byte(expression, DW_OP_BREGX);
    buffer_uleb128(expression, reg);
    buffer_sleb128(expression, 0);
}

static void push_constant(Buffer *expression, i64 value) {
    buffer_byte(expression, DW_OP_CONSTS);
    buffer_sleb128(expression, value);
}

/* Ends an expression by adding the offset, and appends it to the start of a rule. */
static UnwindStep with_offset(Buffer *rule, Buffer *expression, ScaleRegister scale, Size offset) {
    push_constant(expression, offset.fixed);
    buffer_byte(expression, DW_OP_PLUS);
    push_constant(expression, offset.scaled / scale.per_vscale);
    push_register(expression, scale.reg);
    buffer_byte(expression, DW_OP_MUL);
    buffer_byte(expression, DW_OP_PLUS);
    Str operations = buffer_as_str(expression);
    buffer_uleb128(rule, operations.length);
    buffer_append(rule, operations.data, operations.length);
    Str bytes = buffer_as_str(rule);
    return (UnwindStep){.op = UNWIND_ESCAPE, .value = (i64)bytes.length, .escape = (const u8 *)bytes.data};
}

UnwindStep unwind_scalable_cfa(Arena *arena, ScaleRegister scale, u32 reg, Size offset) {
    if (!offset.scaled) return (UnwindStep){.op = UNWIND_CFA, .reg = (u16)reg, .value = offset.fixed};
    Buffer rule = buffer_make(arena), expression = buffer_make(arena);
    buffer_byte(&rule, DW_CFA_DEF_CFA_EXPRESSION);
    push_register(&expression, reg);
    return with_offset(&rule, &expression, scale, offset);
}

UnwindStep unwind_scalable_saved(Arena *arena, ScaleRegister scale, u32 reg, Size offset) {
    if (!offset.scaled) return (UnwindStep){.op = UNWIND_SAVED, .reg = (u16)reg, .value = offset.fixed};
    Buffer rule = buffer_make(arena), expression = buffer_make(arena); /* which starts with the CFA pushed */
    buffer_byte(&rule, DW_CFA_EXPRESSION);
    buffer_uleb128(&rule, reg);
    return with_offset(&rule, &expression, scale, offset);
}

static const struct {
    const char *name;
    bool has_register, has_value;
} directives[] = {
    [UNWIND_CFA] = {"def_cfa", true, true},
    [UNWIND_CFA_REGISTER] = {"def_cfa_register", true, false},
    [UNWIND_CFA_OFFSET] = {"def_cfa_offset", false, true},
    [UNWIND_SAVED] = {"offset", true, true},
    [UNWIND_COPIED] = {"register", true, true},
    [UNWIND_RESTORED] = {"restore", true, false},
    [UNWIND_REMEMBER] = {"remember_state", false, false},
    [UNWIND_RECALL] = {"restore_state", false, false},
    [UNWIND_ESCAPE] = {"escape", false, false},
};

void unwind_print_step(Buffer *listing, const UnwindStep *step) {
    bool has_register = directives[step->op].has_register;
    buffer_printf(listing, "\t.cfi_%s", directives[step->op].name);
    if (has_register) buffer_printf(listing, " %u", step->reg);
    if (directives[step->op].has_value) buffer_printf(listing, "%s %" PRId64, has_register ? "," : "", step->value);
    if (step->op == UNWIND_ESCAPE)
        for (i64 i = 0; i < step->value; i++) buffer_printf(listing, "%s 0x%02x", i ? "," : "", step->escape[i]);
    buffer_byte(listing, '\n');
}
