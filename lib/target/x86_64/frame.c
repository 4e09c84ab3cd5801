/* The frame, from high addresses to low:
 *
 *     stack arguments | return address | saved registers, RBP first | locals | arguments of calls
 *
 * With a frame pointer everything but the last is addressed from RBP, and dynamic allocas go above the last. */
#include "target/x86_64/emit.h"

enum { WORD = 8, STACK_ALIGN = 16, RED_ZONE = 128, LONG_EPILOGUE_POPS = 3 };

static const u8 dwarf_numbers[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};

/* Those other than a frame pointer. */
static u64 pushed_units(const Emitter *e) {
    return e->frame.saved.words[0] & ~(e->machine->needs_frame_pointer ? 1U << RBP : 0);
}

/* With the return address. */
static i32 pushed_bytes(const Emitter *e) {
    return WORD * (i32)(1 + e->machine->needs_frame_pointer + count_ones(pushed_units(e)));
}

static u32 outgoing_bytes(const MFunction *machine) { return (u32)align_up(machine->outgoing_size, STACK_ALIGN); }

void x86_lay_out_frame(Emitter *e) {
    const MFunction *machine = e->machine;
    Frame *frame = &e->frame;
    i32 pushed = pushed_bytes(e), outgoing = (i32)outgoing_bytes(machine);
    bool is_leaf = !machine->has_calls && !machine->moves_stack;
    i32 below = is_leaf && !frame->locals.fixed
                    ? 0
                    : (i32)align_up((u64)(pushed + outgoing + frame->locals.fixed), STACK_ALIGN) - pushed;
    bool fits_red_zone = is_leaf && below <= RED_ZONE && !(ir_own_symbol(e->job->fn)->flags & FN_NO_RED_ZONE);
    frame->size = fits_red_zone ? 0 : (u32)below;
    frame->incoming_offset = machine->needs_frame_pointer ? 2 * WORD : pushed + (i32)frame->size;
    frame->locals_offset = frame->incoming_offset - pushed - below + outgoing;
    if (memchr(machine->classes.items, CLASS_YMM, machine->classes.count)) frame->notes |= USES_YMM;
    frame->is_empty = pushed == WORD && !frame->size;
    frame->can_start_late = !machine->needs_frame_pointer && frame->size < PROBE_INTERVAL;
    frame->has_long_epilogue = count_ones(pushed_units(e)) >= LONG_EPILOGUE_POPS;
}

/* Lowers RSP a page at a time, touching each, until it is at `limit` or less than a page below. */
static void probe_down_to(Emitter *e, Unit limit) {
    static const MInst test = {.op = X86_BRANCH};
    Label again = emit_new_label(e);
    emit_label(e, again);
    PUT(e, .op = X86_TEST, .size = 8, .units = {RSP}, .memory = x86_at(RSP, 0));
    PUT(e, .op = X86_SUB_IMM, .size = 8, .units = {RSP}, .immediate = PROBE_INTERVAL);
    PUT(e, .op = X86_CMP, .size = 8, .units = {RSP, (u8)limit});
    emit_branch(e, (Branch){.test = &test, .target = again, .condition = CC_A});
    PUT(e, .op = X86_MOV, .size = 8, .units = {RSP, (u8)limit});
    PUT(e, .op = X86_TEST, .size = 8, .units = {RSP}, .memory = x86_at(RSP, 0));
}

static void align_for_arguments(Emitter *e, Unit unit) {
    if (e->machine->outgoing_align > STACK_ALIGN)
        PUT(e, .op = X86_AND_IMM, .size = 8, .units = {(u8)unit}, .immediate = -(i64)e->machine->outgoing_align);
}

