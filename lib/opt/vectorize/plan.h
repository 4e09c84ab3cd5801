/* What the vectorizer knows about one loop. Its steps run in the order of this file, and each may refuse the loop.
 * See docs/vectorizer.md. */
#pragma once

#include "analysis/alias.h"
#include "ir/lanes.h"
#include "opt/loop/loop.h"

typedef enum Role {
    ROLE_LANEWISE,
    ROLE_RESIZE,  /* between integers: it makes no code, and each user takes the operand at the width that it wants */
    ROLE_COUNTER, /* affine, so that it can be made at any width */
    ROLE_ACCESS,  /* a load or a store */
    ROLE_BLEND,   /* a phi where conditions join */
    ROLE_ACCUMULATOR, /* the phi of a reduction */
    ROLE_RECURRENCE,  /* a phi that is the value of another node, one iteration late */
    ROLE_BRANCH,
} Role;

/* Signed and inclusive. */
typedef struct Interval {
    i64 low, high;
} Interval;

/* An instruction of the loop. */
typedef struct Node {
    Ref ref;
    u8 role;
    u8 op, variant; /* as done on the lanes, which narrowing may change */
    u8 demanded;    /* how many low bits its users look at; 0 if no vector of it is needed */
    u8 bits;        /* of the lanes that it works on; for a mask, those of its comparison */
    u8 access;      /* its place among the accesses */
    bool is_link;   /* of a reduction */
    u16 follows;    /* a bit for each carried value that it depends on */
    bool is_late;   /* it needs a recurrence whose next value comes after it, so it waits for its first user */
    Interval range;
} Node;

typedef enum Pattern {
    PATTERN_CONSECUTIVE,
    PATTERN_REVERSED,
    PATTERN_FIELDS, /* with others, it covers records */
    PATTERN_STRIDED,
    PATTERN_GATHERED,
    PATTERN_UNIFORM,
} Pattern;

typedef struct Access {
    Ref ref;
    Type type;
    i64 size;
    const Affine *address; /* null if it is gathered */
    u8 pattern;
    bool stores, is_conditional;
    u8 leader; /* the access at whose place it is made: itself, unless it is a field */
    u8 field, field_count;
} Access;

/* The vector loop is wrong if low + low_step * n < distance < high + high_step * n, where n + 1 is the number of lanes,
 * or that of all iterations. */
typedef struct Hazard {
    Sum distance;
    i64 low, high, low_step, high_step;
    bool spans_loop;
} Hazard;

/* A phi of the header that is no counter: a reduction or a recurrence. */
typedef struct Carried {
    Ref phi;
    Op combiner; /* none for a recurrence */
    Ref chosen;  /* with OP_SELECT: the invariant that some iterations set it to */
    Ref paired;  /* a product that is summed two lanes at a time, in an accumulator of half the lanes; or 0 */
} Carried;

/* One vector loop. Several run in a row, each shorter in its step than the one before. */
typedef struct Stage {
    u32 lanes;
    bool is_masked; /* it runs to the end, with a partial last iteration */
} Stage;

enum { MAX_STAGES = 2 };
/* The flags that a reduction keeps. Its neutral element may be a NaN or an infinity. */
enum { REORDERING_FLAGS = FLAG_REASSOCIATE | FLAG_CONTRACT };

typedef struct Plan {
    Job *job;
    Function *fn;
    Arena *arena;
    const SimpleLoop *loop;
    const VectorCosts *costs;
    Aliasing *aliasing;
    Inductions *all;
    bool is_forced;
    const char *refusal;
    Ref culprit; /* the instruction that the refusal is about, or 0 */

    Vec(Node) nodes; /* definitions before uses */
    Map node_places;
    Vec(Carried) carried;
    Vec(Access) accesses;
    Vec(Hazard) hazards;
    u32 most_lanes;       /* that dependences allow */
    bool ends_in_scalars; /* the last iteration must not be a vector one */

    bool is_scalable;
    Stage stages[MAX_STAGES];
    u32 stage_count;
    Cost scalar_cost, vector_cost; /* of one iteration of the loop, and of the first stage */
} Plan;

static inline bool refuse_loop(Plan *plan, Ref culprit, const char *why) {
    plan->culprit = culprit, plan->refusal = why;
    return false;
}

/* Null for a value from outside the loop. */
static inline Node *node_of(const Plan *plan, Ref ref) {
    u32 place = map_get(&plan->node_places, ref);
    return place ? &plan->nodes.items[place - 1] : NULL;
}

static inline bool is_integer(const Plan *plan, Ref ref) {
    return ir_info_of(plan->fn, ref)->kind == KIND_INT && ir_bits(plan->fn, ref) > 1;
}

static inline Block loop_exit(const SimpleLoop *loop) {
    return ir_succ(loop->fn, loop->latch, (u32)loop_exit_edge(loop, loop->latch));
}

/* shape.c. The first costs one look at each instruction, and stops at the first that will not do. */
bool has_plain_body(Plan *plan);
bool find_roles(Plan *plan);
/* Needs the loop closed. */
void check_results(Plan *plan);
/* The phi whose next value this is, or null. */
const Carried *carried_from(const Plan *plan, Ref value);

/* accesses.c */
bool find_accesses(Plan *plan);

/* widths.c */
void choose_widths(Plan *plan);
/* The operands that a node needs as vectors are those from `first` up to `end`. */
typedef struct Span {
    u32 first, end;
} Span;
Span vector_operands(const Plan *plan, const Node *node);
/* The width at which it takes one of them. */
u32 operand_bits(const Plan *plan, const Node *node, Ref operand);
/* The node whose vector stands for the value, past any resizing; null for one from outside. */
Node *origin_of(const Plan *plan, Ref value);

/* choose.c */
bool choose_stages(Plan *plan);

/* body.c: builds one stage's iteration. */
typedef struct StageBody {
    Builder *setup, *body; /* the body's block is a loop already, which the setup's enters */
    u32 lanes;
    Ref first, index, step; /* the numbers of the stage's first iteration and of this one, and the count of lanes */
    Ref active;             /* the lanes that have an iteration, or 0 for all */
    const Ref *carried;     /* each carried value on entry */
    Ref *results;           /* gets the vector of each after this iteration */
} StageBody;
void widen_body(Plan *plan, Expander *expander, const StageBody *stage);

/* skeleton.c */
void build_vector_loops(Plan *plan);
