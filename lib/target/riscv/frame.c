/* The frame, from high addresses to low:
 *
 *     stack arguments | unnamed register arguments | ra, s0, saved registers | vectors | locals | arguments of calls
 *
 * "Vectors" is the part that scales: saved vector registers, then slots. With dynamic allocas, which go above the last
 * part, the locals come before the vectors, so that either way they are at fixed offsets from a register. */
#include "target/riscv/emit.h"

enum {
    PAGE = 4096,
    LARGEST_STEP = 2032,
    LONG_EPILOGUE_LOADS = 3,
    VLENB = 8,            /* per vscale */
    UNPROBED_VSCALE = 16, /* frames are probed as if vectors were this long */
    DWARF_V0 = 96,
};

static const ScaleRegister scale_register = {7202, VLENB};

static u32 dwarf_number(u32 unit) { return rv_number(unit) + (unit >= V8 ? DWARF_V0 : unit & BANK_SIZE); }
static bool has_frame_pointer(const Emitter *e) { return e->machine->needs_frame_pointer; }
static i64 outgoing_bytes(const Emitter *e) { return (i64)align_up(e->machine->outgoing_size, STACK_ALIGN); }
static i64 saved_vector_bytes(const Emitter *e) { return VLENB * (i64)count_ones(e->frame.saved.words[1]); }

static i64 unnamed_bytes(const Emitter *e) {
    return ir_signature(e->job->module, e->job->fn->signature)->variadic ? WORD * ARGUMENT_REGISTERS : 0;
}

static i64 top_bytes(const Emitter *e) {
    return unnamed_bytes(e) + (i64)align_up(WORD * (u64)count_ones(e->frame.saved.words[0]), STACK_ALIGN);
}

/* A vector register has at least 16 bytes, so whole ones keep the stack aligned. */
static i64 scaled_bytes(const Emitter *e) {
    return (i64)align_up((u64)e->frame.locals.scaled, VLENB) + saved_vector_bytes(e);
}

/* The part that is allocated before the registers are saved. */
static i64 first_step(const Emitter *e) { return e->frame.size <= LARGEST_STEP ? e->frame.size : top_bytes(e); }
static Size second_step(const Emitter *e) { return (Size){e->frame.size - first_step(e), scaled_bytes(e)}; }
static bool needs_probes(Size size) { return size.fixed + UNPROBED_VSCALE * size.scaled >= PAGE; }

static bool loses_vectors(const MFunction *machine) {
    vec_each (inst, &machine->insts)
        if (inst->clobbers == CLOBBERS_CALL) return true;
    return false;
}

void rv_lay_out_frame(Emitter *e) {
    Frame *frame = &e->frame;
    if (e->machine->has_calls || has_frame_pointer(e)) frame->saved.words[0] |= 1 << RA;
    if (has_frame_pointer(e)) frame->saved.words[0] |= 1 << FP;
    if (e->machine->callee_saved.words[1] && loses_vectors(e->machine)) frame->saved.words[1] = SAVED_VECTORS;
    i64 locals = (i64)align_up((u64)frame->locals.fixed, STACK_ALIGN);
    frame->size = (u32)(top_bytes(e) + locals + outgoing_bytes(e));
    frame->locals_offset =
        (i32)(e->machine->moves_stack ? unnamed_bytes(e) - top_bytes(e) - locals : outgoing_bytes(e));
    frame->is_empty = !frame->size && !scaled_bytes(e) && !e->machine->moves_stack;
    frame->can_start_late = !has_frame_pointer(e) && !needs_probes(second_step(e));
    frame->has_long_epilogue = count_ones(frame->saved.words[0]) >= LONG_EPILOGUE_LOADS;
}

/* The lowest address of the part that scales. */
static FramePlace vectors_place(const Emitter *e) {
    if (e->machine->moves_stack) return (FramePlace){FP, {e->frame.locals_offset, -scaled_bytes(e)}};
    return (FramePlace){SP, {e->frame.size - top_bytes(e), 0}};
}

