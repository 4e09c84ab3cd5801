/* Instructions in AT&T syntax. */
#include "target/x86_64/encode.h"

#include <elf.h>
#include <inttypes.h>

const char *x86_condition_name(Condition condition) {
    static const char names[][3] = {"o", "no", "b", "ae", "e", "ne", "be", "a",
                                    "s", "ns", "p", "np", "l", "ge", "le", "g"};
    return names[condition];
}

static void list_register(Buffer *text, u32 unit, Width width, u32 size) {
    static const char stems[][3] = {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"};
    static const char numbered_suffixes[][2] = {"b", "w", "d", ""}, prefixes[][2] = {"", "", "e", "r"};
    u32 size_log2 = width == SIZED ? log2_floor(size) : (u32)width - W8;
    if (unit >= XMM0)
        buffer_printf(text, "%%%cmm%u", width == VECTOR && size == 32 ? 'y' : 'x', unit - XMM0);
    else if (unit >= R8)
        buffer_printf(text, "%%r%u%s", unit, numbered_suffixes[size_log2]);
    else if (size_log2)
        buffer_printf(text, "%%%s%s", prefixes[size_log2], stems[unit]);
    else
        buffer_printf(text, "%%%.*sl", unit < RSP ? 1 : 2, stems[unit]);
}

static const char *relocation_suffix(u32 relocation) {
    switch (relocation) {
    case R_X86_64_GOTPCREL: return "@GOTPCREL";
    case R_X86_64_GOTTPOFF: return "@GOTTPOFF";
    case R_X86_64_TLSGD: return "@TLSGD";
    default: return "";
    }
}

static void list_memory(const Emitter *e, const X86Memory *memory) {
    Buffer *text = e->text;
    if (memory->in_thread) buffer_text(text, "%fs:");
    if (memory->symbol || memory->label) {
        if (memory->symbol)
            image_print_symbol(e->image, text, memory->symbol);
        else
            emit_print_label(e, memory->label);
        buffer_text(text, relocation_suffix(memory->relocation));
        if (memory->offset) buffer_printf(text, "%+d", memory->offset);
        buffer_text(text, "(%rip)");
        return;
    }
    if (memory->offset || memory->base == NO_REGISTER) buffer_printf(text, "%d", memory->offset);
    if (memory->base == NO_REGISTER && memory->index == NO_REGISTER) return;
    buffer_byte(text, '(');
    if (memory->base != NO_REGISTER) list_register(text, memory->base, W64, 8);
    if (memory->index != NO_REGISTER) {
        buffer_byte(text, ',');
        list_register(text, memory->index, W64, 8);
        buffer_printf(text, ",%u", 1U << memory->scale_log2);
    }
    buffer_byte(text, ')');
}

static void list_name(Buffer *text, const X86Inst *inst, bool has_vex) {
    static const char *const names[X86_FIRST_PSEUDO] = {
#define X(id, name, ...) [X86_##id] = (name),
        X86_INSTRUCTIONS(X)
#undef X
    };
    u32 traits = x86_rows[inst->op].traits;
    buffer_printf(text, "\t%s%s%s", traits & LOCKED ? "lock " : "", has_vex && traits & SSE ? "v" : "",
                  names[inst->op]);
    if (traits & WITH_CC) buffer_text(text, x86_condition_name(inst->condition));
    if (traits & SUFFIXED) buffer_byte(text, (u8) "bwlq"[log2_floor(inst->size)]);
}

void x86_list(const Emitter *e, const X86Inst *inst, bool has_vex) {
    /* The fields of each Form, sources first. */
    static const char orders[][4] = {[FORM_O] = "m",       [FORM_M] = "m",     [FORM_RM] = "mr",  [FORM_RVM] = "mvr",
                                     [FORM_RMV] = "vmr",   [FORM_VM] = "mv",   [FORM_MR] = "rm",  [FORM_STORE] = "rm",
                                     [FORM_FUSED] = "mvr", [FORM_TEST] = "rm", [FORM_MVR] = "rvm"};
    const X86Row *row = &x86_rows[inst->op];
    X86Fields fields = x86_fields[row->form];
    Buffer *text = e->text;
    list_name(text, inst, has_vex);
    const char *separator = row->traits & INDIRECT ? "\t*" : row->traits & BY_CL ? "\t%cl, " : "\t";
    if (row->traits & (IMM | IMM8 | IMM64)) {
        buffer_printf(text, "\t$%" PRId64, inst->immediate);
        separator = ", ";
    }
    if (row->traits & IS4) {
        buffer_byte(text, '\t');
        list_register(text, inst->units[3], row->reg_width, inst->size);
        separator = ", ";
    }
    for (const char *field = orders[row->form]; *field; field++) {
        if (*field == 'v' && !has_vex) continue;
        buffer_text(text, separator);
        separator = ", ";
        if (*field != 'm')
            list_register(text, inst->units[*field == 'r' ? fields.reg : fields.extra], row->reg_width, inst->size);
        else if (inst->memory.present)
            list_memory(e, &inst->memory);
        else
            list_register(text, inst->units[fields.rm], row->rm_width, inst->size);
    }
    buffer_byte(text, '\n');
}

void x86_list_branch(const Emitter *e, const char *name, Label target) {
    buffer_printf(e->text, "\tj%s\t", name);
    if (target)
        emit_print_label(e, target);
    else
        buffer_text(e->text, "1f");
    buffer_byte(e->text, '\n');
}
