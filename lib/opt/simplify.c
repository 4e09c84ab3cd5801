/* One walk of the dominator tree that folds, numbers values, forwards stores and loads to loads, uses the conditions
 * that lead to a block, and folds branches. A block that loses its last way in is removed unvisited. Linear.
 *
 * The tree is not updated as edges go, which is safe: what dominated a block still does. */
#include "analysis/known_bits.h"
#include "opt/bytes.h"
#include "opt/conditions.h"
#include "opt/fold.h"
#include "opt/known_memory.h"
#include "opt/library_calls.h"
#include "opt/opt.h"

typedef struct Simplifier {
    Job *job;
    Function *fn;
    const Dominators *tree;
    Builder b;
    Block block;
    U32Vec uses;        /* by Ref; only roughly right */
    U32Vec first_users; /* by Ref: the first pure instruction so far whose newest operand it is */
    Index later_users;  /* the other pure instructions */
    Conditions conditions;
    KnownMemory memory;
    bool may_add_loads, cut_edges;
    Changed changed;
} Simplifier;

static bool agree(Simplifier *s, Changed change) {
    if (!job_may_rewrite(s->job)) return false;
    s->changed = MAX(s->changed, change);
    return true;
}

static void cover_new_values(Simplifier *s) {
    if (s->uses.count >= s->fn->insts.count) return;
    vec_extend_to(&s->job->scratch, &s->uses, s->fn->insts.count + s->fn->insts.count / 8 + 8);
    vec_extend_to(&s->job->scratch, &s->first_users, s->uses.count);
    s->b.uses = s->uses.items;
    s->b.counted = s->uses.count;
}

static void count_operands(Simplifier *s, const Inst *inst, i32 change) {
    cover_new_values(s);
    ir_each_operand (operand, s->fn, inst) s->uses.items[*operand] += (u32)change;
}

static void replace(Simplifier *s, Ref old, Ref replacement) {
    replacement = ir_resolve(s->fn, replacement);
    count_operands(s, ir_inst(s->fn, old), -1);
    s->uses.items[replacement] += s->uses.items[old];
    ir_replace(s->fn, old, replacement);
    s->changed = MAX(s->changed, CHANGED_CODE);
}

/* Value numbering. */

static u32 hash_value(const Function *fn, const Inst *inst) {
    u64 state = map_pair(inst->op << 8 | inst->variant, inst->type + inst->detail * 64);
    if (op_infos[inst->op].operands == MANY) {
        ir_each_operand (operand, fn, inst) state = hash_mix(state, *operand);
        return (u32)hash_mix(state, inst->op == OP_PHI ? inst->block : 0);
    }
    Ref x = inst->args[0], y = inst->args[1];
    if (op_has(inst->op, HAS_WORDS)) state = inst->type;
    return (u32)hash_mix(hash_mix(state, map_pair(x + y, x ^ y)), inst->args[2]);
}

static bool same_value(const Function *fn, const Inst *a, const Inst *b) {
    if (a->op != b->op || a->variant != b->variant || a->type != b->type) return false;
    if (a->op == OP_PHI && a->block != b->block) return false;
    if (op_has(a->op, HAS_WORDS)) {
        Words words = ir_words(fn, a);
        if (memcmp(words.items, ir_words(fn, b).items, words.count * sizeof(u64)) != 0) return false;
    } else if (a->detail != b->detail) {
        return false;
    }
    if (op_has(a->op, COMMUTES) && a->args[0] == b->args[1] && a->args[1] == b->args[0]) return true;
    Refs first = ir_operands(fn, a), second = ir_operands(fn, b);
    for (u32 i = 0; i < first.count; i++)
        if (first.items[i] != second.items[i]) return false;
    return true;
}

/* In a preorder walk, a like value that does not dominate this one is of no further use, and gives up its entry. */
static bool meet_like_value(Simplifier *s, Ref *entry, Ref ref) {
    Inst *earlier = ir_inst(s->fn, *entry);
    const Inst *inst = ir_inst(s->fn, ref);
    if (!same_value(s->fn, earlier, inst)) return false;
    if (!dominates(s->tree, earlier->block, s->block)) {
        *entry = ref;
    } else if (agree(s, CHANGED_CODE)) {
        earlier->flags &= inst->flags;
        replace(s, ref, *entry);
    }
    return true;
}

