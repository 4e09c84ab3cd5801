/* What the three steps of ivopts share: ivopts_uses.c finds uses and candidates, ivopts_choose.c picks the cheapest set
 * of candidates, and ivopts.c rewrites the loop with it. */
#pragma once

#include "ir/lanes.h"
#include "opt/loop/loop.h"

enum { MAX_GROUPS = 48, MAX_USES = 512, MAX_CANDIDATES = 32 };

/* How often something runs in each iteration, in units of 1 / ALWAYS. A Price is a Cost times a Weight. */
typedef u32 Weight, Price;
enum { ALWAYS = 256, UNAFFORDABLE = IMPOSSIBLE * ALWAYS };

typedef enum UseKind {
    USE_ADDRESS, /* of a load or a store */
    USE_EXIT,    /* the counted exit's test */
    USE_OUTSIDE, /* a phi after the loop */
    USE_INDEX,   /* added to a pointer that is not affine, where a scale may come free */
    USE_VALUE,   /* any other */
} UseKind;

/* An operand that is affine, of an instruction that is not. */
typedef struct Use {
    Ref user;
    u32 operand;
    Size offset; /* from the base of its group */
    Weight weight;
} Use;

/* Uses that are computed alike: of one value, or of addresses at small distances from one another. */
typedef struct Group {
    UseKind kind;
    Affine form;
    Type type;
    u32 bits;
    bool follows_step; /* it comes after the increments, which end the latch */
    Weight weight;     /* of computing it once in each block that uses it */
    Block last_block;
    Vec(Use) uses;
} Group;

typedef enum Origin { FROM_PHI, FROM_USE, SHARED_INDEX, COUNT_TO_ZERO } Origin;

/* A variable that the loop could have. */
typedef struct Candidate {
    Affine form;
    Type type;
    u32 bits;
    Origin origin;
    bool is_dereferenced; /* a pointer through which each iteration accesses memory, so it cannot wrap */
    Price price;          /* of starting it and of its step */
    Ref phi, next;        /* once it is built */
} Candidate;

typedef enum Method {
    BY_RATIO,     /* invariant + ratio * candidate + offset */
    BY_ITERATION, /* after the loop: base + step * (candidate - its base) / its step */
    BY_COUNT,     /* after the counted exit: the invariant alone */
    TEST_EQUAL,   /* the exit tests whether the candidate has reached the invariant */
    TEST_BELOW,   /* or whether it is still below it */
} Method;

/* How a group is computed from a candidate. */
typedef struct Plan {
    Method method;
    Sum invariant;
    i64 ratio;
    Size offset;
    Price price;
    bool needs_register; /* for the invariant */
    bool absorbs_step;   /* a post-increment or a counting branch also steps the candidate */
} Plan;

typedef struct Problem {
    Function *fn;
    const SimpleLoop *loop;
    const Costs *costs;
    Cpu cpu;
    Arena *arena;
    Inductions *all;
    const Trips *trips; /* null unless the counted exit's test may be replaced */
    u32 expected_trips;
    Weight once;        /* of work before or after the loop */
    u32 free_registers; /* after those that the rest of the loop needs */
    Vec(Group) groups;
    Vec(Candidate) candidates;
    u32 originals; /* a bit per candidate that the loop has now */
    u32 variable_count;
} Problem;

typedef struct Solution {
    u32 chosen;                  /* a bit per candidate */
    u8 candidate_of[MAX_GROUPS]; /* by group */
    u64 price, original_price;
} Solution;

/* False if the loop has no affine variable, or too many uses. It uses up the loop's own `use_counts`. */
bool ivopts_find_uses(Problem *p, u32 *use_counts);
void ivopts_propose_candidates(Problem *p);
Plan ivopts_plan(Problem *p, const Group *group, const Candidate *candidate);
/* False if no set of candidates serves every use. */
bool ivopts_choose(Problem *p, Solution *solution);
/* Expresses through one another the start values that an earlier loop left in step. */
void ivopts_share_starts(LoopWalk *walk, Ref first_new);

/* Fields count as the one long vector that they make in memory. */
static inline Type accessed_type(const Function *fn, Ref access) {
    const Inst *inst = ir_inst(fn, access);
    if (inst->op == OP_LOAD_FIELDS || inst->op == OP_STORE_FIELDS) {
        TypeInfo field = *ir_info(fn, ir_field_type(fn, inst));
        return type_vector(&fn->module->types, field.element, field.count * ir_field_count(fn, inst), field.scalable);
    }
    return ir_type(fn, op_has(ir_op(fn, access), WRITES) ? ir_arg(fn, access, 1) : access);
}
