#include "ir/clone.h"

Cloner cloner_make(Arena *scratch, const Function *from, Builder *to) {
    Cloner cloner = {.from = from, .to = to, .value_count = from->insts.count, .block_count = from->blocks.count};
    cloner.values = arena_zeroed(scratch, Ref, cloner.value_count);
    cloner.blocks = arena_zeroed(scratch, Block, cloner.block_count);
    return cloner;
}

static Ref import_floating(Function *to, const Function *from, const Inst *inst) {
    switch (inst->op) {
    case OP_CONST: return ir_const(to, inst->type, inst_const_bits(inst));
    case OP_WIDE: return ir_const_words(to, inst->type, ir_words(from, inst).items);
    case OP_SYMBOL: return ir_symbol_address(to, inst->symbol);
    case OP_SLOT: return ir_new_slot(to, ir_slot_size(inst), inst->align_log2);
    case OP_UNDEF: return ir_undef(to, inst->type);
    default: ENSURE(to->module->env, inst->op == OP_POISON, "a value is cloned before its uses");
    }
    return ir_poison(to, inst->type);
}

Ref clone_value(Cloner *cloner, Ref ref) {
    ref = ir_resolve(cloner->from, ref);
    if (ref < cloner->value_count && cloner->values[ref]) return cloner->values[ref];
    if (cloner->from == cloner->to->fn) return ref;
    return cloner->values[ref] = import_floating(cloner->to->fn, cloner->from, ir_inst(cloner->from, ref));
}

Ref clone_inst(Cloner *cloner, Ref ref) {
    const Function *from = cloner->from;
    Function *fn = cloner->to->fn;
    Inst inst = *ir_inst(from, ref);
    u32 count = op_infos[inst.op].operands;
    if (count == MANY) {
        ir_set_operands(fn, &inst, ir_operands(from, &inst).items, inst.list.count);
        for (u32 at = inst.list.first; at < inst.list.first + inst.list.count; at++)
            fn->operands.items[at] = clone_value(cloner, fn->operands.items[at]);
    } else {
        for (u32 i = 0; i < count; i++) inst.args[i] = clone_value(cloner, inst.args[i]);
    }
    if (op_has(inst.op, HAS_WORDS) && from != fn) {
        Words words = ir_words(from, &inst);
        inst.words = ir_add_words(fn, words.items, words.count);
    }
    cloner->to->loc = inst.loc;
    Ref copy = cloner->to->fold ? ir_emit(cloner->to, inst) : ir_insert(cloner->to, &inst);
    if (ref < cloner->value_count) cloner->values[ref] = copy;
    return copy;
}

static void clone_body(Cloner *cloner, Block block) {
    Builder *b = cloner->to;
    ir_build_at_end(b, cloner->blocks[block]);
    ir_each_inst (ref, cloner->from, block) {
        const Inst *inst = ir_inst(cloner->from, ref);
        if (inst->op != OP_PHI) {
            clone_inst(cloner, ref);
        } else if (!cloner->values[ref]) {
            Inst phi = {.op = OP_PHI, .flags = inst->flags, .type = inst->type};
            b->loc = inst->loc;
            ir_set_operands(b->fn, &phi, NULL, inst->list.count);
            phi.list.count = 0; /* the room is for the edges to come */
            cloner->values[ref] = ir_insert(b, &phi);
        }
    }
}

static void clone_edge(Cloner *cloner, Block block, Edge edge) {
    Function *fn = cloner->to->fn;
    Block copied = edge.block < cloner->block_count ? cloner->blocks[edge.block] : 0;
    Block target = copied ? copied : edge.block;
    u32 pred = ir_add_edge(fn, cloner->blocks[block], target);
    ir_each_phi (phi, cloner->from, edge.block) {
        Ref own = copied ? cloner->values[phi] : phi;
        if (ir_op(fn, own) == OP_PHI && ir_inst(fn, own)->block == target)
            ir_set_arg(fn, own, pred, clone_value(cloner, ir_arg(cloner->from, phi, edge.index)));
    }
}

void clone_blocks(Cloner *cloner, Blocks blocks) {
    for (u32 i = 0; i < blocks.count; i++) {
        Block block = blocks.items[i];
        if (!cloner->blocks[block]) cloner->blocks[block] = ir_new_block(cloner->to->fn);
        clone_body(cloner, block);
    }
    for (u32 i = 0; i < blocks.count; i++) {
        Edges succs = ir_block(cloner->from, blocks.items[i])->succs;
        vec_each (edge, &succs) clone_edge(cloner, blocks.items[i], *edge);
    }
}

void ir_function_copy(Function *copy, const Function *fn, Arena *scratch) {
    ArenaMark mark = arena_mark(scratch);
    Blocks order = ir_reverse_postorder(fn, scratch);
    u32 live = 0;
    vec_each (inst, &fn->insts) live += inst->op > OP_FORWARD;
    ir_function_init(copy, fn->module, fn->symbol, fn->signature, live + live / 4, order.count + order.count / 4 + 2);
    index_reserve(&copy->arena, &copy->constants, fn->constants.count);
    Builder b = ir_builder_at_end(copy, ENTRY_BLOCK);
    Cloner cloner = cloner_make(scratch, fn, &b);
    for (u32 i = 0; i < ir_signature(fn->module, fn->signature)->count; i++) cloner.values[ir_param(i)] = ir_param(i);
    cloner.blocks[ENTRY_BLOCK] = ENTRY_BLOCK;
    clone_blocks(&cloner, order);
    arena_release(scratch, mark);
}

void ir_function_compact(Function *fn, Arena *scratch) {
    Function compact;
    ir_function_copy(&compact, fn, scratch);
    ir_function_free(fn);
    *fn = compact;
}
