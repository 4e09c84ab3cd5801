/* What the stages of allocation share. In order:
 *
 *     find_liveness   where each value is used and where it lives
 *     form_webs       joins values that should share a register and a slot
 *     plan_webs       reserves registers for webs, the most valuable first, and so fixes the state at each join
 *     walk_blocks     gives every operand a unit, following the plan where it can, and notes the edits needed
 *     rewrite_code    places stores, shares slots, and builds the new instructions
 *
 * The plan is only advice between joins: the walk alone answers for correctness. Most values are used only in the block
 * that defines them; they are in no web, and cost nothing before the walk. */
#pragma once

#include "mir/mir.h"
#include "regalloc/timeline.h"
#include "regalloc/units.h"

#define NEVER UINT32_MAX /* a Position after all others */

typedef u32 WebId, SpillId; /* 0 means none */

typedef struct Segment {
    Position from, to;
    Reg reg;
} Segment;

/* A phi uses its input across the terminator of the predecessor, so at an odd position. */
typedef struct Use {
    Position at;
    u32 next; /* use 0 ends each list, and is at NEVER */
} Use;

enum {
    VALUE_PLANNED = 1 << 0,
    VALUE_PHI = 1 << 1,
    VALUE_REPEATABLE = 1 << 2, /* made where it is needed and never stored */
    VALUE_UNDEFINED = 1 << 3,  /* repeatable, at no cost */
    VALUE_FLEETING = 1 << 4,   /* repeatable, and made anew in each block */
    VALUE_STORED = 1 << 5,     /* during the walk: in its slot as well as in its register */
    VALUE_EXPECTED = 1 << 6,   /* during the walk: the join ahead takes it in a register */
    VALUE_COLLECTED = 1 << 7,  /* a tuple made from fields */
};

typedef struct Value {
    u64 mask;                    /* of its units, while it has some */
    Position start, end;         /* `end` is that of the segment that the walk has reached */
    u32 inst;                    /* that defines it */
    u32 use;                     /* the first, until the walk passes it */
    u32 segments, segment_count; /* none for a value that is in no web and stays in its block */
    WebId web;
    Reg leader; /* a later value that would like to take over its register */
    SpillId spill;
    float store_cost; /* of storing it each time that it loses its register */
    Unit unit;        /* during the walk; a live value that has none is in its slot */
    Unit first_unit;  /* where it is defined */
    Unit hint;        /* from a fixed operand */
    u8 part;          /* where in its leader it would like to be */
    u8 class, flags;
} Value;

/* Where the plan has a web in a register. */
typedef struct Piece {
    Position from, to;
    Unit unit;
} Piece;

/* Values of one class that never live at once. */
typedef struct Web {
    Vec(Segment) segments; /* in order; none once it is merged into another */
    const Piece *piece;    /* the first that the walk has not passed; the last ends at NEVER */
    WebId merged_into;
    SpillId spill;
    float benefit;    /* the loads and stores that a register saves */
    float write_cost; /* of a store after each definition that is no phi */
    Unit unit, hint;  /* `unit` is the one that it has for the most part */
    u8 class;
    bool is_in_loop;   /* used or defined in one */
    bool idles;        /* in a loop that is short of registers */
    bool stays_stored; /* it loses its register more often than it changes */
} Web;

/* A value in a register at the edge of a block. */
typedef struct Resident {
    Reg reg;
    u32 next;
    Unit unit;
    bool is_stored;
} Resident;

/* A basic block. These are numbered as in `Loops.order`. */
typedef struct Node {
    Position from, to;
    float frequency;
    float share; /* of what leaves its predecessor; 1 for a join */
    LoopId loop;
    Block block;
    const u32 *preds;
    u32 pred_count, succ_count;
    u32 join, edge;        /* the join that it jumps to, or 0, and its place among the predecessors there */
    u32 arriving, leaving; /* lists of residents: the first for a join, the second for a fork */
    u32 unwinding;         /* and those just after an invoked call */
    bool is_join, is_header;
    bool is_reentered; /* from a later block */
} Node;

