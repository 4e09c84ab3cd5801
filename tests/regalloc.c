/* The allocator on made-up register files: random code under the checker, and small cases whose best code is known. */
#include "regalloc/regalloc.h"

#include "regalloc/check.h"
#include "support/test.h"

enum { WORD, ADDRESS, PAIR, DOUBLE, VECTOR, TRIPLE, SIX, CLASS_COUNT };
enum { OP_ANY = MOP_FIRST_OWN, CALL_CLOBBERS = 1 };

typedef struct File {
    Bank banks[2];
    RegClass classes[CLASS_COUNT];
    Clobbers clobbers[2];
    Registers registers;
    UnitSet reserved, callee_saved;
} File;

typedef struct Bench {
    File file;
    Module module;
    Options options;
    Job job;
    MFunction machine;
    Function *fn;
    Arena *arena;
    Block block;
} Bench;

static void add_unit(UnitSet *set, u32 unit) { set->words[unit / 64] |= (u64)1 << unit % 64; }
static bool has_unit(const UnitSet *set, u32 unit) { return set->words[unit / 64] >> unit % 64 & 1; }

/* The last third of each bank survives calls, in the second bank only in part. The last word register is reserved. */
static void make_file(File *file, Bank words, Bank vectors) {
    static const struct {
        u8 bank, width, step, skipped, bytes;
    } shapes[CLASS_COUNT] = {
        [WORD] = {0, 1, 1, 0, 8},    [ADDRESS] = {0, 1, 1, 1, 8}, [PAIR] = {0, 2, 2, 0, 16}, [DOUBLE] = {1, 1, 1, 0, 8},
        [VECTOR] = {1, 1, 1, 0, 16}, [TRIPLE] = {1, 3, 1, 0, 48}, [SIX] = {1, 6, 2, 0, 96},
    };
    *file = (File){.banks = {words, vectors}};
    for (u32 id = 0; id < CLASS_COUNT; id++) {
        Bank bank = file->banks[shapes[id].bank];
        RegClass *class = &file->classes[id];
        *class = (RegClass){.bank = shapes[id].bank, .width = shapes[id].width, .fills_unit = id >= VECTOR};
        class->spill_size.fixed = shapes[id].bytes;
        for (u32 at = shapes[id].skipped; at + class->width <= bank.count; at += shapes[id].step)
            add_unit(&class->starts, bank.first + at);
    }
    for (u32 id = 0; id < 2; id++)
        for (u32 at = 0; at < file->banks[id].count; at++) {
            u32 unit = file->banks[id].first + at;
            bool is_saved = 3 * at >= 2U * file->banks[id].count;
            add_unit(is_saved ? &file->callee_saved : &file->clobbers[CALL_CLOBBERS].whole, unit);
            if (is_saved && id) add_unit(&file->clobbers[CALL_CLOBBERS].upper, unit);
        }
    add_unit(&file->reserved, words.first + words.count - 1U);
    file->registers = (Registers){file->banks, file->classes, file->clobbers, 2, CLASS_COUNT};
}

static Bench *new_bench(Env *env, Bank words, Bank vectors) {
    Bench *b = arena_new(test_arena(), Bench);
    make_file(&b->file, words, vectors);
    ir_module_init(&b->module, env, STR("test"), (Layout){0});
    SymbolId symbol = ir_add_symbol(&b->module, STR("f"), SYMBOL_FUNCTION);
    ir_symbol(&b->module, symbol)->signature = ir_intern_signature(&b->module, (Signature){.result.type = TYPE_VOID});
    b->fn = ir_define_function(&b->module, symbol, 0, 0);
    b->options = (Options){.level = 2, .check_registers = true};
    b->job = (Job){.env = env, .module = &b->module, .options = &b->options, .fn = b->fn, .machine = &b->machine};
    b->job.scratch = b->job.analyses = b->machine.arena = arena_make(env);
    b->arena = &b->machine.arena;
    b->machine.registers = &b->file.registers;
    b->machine.reserved = b->file.reserved;
    b->machine.callee_saved = b->file.callee_saved;
    mir_new_reg(&b->machine, WORD);
    return b;
}

