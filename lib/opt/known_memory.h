/* Finds what a load must give, from the stores and loads before it, for a walk in which a block follows its dominators.
 * Each search goes backwards from the load, through joins and around loops, within a fixed budget. */
#pragma once

#include "analysis/alias.h"
#include "opt/ssa.h"
#include "pass/pass.h"

/* A load, or anything that writes. */
typedef struct MemoryEvent {
    Ref inst;
    bool is_load;
    Location location; /* of a load or a store, once it has a base */
} MemoryEvent;

typedef struct MemoryBlock {
    u32 first, end; /* its events */
    u32 search;     /* the last to reach its end */
    u32 joins;      /* a list */
} MemoryBlock;

/* A phi that an earlier search made for a location, which later ones share. */
typedef struct MemoryJoin {
    Location location;
    Ref phi;
    u32 next;
} MemoryJoin;

typedef struct MemorySource {
    Block block;
    Ref value; /* 0 if it has to be built from the event */
    u32 event;
} MemorySource;

typedef struct KnownMemory {
    Job *job;
    Aliasing aliasing;
    SsaUpdater ssa;
    Vec(MemoryEvent) events;
    MemoryBlock *blocks;
    u32 next; /* the event that the walk comes to next */
    u32 search;
    U32Vec reached;
    Vec(MemorySource) sources;
    Vec(MemoryJoin) joins;
} KnownMemory;

/* Also counts in `uses` how often each value is an operand, which saves its caller a walk. */
KnownMemory known_memory_make(Job *job, u32 *uses);
static inline void known_memory_enter(KnownMemory *memory, Block block) { memory->next = memory->blocks[block].first; }
/* Returns the location of the load that is the next event. */
static inline const Location *known_memory_locate(KnownMemory *memory) {
    MemoryEvent *event = &memory->events.items[memory->next];
    event->location = location_of(memory->job->fn, event->inst);
    return &event->location;
}
/* Steps over the next event. Its instruction has become `successor`, or has stayed if that is 0. */
void known_memory_pass(KnownMemory *memory, Ref successor);
/* The value of the load that was just located, or 0. With `may_add_load`, one predecessor in which it is not known
 * may get a load of its own. */
Ref known_memory_value(KnownMemory *memory, Builder *b, bool may_add_load);
