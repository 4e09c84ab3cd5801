#include "ir/construct.h"

#include "base/sort.h"

#define reject(module, loc, ...) ir_fail(module, STATUS_INVALID, loc, __VA_ARGS__)

static Size add_multiple(Size sum, Size step, i64 count) {
    return (Size){(i64)((u64)sum.fixed + (u64)step.fixed * (u64)count),
                  (i64)((u64)sum.scaled + (u64)step.scaled * (u64)count)};
}

/* Applies subscript number `position` to `*type`. Adds a constant one to `*offset`; returns the stride of any. */
static Size descend(Module *module, Loc loc, Type *type, u32 position, Subscript subscript, Size *offset) {
    const TypeInfo *info = type_info(&module->types, *type);
    if (info->kind == KIND_STRUCT && info->scalable)
        reject(module, loc, "getelementptr cannot index a struct that holds scalable vectors");
    if (!position) {
        if (!info->sized) reject(module, loc, "getelementptr needs a type that has a size");
    } else if (info->kind == KIND_STRUCT) {
        if (subscript.value) reject(module, loc, "the index of a struct's field must be a constant");
        if ((u64)subscript.constant >= info->count)
            reject(module, loc, "the struct has no field %lld", (long long)subscript.constant);
        *type = info->fields[subscript.constant].type;
        *offset = add_multiple(*offset, info->fields[subscript.constant].offset, 1);
        return (Size){0};
    } else if (info->kind == KIND_ARRAY || info->kind == KIND_VECTOR) {
        *type = info->element;
        info = type_info(&module->types, *type);
    } else {
        reject(module, loc, "getelementptr has more indices than its type has levels");
    }
    if (!subscript.value) *offset = add_multiple(*offset, info->size, subscript.constant);
    return info->size;
}

Size ir_element_offset(Module *module, Loc loc, Type type, const Subscript *subscripts, u32 count) {
    Size offset = {0};
    for (u32 i = 0; i < count; i++) descend(module, loc, &type, i, subscripts[i], &offset);
    return offset;
}

/* Spreads a scalar over the lanes of `shape`, if that is a vector. */
static Ref spread(Builder *b, Ref value, Type shape) {
    if (LIKELY(ir_info(b->fn, shape)->kind != KIND_VECTOR) || ir_info_of(b->fn, value)->kind == KIND_VECTOR)
        return value;
    Type type = type_with_element(&b->fn->module->types, shape, ir_type(b->fn, value));
    if (ir_is_const(b->fn, value)) return ir_const(b->fn, type, ir_const_bits(b->fn, value));
    return ir_cast(b, OP_SPLAT, value, type);
}

static Ref add_bytes(Builder *b, Ref pointer, Ref bytes, u32 flags) {
    pointer = spread(b, pointer, ir_type(b->fn, bytes));
    bytes = spread(b, bytes, ir_type(b->fn, pointer));
    return ir_binary_flags(b, OP_PTRADD, pointer, bytes, flags);
}

static Ref add_constant(Builder *b, Ref pointer, Size offset, u32 flags) {
    return offset.fixed || offset.scaled ? add_bytes(b, pointer, ir_size(b, offset), flags) : pointer;
}

static Ref scale(Builder *b, Ref index, Size stride, u32 flags) {
    Type wide = type_with_element(&b->fn->module->types, ir_type(b->fn, index), TYPE_I64);
    index = ir_resize(b, OP_SEXT, index, wide);
    if (stride.fixed == 1 && !stride.scaled) return index;
    u32 promises = (flags & FLAG_INBOUNDS ? FLAG_NSW : 0) | (flags & FLAG_NUW);
    return ir_binary_flags(b, OP_MUL, index, spread(b, ir_size(b, stride), wide), promises);
}

