/* Joins neighbouring loads, and stores, of one block into PTX's aligned vectors of two or four. Loads happen at the
 * first of a group and stores at the last. Each access looks at a fixed number of others. */
#include "target/ptx/writer.h"

enum { WINDOW = 24, MAX_VECTOR_BYTES = 16 };

typedef struct Access {
    Ref ref, base;
    i64 offset;
    u32 size, space;
    RegisterKind kind;
    bool is_store, is_fixed;
} Access;

typedef Vec(Access) Accesses;

/* A load never crosses a store that it may meet at any offset, since the two may be moving towards each other. */
static bool may_cross(const Access *moving, const Access *other) {
    if (moving->is_fixed || other->is_fixed || (!moving->is_store && !other->is_store)) return true;
    if (moving->space && other->space && moving->space != other->space) return true;
    return moving->is_store && other->is_store && moving->base == other->base &&
           (moving->offset + moving->size <= other->offset || other->offset + other->size <= moving->offset);
}

/* Its position in the run, or `run->count` if there is none. */
static u32 find_lane(const Writer *w, const Accesses *run, u32 first, u32 lane) {
    const Access *lowest = &run->items[first];
    for (u32 at = first > WINDOW ? first - WINDOW : 0; at < MIN(first + WINDOW, run->count); at++) {
        const Access *other = &run->items[at];
        if (other->base == lowest->base && other->offset == lowest->offset + (i64)lane * lowest->size &&
            other->size == lowest->size && other->kind == lowest->kind && other->is_store == lowest->is_store &&
            !w->values[other->ref].group)
            return at;
    }
    return run->count;
}

static bool try_group(Writer *w, const Accesses *run, u32 first, u32 count) {
    const Access *lowest = &run->items[first];
    u64 bytes = (u64)count * lowest->size;
    if (bytes > MAX_VECTOR_BYTES || bytes > (u64)1 << ir_inst(w->fn, lowest->ref)->align_log2) return false;
    u32 places[MAX_GROUP], low = first, high = first;
    for (u32 lane = 0; lane < count; lane++) {
        places[lane] = lane ? find_lane(w, run, first, lane) : first;
        if (places[lane] == run->count) return false;
        low = MIN(low, places[lane]), high = MAX(high, places[lane]);
    }
    for (u32 lane = 0; lane < count; lane++)
        for (u32 at = low; at <= high; at++)
            if (at != places[lane] && !may_cross(&run->items[places[lane]], &run->items[at])) return false;
    if (!job_may_rewrite(w->job)) return false;

    Group group = {.count = count, .leader = run->items[lowest->is_store ? high : low].ref};
    vec_extend_to(&w->job->scratch, &w->groups, 1);
    for (u32 lane = 0; lane < count; lane++) {
        group.members[lane] = run->items[places[lane]].ref;
        w->values[group.members[lane]].group = w->groups.count;
    }
    vec_push(&w->job->scratch, &w->groups, group);
    return true;
}

static void group_run(Writer *w, const Accesses *run) {
    for (u32 count = MAX_GROUP; count > 1; count /= 2)
        for (u32 at = 0; at < run->count; at++)
            if (!w->values[run->items[at].ref].group) try_group(w, run, at, count);
}

void ptx_group_accesses(Writer *w, Block block) {
    const Function *fn = w->fn;
    Accesses run = {0};
    ir_each_inst (ref, fn, block) {
        const Inst *inst = ir_inst(fn, ref);
        if (inst->op != OP_LOAD && inst->op != OP_STORE) {
            if (op_has(inst->op, HAS_EFFECT | READS)) group_run(w, &run), run.count = 0;
            continue;
        }
        Ref pointer = inst->args[0], value = inst->op == OP_STORE ? inst->args[1] : ref;
        u32 space = gpu_accessed_space(fn, inst);
        if (space == SPACE_PARAM) continue;
        vec_push(&w->job->scratch, &run,
                 (Access){ref, ptx_base(w, pointer), w->values[pointer].offset, ir_bits(fn, value) / 8, space,
                          ptx_kind_of(fn, ir_type(fn, value)), inst->op == OP_STORE, ptx_reads_fixed_memory(w, inst)});
    }
}
