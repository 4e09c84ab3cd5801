#include "mir/select.h"

#include "base/bitset.h"

enum { MOST_COMPARED = 32 }; /* earlier constants, in search of an equal one */

static bool is_field_of_call(const Selector *s, const Inst *inst) {
    if (inst->op != OP_EXTRACT) return false;
    Op source = select_inst(s, inst->args[0])->op;
    return source == OP_CALL || source == OP_LOAD_FIELDS;
}

Reg select_def(Selector *s, Ref ref) {
    ValueState *value = &s->values[ref];
    if (value->reg) return value->reg;
    Type type = select_inst(s, ref)->type;
    const TypeInfo *info = ir_info(s->fn, type);
    if (info->kind != KIND_STRUCT) return value->reg = select_temp(s, type);
    value->reg = s->machine->classes.count;
    for (u32 i = 0; i < info->count; i++) select_temp(s, info->fields[i].type);
    return value->reg;
}

void select_result(Selector *s, Ref ref, Reg reg) {
    MFunction *machine = s->machine;
    Reg result = select_def(s, ref);
    const MInst *last = machine->insts.count > s->first_emitted ? &vec_last(&machine->insts) : NULL;
    MOperand *defined = last && last->count && !(last->flags & MI_REPEATABLE) ? mir_operands(machine, last) : NULL;
    if (defined && defined->reg == reg && defined->role & ROLE_DEF &&
        machine->classes.items[reg] == machine->classes.items[result])
        defined->reg = result;
    else
        select_copy(s, result, reg);
}

static void materialize(Selector *s, Ref ref, Reg reg) {
    Op op = select_inst(s, ref)->op;
    if (op == OP_POISON || op == OP_UNDEF) {
        EMIT(s, ((MInst){.op = MOP_UNDEF, .flags = MI_REPEATABLE}), def(reg));
    } else {
        s->backend->materialize(s, ref, reg);
    }
}

static Reg hoist(Selector *s, Ref ref, Block to) {
    Arena *scratch = &s->job->scratch;
    u32 *reg = map_slot(scratch, &s->hoisted_regs, map_pair(to, ref));
    if (*reg) return *reg;
    *reg = select_temp(s, select_inst(s, ref)->type);
    vec_push(scratch, &s->hoisted, (Hoisted){.ref = ref, .reg = *reg, .next = s->first_hoisted[to]});
    s->first_hoisted[to] = s->hoisted.count - 1;
    return *reg;
}

/* Uses between two calls share a register. Each emits the definition, and `put_in_order` keeps the earliest. */
static Reg materialize_shared(Selector *s, Ref ref) {
    ValueState *value = &s->values[ref];
    u32 region = s->values[s->root].region;
    if (!value->reg || value->epoch != region) value->reg = select_temp(s, select_inst(s, ref)->type);
    value->epoch = region;
    materialize(s, ref, value->reg);
    return value->reg;
}

static Ref holder_of(const Selector *s, Ref ref) {
    for (Ref same;
         !select_is_wanted(s, ref) && select_inst(s, ref)->block && (same = s->backend->same_register(s, ref));)
        ref = same;
    return ref;
}

static bool needs_making(const Inst *inst) { return !inst->block && inst->op != OP_PARAM; }

/* Where a constant that is used here should be made, or 0 for here. */
static Block hoisting_block(const Selector *s) {
    Block outside = s->hoist_to[s->loops->of_block[s->block]];
    const float *frequency = outside ? job_frequencies(s->job)->of_block : NULL;
    return outside && frequency[s->block] > frequency[outside] ? outside : 0;
}

/* Those that are not hoisted are listed under block 0 until the next call, and shared as in `materialize_shared`. */
Reg select_invariant(Selector *s, MInst inst, u32 class) {
    Block to = hoisting_block(s);
    inst.flags |= MI_REPEATABLE;
    Reg reg = 0;
    for (u32 at = s->first_hoisted[to], n = 0; at && !reg && n < MOST_COMPARED; at = s->hoisted.items[at].next, n++) {
        const Hoisted *known = &s->hoisted.items[at];
        if (!memcmp(&known->inst, &inst, sizeof inst) && s->machine->classes.items[known->reg] == class)
            reg = known->reg;
    }
    if (!reg) {
        reg = mir_new_reg(s->machine, class);
        vec_push(&s->job->scratch, &s->hoisted, (Hoisted){0, reg, s->first_hoisted[to], inst});
        s->first_hoisted[to] = s->hoisted.count - 1;
    }
    if (!to) EMIT(s, inst, def(reg));
    return reg;
}