FramePlace rv_frame_place(const Emitter *e, const MInst *inst) {
    FramePlace place = {SP, {0, 0}};
    if (inst->anchor_kind == ANCHOR_INCOMING) {
        place = has_frame_pointer(e) ? (FramePlace){FP, {unnamed_bytes(e), 0}}
                                     : (FramePlace){SP, {e->frame.size, scaled_bytes(e)}};
    } else if (inst->anchor_kind == ANCHOR_SLOT) {
        const Slot *slot = &e->machine->slots.items[inst->anchor];
        place = slot->size.scaled ? vectors_place(e)
                                  : (FramePlace){e->machine->moves_stack ? FP : SP, {e->frame.locals_offset, 0}};
        place.offset.fixed += slot->offset.fixed;
        place.offset.scaled += slot->offset.scaled;
    }
    place.offset.fixed += inst->offset;
    return place;
}

void rv_put_scaled(Emitter *e, u32 to, i64 scaled) {
    u32 zeros = trailing_zeros((u64)scaled), unit_log2 = log2_floor(VLENB),
        spare = to == SCRATCH ? VECTOR_SCRATCH : SCRATCH;
    rv_put_r(e, RV_VLENB, to, ZERO, ZERO);
    if (zeros < unit_log2) rv_put_i(e, RV_SRLI, to, to, unit_log2 - zeros);
    if (scaled >> zeros != 1) {
        rv_put_constant(e, spare, scaled >> MIN(zeros, unit_log2));
        rv_put_r(e, RV_MUL, to, to, spare);
    } else if (zeros > unit_log2) {
        rv_put_i(e, RV_SLLI, to, to, zeros - unit_log2);
    }
}

void rv_put_address(Emitter *e, u32 to, FramePlace place) {
    i64 scaled = place.offset.scaled;
    if (scaled) {
        rv_put_scaled(e, VECTOR_SCRATCH, scaled < 0 ? -scaled : scaled);
        u32 sum = place.offset.fixed ? VECTOR_SCRATCH : to;
        rv_put_r(e, scaled < 0 ? RV_SUB : RV_ADD, sum, place.base, VECTOR_SCRATCH);
        place.base = sum;
    }
    rv_put_add(e, to, place.base, place.offset.fixed);
}

/* Lowers SP a page at a time, touching each, until it is at `limit`. */
static void probe_down_to(Emitter *e, u32 limit) {
    rv_put_constant(e, SCRATCH, PAGE);
    size_t again = rv_begin_repeat(e);
    rv_put_i(e, RV_LB, ZERO, SP, 0);
    rv_put_r(e, RV_SUB, SP, SP, SCRATCH);
    rv_end_repeat(e, again, (Test){CC_LTU, limit, SP});
    rv_put_move(e, SP, limit);
    rv_put_i(e, RV_LB, ZERO, SP, 0);
}

void rv_emit_alloca(Emitter *e, u32 result, u32 size) {
    rv_put_r(e, RV_SUB, result, SP, size);
    probe_down_to(e, result);
    rv_put_add(e, result, result, outgoing_bytes(e));
}

static void describe_cfa(Emitter *e, u32 base, Size offset) {
    emit_unwind_step(e, unwind_scalable_cfa(e->arena, scale_register, dwarf_number(base), offset));
}

static void describe_whole_frame(Emitter *e, u32 base) {
    if (!has_frame_pointer(e)) describe_cfa(e, base, (Size){e->frame.size, scaled_bytes(e)});
}

typedef enum Errand { SAVE, RESTORE, DESCRIBE, FORGET } Errand;

static void do_scalar(Emitter *e, Errand errand, u32 unit, i64 offset) {
    if (errand == SAVE) rv_put_i(e, unit < FS0 ? RV_SD : RV_FSD, unit, SP, first_step(e) + offset);
    if (errand == RESTORE) rv_put_i(e, unit < FS0 ? RV_LD : RV_FLD, unit, SP, first_step(e) + offset);
    if (errand == DESCRIBE) emit_unwind(e, UNWIND_SAVED, dwarf_number(unit), offset);
    if (errand == FORGET) emit_unwind(e, UNWIND_RESTORED, dwarf_number(unit), 0);
}

