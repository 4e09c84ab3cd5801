/* Lowers the need for registers, which on a GPU decides how many threads run at once.
 *
 * An instruction whose operands take no more room than its result sinks to its first use, which costs nothing. Where
 * the values alive would still exceed the target's budget, such an instruction, if it is cheap, is computed again in
 * each block that uses it, even inside a loop. Linear. */
#include "gpu/gpu.h"

enum { MAX_CLIMB = 32, MAX_REMADE_DEPTH = 3 };

typedef struct Relief {
    Job *job;
    Function *fn;
    Arena *arena;
    const Loops *loops;
    u32 count, length; /* of values, and of positions */
    u32 *position;     /* by Ref, in the order of `loops` */
} Relief;

/* In 16-bit halves. A kernel's parameters are in constant memory. */
static u32 room_for(const Function *fn, Ref ref) {
    Op op = ir_op(fn, ref);
    if (op_has(op, IS_FLOATING) && (op != OP_PARAM || ir_own_symbol(fn)->flags & FN_KERNEL)) return 0;
    return (ir_bits(fn, ref) + 15) / 16;
}

static bool frees_room_by_waiting(const Function *fn, Ref ref) {
    const Inst *inst = ir_inst(fn, ref);
    if (!inst->block || !op_is_pure(inst->op) || inst->op == OP_EXTRACT) return false;
    u32 room = 0;
    ir_each_operand (operand, fn, inst) room += room_for(fn, *operand);
    return room <= room_for(fn, ref);
}

static void number_positions(Relief *r) {
    r->length = 1;
    for (u32 i = 0; i < r->loops->order.count; i++)
        ir_each_inst (ref, r->fn, r->loops->order.items[i]) r->position[ref] = r->length++;
}

/* A phi reads its operand at the end of the predecessor. */
static Ref place_of_use(const Function *fn, Ref user, u32 operand) {
    return ir_op(fn, user) == OP_PHI ? ir_terminator(fn, ir_pred(fn, ir_inst(fn, user)->block, operand)) : user;
}

/* Sinking. */

/* `needed_at[value]` is an instruction that comes before every use seen so far. */
static void note_use(const Relief *r, Ref *needed_at, Ref value, Ref place) {
    const Function *fn = r->fn;
    const Dominators *tree = job_dominators(r->job);
    Block home = ir_inst(fn, value)->block, wanted = ir_inst(fn, place)->block;
    if (!home) return;
    Ref known = needed_at[value] ? needed_at[value] : place;
    Block block = ir_inst(fn, known)->block;
    for (u32 steps = 0; !dominates(tree, block, wanted) || r->loops->of_block[block] != r->loops->of_block[home];) {
        if (block == home) break;
        block = ++steps < MAX_CLIMB ? tree->nodes[block].idom : home;
        known = ir_terminator(fn, block);
    }
    needed_at[value] = block == wanted && r->position[place] < r->position[known] ? place : known;
}

static void sink(Relief *r) {
    Function *fn = r->fn;
    Ref *needed_at = arena_zeroed(r->arena, Ref, r->count);
    Ref *first_at = arena_zeroed(r->arena, Ref, r->length); /* what sinks shares the position of its user */
    ir_each_block (block, fn)
        ir_each_phi (phi, fn, block)
            for (u32 i = 0; i < ir_inst(fn, phi)->list.count; i++)
                note_use(r, needed_at, ir_arg(fn, phi, i), place_of_use(fn, phi, i));
    for (u32 i = r->loops->order.count; i--;) {
        ir_each_inst_reverse (ref, fn, r->loops->order.items[i]) {
            if (ir_op(fn, ref) == OP_PHI) break;
            if (needed_at[ref] && frees_room_by_waiting(fn, ref) && job_may_rewrite(r->job)) {
                r->position[ref] = r->position[needed_at[ref]];
                Ref before = first_at[r->position[ref]] ? first_at[r->position[ref]] : needed_at[ref];
                ir_move(fn, ref, ir_inst(fn, before)->block, before);
            }
            first_at[r->position[ref]] = ref;
            ir_each_operand (operand, fn, ir_inst(fn, ref)) note_use(r, needed_at, *operand, ref);
        }
    }
}

/* Rematerializing. */

