/* The walk of selection, with phis, terminators and the two forms of a 64-bit value. */
#include "target/agx/select.h"

#include "gpu/gpu.h"
#include "target/agx/hooks.h"

Operand agx_collect(AgxSelector *s, const Operand *words, u32 count) {
    AgxInst collect = {.op = AGX_COLLECT};
    memcpy(collect.operands + AT_A, words, count * sizeof *words);
    return define(s, 2 * count, collect);
}

void agx_split(AgxSelector *s, Operand whole, Operand *words) {
    AgxInst split = {.op = AGX_SPLIT, .operands[AT_D] = whole};
    for (u32 i = 0; i < whole.width / 2U; i++) words[i] = split.operands[i] = shader_register(s->shader, 2);
    shader_append(s->shader, split);
}

Value agx_from_pair(AgxSelector *s, Operand pair) {
    Operand words[2];
    agx_split(s, pair, words);
    return (Value){words[0], words[1], pair};
}

Value agx_from_words(AgxSelector *s, Operand low, Operand high) {
    bool is_computed = is_register(low) && is_register(high);
    return (Value){low, high, is_computed ? agx_collect(s, (Operand[]){low, high}, 2) : NO_OPERAND};
}

Operand agx_pair_of(AgxSelector *s, Ref ref) {
    Value value = s->values[ref];
    return value.pair.kind ? value.pair : agx_collect(s, (Operand[]){value.low, value.high}, 2);
}

/* Upper words. */

static bool is_offset(const Function *fn, Ref ref) {
    u32 space = ir_info_of(fn, ref)->address_space;
    return space == SPACE_SHARED || space == SPACE_LOCAL || space == AGX_SPACE_UNIFORM;
}

/* The lower word of its result depends only on those of its operands. */
static bool works_upwards(Op op) {
    return op == OP_PHI || (op >= OP_ADD && op <= OP_MUL) || (op >= OP_AND && op <= OP_SHL) || op == OP_SELECT ||
           op == OP_FREEZE || op == OP_PTRTOINT || op == OP_INTTOPTR || op == OP_PTRADD;
}

static bool reads_high(const Function *fn, const Inst *user, u32 operand, Ref value) {
    if (user->op == OP_TRUNC || (user->op >= OP_SHL && user->op <= OP_ASHR && operand)) return false;
    if (user->op == OP_SPACE_CAST) return !is_offset(fn, value) && !is_offset(fn, (Ref)(user - fn->insts.items));
    bool is_address = op_has(user->op, READS | WRITES) && !operand;
    return !((is_address || user->op == OP_ICMP) && is_offset(fn, value));
}

static void demand_operands(AgxSelector *s, Ref user, U32Vec *pending) {
    const Inst *inst = inst_of(s, user);
    Refs operands = ir_operands(s->fn, inst);
    for (u32 i = 0; i < operands.count; i++) {
        Ref value = operands.items[i];
        if (ir_bits(s->fn, value) == 64 && reads_high(s->fn, inst, i, value) && bitset_insert(s->needs_high, value) &&
            works_upwards(ir_op(s->fn, value)))
            vec_push(s->shader->arena, pending, value);
    }
}

static void find_needed_words(AgxSelector *s) {
    U32Vec pending = {0};
    for (Ref ref = 1; ref < s->fn->insts.count; ref++)
        if (inst_of(s, ref)->block && !works_upwards(ir_op(s->fn, ref))) demand_operands(s, ref, &pending);
    while (pending.count) demand_operands(s, vec_pop(&pending), &pending);
}

/* Phis. */

/* Sums and addresses come and go in pairs. */
static bool is_kept_in_pair(const AgxSelector *s, Ref phi) {
    bool is_paired = ir_type(s->fn, phi) != TYPE_I64;
    ir_each_operand (input, s->fn, inst_of(s, phi))
        is_paired |= ir_op(s->fn, *input) == OP_ADD || ir_op(s->fn, *input) == OP_SUB;
    return is_paired;
}

static void name_phi(AgxSelector *s, Ref phi) {
    Value *value = &s->values[phi];
    u32 width = width_of(s, phi);
    if (width == 4 && is_kept_in_pair(s, phi)) {
        value->pair = shader_register(s->shader, 4);
        return;
    }
    value->low = shader_register(s->shader, MIN(width, 2U));
    if (width == 4) value->high = shader_register(s->shader, 2);
}

static void select_phis(AgxSelector *s, Block block) {
    ir_each_phi (phi, s->fn, block) {
        const Operand parts[] = {s->values[phi].low, s->values[phi].high, s->values[phi].pair};
        for (u32 i = 0; i < COUNT_OF(parts); i++)
            if (parts[i].kind) shader_append(s->shader, (AgxInst){.op = AGX_PHI, .operands = {parts[i]}});
    }
    ir_each_phi (phi, s->fn, block)
        if (s->values[phi].pair.kind) s->values[phi] = agx_from_pair(s, s->values[phi].pair);
}

