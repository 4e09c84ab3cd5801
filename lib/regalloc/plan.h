/* What the two halves of planning share: plan.c serves whole webs, and regions.c those that must be split. */
#pragma once

#include "regalloc/allocation.h"

/* Costs are in loads or stores per call of the function. */
#define CALLEE_SAVED_COST 1.5F

typedef struct Regions Regions;

typedef struct Planner {
    Allocation *a;
    /* By bank, then by instruction: how many more units webs may take just before it. Null if there is always room. */
    i32 **room;
    Timeline crowded;   /* a bit per bank that has no room */
    Timeline contested; /* at the header of a loop, a bit per bank in which not all that lives there can stay */
    Regions *regions;
} Planner;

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