static void make_hoisted(Selector *s, Hoisted hoisted) {
    if (hoisted.ref)
        materialize(s, hoisted.ref, hoisted.reg);
    else
        EMIT(s, hoisted.inst, def(hoisted.reg));
}

Reg select_use(Selector *s, Ref ref) {
    ref = holder_of(s, ref);
    const Inst *inst = select_inst(s, ref);
    if (is_field_of_call(s, inst)) return select_def(s, inst->args[0]) + inst->index;
    if (!needs_making(inst)) return select_def(s, ref);
    Block outside = hoisting_block(s);
    return outside ? hoist(s, ref, outside) : materialize_shared(s, ref);
}

Reg select_use_here(Selector *s, Ref ref) {
    ref = holder_of(s, ref);
    if (!needs_making(select_inst(s, ref))) return select_use(s, ref);
    Reg reg = select_temp(s, select_inst(s, ref)->type);
    materialize(s, ref, reg);
    return reg;
}

u32 select_slot(Selector *s, Ref slot) {
    const Inst *inst = select_inst(s, slot);
    if (!s->values[slot].region)
        s->values[slot].region = 1 + mir_new_slot(s->machine, ir_slot_size(inst), inst->align_log2);
    return s->values[slot].region - 1;
}

bool select_symbol_is_near(const Selector *s, SymbolId symbol) { return symbol_map_is_near(s->job->symbols, symbol); }

MSymbol select_bytes(const Selector *s, const void *bytes, u32 size) {
    MFunction *machine = s->machine;
    /* Equal names let `select_invariant` see that two loads are one. */
    u32 count = machine->constants.count;
    for (u32 at = count - MIN(count, (u32)MOST_COMPARED); at < count; at++)
        if (str_equal(machine->constants.items[at], (Str){bytes, size})) return MSYMBOL_OF_CONSTANT | at;
    vec_push(&machine->arena, &machine->constants, (Str){arena_copy(&machine->arena, bytes, size), size});
    return MSYMBOL_OF_CONSTANT | count;
}

MSymbol select_constant(const Selector *s, Ref constant, u32 size) {
    const TypeInfo *info = ir_info_of(s->fn, constant);
    u32 lane_size = (info->bits + 7) / 8;
    bool big_endian = s->fn->module->types.layout.big_endian;
    u8 *bytes = arena_zeroed(&s->job->scratch, u8, MAX(size, lane_size * info->count));
    for (u32 lane = 0; lane < info->count; lane++)
        for (u32 at = 0; at < lane_size; at++) {
            u8 byte = (u8)(ir_const_word(s->fn, constant, lane, at / 8) >> at % 8 * 8);
            bytes[lane * lane_size + (big_endian ? lane_size - 1 - at : at)] = byte;
        }
    return select_bytes(s, bytes, size);
}

bool select_should_fold_into_address(const Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    /* Reading a counter's old value after its increment would keep both alive. */
    if (s->values[ref].feeds_phi) return false;
    bool has_constant = ir_is_const(s->fn, inst->args[1]);
    if (has_constant && (inst->op == OP_PTRADD || inst->op == OP_ADD)) return true;
    if (has_constant) return select_is_near(s, ref);
    return !select_is_wanted(s, ref) &&
           (select_is_local(s, ref) || (select_has_one_use(s, ref) && select_is_near(s, ref)));
}

/* Elsewhere, comparing again could keep two operands alive instead of one result. */
bool select_should_repeat_compare(const Selector *s, Ref ref, u32 immediate_bits) {
    const Inst *inst = select_inst(s, ref);
    bool tests_overflow = inst->op >= OP_UADD_OVERFLOWS && inst->op <= OP_SMUL_OVERFLOWS;
    if (inst->op != OP_ICMP && inst->op != OP_FCMP && !tests_overflow) return false;
    if (select_is_local(s, ref) || (select_has_one_use(s, ref) && select_is_near(s, ref))) return true;
    return inst->op == OP_ICMP && ir_is_const(s->fn, inst->args[1]) &&
           fits_signed(ir_const_value(s->fn, inst->args[1]), immediate_bits) && !select_is_wanted(s, ref);
}

bool select_prefers_overwriting(const Selector *s, Ref arm, Ref other) {
    if (ir_is_const(s->fn, arm) || ir_is_const(s->fn, other))
        return ir_is_const(s->fn, arm) != select_hoists_constants(s);
    if (ir_op(s->fn, arm) == OP_PHI && s->values[s->root].feeds_phi) return true;
    return ir_op(s->fn, other) != OP_PHI && select_has_one_use(s, arm) && !select_has_one_use(s, other);
}

