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

static void describe_blocks(Allocation *a) {
    const float *frequencies = job_frequencies(a->job)->of_block;
    a->node_count = a->loops->order.count;
    a->nodes = arena_array(a->arena, Node, a->node_count);
    for (u32 i = 0; i < a->node_count; i++) {
        Block block = a->loops->order.items[i];
        MBlock code = a->machine->blocks[block];
        ENSURE(a->job->env, code.count && 2 * code.first == a->length, "machine blocks follow one another");
        a->length = 2 * (code.first + code.count);
        a->nodes[i] = (Node){.from = 2 * code.first,
                             .to = a->length,
                             .frequency = frequencies[block],
                             .loop = a->loops->of_block[block],
                             .block = block,
                             .is_join = ir_block(a->job->fn, block)->preds.count > 1};
        if (!a->nodes[i].is_join) demote_phis(a, inst_at(a, code.first));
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
