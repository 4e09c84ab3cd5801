/* The frame, from high addresses to low:
 *
 *     stack arguments | locals | saved registers | saved SVE registers | scalable locals | allocas | arguments of calls
 *
 * The frame record is the lowest of the saved registers, so one instruction can make room and store it. Everything
 * fixed lies at a positive offset from it, and everything scalable at a negative one. `Frame.size` is the part above.
 */
#include "base/bitset.h"
#include "target/aarch64/emit.h"

enum { WORD = 8, STACK_ALIGN = 16, VECTOR_BYTES = 16, PREDICATE_BYTES = 2, LARGEST_SVE_VSCALE = 16 };
enum { PROBE_INTERVAL = 4096, UNPROBED_LIMIT = 3072, MAX_SAVED = 20, LONG_EPILOGUE_BYTES = 64 };
enum { DWARF_VG = 46, DWARF_V0 = 64 };

/* In the order of their addresses. */
typedef struct Saved {
    u8 units[MAX_SAVED];
    u32 count;
} Saved;

static bool has_record(const Emitter *e) { return e->frame.notes & HAS_FRAME_RECORD; }
static u64 saved_vectors(const Emitter *e) {
    return e->frame.notes & KEEPS_SVE_REGISTERS ? e->frame.saved.words[0] & SVE_SAVED_VECTORS : 0;
}
static u64 saved_predicates(const Emitter *e) { return e->frame.saved.words[P0 / 64]; }
static i64 outgoing_bytes(const Emitter *e) { return (i64)align_up(e->machine->outgoing_size, STACK_ALIGN); }

static i64 predicate_save_bytes(const Emitter *e) {
    return (i64)align_up((u64)PREDICATE_BYTES * count_ones(saved_predicates(e)), VECTOR_BYTES);
}

/* Per vscale. */
static i64 scalable_bytes(const Emitter *e) {
    return predicate_save_bytes(e) + (i64)VECTOR_BYTES * count_ones(saved_vectors(e)) +
           (i64)align_up((u64)e->frame.locals.scaled, VECTOR_BYTES);
}

static Saved saved_units(const Emitter *e) {
    Saved saved = {0};
    if (has_record(e)) saved.units[saved.count++] = FP;
    if (has_record(e) || e->machine->has_calls || bitset_has(e->frame.saved.words, LR)) saved.units[saved.count++] = LR;
    for (u64 left = e->frame.saved.words[0] & ~saved_vectors(e) & ~((u64)1 << LR); left; left &= left - 1)
        saved.units[saved.count++] = (u8)trailing_zeros(left);
    return saved;
}

static bool calls_plain_function(const MFunction *machine) {
    vec_each (inst, &machine->insts)
        if (inst->clobbers == CLOBBERS_CALL) return true;
    return false;
}

static bool needs_probing(Size amount) { return amount.fixed + LARGEST_SVE_VSCALE * amount.scaled > UNPROBED_LIMIT; }

void a64_lay_out_frame(Emitter *e) {
    const MFunction *machine = e->machine;
    Frame *frame = &e->frame;
    if (a64_is_sve_signature(e->job->fn, e->job->fn->signature)) {
        frame->notes |= KEEPS_SVE_REGISTERS;
        image_symbol(e->image, symbol_map_get(e->job->symbols, e->job->fn->symbol))->has_variant_calling = true;
        if (calls_plain_function(machine)) {
            frame->saved.words[0] |= SVE_SAVED_VECTORS;
            frame->saved.words[P0 / 64] |= SVE_SAVED_PREDICATES;
        }
    }
    if ((machine->needs_frame_pointer && machine->has_calls) || machine->moves_stack || scalable_bytes(e))
        frame->notes |= HAS_FRAME_RECORD;
    frame->locals_offset = (i32)align_up((u64)WORD * saved_units(e).count, STACK_ALIGN);
    frame->size = (u32)align_up((u64)(frame->locals_offset + frame->locals.fixed), STACK_ALIGN);
    frame->is_empty = !frame->size;
    frame->can_start_late =
        !machine->moves_stack && !needs_probing((Size){frame->size + outgoing_bytes(e), scalable_bytes(e)});
    frame->has_long_epilogue = frame->locals_offset >= LONG_EPILOGUE_BYTES || saved_vectors(e);
}

