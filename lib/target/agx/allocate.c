/* Hands a shader to the shared allocator, and takes it back with halves for its registers. An operand that is part of a
 * register is a use of the whole.
 *
 * Only the step of occupancy counts, so the allocator is first held to the best one that the live values allow, and
 * gets the next each time that it has to spill. */
#include "mir/frame.h"
#include "regalloc/regalloc.h"
#include "target/agx/shader.h"

#define EVERY(starts)                                                                                                  \
    {                                                                                                                  \
        {                                                                                                              \
            starts, starts, starts, starts                                                                             \
        }                                                                                                              \
    }
#define CLASS(halves, starts_, align_log2)                                                                             \
    {.width = (halves),                                                                                                \
     .starts = EVERY(starts_),                                                                                         \
     .spill_size = {2 * (i64)(halves), 0},                                                                             \
     .spill_align_log2 = (align_log2)}

static const Bank banks[] = {{0, AGX_REGISTER_HALVES}};
/* By width / 2. */
static const RegClass classes[] = {
    CLASS(1, UINT64_MAX, 1),          CLASS(2, 0x5555555555555555U, 2), CLASS(4, 0x1111111111111111U, 2),
    CLASS(6, 0x5555555555555555U, 2), CLASS(8, 0x5555555555555555U, 2),
};
static const Clobbers no_clobbers[1];
static const Registers registers = {banks, classes, no_clobbers, COUNT_OF(banks), COUNT_OF(classes)};

static void add_operand(MFunction *machine, MInst *inst, MOperand operand) {
    vec_push(&machine->arena, &machine->operands, operand);
    inst->count++;
}

static u16 machine_op(AgxOp op) {
    return op == AGX_PHI ? MOP_PHI : op == AGX_SPLIT ? MOP_SPLIT : op == AGX_COLLECT ? MOP_COLLECT : MOP_FIRST_OWN;
}

static void describe_inst(const Shader *shader, MFunction *machine, u32 index, Block block) {
    const AgxInst *inst = &shader->code.items[index];
    MInst out = {.op = machine_op(inst->op), .first = machine->operands.count, .extra = index};
    for (u32 at = 0; at < AGX_OPERANDS; at++) {
        if (!is_register(inst->operands[at])) continue;
        u32 field = inst->op == AGX_SPLIT && at != AT_D ? at : inst->op == AGX_COLLECT && at ? at - 1 : 0;
        u8 role = agx_defines(inst, at) ? ROLE_DEF : ROLE_USE;
        add_operand(machine, &out, (MOperand){inst->operands[at].value, NO_UNIT, role, (u8)(2 * field)});
    }
    if (inst->op == AGX_PHI)
        while (out.count <= ir_block(shader->job->fn, block)->preds.count)
            add_operand(machine, &out, (MOperand){.unit = NO_UNIT});
    if (inst->op == AGX_MOVE && out.count == 1 && is_register(inst->operands[AT_RESULT])) out.flags = MI_REPEATABLE;
    vec_push(&machine->arena, &machine->insts, out);
}

static void connect_phis(const Shader *shader, MFunction *machine) {
    u32 *firsts = arena_array(shader->arena, u32, shader->widths.count); /* by the register of a phi */
    vec_each (inst, &machine->insts)
        if (inst->op == MOP_PHI) firsts[mir_operands(machine, inst)->reg] = inst->first;
    for (u32 position = 0; position < shader_blocks(shader); position++) {
        const Edge *edge = ir_block(shader->job->fn, shader->loops->order.items[position])->succs.items;
        for (u32 index = shader->starts[position]; index < shader->starts[position + 1]; index++) {
            const AgxInst *inst = &shader->code.items[index];
            if (inst->op != AGX_PHI_INPUT) continue;
            machine->operands.items[firsts[inst->operands[AT_B].value] + 1 + edge->index].reg =
                inst->operands[AT_A].value;
        }
    }
}

static void describe(const Shader *shader, MFunction *machine, u32 halves) {
    *machine = (MFunction){.arena = arena_make(shader->job->env), .registers = &registers};
    machine->blocks = arena_zeroed(&machine->arena, MBlock, shader->job->fn->blocks.count);
    for (u32 half = 0; half < AGX_REGISTER_HALVES; half++)
        if (half < shader->reserved || half >= halves) bitset_add(machine->reserved.words, half);
    vec_each (width, &shader->widths) mir_new_reg(machine, *width / 2);
    for (u32 position = 0; position < shader_blocks(shader); position++) {
        Block block = shader->loops->order.items[position];
        u32 first = machine->insts.count;
        for (u32 index = shader->starts[position]; index < shader->starts[position + 1]; index++)
            if (shader->code.items[index].op != AGX_PHI_INPUT) describe_inst(shader, machine, index, block);
        machine->blocks[block] = (MBlock){first, machine->insts.count - first};
    }
    connect_phis(shader, machine);
}