Ref ir_element_address(Builder *b, Type type, Ref pointer, const Subscript *subscripts, u32 count, u32 flags) {
    Function *fn = b->fn;
    if (ir_info_of(fn, pointer)->lane_kind != KIND_POINTER)
        reject(fn->module, b->loc, "the base of getelementptr must be a pointer");
    Size offset = {0};
    Type shape = TYPE_PTR;
    for (u32 i = 0; i < count; i++) {
        Subscript subscript = subscripts[i];
        if (subscript.value) {
            const TypeInfo *info = ir_info_of(fn, subscript.value);
            if (info->lane_kind != KIND_INT) reject(fn->module, b->loc, "an index of getelementptr must be an integer");
            if (info->kind == KIND_VECTOR) shape = ir_type(fn, subscript.value);
            if (ir_is_const(fn, subscript.value)) subscript = (Subscript){0, ir_const_value(fn, subscript.value)};
        }
        Size stride = descend(fn->module, b->loc, &type, i, subscript, &offset);
        if (!subscript.value) continue;
        pointer = add_constant(b, pointer, offset, flags);
        offset = (Size){0};
        pointer = add_bytes(b, pointer, scale(b, subscript.value, stride, flags), flags);
    }
    return spread(b, add_constant(b, pointer, offset, flags), shape);
}

Ref draft_phi(Builder *b, Type type) {
    Builder at = *b;
    at.before = ir_op(b->fn, ir_block(b->fn, b->block)->last) == OP_PHI ? 0 : ir_first_non_phi(b->fn, b->block);
    return ir_insert(&at, &(Inst){.op = OP_PHI, .type = type});
}

/* Adds the edges of the switch that ends the builder's block. Each case comes with its target block as `succ`. */
static void end_with_switch(Draft *draft, Builder *b, Ref value, Block otherwise, Case *cases, u32 count) {
    Function *fn = b->fn;
    u32 *edge_of = draft->marks.items; /* 1 + the successor's position */
    ir_add_edge(fn, b->block, otherwise);
    edge_of[otherwise] = 1;
    for (u32 i = 0; i < count; i++) {
        Block target = (Block)cases[i].succ;
        if (!edge_of[target]) {
            ir_add_edge(fn, b->block, target);
            edge_of[target] = ir_block(fn, b->block)->succs.count;
        }
        cases[i].succ = edge_of[target] - 1;
    }
    vec_each (edge, &ir_block(fn, b->block)->succs) edge_of[edge->block] = 0;
    ir_switch(b, value, (Cases){cases, count});
}

/* Constants are interned, so equal values are equal Refs. */
static void check_choices(Draft *draft, Builder *b, Type type, const Choice *choices, u32 count) {
    Function *fn = b->fn;
    SortItem *values = arena_array(draft->arena, SortItem, count);
    for (u32 i = 0; i < count; i++) {
        const Inst *value = ir_inst(fn, choices[i].value);
        if ((value->op != OP_CONST && value->op != OP_WIDE) || value->type != type)
            reject(fn->module, b->loc, "each case of a switch must be a constant of the type that it tests");
        values[i] = (SortItem){choices[i].value, i};
    }
    sort_items(draft->arena, values, count);
    for (u32 i = 1; i < count; i++)
        if (values[i].key == values[i - 1].key) reject(fn->module, b->loc, "the switch has two cases for one value");
}

void draft_switch(Draft *draft, Builder *b, Ref value, Block otherwise, const Choice *choices, u32 count) {
    Function *fn = b->fn;
    if (ir_info_of(fn, value)->kind != KIND_INT) reject(fn->module, b->loc, "a switch tests an integer");
    vec_extend_to(draft->arena, &draft->marks, fn->blocks.count);
    ArenaMark mark = arena_mark(draft->arena);
    check_choices(draft, b, ir_type(fn, value), choices, count);
    Case *cases = arena_array(draft->arena, Case, count);
    bool is_wide = ir_bits(fn, value) > 64;
    Ref tested = is_wide ? ir_const(fn, TYPE_I32, 0) : value;
    for (u32 i = 0; i < count; i++) {
        cases[i] = (Case){is_wide ? i + 1 : ir_const_bits(fn, choices[i].value), choices[i].target};
        if (!is_wide) continue;
        Ref matches = ir_icmp(b, ICMP_EQ, value, choices[i].value);
        tested = ir_select(b, matches, ir_const(fn, TYPE_I32, i + 1), tested);
    }
    end_with_switch(draft, b, tested, otherwise, cases, count);
    arena_release(draft->arena, mark);
}