static void for_saved_scalars(Emitter *e, Errand errand) {
    u64 saved = e->frame.saved.words[0];
    i64 offset = -unnamed_bytes(e);
    if (saved >> RA & 1) do_scalar(e, errand, RA, offset -= WORD);
    for (u64 left = saved & ~((u64)1 << RA); left; left &= left - 1)
        do_scalar(e, errand, trailing_zeros(left), offset -= WORD);
}

static Size from_cfa(const Emitter *e, FramePlace place) {
    if (place.base == FP) return (Size){place.offset.fixed - unnamed_bytes(e), place.offset.scaled};
    return (Size){place.offset.fixed - e->frame.size, place.offset.scaled - scaled_bytes(e)};
}

static void for_saved_vectors(Emitter *e, Errand errand) {
    FramePlace place = vectors_place(e);
    place.offset.scaled += scaled_bytes(e) - saved_vector_bytes(e);
    for (u64 left = e->frame.saved.words[1]; left;) {
        u32 low = trailing_zeros(left), first = V8 + low;
        u32 count = errand <= RESTORE ? trailing_zeros(~(left >> low)) : 1;
        left &= ~(low_mask(count) << low);
        if (errand <= RESTORE) rvv_put_transfer(e, errand == SAVE, first, count, place);
        if (errand == FORGET) emit_unwind(e, UNWIND_RESTORED, dwarf_number(first), 0);
        if (errand == DESCRIBE)
            emit_unwind_step(e,
                             unwind_scalable_saved(e->arena, scale_register, dwarf_number(first), from_cfa(e, place)));
        place.offset.scaled += (i64)VLENB * count;
    }
}

static void take_second_step(Emitter *e) {
    Size step = second_step(e);
    if (!step.fixed && !step.scaled) return;
    FramePlace bottom = {SP, {-step.fixed, -step.scaled}};
    if (needs_probes(step)) {
        rv_put_address(e, T0, bottom);
        describe_whole_frame(e, T0);
        probe_down_to(e, T0);
    } else {
        rv_put_address(e, SP, bottom);
    }
    describe_whole_frame(e, SP);
}

void rv_prologue(Emitter *e) {
    i64 first = first_step(e);
    rv_put_add(e, SP, SP, -first);
    if (first) emit_unwind(e, UNWIND_CFA_OFFSET, 0, first);
    for_saved_scalars(e, SAVE);
    for_saved_scalars(e, DESCRIBE);
    if (has_frame_pointer(e)) {
        rv_put_add(e, FP, SP, first - unnamed_bytes(e));
        describe_cfa(e, FP, (Size){unnamed_bytes(e), 0});
    }
    take_second_step(e);
    for_saved_vectors(e, SAVE);
    for_saved_vectors(e, DESCRIBE);
}

void rv_epilogue(Emitter *e) {
    i64 first = first_step(e);
    Size second = second_step(e);
    for_saved_vectors(e, RESTORE);
    for_saved_vectors(e, FORGET);
    rv_put_address(
        e, SP, e->machine->moves_stack ? (FramePlace){FP, {unnamed_bytes(e) - first, 0}} : (FramePlace){SP, second});
    if (has_frame_pointer(e) || second.fixed || second.scaled) describe_cfa(e, SP, (Size){first, 0});
    for_saved_scalars(e, RESTORE);
    rv_put_add(e, SP, SP, first);
    emit_unwind(e, UNWIND_CFA_OFFSET, 0, 0);
    for_saved_scalars(e, FORGET);
}

void rv_describe_frame(Emitter *e, bool framed) {
    describe_cfa(e, SP, framed ? (Size){e->frame.size, scaled_bytes(e)} : (Size){0, 0});
    for_saved_scalars(e, framed ? DESCRIBE : FORGET);
    for_saved_vectors(e, framed ? DESCRIBE : FORGET);
}