static void append_move(Shader *shader, Operand to, Operand from) {
    if (is_register(from) && from.value == to.value) return;
    u32 step = MIN(to.width, 2U);
    bool is_upwards = is_register(from) && from.value < to.value; /* the two may overlap */
    for (u32 done = 0; done < to.width; done += step) {
        u32 first = is_upwards ? to.width - step - done : done;
        AgxInst move = {.op = AGX_BITOP, .variant = AGX_TABLE_A};
        move.operands[AT_RESULT] = agx_register(to.value + first, step);
        move.operands[AT_A] = (Operand){from.value + first, from.kind, (u8)step, 0, 0};
        move.operands[AT_B] = agx_immediate(0);
        if (from.kind == OPERAND_CONSTANT)
            move = (AgxInst){.op = step == 1 ? AGX_MOV_IMM16 : AGX_MOV_IMM32,
                             .operands = {move.operands[AT_RESULT], agx_immediate(from.value)}};
        shader_append(shader, move);
    }
}

static void append_spill(Shader *shader, const MFunction *machine, const MInst *inst, u32 first_byte) {
    u32 width = classes[inst->variant].width;
    bool stores = inst->op == MOP_SPILL;
    AgxInst access = {.op = stores ? AGX_STACK_STORE : AGX_STACK_LOAD, .format = width == 1 ? AGX_I16 : AGX_I32};
    access.mask = (u8)low_mask((width + 1) / 2);
    access.operands[stores ? AT_DATA : AT_RESULT] = agx_register(mir_operands(machine, inst)->unit, width);
    access.operands[AT_INDEX] = agx_immediate(first_byte + (u32)machine->slots.items[inst->anchor].offset.fixed);
    shader_append(shader, access);
    shader->kernel->spills++;
}

static void append_allocated(Shader *shader, AgxInst inst, const MOperand *allocated) {
    for (Operand *operand = inst.operands; operand < inst.operands + AGX_OPERANDS; operand++) {
        if (is_register(*operand)) operand->value = (u32)allocated++->unit + operand->part;
        if (operand->kind == OPERAND_RESERVED) operand->kind = OPERAND_REGISTER;
    }
    if (inst.op == AGX_MOVE)
        append_move(shader, inst.operands[AT_RESULT], inst.operands[AT_A]);
    else
        shader_append(shader, inst);
}

static void take_back(Shader *shader, const MFunction *machine, u32 first_spill_byte) {
    AgxCode old = shader->code;
    shader->code = (AgxCode){0};
    for (u32 position = 0; position < shader_blocks(shader); position++) {
        MBlock block = machine->blocks[shader->loops->order.items[position]];
        shader->starts[position] = shader->code.count;
        for (const MInst *inst = machine->insts.items + block.first; block.count--; inst++) {
            const MOperand *operands = mir_operands(machine, inst);
            u32 width = classes[inst->variant].width;
            if (inst->op == MOP_COPY)
                append_move(shader, agx_register(operands[0].unit, width), agx_register(operands[1].unit, width));
            else if (inst->op == MOP_SPILL || inst->op == MOP_RELOAD)
                append_spill(shader, machine, inst, first_spill_byte);
            else if (inst->op == MOP_FIRST_OWN)
                append_allocated(shader, old.items[inst->extra], operands);
        }
    }
    shader->starts[shader_blocks(shader)] = shader->code.count;
}

static u32 halves_in_use(const Shader *shader) {
    u32 halves = shader->reserved;
    vec_each (inst, &shader->code)
        for (const Operand *operand = inst->operands; operand < inst->operands + AGX_OPERANDS; operand++)
            if (is_register(*operand)) halves = MAX(halves, operand->value + operand->width);
    return halves;
}

void agx_allocate(Shader *shader) {
    Job *job = shader->job;
    const Options *options = job->options;
    Options quiet = *options; /* what is tried and dropped is not to be counted */
    quiet.on_stat = NULL;
    Uses uses = shader_uses(shader);
    u32 limit = shader_limit(shader), halves = shader_liveness(shader, &uses).peak;
    MFunction machine, *outer = job->machine;
    job->machine = &machine;
    job->options = &quiet;
    for (;; halves++) {
        halves = MIN(agx_occupancy(halves).halves, limit);
        describe(shader, &machine, halves);
        allocate_registers(job);
        if (!machine.slots.count || halves == limit || options->few_registers) break;
        arena_clear(&machine.arena);
    }
    u32 first_spill_byte = (u32)align_up(shader->kernel->stack_bytes, 4);
    shader->kernel->stack_bytes = first_spill_byte + (u32)frame_start(job).locals.fixed;
    take_back(shader, &machine, first_spill_byte);
    shader->kernel->register_halves = halves_in_use(shader);
    arena_clear(&machine.arena);
    job->options = options;
    job->machine = outer;
}