void draft_indirect_branch(Draft *draft, Builder *b, Ref address, const Choice *choices, u32 count) {
    Function *fn = b->fn;
    if (ir_type(fn, address) != TYPE_PTR) reject(fn->module, b->loc, "indirectbr needs a pointer");
    Builder nowhere = {.fn = fn, .block = ir_new_block(fn), .loc = b->loc};
    ir_unreachable(&nowhere);
    vec_extend_to(draft->arena, &draft->marks, fn->blocks.count);
    ArenaMark mark = arena_mark(draft->arena);
    Case *cases = arena_array(draft->arena, Case, count);
    u32 distinct = 0, *is_listed = draft->marks.items;
    for (u32 i = 0; i < count; i++)
        if (!is_listed[choices[i].target]++)
            cases[distinct++] = (Case){ir_const_bits(fn, choices[i].value), choices[i].target};
    for (u32 i = 0; i < count; i++) is_listed[choices[i].target] = 0;
    end_with_switch(draft, b, ir_cast(b, OP_PTRTOINT, address, TYPE_I64), nowhere.block, cases, distinct);
    arena_release(draft->arena, mark);
}

/* `next` chains the pairs of each phi, from the one that the phi's `detail` names; both count from 1. */
static void fill_phi(Draft *draft, Ref phi, const u32 *next, const u32 *position_of) {
    Function *fn = draft->fn;
    Inst *inst = ir_inst(fn, phi);
    Edges preds = ir_block(fn, inst->block)->preds;
    if (inst->list.count != preds.count) ir_set_operands(fn, inst, NULL, preds.count);
    Ref *operands = ir_operands(fn, inst).items;
    for (u32 at = inst->detail; at; at = next[at - 1]) {
        Incoming pair = draft->incoming.items[at - 1];
        u32 position = position_of[pair.from];
        if (!position) reject(fn->module, inst->loc, "the phi names a block that is not a predecessor");
        Ref value = ir_resolve(fn, pair.value), *operand = &operands[position - 1];
        if (*operand && *operand != value)
            reject(fn->module, inst->loc, "the phi has two different values for one predecessor");
        *operand = value;
    }
    inst->detail = 0;
    for (u32 i = 0; i < preds.count; i++) {
        if (!operands[i]) operands[i] = operands[position_of[preds.items[i].block] - 1];
        if (!operands[i]) reject(fn->module, inst->loc, "the phi has no value for one of its block's predecessors");
    }
}

void draft_finish(Draft *draft) {
    Function *fn = draft->fn;
    vec_extend_to(draft->arena, &draft->marks, fn->blocks.count);
    u32 *position_of = draft->marks.items, *next = arena_array(draft->arena, u32, draft->incoming.count);
    for (u32 i = 0; i < draft->incoming.count; i++) {
        Inst *phi = ir_inst(fn, draft->incoming.items[i].phi);
        next[i] = phi->detail;
        phi->detail = i + 1;
    }
    ir_each_block (block, fn) {
        if (ir_op(fn, ir_block(fn, block)->first) != OP_PHI) continue;
        Edges preds = ir_block(fn, block)->preds;
        for (u32 i = 0; i < preds.count; i++) position_of[preds.items[i].block] = i + 1;
        ir_each_phi (phi, fn, block) fill_phi(draft, phi, next, position_of);
        vec_each (pred, &preds) position_of[pred->block] = 0;
    }
    draft->incoming.count = 0;
    ir_resolve_forwards(fn);
}