/* Gives a block its successors, of which it may have up to two. */
static void connect(Bench *b, Block from, Block first, Block second, float first_share) {
    while (b->fn->blocks.count <= MAX(from, MAX(first, second))) ir_new_block(b->fn);
    Builder builder = ir_builder_at_end(b->fn, from);
    if (second) {
        Ref branch = ir_branch(&builder, ir_undef(b->fn, TYPE_I1), first, second);
        ir_inst(b->fn, branch)->likelihood = (u32)(first_share * (float)CERTAIN);
    } else if (first) {
        ir_jump(&builder, first);
    } else {
        ir_return(&builder, NULL, 0);
    }
}

static void start_block(Bench *b, Block block) {
    if (!b->machine.blocks) b->machine.blocks = arena_zeroed(b->arena, MBlock, b->fn->blocks.count);
    b->machine.blocks[block].first = b->machine.insts.count;
    b->block = block;
}

static MInst *start_inst(Bench *b, u32 op, u32 flags) {
    MInst inst = {.op = (u16)op, .flags = (u8)flags, .first = b->machine.operands.count};
    inst.clobbers = flags & MI_CALL ? CALL_CLOBBERS : 0;
    vec_push(b->arena, &b->machine.insts, inst);
    b->machine.blocks[b->block].count++;
    return &vec_last(&b->machine.insts);
}

static Reg add_operand(Bench *b, Reg reg, u32 role, u32 unit) {
    vec_push(b->arena, &b->machine.operands, (MOperand){.reg = reg, .unit = (Unit)unit, .role = (u8)role});
    vec_last(&b->machine.insts).count++;
    return reg;
}

static Reg add_def(Bench *b, u32 class, u32 role) {
    return add_operand(b, mir_new_reg(&b->machine, class), ROLE_DEF | role, NO_UNIT);
}

static void add_use(Bench *b, Reg reg, u32 role) { add_operand(b, reg, role, NO_UNIT); }

/* Random code. */

typedef struct Generator {
    Bench *b;
    u64 seed;
    U32Vec *visible; /* by Block: the values defined there and in its dominators */
    u32 recency;     /* most uses are of this many latest values */
} Generator;

static u32 below(Generator *g, u32 bound) { return (u32)(test_random(&g->seed) % bound); }
static u32 class_id(const Bench *b, Reg reg) { return b->machine.classes.items[reg]; }

static u32 random_class(Generator *g) {
    static const u8 classes[] = {WORD, WORD, WORD, WORD, WORD, ADDRESS, PAIR, DOUBLE, DOUBLE, VECTOR, TRIPLE, SIX};
    return classes[below(g, COUNT_OF(classes))];
}

/* A value that is visible at the end of the block, of this bank and width; 0 if none is found. */
static Reg random_value(Generator *g, Block block, u32 class) {
    const U32Vec *values = &g->visible[block];
    const RegClass *wanted = &g->b->file.classes[class];
    for (u32 tries = 0; tries < 12 && values->count; tries++) {
        Reg reg =
            values->items[values->count - 1 - below(g, below(g, 4) ? MIN(values->count, g->recency) : values->count)];
        const RegClass *found = mir_class(&g->b->machine, reg);
        if (found->bank == wanted->bank && found->width == wanted->width) return reg;
    }
    return 0;
}

/* Adds up to `count` uses, within a budget of units that is sure to fit. */
static void random_uses(Generator *g, u32 count, u32 roles) {
    for (u32 wide = 0; count--;) {
        u32 class = random_class(g);
        Reg reg = random_value(g, g->b->block, class);
        if (reg && (g->b->file.classes[class].width == 1 || !wide++)) add_use(g->b, reg, below(g, 3) ? 0 : roles);
    }
}

static void random_fixed(Generator *g, u32 count, u32 role, UnitSet *used) {
    Bench *b = g->b;
    while (count--) {
        u32 class = random_class(g);
        const RegClass *shape = &b->file.classes[class];
        u32 unit = b->file.banks[shape->bank].first + below(g, 3);
        bool is_free = shape->width <= 3;
        for (u32 part = 0; part < shape->width; part++) is_free &= !has_unit(used, unit + part);
        Reg reg = !is_free ? 0 : role ? mir_new_reg(&b->machine, class) : random_value(g, b->block, class);
        if (!reg) continue;
        for (u32 part = 0; part < shape->width; part++) add_unit(used, unit + part);
        add_operand(b, reg, role | ROLE_FIXED, unit);
    }
}