void x86_emit_alloca(Emitter *e, Unit result, Unit size) {
    PUT(e, .op = X86_MOV, .size = 8, .units = {(u8)result, RSP});
    PUT(e, .op = X86_SUB, .size = 8, .units = {(u8)result, (u8)result, (u8)size});
    align_for_arguments(e, result);
    probe_down_to(e, result);
    if (e->machine->outgoing_size)
        PUT(e, .op = X86_ADD_IMM, .size = 8, .units = {(u8)result}, .immediate = outgoing_bytes(e->machine));
}

static void note_depth(Emitter *e, i64 depth) {
    if (!e->machine->needs_frame_pointer) emit_unwind(e, UNWIND_CFA_OFFSET, 0, depth);
}

static void allocate_locals(Emitter *e) {
    i64 depth = pushed_bytes(e) + (i64)e->frame.size;
    if (e->frame.size < PROBE_INTERVAL) {
        PUT(e, .op = X86_SUB_IMM, .size = 8, .units = {RSP}, .immediate = e->frame.size);
        note_depth(e, depth);
        return;
    }
    PUT(e, .op = X86_LEA, .size = 8, .units = {R11}, .memory = x86_at(RSP, -(i32)e->frame.size));
    if (!e->machine->needs_frame_pointer) emit_unwind(e, UNWIND_CFA, dwarf_numbers[R11], depth);
    probe_down_to(e, R11);
    if (!e->machine->needs_frame_pointer) emit_unwind(e, UNWIND_CFA_REGISTER, dwarf_numbers[RSP], 0);
}

static void describe_saved(Emitter *e, UnwindOp op) {
    i64 depth = e->machine->needs_frame_pointer ? 2 * WORD : WORD;
    for (u64 left = pushed_units(e); left; left &= left - 1)
        emit_unwind(e, op, dwarf_numbers[trailing_zeros(left)], op == UNWIND_SAVED ? -(depth += WORD) : 0);
}

void x86_prologue(Emitter *e) {
    i64 depth = WORD;
    if (e->machine->needs_frame_pointer) {
        PUT(e, .op = X86_PUSH, .units = {RBP});
        emit_unwind(e, UNWIND_CFA_OFFSET, 0, depth += WORD);
        emit_unwind(e, UNWIND_SAVED, dwarf_numbers[RBP], -depth);
        PUT(e, .op = X86_MOV, .size = 8, .units = {RBP, RSP});
        emit_unwind(e, UNWIND_CFA_REGISTER, dwarf_numbers[RBP], 0);
    }
    for (u64 left = pushed_units(e); left; left &= left - 1) {
        PUT(e, .op = X86_PUSH, .units = {(u8)trailing_zeros(left)});
        note_depth(e, depth += WORD);
    }
    if (e->frame.size) allocate_locals(e);
    align_for_arguments(e, RSP);
    describe_saved(e, UNWIND_SAVED);
}

void x86_epilogue(Emitter *e) {
    i32 depth = pushed_bytes(e);
    if (e->machine->moves_stack || e->machine->outgoing_align > STACK_ALIGN) {
        PUT(e, .op = X86_LEA, .size = 8, .units = {RSP}, .memory = x86_at(RBP, 2 * WORD - depth));
    } else if (e->frame.size) {
        PUT(e, .op = X86_ADD_IMM, .size = 8, .units = {RSP}, .immediate = e->frame.size);
        note_depth(e, depth);
    }
    for (u64 left = pushed_units(e); left; left ^= (u64)1 << log2_floor(left)) {
        PUT(e, .op = X86_POP, .units = {(u8)log2_floor(left)});
        note_depth(e, depth -= WORD);
    }
    if (!e->machine->needs_frame_pointer) return;
    PUT(e, .op = X86_POP, .units = {RBP});
    emit_unwind(e, UNWIND_CFA, dwarf_numbers[RSP], WORD);
}

void x86_describe_frame(Emitter *e, bool framed) {
    emit_unwind(e, UNWIND_CFA_OFFSET, 0, framed ? pushed_bytes(e) + (i64)e->frame.size : WORD);
    describe_saved(e, framed ? UNWIND_SAVED : UNWIND_RESTORED);
}
