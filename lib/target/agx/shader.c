/* Walking a shader's code, and removing what it does not need. */
#include "target/agx/shader.h"

#include "base/bitset.h"

void shader_rewrite(Shader *shader, void (*rewrite)(void *context, AgxInst inst, u32 index), void *context) {
    AgxCode old = shader->code;
    shader->code = (AgxCode){0};
    vec_reserve(shader->arena, &shader->code, old.count);
    for (u32 block = 0, index = 0; block < shader_blocks(shader); block++) {
        shader->starts[block] = shader->code.count;
        for (; index < shader->starts[block + 1]; index++) rewrite(context, old.items[index], index);
    }
    shader->starts[shader_blocks(shader)] = shader->code.count;
}

Uses shader_uses(const Shader *shader) {
    u32 registers = shader->widths.count;
    Uses uses = {arena_zeroed(shader->arena, u32, registers), arena_zeroed(shader->arena, u32, registers + 1), NULL};
    vec_each (inst, &shader->code) {
        each_source(source, inst) uses.firsts[source->value]++;
        each_result(result, inst) uses.definitions[result->value] = (u32)(inst - shader->code.items);
    }
    for (Virtual reg = 1; reg <= registers; reg++) uses.firsts[reg] += uses.firsts[reg - 1];
    uses.users = arena_array(shader->arena, u32, uses.firsts[registers]);
    for (u32 index = shader->code.count; index--;)
        each_source(source, &shader->code.items[index]) uses.users[--uses.firsts[source->value]] = index;
    return uses;
}

typedef struct Cleaner {
    Shader *shader;
    u64 *needed;     /* by instruction */
    u32 *use_counts; /* by Virtual, among the needed instructions */
    u32 *makers;     /* by Virtual: 1 + an instruction that gives it a value; a phi has several */
    u32 *also;       /* by instruction: the next such */
    U32Vec pending;
    Operand *stand_ins; /* by Virtual */
} Cleaner;

static void need(Cleaner *c, u32 index) {
    if (bitset_insert(c->needed, index)) vec_push(c->shader->arena, &c->pending, index);
}

static void add_maker(Cleaner *c, Virtual reg, u32 index) {
    c->also[index] = c->makers[reg];
    c->makers[reg] = index + 1;
}

static void find_needed(Cleaner *c) {
    const AgxCode *code = &c->shader->code;
    for (u32 index = 0; index < code->count; index++) {
        const AgxInst *inst = &code->items[index];
        each_result(result, inst) add_maker(c, result->value, index);
        if (inst->op == AGX_PHI_INPUT) add_maker(c, inst->operands[AT_B].value, index);
        if (agx_has(inst, AGX_HAS_EFFECT) || inst->coherence || inst->operands->kind == OPERAND_RESERVED)
            need(c, index);
    }
    while (c->pending.count) {
        const AgxInst *inst = &code->items[vec_pop(&c->pending)];
        each_source(source, inst) if (!c->use_counts[source->value]++) for (u32 maker = c->makers[source->value]; maker;
                                                                            maker = c->also[maker - 1])
            need(c, maker - 1);
    }
}

/* Splitting a pair that lives on would copy its words, so their users read them in place. */
static bool dissolves(Cleaner *c, const AgxInst *split) {
    Operand whole = split->operands[AT_D];
    if (c->use_counts[whole.value] == 1) return false;
    each_result(field, split) c->stand_ins[field->value] = operand_part(whole, 2 * (u32)(field - split->operands), 2);
    return true;
}

static void keep_if_needed(void *context, AgxInst inst, u32 index) {
    Cleaner *c = context;
    if (!bitset_has(c->needed, index) || (inst.op == AGX_SPLIT && dissolves(c, &inst))) return;
    each_source(source, &inst) {
        Operand stand_in = c->stand_ins[source->value];
        if (stand_in.kind) source->value = stand_in.value, source->part += stand_in.part;
    }
    if (inst.op == AGX_ATOMIC || inst.op == AGX_THREADGROUP_ATOMIC || inst.op == AGX_SPLIT) {
        each_result(result, &inst) if (!c->use_counts[result->value]) *result = (Operand){0};
    }
    shader_append(c->shader, inst);
}

void agx_clean_up(Shader *shader) {
    Arena *arena = shader->arena;
    Cleaner c = {.shader = shader, .needed = bitset_new(arena, shader->code.count)};
    c.use_counts = arena_zeroed(arena, u32, shader->widths.count);
    c.makers = arena_zeroed(arena, u32, shader->widths.count);
    c.also = arena_array(arena, u32, shader->code.count);
    c.stand_ins = arena_zeroed(arena, Operand, shader->widths.count);
    find_needed(&c);
    shader_rewrite(shader, keep_if_needed, &c);
}