/* A value that a loop uses but does not make lives until the loop ends. */
static u32 end_of_use(const Relief *r, Ref value, Ref place) {
    const Loops *loops = r->loops;
    Block home = ir_inst(r->fn, value)->block;
    u32 end = r->position[place];
    const Loop *loop = loop_at(loops, ir_inst(r->fn, place)->block);
    for (u32 steps = 0; loop->depth && !loop_contains(loops, loop, home) && steps < MAX_CLIMB; steps++) {
        end = r->position[ir_terminator(r->fn, loops->order.items[loop->first + loop->count - 1])];
        loop = &loops->all.items[loop->parent];
    }
    return end;
}

/* By Ref: whether it is alive somewhere that the budget is exceeded. Null if it is nowhere. */
static bool *find_crowding(const Relief *r) {
    const Function *fn = r->fn;
    u32 *ends = arena_copy(r->arena, r->position, r->count * sizeof(u32));
    for (Ref user = 1; user < r->count; user++) {
        Refs operands = r->position[user] ? ir_operands(fn, ir_inst(fn, user)) : (Refs){0};
        for (u32 i = 0; i < operands.count; i++) {
            u32 end = end_of_use(r, operands.items[i], place_of_use(fn, user, i));
            ends[operands.items[i]] = MAX(ends[operands.items[i]], end);
        }
    }
    u32 *crowded_up_to = arena_zeroed(r->arena, u32, r->length); /* at first, the change in the room taken */
    for (Ref ref = 1; ref < r->count; ref++) {
        crowded_up_to[r->position[ref]] += room_for(fn, ref);
        crowded_up_to[ends[ref]] -= room_for(fn, ref);
    }
    u32 room = 0, crowded = 0;
    for (u32 at = 0; at < r->length; at++) {
        room += crowded_up_to[at];
        crowded_up_to[at] = crowded += room > r->job->target->device->roomy_halves;
    }
    if (!crowded) return NULL;
    bool *crowds = arena_array(r->arena, bool, r->count);
    for (Ref ref = 0; ref < r->count; ref++) crowds[ref] = crowded_up_to[ends[ref]] > crowded_up_to[r->position[ref]];
    return crowds;
}

static bool is_cheap(Op op) {
    return op == OP_GPU_ID || op == OP_ADD || op == OP_SUB || op == OP_MUL || (op >= OP_AND && op <= OP_ASHR) ||
           op == OP_ZEXT || op == OP_SEXT || op == OP_PTRADD || op == OP_SPACE_CAST || op == OP_ICMP || op == OP_FNEG;
}

typedef struct Remaking {
    const Relief *relief;
    const bool *crowds;
    Map copies; /* by block and value */
} Remaking;

/* Uses are met in the order of their block, so an earlier copy serves. */
static Ref remake(Remaking *m, Ref value, Ref place, u32 depth) { /* NOLINT(misc-no-recursion) */
    const Relief *r = m->relief;
    Function *fn = r->fn;
    Block block = ir_inst(fn, place)->block;
    Inst inst = *ir_inst(fn, value);
    if (value >= r->count || inst.block == block || !m->crowds[value] || !is_cheap(inst.op) ||
        !frees_room_by_waiting(fn, value) || depth == MAX_REMADE_DEPTH)
        return value;
    Ref copy = map_get(&m->copies, map_pair(block, value));
    if (copy || !job_may_rewrite(r->job)) return copy ? copy : value;
    for (u32 i = 0; i < op_infos[inst.op].operands; i++) inst.args[i] = remake(m, inst.args[i], place, depth + 1);
    Builder b = ir_builder_before(fn, place);
    copy = ir_insert(&b, &inst);
    map_put(r->arena, &m->copies, map_pair(block, value), copy);
    job_count(r->job, "remade", 1);
    return copy;
}

/* Users before definitions, so that a copy takes the operands that its original had. */
static void rematerialize(const Relief *r) {
    Function *fn = r->fn;
    Remaking m = {r, find_crowding(r), {0}};
    for (u32 at = r->loops->order.count; m.crowds && at--;)
        ir_each_inst (ref, fn, r->loops->order.items[at])
            for (u32 i = 0; ir_op(fn, ref) != OP_PHI && i < ir_operands(fn, ir_inst(fn, ref)).count; i++)
                ir_set_arg(fn, ref, i, remake(&m, ir_arg(fn, ref, i), ref, 0));
}

Changed gpu_relieve_pressure(Job *job) {
    Relief r = {job, job->fn, &job->scratch, job_loops(job), .count = job->fn->insts.count};
    r.position = arena_zeroed(r.arena, u32, r.count);
    number_positions(&r);
    sink(&r);
    number_positions(&r);
    rematerialize(&r);
    return CHANGED_CODE;
}
