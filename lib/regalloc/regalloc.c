#include "regalloc/regalloc.h"

#include "regalloc/allocation.h"
#include "regalloc/check.h"

enum { FEW_CALLER_SAVED = 3, FEW_CALLEE_SAVED = 1 }; /* places left to each class when the allocator is stressed */

static u64 lowest_bits(u64 mask, u32 count) {
    u64 rest = mask;
    while (count-- && rest) rest &= rest - 1;
    return mask ^ rest;
}

static Class describe_class(const Allocation *a, const RegClass *given) {
    const MFunction *machine = a->machine;
    const Bank *bank = &machine->registers->banks[given->bank];
    Class class = {.ones = low_mask(given->width), .width = given->width, .bank = given->bank};
    class.fills_unit = given->fills_unit;
    class.first_word = (u8)(bank->first / 64);
    class.end_word = (u8)((bank->first + bank->count + 63) / 64);
    for (u32 word = class.first_word; word < class.end_word; word++) {
        u64 starts = given->starts.words[word] & low_mask(65 - class.width);
        class.legal.words[word] = starts & ~starts_meeting(&class, machine->reserved.words[word]);
    }
    class.starts = class.legal;
    if (a->job->options->few_registers) {
        u64 legal = class.legal.words[class.first_word], saved = machine->callee_saved.words[class.first_word];
        class.starts = (UnitSet){0};
        class.starts.words[class.first_word] =
            lowest_bits(legal & ~saved, FEW_CALLER_SAVED) | lowest_bits(legal & saved, FEW_CALLEE_SAVED);
    }
    return class;
}

static void describe_classes(Allocation *a) {
    const Registers *registers = a->machine->registers;
    a->classes = arena_array(a->arena, Class, registers->class_count);
    for (u32 id = 0; id < registers->class_count; id++) {
        const Class *class = &a->classes[id];
        a->classes[id] = describe_class(a, &registers->classes[id]);
        a->word_count = MAX(a->word_count, class->end_word);
        for (u32 word = class->first_word; word < class->end_word; word++)
            for (u32 part = 0; part < class->width; part++) a->usable.words[word] |= class->starts.words[word] << part;
    }
    a->unsaved = a->machine->callee_saved;
}

/* A phi with one input is a copy, and has the same operands. */
static void demote_phis(const Allocation *a, MInst *inst) {
    for (; inst->op == MOP_PHI; inst++) {
        bool is_defined = mir_operands(a->machine, inst)[1].reg;
        inst->op = is_defined ? MOP_COPY : MOP_UNDEF;
        inst->count = is_defined ? 2 : 1;
    }
}

static void describe_edges(const Allocation *a, Node *node) {
    const Function *fn = a->job->fn;
    const BlockInfo *block = ir_block(fn, node->block);
    u32 *preds = arena_array(a->arena, u32, block->preds.count);
    node->preds = preds;
    node->pred_count = block->preds.count;
    node->succ_count = block->succs.count;
    node->is_join = node->pred_count > 1;
    node->share = 1;
    vec_each (edge, &block->preds) {
        u32 pred = *preds++ = a->loops->position[edge->block];
        node->is_reentered |= a->nodes + pred >= node;
        if (node->is_join) {
            ENSURE(a->job->env, ir_block(fn, edge->block)->succs.count == 1, "no edge is critical");
            a->nodes[pred].join = (u32)(node - a->nodes);
            a->nodes[pred].edge = (u32)(edge - block->preds.items);
        } else {
            node->share = edge_frequency(fn, &a->job->frequencies, edge->block, edge->index) / a->nodes[pred].frequency;
        }
    }
}

static void describe_blocks(Allocation *a) {
    const float *frequencies = job_frequencies(a->job)->of_block;
    a->node_count = a->loops->order.count;
    a->nodes = arena_zeroed(a->arena, Node, a->node_count);
    for (u32 i = 0; i < a->node_count; i++) {
        Node *node = &a->nodes[i];
        node->block = a->loops->order.items[i];
        MBlock code = a->machine->blocks[node->block];
        ENSURE(a->job->env, code.count && 2 * code.first == a->length, "machine blocks follow one another");
        node->from = a->length;
        node->to = a->length += 2 * code.count;
        node->frequency = frequencies[node->block];
        node->loop = a->loops->of_block[node->block];
        node->is_header = node->loop && loop_at(a->loops, node->block)->header == node->block;
        describe_edges(a, node);
        if (!node->is_join) demote_phis(a, inst_at(a, code.first));
    }
}

Changed allocate_registers(Job *job) {
    Allocation a = {.job = job, .arena = &job->scratch, .machine = job->machine, .loops = job_loops(job)};
    const Original *original = job->options->check_registers ? check_remember(job) : NULL;
    describe_classes(&a);
    describe_blocks(&a);
    find_liveness(&a);
    form_webs(&a);
    plan_webs(&a);
    walk_blocks(&a);
    rewrite_code(&a);
    if (original) check_allocation(job, original);
    return CHANGED_CODE;
}
