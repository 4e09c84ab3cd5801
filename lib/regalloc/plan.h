/* What the parts of planning share: pressure.c counts, plan.c serves whole webs, and regions.c splits the others. */
#pragma once

#include "regalloc/allocation.h"

typedef struct Regions Regions;

/* On one bank. */
typedef struct Pressure {
    i32 *room;  /* by instruction: the units that webs may still take just before it; null if there are always enough */
    i32 *spare; /* by contested loop: the units that webs which it does not touch may still take */
    Vec(Segment) contested; /* the starts of the loops in which not everything fits */
} Pressure;

typedef struct Planner {
    Allocation *a;
    Pressure *pressures; /* by bank */
    Timeline crowded;    /* a bit per bank that has no room */
    u32 stamp;           /* changes with the web in hand */
    u32 *touched;        /* by loop: `stamp`, if that web is used or defined there */
    Regions *regions;
} Planner;

void measure_pressure(Planner *planner);
/* Adds to `spare` for the contested loops that the web lives through untouched, and says whether there are any. */
bool add_to_idle_loops(Planner *planner, const Web *web, i32 amount);

/* A phi's use of its own web is no touch: the value just flows on. Nor does a phi need a constant in a register. */
static inline bool is_touch(const Allocation *a, const Value *value, const Use *use) {
    return use->at % 2 == 0 || !(value->flags & VALUE_REPEATABLE || a->values[value->leader].web == value->web);
}

static inline void touch_loops(Planner *planner, Web *web, LoopId loop) {
    enum { MAX_LEVELS = 32 }; /* loops further out only get a poorer plan */
    web->is_in_loop |= loop != 0;
    for (u32 level = 0; loop && planner->touched[loop] != planner->stamp && level < MAX_LEVELS; level++) {
        planner->touched[loop] = planner->stamp;
        loop = planner->a->loops->all.items[loop].parent;
    }
}

/* The starts in one word that the web cannot have for the whole range. */
static inline u64 blocked_starts(const Planner *planner, const Class *class, u32 word, Position from, Position to) {
    if (timeline_union(&planner->crowded, from, to) >> class->bank & 1) return ~(u64)0;
    return starts_meeting(class, taken_units(planner->a, class, word, from, to));
}

/* Chooses among starts that serve the web equally well. */
Unit preferred_start(const Planner *planner, const Web *web, u32 word, u64 starts);
void reserve(Planner *planner, Reg reg, Unit unit, Position from, Position to);
void reserve_whole(Planner *planner, Web *web, Unit unit);
/* Gives the web a register wherever that pays, which may be everywhere or nowhere. */
void plan_regions(Planner *planner, Web *web);
