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
