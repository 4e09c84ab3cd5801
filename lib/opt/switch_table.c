/* A dense switch that only chooses constants becomes a range check and, for each phi, arithmetic or a table. */
#include "opt/opt.h"

#include <stdio.h>

enum { LEAST_CASES = 4, MAX_ENTRIES_PER_CASE = 3, MAX_TABLES = 4 };

typedef struct Lookup {
    Function *fn;
    Block join;
    u64 low, size; /* of the range of cases */
    u32 *preds;    /* by entry: the edge into `join` that it takes */
} Lookup;

static Ref entry_of(const Lookup *lookup, Ref phi, u64 entry) { return ir_arg(lookup->fn, phi, lookup->preds[entry]); }

static bool is_uniform(const Lookup *lookup, Ref phi) {
    for (u64 entry = 1; entry < lookup->size; entry++)
        if (entry_of(lookup, phi, entry) != entry_of(lookup, phi, 0)) return false;
    return true;
}

static bool fits_in_table(const Lookup *lookup, Ref phi) {
    const Function *fn = lookup->fn;
    const TypeInfo *info = ir_info_of(fn, phi);
    if (info->kind >= KIND_VECTOR || info->bits > 64 || !is_power_of_two(info->bits)) return false;
    for (u64 entry = 0; entry < lookup->size; entry++) {
        Op op = ir_op(fn, entry_of(lookup, phi, entry));
        if (op != OP_CONST && op != OP_SYMBOL) return false;
    }
    return true;
}

static bool find_lookup(Job *job, Block block, Lookup *lookup) {
    Function *fn = job->fn;
    Ref terminator = ir_terminator(fn, block);
    Cases cases = ir_cases(fn, ir_inst(fn, terminator));
    const Edge *succs = ir_block(fn, block)->succs.items;
    if (cases.count < LEAST_CASES) return false;
    u32 bits = ir_bits(fn, ir_arg(fn, terminator, 0));
    i64 low = INT64_MAX, high = INT64_MIN;
    *lookup = (Lookup){.fn = fn, .join = succs[cases.items[0].succ].block};
    for (u32 i = 0; i < cases.count; i++) {
        if (succs[cases.items[i].succ].block != lookup->join) return false;
        low = MIN(low, sign_extend(cases.items[i].value, bits));
        high = MAX(high, sign_extend(cases.items[i].value, bits));
    }
    if ((u64)high - (u64)low >= (u64)cases.count * MAX_ENTRIES_PER_CASE) return false;
    lookup->low = (u64)low, lookup->size = (u64)high - (u64)low + 1;
    bool default_joins = succs[0].block == lookup->join;
    if (lookup->size > cases.count && !default_joins &&
        ir_op(fn, ir_block(fn, succs[0].block)->first) != OP_UNREACHABLE)
        return false;

    lookup->preds = arena_array(&job->scratch, u32, lookup->size);
    for (u64 entry = 0; entry < lookup->size; entry++)
        lookup->preds[entry] = succs[default_joins ? 0 : cases.items[0].succ].index;
    for (u32 i = 0; i < cases.count; i++)
        lookup->preds[(cases.items[i].value - lookup->low) & low_mask(bits)] = succs[cases.items[i].succ].index;
    u32 tables = 0;
    ir_each_phi (phi, fn, lookup->join)
        if (!is_uniform(lookup, phi) && (!fits_in_table(lookup, phi) || ++tables > MAX_TABLES)) return false;
    return tables;
}

static Ref compute_if_linear(const Lookup *lookup, Builder *b, Ref phi, Ref index) {
    Function *fn = lookup->fn;
    if (ir_info_of(fn, phi)->kind != KIND_INT) return 0;
    Ref first = entry_of(lookup, phi, 0);
    u64 start = ir_const_bits(fn, first), step = ir_const_bits(fn, entry_of(lookup, phi, 1)) - start;
    for (u64 entry = 2; entry < lookup->size; entry++)
        if (ir_const_bits(fn, entry_of(lookup, phi, entry)) != ((start + entry * step) & low_mask(ir_bits(fn, phi))))
            return 0;
    Ref scaled = ir_binary_const(b, OP_MUL, ir_resize(b, OP_ZEXT, index, ir_type(fn, phi)), (i64)step);
    return ir_binary(b, OP_ADD, scaled, first);
}