FramePlace a64_frame_place(const Emitter *e, const MInst *inst) {
    FramePlace place = {.base = SP};
    *(a64_addressing(inst) == BY_LENGTHS ? &place.offset.scaled : &place.offset.fixed) = inst->offset;
    if (inst->anchor_kind == ANCHOR_OUTGOING) return place;
    if (has_record(e))
        place.base = FP;
    else
        place.offset.fixed += outgoing_bytes(e);
    const Slot *slot = inst->anchor_kind == ANCHOR_SLOT ? &e->machine->slots.items[inst->anchor] : NULL;
    if (slot && slot->size.scaled)
        place.offset.scaled += slot->offset.scaled - scalable_bytes(e);
    else
        place.offset.fixed += slot ? e->frame.locals_offset + slot->offset.fixed : e->frame.size;
    return place;
}

/* Lowers the stack pointer to the scratch register, touching each page on the way. */
static void probe_down(Emitter *e) {
    A64Inst touch = {.op = A64_LDR, .size = WORD, .units = {ZR}, .base = SP};
    PUT(e, .op = A64_SUB_IMM, .size = WORD, .units = {SP, SP}, .immediate = PROBE_INTERVAL);
    PUT(e, .op = A64_CMP_EXT, .size = WORD, .variant = UXTX, .units = {SP, SCRATCH});
    PUT(e, .op = A64_B_IF, .variant = CC_LS, .immediate = 12);
    a64_put(e, &touch);
    PUT(e, .op = A64_B, .immediate = -16);
    a64_put_sum(e, SP, SCRATCH, (Size){0});
    a64_put(e, &touch);
}

void a64_emit_alloca(Emitter *e, u8 result, u8 size) {
    PUT(e, .op = A64_SUB_EXT, .size = WORD, .variant = UXTX, .units = {SCRATCH, SP, size});
    probe_down(e);
    a64_put_sum(e, result, SP, (Size){outgoing_bytes(e), 0});
}

/* `depth` is the distance to the caller's frame afterwards, or negative if the frame pointer tells. */
static void move_stack(Emitter *e, Size amount, i64 depth) {
    if (!amount.fixed && !amount.scaled) return;
    bool probes = needs_probing((Size){-amount.fixed, -amount.scaled});
    if (!probes && (amount.scaled || a64_is_signed_addend(amount.fixed))) {
        a64_put_sum(e, SP, SP, amount);
    } else {
        a64_put_sum(e, SCRATCH, SP, amount);
        if (probes && depth >= 0) emit_unwind(e, UNWIND_CFA, SCRATCH, depth);
        if (probes)
            probe_down(e);
        else
            a64_put_sum(e, SP, SCRATCH, (Size){0});
    }
    if (depth >= 0) emit_unwind(e, UNWIND_CFA, SP, depth);
}

static u32 pair_length(const Saved *saved, u32 at) {
    return at + 1 < saved->count && (saved->units[at] < V0) == (saved->units[at + 1] < V0) ? 2 : 1;
}

static void transfer(Emitter *e, const Saved *saved, u32 at, bool stores, Addressing addressing, i64 offset) {
    u32 op = (pair_length(saved, at) == 2 ? A64_LDP : A64_LDR) + (saved->units[at] < V0 ? 0 : 2) + stores;
    PUT(e, .op = (u16)op, .size = WORD, .units = {saved->units[at], saved->units[(at + 1) % MAX_SAVED]},
        .addressing = addressing, .base = SP, .immediate = offset);
}

static void transfer_all_but_first(Emitter *e, const Saved *saved, bool stores) {
    for (u32 at = pair_length(saved, 0); at < saved->count; at += pair_length(saved, at))
        transfer(e, saved, at, stores, BY_OFFSET, (i64)WORD * at);
}

/* What the first save moves the stack pointer by. */
static i64 pushed_bytes(const Emitter *e, const Saved *saved) {
    bool reaches = fits_signed(e->frame.size, pair_length(saved, 0) == 2 ? 10 : 9);
    return saved->count && reaches ? (i64)e->frame.size : e->frame.locals_offset;
}

