/* memcpy, memmove and memset: loads and stores when short, and otherwise a call, or a loop where there is no library.
 */
#include "lower/lowering.h"

enum { MOST_CHUNKS = 16, MOST_CHUNKS_IN_FLIGHT = 8, WIDEST_CHUNK = 32 };

typedef struct Chunks {
    u32 count;
    u32 offsets[MOST_CHUNKS];
    Type types[MOST_CHUNKS];
} Chunks;

/* The type in which to move `size` bytes, a power of two, or TYPE_NONE. */
static Type chunk_type(Lowering *l, const Inst *inst, u32 size) {
    Type widest = l->legality->widest_copy ? l->legality->widest_copy : TYPE_I64;
    if (size <= 8) return 8 * size <= bits_in(l, widest) ? type_int(l->types, 8 * size) : TYPE_NONE;
    if (l->legality->vector_sizes && l->legality->vector_sizes(l->job->cpu, TYPE_I8) & size && size <= WIDEST_CHUNK)
        return type_vector(l->types, TYPE_I8, size, false);
    bool needs_splat = inst->op == OP_MEMSET && !ir_is_const_bits(l->fn, inst->args[1], 0);
    return 8 * size == bits_in(l, widest) && !needs_splat ? widest : TYPE_NONE;
}

static bool add_chunk(Lowering *l, const Inst *inst, Chunks *chunks, u32 offset, u32 size) {
    Type type = chunk_type(l, inst, size);
    u8 align_log2 = (u8)align_log2_at(inst->align_log2, bytes_at(offset));
    if (!type || !is_legal(l, (Inst){.op = OP_LOAD, .align_log2 = align_log2, .type = type, .args = {inst->args[0]}}))
        return false;
    chunks->offsets[chunks->count] = offset;
    chunks->types[chunks->count++] = type;
    return true;
}

/* An odd tail is one chunk that overlaps the one before. False if too many are needed. */
static bool plan_chunks(Lowering *l, const Inst *inst, u32 total, Chunks *chunks) {
    u32 most = inst->op == OP_MEMMOVE ? MOST_CHUNKS_IN_FLIGHT : MOST_CHUNKS;
    for (u32 done = 0; done < total;) {
        if (chunks->count == most) return false;
        u32 covering = 1U << log2_ceil(total - done), size = 1U << log2_floor(total - done);
        bool may_overlap = covering <= total && !(inst->flags & FLAG_VOLATILE);
        if (may_overlap && add_chunk(l, inst, chunks, total - covering, covering)) break;
        while (size && !add_chunk(l, inst, chunks, done, size)) size /= 2;
        if (!size) return false;
        done += size;
    }
    return true;
}

static Inst access_for(const Inst *inst, u32 operand) {
    u16 is_volatile = inst->flags & FLAG_VOLATILE;
    return (Inst){.op = is_volatile ? OP_ORDERED_LOAD : OP_LOAD,
                  .align_log2 = inst->align_log2,
                  .flags = is_volatile,
                  .args = {inst->args[operand]}};
}

static Ref repeat_byte(Lowering *l, Ref byte, Type type) {
    if (ir_is_const_bits(l->fn, byte, 0)) return ir_const(l->fn, type, 0);
    if (type == TYPE_I8) return byte;
    if (is_vector(l, type)) {
        if (ir_is_const(l->fn, byte)) return ir_const(l->fn, type, ir_const_bits(l->fn, byte));
        return lower_emit(l, (Inst){.op = OP_SPLAT, .type = type, .args = {byte}});
    }
    Ref wide = cast(l, OP_ZEXT, byte, type == TYPE_I64 ? TYPE_I64 : TYPE_I32);
    return cast(l, OP_TRUNC, binary_const(l, OP_MUL, wide, 0x0101010101010101), type);
}

static void copy_inline(Lowering *l, const Inst *inst, const Chunks *chunks) {
    Inst to = access_for(inst, 0), from = access_for(inst, 1);
    Ref values[MOST_CHUNKS];
    for (u32 i = 0; i < chunks->count; i++) {
        Type type = chunks->types[i];
        if (inst->op != OP_MEMSET) {
            values[i] = lower_load_at(l, &from, bytes_at(chunks->offsets[i]), type);
        } else {
            values[i] = i && type == chunks->types[i - 1] ? values[i - 1] : repeat_byte(l, inst->args[1], type);
        }
        if (inst->op != OP_MEMMOVE) lower_store_at(l, &to, bytes_at(chunks->offsets[i]), values[i]);
    }
    for (u32 i = 0; inst->op == OP_MEMMOVE && i < chunks->count; i++)
        lower_store_at(l, &to, bytes_at(chunks->offsets[i]), values[i]);
}

static void copy_in_loop(Lowering *l, const Inst *inst) {
    Ref size = inst->args[2], backwards = 0;
    u32 step_log2 = 0;
    if (ir_is_const(l->fn, size))
        step_log2 = MIN(MIN(inst->align_log2, 3U), trailing_zeros(ir_const_bits(l->fn, size)));
    Type type = type_int(l->types, 8U << step_log2);
    Ref value = inst->op == OP_MEMSET ? repeat_byte(l, inst->args[1], type) : 0;
    if (inst->op == OP_MEMMOVE) {
        Ref target = cast(l, OP_PTRTOINT, inst->args[0], TYPE_I64);
        backwards = icmp(l, ICMP_UGT, target, cast(l, OP_PTRTOINT, inst->args[1], TYPE_I64));
    }
    Detour skip = lower_begin_if(l, icmp_const(l, ICMP_NE, size, 0));
    Repeat loop = lower_begin_loop(l);
    Ref done = lower_loop_variable(l, loop, constant(l, TYPE_I64, 0));
    Ref next = binary_const(l, OP_ADD, done, (i64)1 << step_log2);
    Ref offset = backwards ? choose(l, backwards, binary(l, OP_SUB, size, next), done) : done;
    Inst access = access_for(inst, 0);
    access.align_log2 = (u8)step_log2;
    if (!value) {
        access.args[0] = binary(l, OP_PTRADD, inst->args[1], offset);
        value = lower_load_at(l, &access, bytes_at(0), type);
    }
    access.args[0] = binary(l, OP_PTRADD, inst->args[0], offset);
    lower_store_at(l, &access, bytes_at(0), value);
    lower_end_loop(l, loop, icmp(l, ICMP_NE, next, size));
    lower_set_next(l, done, next);
    lower_end_if(l, skip, 0, 0);
}

Ref expand_copy(Lowering *l, const Inst *inst) {
    Ref size = inst->args[2];
    Chunks chunks = {0};
    if (ir_is_const(l->fn, size) && ir_const_bits(l->fn, size) <= l->legality->inline_copy_bytes &&
        plan_chunks(l, inst, (u32)ir_const_bits(l->fn, size), &chunks)) {
        copy_inline(l, inst, &chunks);
    } else if (l->legality->freestanding) {
        copy_in_loop(l, inst);
    } else {
        Ref second = inst->op == OP_MEMSET ? cast(l, OP_ZEXT, inst->args[1], TYPE_I32) : inst->args[1];
        lower_call_runtime(l, op_name(inst->op), TYPE_PTR, (Refs){(Ref[]){inst->args[0], second, size}, 3}, 0);
    }
    return NO_VALUE;
}