static void random_call(Generator *g) {
    bool is_call = below(g, 3);
    start_inst(g->b, OP_ANY, is_call ? MI_CALL : 0);
    UnitSet uses = {0}, defs = {0};
    bool is_early = !is_call && !below(g, 3);
    random_fixed(g, below(g, 3), ROLE_DEF | (is_early ? ROLE_EARLY : 0), &defs);
    random_fixed(g, below(g, 5), ROLE_USE, is_early ? &defs : &uses);
    Reg target = random_value(g, g->b->block, WORD);
    if (target && below(g, 2)) add_use(g->b, target, below(g, 2) ? ROLE_LATE : ROLE_OR_MEMORY);
    if (!below(g, 4)) add_def(g->b, WORD, 0);
}

static void random_tie(Generator *g, u32 class) {
    Bench *b = g->b;
    Reg first = random_value(g, b->block, class), second = random_value(g, b->block, class);
    if (!first || !second) return;
    bool is_copy = !below(g, 4), commutes = !is_copy && below(g, 2);
    start_inst(b, is_copy ? MOP_COPY : OP_ANY, commutes ? MI_COMMUTES : 0);
    add_def(b, class, is_copy ? 0 : ROLE_TIED | (below(g, 8) ? 0 : ROLE_EARLY));
    add_use(b, first, 0);
    if (!is_copy) add_use(b, second, below(g, 2) ? ROLE_OR_MEMORY : below(g, 8) ? 0 : ROLE_LATE);
}

static void random_tuple(Generator *g) {
    Bench *b = g->b;
    bool is_pair = below(g, 2), is_split = below(g, 2);
    Reg tuple = random_value(g, b->block, is_pair ? PAIR : TRIPLE);
    if (is_split && !tuple) return;
    start_inst(b, is_split ? MOP_SPLIT : MOP_COLLECT, 0);
    if (!is_split) add_def(b, is_pair ? PAIR : TRIPLE, 0);
    for (u32 part = 0; part < (is_pair ? 2U : 3U); part++) {
        u32 class = is_pair ? below(g, 2) ? WORD : ADDRESS : VECTOR;
        if (!below(g, 8)) continue;
        if (is_split)
            add_def(b, class, 0);
        else
            add_use(b, random_value(g, b->block, class), 0);
        vec_last(&b->machine.operands).part = (u8)part;
    }
    if (is_split) add_use(b, tuple, 0);
}

static void publish(Generator *g, u32 first_operand) {
    const MFunction *machine = &g->b->machine;
    for (u32 i = first_operand; i < machine->operands.count; i++)
        if (mir_is_def(&machine->operands.items[i]))
            vec_push(g->b->arena, &g->visible[g->b->block], machine->operands.items[i].reg);
}

static void random_inst(Generator *g) {
    Bench *b = g->b;
    u32 kind = below(g, 18), class = random_class(g), first_operand = b->machine.operands.count;
    if (kind < 2) {
        random_call(g);
    } else if (kind >= 16) {
        random_tuple(g);
    } else if (kind < 7) {
        random_tie(g, class);
    } else if (kind < 9) {
        bool is_undefined = !below(g, 8);
        start_inst(b, is_undefined ? MOP_UNDEF : OP_ANY, is_undefined ? 0 : MI_REPEATABLE);
        add_def(b, class, 0);
    } else {
        start_inst(b, OP_ANY, 0);
        if (kind < 14) add_def(b, class, below(g, 4) ? 0 : ROLE_EARLY);
        if (kind == 9) add_def(b, below(g, 2) ? WORD : VECTOR, 0);
        random_uses(g, below(g, kind == 9 ? 2 : 4), below(g, 2) ? ROLE_OR_MEMORY : ROLE_LATE);
    }
    publish(g, first_operand);
}

