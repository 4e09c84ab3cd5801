/* The frame, from high addresses to low:
 *
 *     stack arguments | the caller's save area | saved FPRs | locals | arguments of calls | save area for callees
 *
 * General registers are saved as one range, each at its own place in the caller's save area. A leaf provides none.
 * A frame pointer, R11, keeps the value that R15 had after the prologue; dynamic allocas go below the locals. */
#include "target/s390x/emit.h"

enum { PROBE_INTERVAL = 4096 }; /* the stack never grows further without being touched */
enum { STACK_POINTER = 15 };

typedef struct Range {
    u32 first, last; /* register numbers; empty if `last` is 0 */
} Range;

static u8 gpr_unit(u32 number) { return s390_numbers[number]; /* the order of units is its own inverse */ }
static u64 saved_floats(const Emitter *e) { return e->frame.saved.words[0] >> F0 << F0; }

/* Floats are numbered 0, 2, 4, 6, 1, 3, 5, 7, and likewise from 8. */
static u32 dwarf_number(u32 unit) {
    u32 number = s390_numbers[unit];
    return unit < F0 ? number : 16 + (number & 8) + (number & 1) * 4 + (number & 7) / 2;
}

/* Restoring R15 with the others pops the frame. */
static Range saved_range(const Emitter *e) {
    Range range = {STACK_POINTER, 0};
    for (u64 left = e->frame.saved.words[0] & low_mask(F0); left; left &= left - 1) {
        range.first = MIN(range.first, s390_numbers[trailing_zeros(left)]);
        range.last = MAX(range.last, s390_numbers[trailing_zeros(left)]);
    }
    if (range.last && e->frame.size) range.last = STACK_POINTER;
    return range;
}

void s390_lay_out_frame(Emitter *e) {
    const MFunction *machine = e->machine;
    Frame *frame = &e->frame;
    frame->saved.words[0] |= (u64)machine->has_calls << R14 | (u64)machine->needs_frame_pointer << R11;
    frame->locals_offset = machine->has_calls || machine->moves_stack ? SAVE_AREA + (i32)machine->outgoing_size : 0;
    frame->size = (u32)(frame->locals_offset + align_up((u64)frame->locals.fixed, WORD));
    frame->size += WORD * count_ones(saved_floats(e));
    frame->incoming_offset = (i32)frame->size + SAVE_AREA;
    frame->is_empty = !frame->size && !frame->saved.words[0];
    frame->can_start_late = !machine->needs_frame_pointer;
    frame->has_long_epilogue = count_ones(saved_floats(e)) > 1;
}

static void add(Emitter *e, u8 unit, i64 amount) {
    PUT(e, .op = fits_signed(amount, 16) ? S390_AGHI : S390_AGFI, .units = {unit}, .immediate = amount);
}

/* Lowers R15 to R0, touching each page on the way. */
static void probe_down(Emitter *e) {
    static const MInst test = {.op = S390_J};
    Label again = emit_new_label(e);
    emit_label(e, again);
    PUT(e, .op = S390_CG, .units = {R0}, .base = R15);
    add(e, R15, -PROBE_INTERVAL);
    PUT(e, .op = S390_CLGR, .units = {R15, R0});
    emit_branch(e, (Branch){.test = &test, .target = again, .condition = CC_HIGH});
    PUT(e, .op = S390_LGR, .units = {R15, R0});
    PUT(e, .op = S390_CG, .units = {R0}, .base = R15);
}

void s390_emit_alloca(Emitter *e, u8 result, u8 size) {
    PUT(e, .op = S390_SGRK, .units = {R0, R15, size});
    probe_down(e);
    s390_put_access(e, (S390Inst){.op = S390_LA, .units = {result}, .base = R15, .offset = e->frame.locals_offset});
}

static void allocate(Emitter *e) {
    if (e->frame.size < PROBE_INTERVAL) {
        add(e, R15, -(i64)e->frame.size);
        emit_unwind(e, UNWIND_CFA_OFFSET, 0, e->frame.incoming_offset);
        return;
    }
    PUT(e, .op = S390_LGR, .units = {R0, R15});
    add(e, R0, -(i64)e->frame.size);
    emit_unwind(e, UNWIND_CFA, 0, e->frame.incoming_offset);
    probe_down(e);
    emit_unwind(e, UNWIND_CFA_REGISTER, STACK_POINTER, 0);
}

static void describe_range(Emitter *e, UnwindOp op) {
    Range range = saved_range(e);
    for (u32 number = range.first; number <= range.last; number++)
        emit_unwind(e, op, number, op == UNWIND_SAVED ? (i64)WORD * number - SAVE_AREA : 0);
}

static void describe_floats(Emitter *e, UnwindOp op) {
    i64 offset = -SAVE_AREA;
    for (u64 left = saved_floats(e); left; left &= left - 1)
        emit_unwind(e, op, dwarf_number(trailing_zeros(left)), op == UNWIND_SAVED ? offset -= WORD : 0);
}

static void move_floats(Emitter *e, u16 op, u8 base) {
    i64 offset = e->frame.size;
    for (u64 left = saved_floats(e); left; left &= left - 1)
        s390_put_access(
            e, (S390Inst){.op = op, .units = {(u8)trailing_zeros(left)}, .base = base, .offset = offset -= WORD});
}

static void move_range(Emitter *e, u16 op, u8 base, i64 offset) {
    Range range = saved_range(e);
    PUT(e, .op = op, .units = {gpr_unit(range.first), gpr_unit(range.last)}, .base = base,
        .offset = offset + (i64)WORD * range.first);
}

void s390_prologue(Emitter *e) {
    if (saved_range(e).last) move_range(e, S390_STMG, R15, 0);
    describe_range(e, UNWIND_SAVED);
    if (e->frame.size) allocate(e);
    move_floats(e, S390_STD, R15);
    describe_floats(e, UNWIND_SAVED);
    if (!e->machine->needs_frame_pointer) return;
    PUT(e, .op = S390_LGR, .units = {R11, R15});
    emit_unwind(e, UNWIND_CFA_REGISTER, dwarf_number(R11), 0);
}

void s390_epilogue(Emitter *e) {
    u8 base = s390_frame_register(e);
    i64 offset = e->frame.size;
    move_floats(e, S390_LD, base);
    describe_floats(e, UNWIND_RESTORED);
    if (!saved_range(e).last || !fits_signed(offset + SAVE_AREA, LONG_REACH_BITS)) {
        add(e, base, offset);
        emit_unwind(e, UNWIND_CFA_OFFSET, 0, SAVE_AREA);
        offset = 0;
    }
    if (!saved_range(e).last) return;
    move_range(e, S390_LMG, base, offset);
    emit_unwind(e, UNWIND_CFA, STACK_POINTER, SAVE_AREA);
}

void s390_describe_frame(Emitter *e, bool framed) {
    emit_unwind(e, UNWIND_CFA_OFFSET, 0, framed ? e->frame.incoming_offset : SAVE_AREA);
    describe_range(e, framed ? UNWIND_SAVED : UNWIND_RESTORED);
    describe_floats(e, framed ? UNWIND_SAVED : UNWIND_RESTORED);
}