/* Memory for a web, a value or a temporary. Those that never live at once get the same slot. */
typedef struct Spill {
    Position from, to;
    u32 slot;
    u32 readers; /* within a parallel move */
    u8 class;
} Spill;

typedef enum EditKind {
    EDIT_COPY,
    EDIT_STORE,
    EDIT_SAVE, /* a store that is dropped if the value is stored where it is defined */
    EDIT_RELOAD,
    EDIT_REPEAT,
    EDIT_FOLD, /* the instruction itself reads the slot */
    EDIT_DROP, /* the instruction is not needed */
} EditKind;

typedef struct Edit {
    u32 before; /* an instruction */
    Reg reg;
    SpillId spill;
    Unit to, from;
    u8 kind, class;
} Edit;

typedef struct Allocation {
    Job *job;
    Arena *arena;
    MFunction *machine;
    const Loops *loops;
    Class *classes;
    u32 word_count; /* of a UnitSet, that this target uses */
    UnitSet usable;
    UnitSet unsaved; /* callee-saved and not yet used */
    UnitSet fixed;   /* named by some operand */

    Node *nodes;
    u32 node_count;
    u32 *node_of; /* by instruction */
    Position length;

    Value *values; /* by Reg */
    Use *uses;
    Vec(Segment) segments;
    U32Vec planned; /* values, latest first */
    U32Vec ties;    /* instructions that would like to define a value in the register of a use, latest first */
    U32Vec calls;   /* latest first */
    Vec(Web) webs;

    Timeline taken[UNIT_WORDS];       /* by the plan, by fixed operands and by clobbers */
    Timeline upper_taken[UNIT_WORDS]; /* by partial clobbers */
    Vec(Resident) residents;

    Vec(Spill) spills;
    Vec(Edit) edits;
    U32Vec saved; /* values that have an EDIT_SAVE */
} Allocation;

void find_liveness(Allocation *a);
void form_webs(Allocation *a);
void plan_webs(Allocation *a);
void walk_blocks(Allocation *a);
void rewrite_code(Allocation *a);

static inline const Class *class_of(const Allocation *a, Reg reg) { return &a->classes[a->values[reg].class]; }
static inline Node *node_at(const Allocation *a, Position at) { return &a->nodes[a->node_of[at / 2]]; }
static inline MInst *inst_at(const Allocation *a, u32 index) { return &a->machine->insts.items[index]; }
static inline Web *web_of(const Allocation *a, Reg reg) { return &a->webs.items[a->values[reg].web]; }

/* The register that suits the value's leader, which it must have. */
static inline Unit unit_for_leader(const Allocation *a, const Value *value) {
    const Value *leader = &a->values[value->leader];
    Unit unit = leader->web && !(leader->flags & VALUE_COLLECTED && leader->first_unit != NO_UNIT)
                    ? a->webs.items[leader->web].unit
                    : leader->hint;
    return unit == NO_UNIT ? unit : (Unit)(unit + value->part);
}

/* The first of these that ends after `at`, or `count`. */
static inline u32 first_segment_after(const Segment *segments, u32 count, Position at) {
    u32 low = 0;
    while (low < count) {
        u32 middle = (low + count) / 2;
        if (segments[middle].to > at)
            count = middle;
        else
            low = middle + 1;
    }
    return low;
}

static inline void mark_timeline(Allocation *a, Timeline *line, Position from, Position to, u64 bits) {
    if (UNLIKELY(!line->level_count)) timeline_allocate(line, a->arena, a->length);
    timeline_add(line, from, to, bits);
}

/* The units in which a value of the class could not stay for the whole range. */
static inline u64 taken_units(const Allocation *a, const Class *class, u32 word, Position from, Position to) {
    u64 units = timeline_union(&a->taken[word], from, to);
    return class->fills_unit ? units | timeline_union(&a->upper_taken[word], from, to) : units;
}

static inline u32 add_resident(Allocation *a, u32 list, Reg reg, Unit unit, bool is_stored) {
    vec_push(a->arena, &a->residents, (Resident){reg, list, unit, is_stored});
    return a->residents.count - 1;
}