static void random_terminator(Generator *g) {
    Bench *b = g->b;
    u32 succs = ir_block(b->fn, b->block)->succs.count, first_operand = b->machine.operands.count;
    if (succs == 1 && below(g, 16)) {
        start_inst(b, MOP_JUMP, 0);
    } else if (succs == 2 && !below(g, 8)) {
        start_inst(b, OP_ANY, MI_CALL);
        add_operand(b, mir_new_reg(&b->machine, WORD), ROLE_DEF | ROLE_FIXED, b->file.banks[0].first);
        publish(g, first_operand);
    } else {
        start_inst(b, OP_ANY, 0);
        if (!below(g, 4)) add_def(b, WORD, ROLE_EARLY);
        Reg tested = random_value(g, b->block, WORD);
        if (tested) add_use(b, tested, below(g, 2) ? ROLE_OR_MEMORY : 0);
    }
}

static void random_graph(Generator *g, u32 count) {
    Function *fn = g->b->fn;
    for (Block block = 1; block < count; block++) {
        Block other = below(g, 3) ? block + 1 + below(g, 4) : block - MIN(block, below(g, 6));
        bool forks = below(g, 3) && other > 1 && other <= count;
        connect(g->b, block, block + 1, forks ? other : 0, below(g, 2) ? 0 : below(g, 2) ? 0.01F : 0.99F);
    }
    connect(g->b, count, 0, 0, 0);
    for (Block block = 1; block < count; block++)
        for (u32 succ = 0; ir_block(fn, block)->succs.count == 2 && succ < 2; succ++)
            if (ir_block(fn, ir_succ(fn, block, succ))->preds.count > 1) ir_split_edge(fn, block, succ);
}

static void random_block(Generator *g, Block block, u32 length) {
    Bench *b = g->b;
    start_block(b, block);
    vec_each (reg, &g->visible[job_dominators(&b->job)->nodes[block].idom])
        vec_push(b->arena, &g->visible[block], *reg);
    u32 preds = ir_block(b->fn, block)->preds.count, first_operand = b->machine.operands.count;
    for (u32 phis = preds ? below(g, preds > 1 ? g->recency : 2) : 0; phis--;) {
        start_inst(b, MOP_PHI, 0);
        add_def(b, random_class(g), 0);
        for (u32 i = 0; i < preds; i++) add_use(b, 0, 0);
    }
    if (!preds) {
        start_inst(b, MOP_ENTRY, 0);
        random_fixed(g, 5, ROLE_DEF, &(UnitSet){0});
    }
    publish(g, first_operand);
    for (u32 count = below(g, 3) ? below(g, length) : 0; count--;) random_inst(g);
    random_terminator(g);
}

static void random_function(Bench *b, u64 seed) {
    Generator g = {.b = b, .seed = seed};
    random_graph(&g, 1 + below(&g, below(&g, 2) ? 6 : 30));
    g.recency = 2U << below(&g, 5);
    g.visible = arena_zeroed(b->arena, U32Vec, b->fn->blocks.count);
    Blocks order = job_loops(&b->job)->order;
    u32 length = 3U << below(&g, 4);
    for (u32 i = 0; i < order.count; i++) random_block(&g, order.items[i], length);
    for (u32 i = 0; i < order.count; i++)
        for (MInst *phi = b->machine.insts.items + b->machine.blocks[order.items[i]].first; phi->op == MOP_PHI; phi++) {
            MOperand *operands = mir_operands(&b->machine, phi);
            for (u32 k = 1; k < phi->count; k++)
                operands[k].reg = random_value(&g, ir_pred(b->fn, order.items[i], k - 1), class_id(b, operands->reg));
        }
    b->machine.returns_twice = !below(&g, 8);
}

static void allocate(void *bench) { allocate_registers(&((Bench *)bench)->job); }

static const Bank files[][2] = {
    {{0, 10}, {10, 18}},  /* small */
    {{0, 16}, {16, 32}},  /* in one word */
    {{0, 32}, {64, 32}},  /* in two */
    {{192, 12}, {0, 160}} /* with a bank of several */
};

enum { SEEDS = 600 };

TEST_EACH(random_code_passes_the_checker, 2 * COUNT_OF(files)) {
    for (u64 seed = 1; seed <= SEEDS; seed++) {
        Env env;
        env_init(&env, NULL);
        Bench *b = new_bench(&env, files[row / 2][0], files[row / 2][1]);
        b->options.few_registers = row % 2;
        random_function(b, seed * 8 + (u64)row);
        EXPECT(env_protect(&env, allocate, b), "seed %u: %s", (u32)seed, env.failure.message);
        env_destroy(&env);
    }
}

/* Small cases. */