/* Most instructions are the first to use their newest operand. Filing them under it needs no hash, and stays in the
 * cache however large the function is. */
static void number_value(Simplifier *s, Ref ref) {
    const Inst *inst = ir_inst(s->fn, ref);
    Ref newest = 0;
    ir_each_operand (operand, s->fn, inst) newest = MAX(newest, *operand);
    cover_new_values(s);
    Ref *first = &s->first_users.items[newest];
    if (!*first) {
        *first = ref;
        return;
    }
    if (meet_like_value(s, first, ref)) return;
    u32 hash = hash_value(s->fn, inst);
    for (u32 cursor = hash; index_next_match(&s->later_users, hash, &cursor);)
        if (meet_like_value(s, &s->later_users.entries[(cursor - 1) & (s->later_users.capacity - 1)].id, ref)) return;
    index_add(&s->job->scratch, &s->later_users, hash, ref);
}

static void update_operands(Simplifier *s, Ref ref) {
    Function *fn = s->fn;
    ir_each_operand (operand, fn, ir_inst(fn, ref)) {
        *operand = ir_resolve(fn, *operand);
        if (!conditions_mention(&s->conditions, *operand)) continue;
        Ref constant = conditions_constant(&s->conditions, *operand);
        if (constant && agree(s, CHANGED_CODE)) *operand = constant;
    }
}

/* Takes in what has been built between two instructions; `previous` is 0 at the start of the block. */
static void adopt_built(Simplifier *s, Ref previous, Ref ref) {
    Function *fn = s->fn;
    for (Ref built = previous ? ir_inst(fn, previous)->next : ir_first_non_phi(fn, s->block), next; built != ref;
         built = next) {
        next = ir_inst(fn, built)->next;
        ir_each_operand (operand, fn, ir_inst(fn, built)) *operand = ir_resolve(fn, *operand);
        count_operands(s, ir_inst(fn, built), 1);
        if (op_is_pure(ir_op(fn, built))) number_value(s, built);
    }
}

/* Each kind of instruction. */

static Ref decide_comparison(Simplifier *s, const Inst *inst) {
    if (inst->op != OP_ICMP || inst->type != TYPE_I1) return 0;
    Truth truth = conditions_decide(&s->conditions, (Comparison){inst->predicate, inst->args[0], inst->args[1]});
    return truth ? ir_const(s->fn, TYPE_I1, truth == IS_TRUE) : 0;
}

/* Signed division of what has been tested to be no less than zero needs no correction. */
static void use_sign(Simplifier *s, Inst *inst) {
    Function *fn = s->fn;
    if ((inst->op != OP_SDIV && inst->op != OP_SREM) || !conditions_mention(&s->conditions, inst->args[0])) return;
    Comparison question = {ICMP_SGE, inst->args[0], ir_const(fn, inst->type, 0)};
    if (known_nonnegative(fn, inst->args[1]) && conditions_decide(&s->conditions, question) == IS_TRUE)
        inst->op = inst->op == OP_SDIV ? OP_UDIV : OP_UREM;
}

static void visit_pure(Simplifier *s, Ref ref) {
    Function *fn = s->fn;
    Inst inst = *ir_inst(fn, ref);
    Ref previous = inst.previous;
    use_sign(s, &inst);
    Ref better = fold_inst(&s->b, &inst);
    if (!better) better = decide_comparison(s, &inst);
    if (ir_inst(fn, ref)->previous != previous) adopt_built(s, previous, ref);
    if (better) {
        if (agree(s, CHANGED_CODE)) replace(s, ref, better);
        return;
    }
    Inst *own = ir_inst(fn, ref);
    if (memcmp(own, &inst, offsetof(Inst, block)) != 0 && agree(s, CHANGED_CODE)) {
        ir_each_operand (operand, fn, &inst) *operand = ir_resolve(fn, *operand);
        count_operands(s, own, -1);
        count_operands(s, &inst, 1);
        memcpy(own, &inst, offsetof(Inst, block));
    }
    number_value(s, ref);
}