static void select_jump(AgxSelector *s, Block block) {
    Edge edge = ir_block(s->fn, block)->succs.items[0];
    AgxCode inputs = {0}; /* they come after all that makes their values */
    ir_each_phi (phi, s->fn, edge.block) {
        Ref input = ir_arg(s->fn, phi, edge.index);
        Op op = ir_op(s->fn, input);
        if ((op == OP_UNDEF || op == OP_POISON) && ir_type(s->fn, phi) != TYPE_I1) continue;
        Value to = s->values[phi], from = s->values[input];
        if (to.pair.kind) to = narrow(to.pair), from = narrow(agx_pair_of(s, input));
        AgxInst inst = {.op = AGX_PHI_INPUT, .operands = {{0}, from.low, agx_immediate(to.low.value)}};
        vec_push(s->shader->arena, &inputs, inst);
        inst.operands[AT_A] = from.high, inst.operands[AT_B].value = to.high.value;
        if (to.high.kind) vec_push(s->shader->arena, &inputs, inst);
    }
    vec_each (input, &inputs) shader_append(s->shader, *input);
    shader_append(s->shader, (AgxInst){.op = AGX_JUMP});
}

/* The rest. */

static Value select_space_cast(AgxSelector *s, Ref ref) {
    const Inst *inst = inst_of(s, ref);
    Space from = gpu_accessed_space(s->fn, inst);
    if (is_offset(s->fn, ref)) return (Value){low_of(s, inst->args[0]), word(0), {0}};
    if (!is_offset(s->fn, inst->args[0])) return s->values[inst->args[0]];
    return (Value){low_of(s, inst->args[0]), word(from == SPACE_SHARED ? AGX_SHARED_TAG : AGX_LOCAL_TAG), {0}};
}

static Value select_plain(AgxSelector *s, AgxOp op) {
    shader_append(s->shader, (AgxInst){.op = op});
    return (Value){0};
}

static Value select_inst(AgxSelector *s, Ref ref) {
    const Inst *inst = inst_of(s, ref);
    Op op = inst->op;
    if (op == OP_ADD || op == OP_SUB || op == OP_PTRADD) return agx_select_sum(s, ref);
    if (op == OP_MUL) return agx_select_product(s, ref);
    if (op <= OP_BITREVERSE && inst->type == TYPE_I1) return agx_select_logic(s, ref);
    if (op <= OP_BITREVERSE) return (ir_bits(s->fn, ref) == 64 ? agx_select_wide : agx_select_integer)(s, ref);
    if (op <= OP_MATH1 || (op >= OP_FPTRUNC && op <= OP_SITOFP)) return agx_select_float(s, ref);
    if (op_is_for_gpu(op)) return agx_select_gpu(s, ref);
    /* clang-format off */
    switch (op) {
    case OP_ICMP: case OP_FCMP: return agx_select_compare(s, ref);
    case OP_SELECT: return agx_select_choice(s, ref);
    case OP_TRUNC: case OP_ZEXT: case OP_SEXT: return agx_select_resize(s, ref);
    case OP_FREEZE: case OP_OPAQUE: case OP_BITCAST: case OP_PTRTOINT: case OP_INTTOPTR: return s->values[inst->args[0]];
    case OP_SPACE_CAST: return select_space_cast(s, ref);
    case OP_LOAD: case OP_STORE: case OP_ORDERED_LOAD: case OP_ORDERED_STORE: case OP_ATOMIC_RMW: case OP_CMPXCHG:
        return agx_select_access(s, ref);
    case OP_FENCE: return inst->atomic.scope == SCOPE_THREAD ? (Value){0} : select_plain(s, AGX_MEMORY_BARRIER);
    case OP_TRAP: case OP_DEBUG_TRAP: return select_plain(s, AGX_TRAP);
    case OP_RETURN: case OP_UNREACHABLE: return select_plain(s, AGX_RETURN);
    default: job_refuse(s->shader->job, inst);
    }
    /* clang-format on */
}

static void select_block(AgxSelector *s, Block block) {
    select_phis(s, block);
    for (Ref ref = ir_first_non_phi(s->fn, block); ref; ref = inst_of(s, ref)->next) {
        if (ir_op(s->fn, ref) == OP_JUMP) {
            select_jump(s, block);
        } else if (ir_op(s->fn, ref) == OP_BRANCH) {
            Test test = agx_test_of(s, inst_of(s, ref)->args[0]);
            shader_append(s->shader,
                          (AgxInst){.op = AGX_IF_ICMP, .variant = test.condition, .operands = {{0}, test.a, test.b}});
        } else if (!s->values[ref].low.kind) { /* unless it was loaded with its neighbour */
            s->values[ref] = select_inst(s, ref);
        }
    }
}

void agx_select(Shader *shader) {
    const Function *fn = shader->job->fn;
    Arena *arena = shader->arena;
    AgxSelector s = {.shader = shader, .fn = fn, .uses = ir_count_uses(fn, arena)};
    s.values = arena_zeroed(arena, Value, fn->insts.count);
    s.needs_high = bitset_new(arena, fn->insts.count);
    shader->starts = arena_zeroed(arena, u32, shader_blocks(shader) + 1);
    shader->reserved = 1; /* r0l */
    vec_extend_to(arena, &shader->widths, 1);
    find_needed_words(&s);
    agx_place_storage(&s);
    agx_prepare_shuffles(&s);
    ir_each_block (block, fn)
        ir_each_phi (phi, fn, block) name_phi(&s, phi);
    for (u32 position = 0; position < shader_blocks(shader); position++) {
        select_block(&s, shader->loops->order.items[position]);
        shader->starts[position + 1] = shader->code.count;
    }
}