static Bench *small_bench(void) { return new_bench(test_env(), files[1][0], files[1][1]); }

static Reg produce(Bench *b, u32 class, u32 flags) {
    start_inst(b, OP_ANY, flags);
    return add_def(b, class, 0);
}

static void consume(Bench *b, Reg reg, u32 role) {
    start_inst(b, OP_ANY, 0);
    add_use(b, reg, role);
}

static void end_block(Bench *b) { start_inst(b, MOP_JUMP, 0); }

static u32 count_in(const Bench *b, Block block, u32 op) {
    u32 count = 0;
    const MBlock *code = &b->machine.blocks[block];
    for (u32 i = code->first; i < code->first + code->count; i++) count += b->machine.insts.items[i].op == op;
    return count;
}

static u32 moves_in(const Bench *b, Block block) {
    return count_in(b, block, MOP_COPY) + count_in(b, block, MOP_SPILL) + count_in(b, block, MOP_RELOAD);
}

/* A loop whose header seldom goes to RARE. */
enum { BEFORE = 1, HEADER, RARE, USUAL, LATCH, BACK, AFTER };

static void fill_loop(Bench *b, void (*fill)(Bench *b, Reg *regs)) {
    connect(b, BEFORE, HEADER, 0, 0);
    connect(b, HEADER, RARE, USUAL, 0.001F);
    connect(b, RARE, LATCH, 0, 0);
    connect(b, USUAL, LATCH, 0, 0);
    connect(b, LATCH, BACK, AFTER, 0);
    connect(b, BACK, HEADER, 0, 0);
    connect(b, AFTER, 0, 0, 0);
    Reg regs[64] = {0};
    Blocks order = job_loops(&b->job)->order;
    for (u32 i = 0; i < order.count; i++) {
        start_block(b, order.items[i]);
        fill(b, regs);
        end_block(b);
    }
    allocate(b);
}

static u32 hot_moves(const Bench *b) {
    return moves_in(b, HEADER) + moves_in(b, USUAL) + moves_in(b, LATCH) + moves_in(b, BACK);
}

static void use_twelve_around_rare_call(Bench *b, Reg *regs) {
    for (u32 i = 0; i < 12; i++) {
        if (b->block == BEFORE) regs[i] = produce(b, WORD, 0);
        if (b->block == LATCH) consume(b, regs[i], 0);
    }
    if (b->block == RARE) start_inst(b, OP_ANY, MI_CALL);
}

TEST(a_rare_call_costs_only_its_own_path) {
    Bench *b = small_bench();
    fill_loop(b, use_twelve_around_rare_call);
    ck_assert_uint_eq(hot_moves(b), 0);
    ck_assert_uint_ge(count_in(b, RARE, MOP_RELOAD), 8);
}

static void keep_twelve_past_busy_loop(Bench *b, Reg *regs) {
    for (u32 i = 0; i < 24; i++) {
        if (b->block == BEFORE) regs[i] = produce(b, WORD, 0);
        for (u32 uses = 0; b->block == AFTER && i < 12 && uses < 40; uses++) consume(b, regs[i], 0);
        if (b->block == LATCH && i >= 12) consume(b, regs[i], 0);
    }
}

TEST(values_that_a_loop_does_not_use_make_way) {
    Bench *b = small_bench();
    fill_loop(b, keep_twelve_past_busy_loop);
    ck_assert_uint_eq(hot_moves(b), 0);
    ck_assert_uint_le(count_in(b, BEFORE, MOP_SPILL), 12);
}

static void accumulate(Bench *b, Reg *regs) {
    if (b->block == BEFORE) {
        regs[0] = produce(b, WORD, 0);
        regs[1] = produce(b, WORD, MI_REPEATABLE);
        regs[2] = mir_new_reg(&b->machine, WORD);
        produce(b, WORD, MI_REPEATABLE);
    } else if (b->block == HEADER) {
        start_inst(b, MOP_PHI, 0);
        regs[3] = add_def(b, WORD, 0);
        add_use(b, regs[0], 0);
        add_use(b, regs[2], 0);
    } else if (b->block == LATCH) {
        start_inst(b, OP_ANY, MI_COMMUTES);
        add_operand(b, regs[2], ROLE_DEF | ROLE_TIED, NO_UNIT);
        add_use(b, regs[1], 0);
        add_use(b, regs[3], 0);
    }
}