static bool comes_before(const Simplifier *s, Ref value) {
    return s->tree->nodes[ir_inst(s->fn, value)->block].enter < s->tree->nodes[s->block].enter;
}

static Ref only_value(const Simplifier *s, Ref phi) {
    Function *fn = s->fn;
    Ref only = 0, undefined = 0;
    ir_each_operand (operand, fn, ir_inst(fn, phi)) {
        Op op = ir_op(fn, *operand);
        if (*operand == phi || *operand == only) continue;
        if (op == OP_UNDEF || op == OP_POISON)
            undefined = ir_op(fn, undefined) == OP_UNDEF ? undefined : *operand;
        else if (only)
            return 0;
        else
            only = *operand;
    }
    if (!only) return undefined;
    if (!comes_before(s, only)) return 0;
    if (!undefined) return only;
    Block home = ir_inst(fn, only)->block;
    if ((home && !dominates(s->tree, home, s->block)) || ir_is_invoked(fn, only)) return 0;
    return ir_op(fn, undefined) == OP_POISON || known_well_defined(fn, only) ? only : 0;
}

static void visit_phi(Simplifier *s, Ref phi) {
    ir_each_operand (operand, s->fn, ir_inst(s->fn, phi)) *operand = ir_resolve(s->fn, *operand);
    Ref only = only_value(s, phi);
    if (!only)
        number_value(s, phi);
    else if (agree(s, CHANGED_CODE))
        replace(s, phi, only);
}

/* An address that nothing else uses can have been written only through a wider access, as to a slot. */
static bool may_be_known(const Simplifier *s, Ref pointer, const Location *location) {
    return pointer >= s->uses.count || s->uses.items[pointer] > 1 || ir_op(s->fn, location->base) == OP_SLOT;
}

static void visit_load(Simplifier *s, Ref load) {
    Function *fn = s->fn;
    const Location *location = known_memory_locate(&s->memory);
    Ref previous = ir_inst(fn, load)->previous;
    if (ir_op(fn, previous) == OP_PHI) previous = 0; /* more phis may come */
    Ref value = constant_load(&s->b, location, ir_type(fn, load));
    if (value && !job_may_rewrite(s->job)) value = 0;
    if (!value && may_be_known(s, ir_arg(fn, load, 0), location))
        value = known_memory_value(&s->memory, &s->b, s->may_add_loads);
    known_memory_pass(&s->memory, 0);
    if (!value) return;
    adopt_built(s, previous, load);
    replace(s, load, value);
}

static void end_block_after(Simplifier *s, Ref call) {
    Function *fn = s->fn;
    s->cut_edges = true;
    ir_remove_terminator(fn, s->block);
    for (Ref rest; (rest = ir_inst(fn, call)->next);) {
        if (ir_type(fn, rest) == TYPE_VOID)
            ir_remove(fn, rest);
        else
            ir_replace(fn, rest, ir_poison(fn, ir_type(fn, rest)));
    }
    ir_build_at_end(&s->b, s->block);
    ir_unreachable(&s->b);
}

/* Returns the instruction that now does the writing, if it is another. */
static Ref visit_library_call(Simplifier *s, Ref ref) {
    Function *fn = s->fn;
    Ref previous = ir_inst(fn, ref)->previous;
    LibraryCall simpler = simplify_library_call(s->job, &s->b, ref);
    if (!simpler.replaced) return 0;
    adopt_built(s, previous, ref);
    s->changed = MAX(s->changed, CHANGED_CODE);
    if (simpler.result)
        replace(s, ref, simpler.result);
    else
        ir_remove(fn, ref);
    return simpler.writer;
}

static void visit_write(Simplifier *s, Ref ref) {
    Function *fn = s->fn;
    if (ir_is_invoked(fn, ref)) {
        known_memory_pass(&s->memory, 0);
        return;
    }
    Op op = ir_op(fn, ref);
    Ref writer = op == OP_CALL || (op >= OP_MEMCPY && op <= OP_MEMSET) ? visit_library_call(s, ref) : 0;
    known_memory_pass(&s->memory, writer);
    if (ir_op(fn, ref) != OP_CALL) return;
    if (!(ir_traits(fn, ref) & ~MAY_TRAP) && ir_type(fn, ref) != TYPE_VOID) {
        number_value(s, ref);
    } else if (ir_call_flags(fn, ref) & FN_NO_RETURN && ir_op(fn, ir_inst(fn, ref)->next) != OP_UNREACHABLE &&
               ir_inst(fn, ref)->tail != TAIL_REQUIRED && agree(s, CHANGED_CFG)) {
        end_block_after(s, ref);
    }
}

