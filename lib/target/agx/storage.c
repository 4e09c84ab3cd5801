/* Where the values that float in no block are: uniforms, the stack, threadgroup memory and the program's data. */
#include "target/agx/hooks.h"
#include "target/agx/select.h"

enum { DYNAMIC_ALIGNMENT = 16 }; /* of the threadgroup memory that a launch adds */

typedef struct Storage {
    AgxSelector *s;
    Job *job;
    Kernel *kernel;
    Map offsets;    /* by SymbolId: 1 + that in threadgroup memory */
    Ref first_data; /* a variable whose address has a uniform */
    u32 first_offset;
} Storage;

Value agx_uniform_value(u32 offset, u32 bits) {
    Value value = {.low = agx_uniform(offset / 2, bits <= 16 ? 1 : 2)};
    if (bits == 64) value.high = agx_uniform(offset / 2 + 2, 2);
    if (bits == 64 && offset % 8 == 0) value.pair = agx_uniform(offset / 2, 4);
    return value;
}

void agx_refuse_uniforms(const AgxSelector *s) {
    const Symbol *kernel = ir_own_symbol(s->fn);
    ir_fail(s->fn->module, STATUS_UNSUPPORTED, kernel->loc,
            "'%s' needs more than the %u bytes of uniforms that agx has", kernel->name.data, 2 * AGX_UNIFORM_HALVES);
}

static u32 take_bytes(Storage *st, u32 *used, u64 size, u64 alignment, const char *of_what) {
    u64 start = align_up(*used, alignment),
        limit = used == &st->kernel->stack_bytes ? AGX_STACK_BYTES : AGX_THREADGROUP_BYTES;
    const Symbol *kernel = ir_own_symbol(st->job->fn);
    if (start + size > limit)
        ir_fail(st->job->module, STATUS_UNSUPPORTED, kernel->loc,
                "'%s' needs more than the %u bytes of %s that agx has", kernel->name.data, (u32)limit, of_what);
    *used = (u32)(start + size);
    return (u32)start;
}

static u32 take_threadgroup_bytes(Storage *st, u64 size, u64 alignment) {
    return take_bytes(st, &st->kernel->threadgroup_bytes, size, alignment, "threadgroup memory");
}

static Value offset_value(u64 offset, u32 tag) { return (Value){word(offset), word(tag), {0}}; }

static Value shared_address(Storage *st, SymbolId id) {
    const Symbol *symbol = ir_symbol(st->job->module, id);
    u64 within = 0;
    for (; symbol->kind == SYMBOL_ALIAS; symbol = ir_symbol(st->job->module, id)) {
        within += (u64)symbol->aliasee_offset;
        id = symbol->aliasee;
    }
    bool has_contents = symbol->initializer.addresses.count;
    for (u64 i = 0; i < symbol->initializer.length; i++) has_contents |= symbol->initializer.bytes[i] != 0;
    if (has_contents)
        ir_fail(st->job->module, STATUS_UNSUPPORTED, symbol->loc,
                "'%s' is in threadgroup memory, which cannot have an initializer", symbol->name.data);
    u32 *known = map_slot(st->s->shader->arena, &st->offsets, id);
    const TypeInfo *info = ir_info(st->job->fn, symbol->type);
    u64 alignment = MAX((u64)1 << symbol->align_log2, info->align);
    if (!*known) *known = 1 + take_threadgroup_bytes(st, (u64)info->size.fixed, alignment);
    return offset_value(*known - 1 + within, 0);
}

static Value data_address(Storage *st, Ref ref) {
    Kernel *kernel = st->kernel;
    u32 offset = agx_data_offset(st->job, inst_of(st->s, ref)->symbol, ir_own_symbol(st->job->fn)->loc);
    bool is_crowded = kernel->uniforms.size >= 2 * (size_t)AGX_BASE_UNIFORM_HALVES;
    if (is_crowded && st->first_data) {
        Operand distance = modified(word(offset - st->first_offset), MODIFY_SIGNED);
        return agx_from_pair(st->s,
                             compute(st->s, AGX_IADD, 4, st->s->values[st->first_data].pair, distance, NO_OPERAND));
    }
    u32 at = agx_add_uniforms(kernel, sizeof(u64), sizeof(u64));
    if (at == AGX_NO_OFFSET) agx_refuse_uniforms(st->s);
    store_integer(kernel->uniforms.bytes + at, offset, sizeof(u64), false);
    vec_push(kernel->code.arena, &kernel->pointers, at);
    if (!st->first_data) st->first_data = ref, st->first_offset = offset;
    return agx_uniform_value(at, POINTER_BITS);
}

static Value value_of(Storage *st, Ref ref) {
    const Function *fn = st->job->fn;
    const Inst *inst = ir_inst(fn, ref);
    u32 bits = ir_bits(fn, ref);
    switch (inst->op) {
    case OP_PARAM: return agx_uniform_value(st->kernel->arguments.items[2 * inst->index], bits);
    case OP_SLOT: {
        u64 size = (u64)MAX(ir_slot_size(inst).fixed, 1);
        return offset_value(take_bytes(st, &st->kernel->stack_bytes, size, (u64)1 << inst->align_log2, "stack"),
                            AGX_LOCAL_TAG);
    }
    case OP_SYMBOL:
        return ir_info_of(fn, ref)->address_space == SPACE_SHARED ? shared_address(st, inst->symbol)
                                                                  : data_address(st, ref);
    default: {
        u64 constant = inst->op == OP_CONST ? inst_const_bits(inst) : 0;
        return (Value){agx_constant(constant, bits <= 16 ? 1 : 2), word(constant >> 32), {0}};
    }
    }
}

/* A variable that is only declared stands for the memory that a launch adds after the others. */
static bool is_dynamic(const Function *fn, Ref ref) {
    return ir_op(fn, ref) == OP_SYMBOL && ir_info_of(fn, ref)->address_space == SPACE_SHARED &&
           !ir_symbol(fn->module, ir_inst(fn, ref)->symbol)->defined;
}

void agx_place_storage(AgxSelector *s) {
    Storage st = {.s = s, .job = s->shader->job, .kernel = s->shader->kernel};
    U32Vec dynamic = {0};
    u64 alignment = DYNAMIC_ALIGNMENT;
    bool counts = false;
    for (Ref ref = 1; ref < s->fn->insts.count; ref++) {
        counts |= ir_op(s->fn, ref) == OP_BARRIER_COUNT;
        if (!s->uses[ref] || !op_has(ir_op(s->fn, ref), IS_FLOATING)) continue;
        if (is_dynamic(s->fn, ref)) {
            vec_push(s->shader->arena, &dynamic, ref);
            alignment = MAX(alignment, (u64)1 << ir_symbol(s->fn->module, inst_of(s, ref)->symbol)->align_log2);
        } else {
            s->values[ref] = value_of(&st, ref);
        }
    }
    if (counts) s->counter_offset = take_threadgroup_bytes(&st, sizeof(u32), sizeof(u32));
    vec_each (ref, &dynamic) s->values[*ref] = offset_value(take_threadgroup_bytes(&st, 0, alignment), 0);
}