/* Counts uses, numbers epochs and regions, and notes the loops that make calls. */
static void survey(Selector *s, u64 *loops_with_calls) {
    const Function *fn = s->fn;
    u32 epoch = 0, region = 0;
    ir_each_block (block, fn) {
        epoch++, region++;
        ir_each_inst (ref, fn, block) {
            const Inst *inst = ir_inst(fn, ref);
            s->values[ref].epoch = epoch;
            s->values[ref].region = region;
            epoch += op_has(inst->op, WRITES);
            ir_each_operand (operand, fn, inst) s->values[*operand].uses++;
            if (inst->op == OP_PHI)
                ir_each_operand (operand, fn, inst) s->values[*operand].feeds_phi = true;
            if (inst->op != OP_CALL) continue;
            region++;
            u32 flags = ir_call_flags(fn, ref);
            s->machine->returns_twice |= (flags & FN_RETURNS_TWICE) != 0;
            if (!(flags & (FN_NO_RETURN | FN_COLD))) bitset_add(loops_with_calls, s->loops->of_block[block]);
        }
    }
}

/* Constants go before the outermost loop that makes no call; across one they would only be made again. */
static void choose_hoisting(Selector *s, u64 *loops_with_calls) {
    const Loops *loops = s->loops;
    for (LoopId id = 1; id < loops->all.count; id++)
        if (bitset_has(loops_with_calls, id)) bitset_add(loops_with_calls, loops->all.items[id].parent);
    for (LoopId id = loops->all.count; --id;) {
        const Loop *loop = &loops->all.items[id];
        if (bitset_has(loops_with_calls, id)) continue;
        Block before = job_dominators(s->job)->nodes[loop->header].idom;
        if (ir_op(s->fn, ir_terminator(s->fn, before)) == OP_INVOKE) before = 0; /* unwinding skips the block's end */
        s->hoist_to[id] = s->hoist_to[loop->parent] ? s->hoist_to[loop->parent] : before;
    }
}

static void reverse_from(MFunction *machine, u32 first) {
    for (MInst *low = machine->insts.items + first, *high = machine->insts.items + machine->insts.count;
         low + 1 < high;) {
        high--;
        SWAP(*low, *high);
        low++;
    }
}

static void select_phi_inputs(Selector *s) {
    Edge edge = ir_block(s->fn, s->block)->succs.items[0];
    ir_each_phi (phi, s->fn, edge.block) {
        if (!s->values[phi].uses) continue;
        Ref input = ir_arg(s->fn, phi, edge.index);
        Op op = ir_op(s->fn, input);
        Reg reg = s->backend->phi_input ? s->backend->phi_input(s, phi, input) : 0;
        if (!reg && op != OP_POISON && op != OP_UNDEF) reg = select_use_here(s, input);
        s->machine->operands.items[s->values[phi].epoch + 1 + edge.index] = use(reg);
    }
}

/* A phi's inputs are filled in from its predecessors, in any order, so its operands exist from the start. */
static void reserve_phi_operands(Selector *s) {
    MFunction *machine = s->machine;
    ir_each_block (block, s->fn)
        ir_each_phi (phi, s->fn, block) {
            if (!s->values[phi].uses) continue;
            s->values[phi].epoch = machine->operands.count;
            vec_push(&machine->arena, &machine->operands, def(select_def(s, phi)));
            vec_extend_to(&machine->arena, &machine->operands,
                          machine->operands.count + select_inst(s, phi)->list.count);
        }
}

static void select_landing_pad(Selector *s, Ref pad) {
    const Unit *units = s->backend->exception_units;
    if (units[0] == units[1]) job_refuse(s->job, select_inst(s, pad));
    Ref selector = ir_selector(s->fn, pad);
    Reg exception = select_def(s, pad), number = selector ? select_def(s, selector) : select_temp(s, TYPE_I32);
    EMIT(s, (MInst){.op = MOP_NONE}, def_in(exception, units[0]), def_in(number, units[1]));
}