static void visit_choice(Simplifier *s, Ref ref) {
    Function *fn = s->fn;
    Ref condition = ir_arg(fn, ref, 0);
    Op op = ir_op(fn, condition);
    if (op == OP_CONST || op == OP_UNDEF || op == OP_POISON) {
        if (!agree(s, CHANGED_CFG)) return;
        ir_keep_only_edge(fn, s->block, successor_for(fn, ref, ir_const_bits(fn, condition)));
        s->cut_edges = true;
    } else if (ir_op(fn, ref) == OP_BRANCH && op == OP_XOR && ir_is_const_bits(fn, ir_arg(fn, condition, 1), 1) &&
               agree(s, CHANGED_CFG)) {
        ir_set_arg(fn, ref, 0, ir_arg(fn, condition, 0));
        ir_swap_successors(fn, s->block);
    }
}

static void visit_block(Simplifier *s) {
    Function *fn = s->fn;
    conditions_enter(&s->conditions, s->block);
    known_memory_enter(&s->memory, s->block);
    ir_each_inst (ref, fn, s->block) {
        Op op = ir_op(fn, ref);
        if (op == OP_PHI) {
            visit_phi(s, ref);
            continue;
        }
        if (op <= OP_FORWARD) break; /* the block has been cut short */
        update_operands(s, ref);
        ir_build_before(&s->b, ref);
        if (op_is_pure(op))
            visit_pure(s, ref);
        else if (op == OP_LOAD)
            visit_load(s, ref);
        else if (op_has(op, WRITES))
            visit_write(s, ref);
        else if (op == OP_BRANCH || op == OP_SWITCH)
            visit_choice(s, ref);
    }
}

static bool has_way_in(const Simplifier *s, Block block) {
    vec_each (pred, &ir_block(s->fn, block)->preds)
        if (!dominates(s->tree, block, pred->block)) return true;
    return block == ENTRY_BLOCK;
}

/* The walk has resolved every other operand. */
static void resolve_phis(Function *fn) {
    if (!fn->has_forwards) return;
    ir_each_block (block, fn)
        ir_each_phi (phi, fn, block)
            ir_each_operand (operand, fn, ir_inst(fn, phi)) *operand = ir_resolve(fn, *operand);
    fn->has_forwards = false;
}

static Changed simplify(Job *job, bool may_add_loads) {
    Function *fn = job->fn;
    const Dominators *tree = job_dominators(job);
    Simplifier s = {job, fn, tree, .b = {.fn = fn, .fold = fold_inst}, .may_add_loads = may_add_loads};
    s.conditions = (Conditions){.fn = fn, .arena = &job->scratch, .tree = tree};
    cover_new_values(&s);
    s.memory = known_memory_make(job, s.uses.items);
    index_reserve(&job->scratch, &s.later_users, fn->insts.count / 16);

    Block *preorder = arena_array(&job->scratch, Block, tree->order.count + 1);
    for (u32 i = 0; i < tree->order.count; i++)
        preorder[tree->nodes[tree->order.items[i]].enter] = tree->order.items[i];
    for (u32 at = 1; at <= tree->order.count;) {
        s.block = preorder[at];
        if (s.cut_edges && !has_way_in(&s, s.block)) {
            for (; at < tree->nodes[s.block].leave; at++) ir_remove_block(fn, preorder[at]);
        } else {
            visit_block(&s);
            at++;
        }
    }
    if (s.cut_edges) ir_remove_unreachable_blocks(fn, &job->scratch);
    resolve_phis(fn);
    return s.changed;
}

Changed opt_simplify(Job *job) { return simplify(job, false); }
Changed opt_simplify_partial_loads(Job *job) { return simplify(job, true); }