static void transfer_sve_registers(Emitter *e, bool stores) {
    A64Inst access = {.op = A64_P_LDR + stores, .addressing = BY_LENGTHS, .base = FP};
    i64 offset = 0;
    for (u64 left = saved_predicates(e); left; left &= left - 1) {
        access.units[0] = (u8)(P0 + trailing_zeros(left));
        a64_put_access(e, access, (Size){0, offset -= PREDICATE_BYTES});
    }
    access.op = A64_Z_LDR + stores;
    offset = -predicate_save_bytes(e);
    for (u64 left = saved_vectors(e); left; left &= left - 1) {
        access.units[0] = (u8)trailing_zeros(left);
        a64_put_access(e, access, (Size){0, offset -= VECTOR_BYTES});
    }
}

static u32 dwarf_number(u32 unit) { return unit < V0 ? unit : DWARF_V0 + unit - V0; }

/* An unwinder restores only what the base convention preserves: the low 8 bytes of Z8 to Z15. */
static void describe_sve_registers(Emitter *e, bool are_saved) {
    i64 offset = -predicate_save_bytes(e);
    for (u64 left = saved_vectors(e) & low_mask(V0 + 16); left; left &= left - 1) {
        if (are_saved)
            emit_unwind_step(e, unwind_scalable_saved(e->arena, (ScaleRegister){DWARF_VG, 2},
                                                      dwarf_number(trailing_zeros(left)),
                                                      (Size){-(i64)e->frame.size, offset -= VECTOR_BYTES}));
        else
            emit_unwind(e, UNWIND_RESTORED, dwarf_number(trailing_zeros(left)), 0);
    }
}

static void describe_saved(Emitter *e, const Saved *saved, bool are_saved) {
    for (u32 i = 0; i < saved->count; i++)
        emit_unwind(e, are_saved ? UNWIND_SAVED : UNWIND_RESTORED, dwarf_number(saved->units[i]),
                    are_saved ? (i64)WORD * i - e->frame.size : 0);
}

void a64_prologue(Emitter *e) {
    Saved saved = saved_units(e);
    i64 size = e->frame.size, pushed = pushed_bytes(e, &saved);
    move_stack(e, (Size){pushed - size, 0}, size - pushed);
    if (saved.count) {
        transfer(e, &saved, 0, true, STEP_FIRST, -pushed);
        emit_unwind(e, UNWIND_CFA_OFFSET, 0, size);
        transfer_all_but_first(e, &saved, true);
        describe_saved(e, &saved, true);
    }
    if (has_record(e)) {
        a64_put_sum(e, FP, SP, (Size){0});
        emit_unwind(e, UNWIND_CFA_REGISTER, FP, 0);
    }
    move_stack(e, (Size){-outgoing_bytes(e), -scalable_bytes(e)}, has_record(e) ? -1 : size + outgoing_bytes(e));
    transfer_sve_registers(e, true);
    describe_sve_registers(e, true);
}

void a64_epilogue(Emitter *e) {
    Saved saved = saved_units(e);
    i64 size = e->frame.size, pushed = pushed_bytes(e, &saved);
    transfer_sve_registers(e, false);
    describe_sve_registers(e, false);
    if (!has_record(e))
        move_stack(e, (Size){outgoing_bytes(e), 0}, size);
    else if (e->machine->moves_stack || outgoing_bytes(e) || scalable_bytes(e))
        a64_put_sum(e, SP, FP, (Size){0});
    if (saved.count) {
        transfer_all_but_first(e, &saved, false);
        transfer(e, &saved, 0, false, THEN_STEP, pushed);
        emit_unwind(e, UNWIND_CFA, SP, size - pushed);
        describe_saved(e, &saved, false);
    }
    move_stack(e, (Size){size - pushed, 0}, 0);
}

void a64_describe_frame(Emitter *e, bool framed) {
    Saved saved = saved_units(e);
    if (framed && has_record(e))
        emit_unwind(e, UNWIND_CFA, FP, e->frame.size);
    else
        emit_unwind(e, UNWIND_CFA, SP, framed ? e->frame.size + outgoing_bytes(e) : 0);
    describe_saved(e, &saved, framed);
    describe_sve_registers(e, framed);
}
