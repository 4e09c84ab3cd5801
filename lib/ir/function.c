#include "ir/function.h"

void ir_function_init(Function *fn, Module *module, SymbolId symbol, SignatureId signature, u32 insts, u32 blocks) {
    *fn = (Function){.module = module, .symbol = symbol, .signature = signature, .arena = arena_make(module->env)};
    const Signature *shape = ir_signature(module, signature);
    vec_reserve(&fn->arena, &fn->insts, MAX(insts, shape->count + 8));
    vec_reserve(&fn->arena, &fn->blocks, MAX(blocks, 2U));
    vec_extend_to(&fn->arena, &fn->insts, 1);
    vec_extend_to(&fn->arena, &fn->blocks, ENTRY_BLOCK + 1);
    for (u32 i = 0; i < shape->count; i++)
        ir_new_inst(fn, &(Inst){.op = OP_PARAM, .type = shape->params[i].type, .index = i});
}

Function *ir_define_function(Module *module, SymbolId symbol, u32 insts, u32 blocks) {
    Symbol *owner = ir_symbol(module, symbol);
    Function *fn = arena_new(&module->arena, Function);
    ir_function_init(fn, module, symbol, owner->signature, insts, blocks);
    owner->body = fn;
    owner->defined = true;
    return fn;
}