static SymbolId add_private_constant(Module *module) {
    char name[32];
    u32 number = module->symbols.count;
    do (void)snprintf(name, sizeof name, "switch.table.%u", number++);
    while (ir_find_symbol(module, str_from(name)));
    SymbolId id = ir_add_symbol(module, str_from(name), SYMBOL_VARIABLE);
    Symbol *symbol = ir_symbol(module, id);
    symbol->linkage = LINKAGE_PRIVATE;
    symbol->defined = symbol->constant = symbol->unnamed_address = symbol->dso_local = true;
    return id;
}

static SymbolId build_table(const Lookup *lookup, Ref phi, Type element) {
    const Function *fn = lookup->fn;
    Module *module = fn->module;
    u32 size = (u32)ir_info(fn, element)->size.fixed;
    SymbolId id = add_private_constant(module);
    Symbol *table = ir_symbol(module, id);
    u8 *bytes = arena_zeroed(&module->arena, u8, lookup->size * size);
    table->type = type_array(&module->types, element, lookup->size);
    table->align_log2 = (u8)log2_floor(size);
    table->initializer = (Initializer){.bytes = bytes, .length = lookup->size * size};
    for (u64 entry = 0; entry < lookup->size; entry++) {
        const Inst *value = ir_inst(fn, entry_of(lookup, phi, entry));
        if (value->op == OP_CONST)
            store_integer(bytes + entry * size, inst_const_bits(value), size, module->types.layout.big_endian);
        else
            vec_push(&module->arena, &table->initializer.addresses,
                     (DataAddress){.offset = entry * size, .target = value->symbol, .size = (u8)size});
    }
    return id;
}

static Ref look_up(const Lookup *lookup, Builder *b, Ref phi, Ref index) {
    Function *fn = lookup->fn;
    if (is_uniform(lookup, phi)) return entry_of(lookup, phi, 0);
    Ref computed = compute_if_linear(lookup, b, phi, index);
    if (computed) return computed;
    Type element = ir_bits(fn, phi) < 8 ? TYPE_I8 : ir_type(fn, phi);
    SymbolId table = build_table(lookup, phi, element);
    u32 shift = ir_symbol(fn->module, table)->align_log2;
    Ref offset = shift ? ir_binary_const(b, OP_SHL, index, shift) : index;
    Ref address = ir_binary_flags(b, OP_PTRADD, ir_symbol_address(fn, table), offset, FLAG_INBOUNDS);
    return ir_cast(b, OP_TRUNC, ir_load(b, element, address, shift), ir_type(fn, phi));
}

static void replace_switch(const Lookup *lookup, Block block) {
    Function *fn = lookup->fn;
    Ref terminator = ir_terminator(fn, block), tested = ir_arg(fn, terminator, 0);
    Builder b = ir_builder_before(fn, terminator);
    Ref entry = ir_binary_const(&b, OP_SUB, tested, (i64)lookup->low);
    Ref is_inside = ir_icmp_const(&b, ICMP_ULE, entry, (i64)lookup->size - 1);
    Block inside = ir_new_block(fn);
    ir_build_at_end(&b, inside);
    Ref index = ir_cast(&b, OP_ZEXT, entry, TYPE_I64);
    u32 pred = ir_jump(&b, lookup->join);
    b.before = ir_terminator(fn, inside);
    ir_each_phi (phi, fn, lookup->join) ir_set_arg(fn, phi, pred, look_up(lookup, &b, phi, index));
    Block outside = ir_split_edge(fn, block, 0);
    ir_remove_terminator(fn, block);
    ir_build_at_end(&b, block);
    ir_branch(&b, is_inside, inside, outside);
}

Changed opt_switch_tables(Job *job) {
    Changed changed = CHANGED_NOTHING;
    ir_each_block (block, job->fn) {
        Lookup lookup;
        if (ir_op(job->fn, ir_terminator(job->fn, block)) != OP_SWITCH) continue;
        if (!find_lookup(job, block, &lookup) || !job_may_rewrite(job)) continue;
        replace_switch(&lookup, block);
        changed = CHANGED_CFG;
    }
    return changed;
}