static void select_one(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    u32 first = s->machine->insts.count;
    s->root = ref;
    s->first_emitted = first;
    s->loc = inst->loc;
    if (inst->op == OP_CALL || op_has(inst->op, IS_TERMINATOR)) s->first_hoisted[0] = 0;
    if (inst->op == OP_PHI) {
        MInst phi = {.op = MOP_PHI, .first = s->values[ref].epoch, .count = 1 + inst->list.count, .loc = inst->loc};
        vec_push(&s->machine->arena, &s->machine->insts, phi);
        return;
    }
    if (op_has(inst->op, IS_TERMINATOR))
        for (u32 at = s->first_hoisted[s->block]; at; at = s->hoisted.items[at].next)
            make_hoisted(s, s->hoisted.items[at]);
    if (inst->op == OP_JUMP) select_phi_inputs(s);
    if (inst->op == OP_JUMP || inst->op == OP_UNREACHABLE) {
        select_emit(s, (MInst){.op = inst->op == OP_JUMP ? MOP_JUMP : MOP_UNREACHABLE}, NULL, 0);
    } else if (UNLIKELY(op_is_for_exceptions(inst->op))) {
        if (inst->op == OP_INVOKE) select_emit(s, (MInst){.op = MOP_INVOKE}, NULL, 0);
        if (inst->op == OP_LANDING_PAD) select_landing_pad(s, ref);
    } else if (inst->op != OP_RETURN || !return_follows_tail_call(s, ref)) {
        s->backend->select(s, ref);
    }
    reverse_from(s->machine, first);
}

static void select_block(Selector *s, Block block) {
    MFunction *machine = s->machine;
    u32 first = machine->insts.count;
    s->block = block;
    ir_each_inst_reverse (ref, s->fn, block)
        if (select_is_wanted(s, ref) || op_has(ir_op(s->fn, ref), HAS_EFFECT)) select_one(s, ref);
    if (block == ENTRY_BLOCK) {
        u32 entry = machine->insts.count;
        s->loc = ir_own_symbol(s->fn)->loc;
        s->backend->select_entry(s);
        reverse_from(machine, entry);
    }
    machine->blocks[block].count = machine->insts.count - first;
}

/* Turns the code round, and drops the later definitions of each shared constant. */
static void put_in_order(Selector *s) {
    MFunction *machine = s->machine;
    u64 *made = bitset_new(&s->job->scratch, machine->classes.count);
    reverse_from(machine, 0);
    const MInst *inst = machine->insts.items;
    u32 kept = 0;
    for (u32 i = 0; i < s->loops->order.count; i++) {
        MBlock *block = &machine->blocks[s->loops->order.items[i]];
        block->first = kept;
        for (const MInst *end = inst + block->count; inst < end; inst++)
            if (!(inst->flags & MI_REPEATABLE) || bitset_insert(made, mir_operands(machine, inst)->reg))
                machine->insts.items[kept++] = *inst;
        block->count = kept - block->first;
    }
    machine->insts.count = kept;
}

static void start_machine_function(Job *job) {
    MFunction *machine = job->machine;
    Arena *arena = &machine->arena;
    u32 values = job->fn->insts.count;
    machine->registers = &job->target->backend->registers;
    machine->blocks = arena_zeroed(arena, MBlock, job->fn->blocks.count);
    machine->needs_frame_pointer = ir_own_symbol(job->fn)->flags & FN_FRAME_POINTER;
    vec_reserve(arena, &machine->insts, values + values / 4 + 8);
    vec_reserve(arena, &machine->operands, 3 * (size_t)values);
    vec_reserve(arena, &machine->classes, values + values / 4);
    vec_extend_to(arena, &machine->classes, 1);
}

Changed select_instructions(Job *job) {
    const Function *fn = job->fn;
    Arena *scratch = &job->scratch;
    start_machine_function(job);
    Selector s = {.job = job, .fn = fn, .machine = job->machine, .backend = job->target->backend, .cpu = job->cpu};
    s.loops = job_loops(job);
    s.values = arena_zeroed(scratch, ValueState, fn->insts.count);
    s.hoist_to = arena_zeroed(scratch, Block, s.loops->all.count);
    s.first_hoisted = arena_zeroed(scratch, u32, fn->blocks.count);
    vec_extend_to(scratch, &s.hoisted, 1);

    u64 *loops_with_calls = bitset_new(scratch, s.loops->all.count);
    survey(&s, loops_with_calls);
    if (job->options->level) choose_hoisting(&s, loops_with_calls);
    s.backend->begin(&s);
    s.parameters = place_arguments(&s, ir_signature(fn->module, fn->signature));
    reserve_phi_operands(&s);
    for (u32 i = s.loops->order.count; i--;) select_block(&s, s.loops->order.items[i]);
    put_in_order(&s);
    if (s.backend->after_selection) s.backend->after_selection(job);
    return CHANGED_NOTHING;
}