u64 ir_module_size(const Module *module) {
    u64 size = 0;
    for (SymbolId id = 1; id < module->symbols.count; id++)
        if (ir_symbol(module, id)->body) size += ir_symbol(module, id)->body->insts.count;
    return size;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define pack_vec(arena, vec)                                                                                           \
    ((vec).capacity = (vec).count,                                                                                     \
     (vec).items = (vec).count ? arena_copy(arena, (vec).items, (vec).count * sizeof *(vec).items) : NULL)
/* NOLINTEND(bugprone-macro-parentheses) */

static Edge *pack_edges(Edges *edges, Edge *room) {
    for (u32 i = 0; i < edges->count; i++) room[i] = edges->items[i];
    *edges = (Edges){edges->count ? room : NULL, edges->count, edges->count};
    return room + edges->count;
}

void ir_function_pack(Function *packed, const Function *fn) {
    enum { ARRAYS = 7, LEAST_SPARE_INSTS = 4 };
    size_t edges = 0;
    vec_each (block, &fn->blocks) edges += block->preds.count + block->succs.count;
    size_t size = ((size_t)fn->insts.count + LEAST_SPARE_INSTS) * sizeof(Inst) + fn->blocks.count * sizeof(BlockInfo) +
                  edges * sizeof(Edge) + ((size_t)fn->operands.count + fn->slots.count) * sizeof(Ref) +
                  fn->words.count * sizeof(u64) + fn->constants.capacity * sizeof(IndexEntry);
    *packed = *fn;
    Arena *arena = &packed->arena;
    *arena = arena_make(fn->module->env);
    arena_extend(arena, size + (size_t)ARRAYS * (POISON_GAP + 8));
    pack_vec(arena, packed->blocks);
    Edge *room = arena_array(arena, Edge, edges);
    vec_each (block, &packed->blocks) room = pack_edges(&block->succs, pack_edges(&block->preds, room));
    pack_vec(arena, packed->operands);
    pack_vec(arena, packed->slots);
    pack_vec(arena, packed->words);
    packed->constants.entries = arena_copy(arena, fn->constants.entries, fn->constants.capacity * sizeof(IndexEntry));
    /* Last, with half of the rest of the chunk: pages that are never touched cost nothing. */
    size_t fitting = (size_t)(arena->end - arena->next - POISON_GAP - 8) / sizeof(Inst);
    packed->insts.capacity = (u32)(fitting + fn->insts.count) / 2;
    packed->insts.items = arena_array(arena, Inst, packed->insts.capacity);
    memcpy(packed->insts.items, fn->insts.items, fn->insts.count * sizeof(Inst));
}

static u32 take_operand_room(Function *fn, u32 count) {
    vec_reserve(&fn->arena, &fn->operands, count);
    fn->operands.count += count;
    return fn->operands.count - count;
}

void ir_set_operands(Function *fn, Inst *inst, const Ref *operands, u32 count) {
    size_t own = ((uintptr_t)operands - (uintptr_t)fn->operands.items) / sizeof(Ref);
    bool is_own = operands && own < fn->operands.count;
    u32 first = take_operand_room(fn, count);
    if (is_own) operands = fn->operands.items + own;
    for (u32 i = 0; i < count; i++) fn->operands.items[first + i] = operands ? operands[i] : 0;
    inst->list.first = first;
    inst->list.count = inst->list.capacity = count;
}

void ir_append_operand(Function *fn, Ref ref, Ref operand) {
    Inst *inst = ir_inst(fn, ref);
    if (inst->list.count == inst->list.capacity) {
        u32 capacity = MAX(2 * inst->list.capacity, 2U), first = take_operand_room(fn, capacity);
        memcpy(fn->operands.items + first, fn->operands.items + inst->list.first, inst->list.count * sizeof(Ref));
        inst->list.first = first;
        inst->list.capacity = capacity;
    }
    fn->operands.items[inst->list.first + inst->list.count++] = operand;
}

u32 ir_add_words(Function *fn, const u64 *words, u32 count) {
    u32 at = fn->words.count;
    vec_reserve(&fn->arena, &fn->words, (size_t)count + 1);
    fn->words.items[at] = count;
    if (count) memcpy(fn->words.items + at + 1, words, count * sizeof *words);
    fn->words.count += count + 1;
    return at;
}

void ir_unlink(Function *fn, Ref ref) {
    Inst *inst = ir_inst(fn, ref);
    if (!inst->block) return;
    BlockInfo *block = ir_block(fn, inst->block);
    *(inst->previous ? &ir_inst(fn, inst->previous)->next : &block->first) = inst->next;
    *(inst->next ? &ir_inst(fn, inst->next)->previous : &block->last) = inst->previous;
    inst->block = 0;
}

void ir_move(Function *fn, Ref ref, Block block, Ref before) {
    ir_unlink(fn, ref);
    ir_link(fn, ref, block, before);
}

void ir_remove(Function *fn, Ref ref) {
    ir_unlink(fn, ref);
    ir_inst(fn, ref)->op = OP_NONE;
}

void ir_replace(Function *fn, Ref old, Ref replacement) {
    replacement = ir_resolve(fn, replacement);
    if (replacement == old) replacement = ir_poison(fn, ir_type(fn, old)); /* only unreachable code has such cycles */
    ir_unlink(fn, old);
    ir_inst(fn, old)->op = OP_FORWARD;
    ir_inst(fn, old)->args[0] = replacement;
    fn->has_forwards = true;
}

/* Shortens the chain as it goes, so that many users of a long one stay linear. */
static Ref resolve_and_shorten(Function *fn, Ref ref) {
    Ref end = ir_resolve(fn, ref);
    while (ref != end) {
        Ref *link = &ir_inst(fn, ref)->args[0];
        ref = *link;
        *link = end;
    }
    return end;
}

void ir_resolve_forwards(Function *fn) {
    if (!fn->has_forwards) return;
    const Inst *insts = fn->insts.items, *end = insts + fn->insts.count;
    for (const Inst *inst = insts; inst < end; inst++) {
        if (!inst->block) continue;
        ir_each_operand (operand, fn, inst)
            if (insts[*operand].op == OP_FORWARD) *operand = resolve_and_shorten(fn, *operand);
    }
    fn->has_forwards = false;
}

void ir_substitute_parameters(Function *fn, const Ref *values) {
    vec_each (inst, &fn->insts)
        ir_each_operand (operand, fn, inst)
            if (ir_op(fn, *operand) == OP_PARAM && values[*operand]) *operand = values[*operand];
}

Ref ir_first_non_phi(const Function *fn, Block block) {
    Ref ref = ir_block(fn, block)->first;
    while (ir_op(fn, ref) == OP_PHI) ref = ir_inst(fn, ref)->next;
    return ref;
}

u32 *ir_count_uses(const Function *fn, Arena *arena) {
    u32 *uses = arena_zeroed(arena, u32, fn->insts.count);
    vec_each (inst, &fn->insts)
        if (inst->block)
            ir_each_operand (operand, fn, inst) uses[*operand]++;
    return uses;
}

u32 ir_call_flags(const Function *fn, Ref call) {
    SymbolId callee = ir_callee(fn, call);
    return ir_inst(fn, call)->flags | (callee ? ir_symbol(fn->module, callee)->flags : 0);
}

u32 ir_traits(const Function *fn, Ref ref) {
    const Inst *inst = ir_inst(fn, ref);
    if (inst->op != OP_CALL) return op_infos[inst->op].traits | (inst->flags & FLAG_VOLATILE ? ORDERS : 0);
    const u32 harmless = FN_NO_WRITE | FN_NO_UNWIND | FN_WILL_RETURN;
    u32 flags = ir_call_flags(fn, ref), traits = MAY_TRAP;
    if (!(flags & FN_NO_READ)) traits |= READS;
    if (!(flags & FN_NO_WRITE)) traits |= WRITES;
    if ((flags & harmless) != harmless || flags & (FN_RETURNS_TWICE | FN_NO_RETURN)) traits |= HAS_EFFECT;
    if (flags & FN_CONVERGENT) traits |= IS_PINNED | IS_CONVERGENT;
    return traits;
}