TEST(an_accumulator_and_its_constant_stay_put) {
    Bench *b = small_bench();
    fill_loop(b, accumulate);
    ck_assert_uint_eq(hot_moves(b) + moves_in(b, BEFORE), 0);
    ck_assert_uint_eq(count_in(b, BEFORE, OP_ANY), 2); /* the unused constant is gone */
    ck_assert_uint_eq(count_in(b, LATCH, OP_ANY), 1);
}

static Bench *straight_bench(void) {
    Bench *b = small_bench();
    connect(b, ENTRY_BLOCK, 0, 0, 0);
    start_block(b, ENTRY_BLOCK);
    return b;
}

TEST_EACH(spilled_values_fold_and_share_slots, 2) {
    Bench *b = straight_bench();
    b->machine.returns_twice = row;
    for (u32 i = 0; i < 5; i++) {
        Reg reg = produce(b, VECTOR, 0);
        start_inst(b, OP_ANY, MI_CALL);
        consume(b, reg, ROLE_OR_MEMORY);
    }
    end_block(b);
    allocate(b);
    ck_assert_uint_eq(count_in(b, ENTRY_BLOCK, MOP_SPILL), 5);
    ck_assert_uint_eq(moves_in(b, ENTRY_BLOCK), 5);
    ck_assert_uint_eq(b->machine.slots.count, row ? 5 : 1);
}

/* Each digit of the row says how a field changes: not at all, tied, from the next field, or from itself. */
TEST_EACH(changing_the_fields_of_a_tuple_needs_no_copy, 9) {
    static const char changes[][4] = {"000", "100", "111", "011", "222", "300", "333", "313", "003"};
    Bench *b = straight_bench();
    Reg tuple = produce(b, TRIPLE, 0), old[3], changed[3];
    start_inst(b, MOP_SPLIT, 0);
    for (u32 i = 0; i < 3; i++) {
        changed[i] = old[i] = add_def(b, VECTOR, 0);
        vec_last(&b->machine.operands).part = (u8)i;
    }
    add_use(b, tuple, 0);
    for (u32 i = 0; i < 3; i++) {
        char change = changes[row][i];
        if (change == '0') continue;
        Reg temporary = produce(b, VECTOR, 0);
        start_inst(b, OP_ANY, 0);
        changed[i] = add_def(b, VECTOR, change == '1' ? ROLE_TIED : 0);
        add_use(b, old[change == '2' ? (i + 1) % 3 : i], 0);
        add_use(b, temporary, 0);
    }
    start_inst(b, MOP_COLLECT, 0);
    tuple = add_def(b, TRIPLE, 0);
    for (u32 i = 0; i < 3; i++) {
        add_use(b, changed[i], 0);
        vec_last(&b->machine.operands).part = (u8)i;
    }
    consume(b, tuple, 0);
    end_block(b);
    allocate(b);
    ck_assert_uint_eq(moves_in(b, ENTRY_BLOCK), 0);
}

/* The checker itself. */

typedef struct Inspection {
    Bench *b;
    const Original *original;
} Inspection;

static void inspect(void *data) {
    const Inspection *inspection = data;
    check_allocation(&inspection->b->job, inspection->original);
}

TEST(the_checker_notices_lost_stores_and_reloads) {
    Bench *b = small_bench();
    b->options.check_registers = false;
    random_function(b, 12);
    Inspection inspection = {b, check_remember(&b->job)};
    allocate(b);
    inspect(&inspection);
    u32 tried = 0, caught = 0;
    vec_each (inst, &b->machine.insts) {
        if (inst->op != MOP_SPILL && inst->op != MOP_RELOAD) continue;
        MInst kept = *inst;
        *inst = (MInst){.op = MOP_NONE};
        tried++;
        caught += !env_protect(test_env(), inspect, &inspection);
        *inst = kept;
    }
    ck_assert_uint_gt(tried, 20);
    ck_assert_uint_gt(caught, tried / 2); /* random code moves some values that nothing reads */
    ck_assert_int_eq(test_env()->failure.status, STATUS_INTERNAL);
    EXPECT_CONTAINS(test_env()->failure.message, "of 'f' is wrong in block");
}
