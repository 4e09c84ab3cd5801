#include "opt/known_memory.h"

#include "opt/bytes.h"

enum { SEARCH_BUDGET = 256, LOAD_COST = 1, WRITE_COST = 4, BLOCK_COST = 4, MAX_JOINED_EDGES = 16 };

KnownMemory known_memory_make(Job *job, u32 *uses) {
    Function *fn = job->fn;
    Arena *arena = &job->scratch;
    KnownMemory memory = {job, aliasing_make(fn, arena), ssa_updater_make(fn, arena), .next = 0};
    memory.blocks = arena_array(arena, MemoryBlock, fn->blocks.count);
    vec_reserve(arena, &memory.events, fn->insts.count / 4 + 1);
    ir_each_block (block, fn) {
        u32 first = memory.events.count;
        ir_each_inst (ref, fn, block) {
            const Inst *inst = ir_inst(fn, ref);
            ir_each_operand (operand, fn, inst) uses[*operand]++;
            if (inst->op == OP_LOAD || op_has(inst->op, WRITES))
                vec_push(arena, &memory.events, (MemoryEvent){.inst = ref, .is_load = inst->op == OP_LOAD});
        }
        memory.blocks[block] = (MemoryBlock){first, memory.events.count, 0, 0};
    }
    vec_push(arena, &memory.events, (MemoryEvent){0});
    return memory;
}

void known_memory_pass(KnownMemory *memory, Ref successor) {
    MemoryEvent *event = &memory->events.items[memory->next++];
    if (successor) event->inst = successor;
    Op op = ir_op(memory->job->fn, event->inst);
    if (op == OP_STORE) event->location = location_of(memory->job->fn, event->inst);
}

typedef struct Search {
    KnownMemory *memory;
    Function *fn;
    Ref load;
    Type type;
    Location location;
    Block base_block, index_block; /* before these, the address means something else */
    i32 budget;
} Search;

typedef enum Outcome { PASSED, FOUND, BLOCKED } Outcome;

/* What a load or a store leaves in its location. */
static Ref value_of(const Function *fn, const MemoryEvent *event) {
    return event->is_load ? ir_resolve(fn, event->inst) : ir_arg(fn, event->inst, 1);
}

static bool can_extract(const Search *search, Type from) {
    return bytes_can_view(search->fn, from) && bytes_can_view(search->fn, search->type) &&
           !(ir_info(search->fn, from)->bits % 8);
}

static bool holds_value(const Search *search, const MemoryEvent *event) {
    const Location *wanted = &search->location;
    if (!locations_share_base(&event->location, wanted)) return false;
    Type type = ir_type(search->fn, value_of(search->fn, event));
    if (type == search->type) return event->location.offset == wanted->offset;
    if (event->is_load && event->location.size != wanted->size) return false; /* a second load is cheaper */
    return location_covers(&event->location, wanted) && can_extract(search, type);
}

/* Where a memcpy took the bytes of the location from. */
static Location copied_from(const Search *search, Ref copy) {
    Location source = location_copied_by(search->fn, copy);
    source.offset =
        (i64)((u64)source.offset + (u64)search->location.offset - (u64)location_of(search->fn, copy).offset);
    source.size = search->location.size;
    return source;
}

static bool fills_with_known_bytes(const Search *search, Ref ref) {
    const Inst *inst = ir_inst(search->fn, ref);
    if (inst->op < OP_MEMCPY || inst->op > OP_MEMSET || inst->flags & FLAG_VOLATILE) return false;
    Location filled = location_of(search->fn, ref);
    if (!location_covers(&filled, &search->location) || !bytes_can_view(search->fn, search->type)) return false;
    if (inst->op == OP_MEMSET) return true;
    Location source = copied_from(search, ref);
    return constant_at(search->fn, &source);
}

static Outcome meet_event(Search *search, MemoryEvent *event) {
    Function *fn = search->fn;
    Aliasing *aliasing = &search->memory->aliasing;
    search->budget -= event->is_load ? LOAD_COST : WRITE_COST;
    if (!event->location.base) {
        Op op = ir_op(fn, event->inst);
        if (op != OP_LOAD && op != OP_STORE) {
            if (!may_write(aliasing, event->inst, &search->location)) return PASSED;
            return fills_with_known_bytes(search, event->inst) ? FOUND : BLOCKED;
        }
        event->location = location_of(fn, event->inst);
    }
    if (holds_value(search, event)) return FOUND;
    return event->is_load || !may_alias(aliasing, &event->location, &search->location) ? PASSED : BLOCKED;
}

static Outcome add_source(const Search *search, Block block, Ref value, u32 event) {
    if (ir_type(search->fn, value) != search->type) value = 0;
    vec_push(&search->memory->job->scratch, &search->memory->sources, (MemorySource){block, value, event});
    return FOUND;
}

/* Goes back through a block's events, from before `end`. */
static Outcome scan_block(Search *search, Block block, u32 end) {
    KnownMemory *memory = search->memory;
    search->budget -= BLOCK_COST;
    for (u32 at = end; at-- > memory->blocks[block].first;) {
        if (at == memory->next) return PASSED; /* around a loop, to where the search began */
        MemoryEvent *event = &memory->events.items[at];
        Outcome outcome = search->budget < 0 ? BLOCKED : meet_event(search, event);
        if (outcome == FOUND)
            return add_source(search, block, event->location.base ? value_of(search->fn, event) : 0, at);
        if (outcome == BLOCKED) return BLOCKED;
    }
    for (u32 at = memory->blocks[block].joins; at && search->budget-- > 0; at = memory->joins.items[at].next) {
        const MemoryJoin *join = &memory->joins.items[at];
        if (location_covers(&join->location, &search->location) && ir_type(search->fn, join->phi) == search->type)
            return add_source(search, block, ir_resolve(search->fn, join->phi), 0);
    }
    bool is_end = block == ENTRY_BLOCK || block == search->base_block || block == search->index_block;
    return is_end || search->budget < 0 || ir_block(search->fn, block)->preds.count > MAX_JOINED_EDGES ? BLOCKED
                                                                                                       : PASSED;
}

static void reach(KnownMemory *memory, Block block) {
    if (memory->blocks[block].search == memory->search) return;
    memory->blocks[block].search = memory->search;
    vec_push(&memory->job->scratch, &memory->reached, block);
}

/* Whether every path to the end of a block passes a source. If not, the search is as it was. */
static bool is_known_after(Search *search, Block start) {
    KnownMemory *memory = search->memory;
    u32 source_count = memory->sources.count;
    Block home = ir_inst(search->fn, search->load)->block;
    memory->reached.count = 0;
    reach(memory, start);
    for (u32 i = 0; i < memory->reached.count; i++) {
        Block block = memory->reached.items[i];
        Outcome outcome = scan_block(search, block, memory->blocks[block].end);
        if (outcome == PASSED && block != home)
            vec_each (pred, &ir_block(search->fn, block)->preds) reach(memory, pred->block);
        if (outcome != BLOCKED) continue;
        vec_each (reached, &memory->reached) memory->blocks[*reached].search = 0;
        memory->sources.count = source_count;
        return false;
    }
    return true;
}

static Ref value_from(const Search *search, Builder *b, const MemoryEvent *event) {
    Function *fn = search->fn;
    if (event->location.base)
        return bytes_extract(b, value_of(fn, event), search->location.offset - event->location.offset, search->type);
    if (ir_op(fn, event->inst) == OP_MEMSET) return bytes_repeat(b, ir_arg(fn, event->inst, 1), search->type);
    Location source = copied_from(search, event->inst);
    return constant_load(b, &source, search->type);
}

/* The load can move to the end of a predecessor that comes earlier in the walk and leads nowhere else, provided that
 * nothing before it in its block may keep it from running. */
static bool can_load_in(const Search *search, Block pred) {
    const KnownMemory *memory = search->memory;
    Block home = ir_inst(search->fn, search->load)->block;
    const Dominators *tree = job_dominators(memory->job);
    if (ir_block(search->fn, pred)->succs.count != 1 || tree->nodes[pred].enter >= tree->nodes[home].enter)
        return false;
    for (u32 at = memory->blocks[home].first; at < memory->next; at++)
        if (!memory->events.items[at].location.base) return false;
    return true;
}

static Ref add_load(const Search *search, Block block) {
    Builder b = ir_builder_before(search->fn, ir_terminator(search->fn, block));
    Inst load = *ir_inst(search->fn, search->load);
    Ref pointer = search->location.base;
    b.loc = load.loc;
    if (search->location.index) pointer = ir_binary(&b, OP_PTRADD, pointer, search->location.index);
    load.args[0] = ir_offset(&b, pointer, (Size){search->location.offset, 0}, 0);
    return ir_insert(&b, &load);
}

static void remember_phis(const Search *search, Ref first) {
    KnownMemory *memory = search->memory;
    vec_extend_to(&memory->job->scratch, &memory->joins, 1);
    for (Ref ref = first; ref < search->fn->insts.count; ref++) {
        if (ir_op(search->fn, ref) != OP_PHI) continue;
        u32 *joins = &memory->blocks[ir_inst(search->fn, ref)->block].joins;
        vec_push(&memory->job->scratch, &memory->joins, (MemoryJoin){search->location, ref, *joins});
        *joins = memory->joins.count - 1;
    }
}

static Ref join_sources(const Search *search, Block lacking) {
    KnownMemory *memory = search->memory;
    Ref first = search->fn->insts.count;
    vec_each (source, &memory->sources)
        if (!source->value) return 0;
    ssa_begin(&memory->ssa, search->type);
    vec_each (source, &memory->sources) ssa_define(&memory->ssa, source->block, source->value);
    if (lacking) ssa_define(&memory->ssa, lacking, add_load(search, lacking));
    Ref value = ssa_value_at_start(&memory->ssa, ir_inst(search->fn, search->load)->block);
    remember_phis(search, first);
    return value;
}

Ref known_memory_value(KnownMemory *memory, Builder *b, bool may_add_load) {
    Function *fn = memory->job->fn;
    MemoryEvent *events = memory->events.items;
    Ref load = events[memory->next].inst;
    Location location = events[memory->next].location;
    Search search = {memory, fn, load, ir_type(fn, load), location, .budget = SEARCH_BUDGET};
    search.base_block = ir_inst(fn, location.base)->block;
    search.index_block = ir_inst(fn, location.index)->block;
    memory->search++;
    memory->sources.count = 0;

    Block home = ir_inst(fn, load)->block, lacking = 0;
    Outcome outcome = scan_block(&search, home, memory->next);
    if (outcome == BLOCKED) return 0;
    const Edges *preds = &ir_block(fn, home)->preds;
    for (u32 i = 0; outcome == PASSED && i < preds->count; i++) {
        Block pred = preds->items[i].block;
        if (is_known_after(&search, pred)) continue;
        if (lacking || !may_add_load || preds->count == 1 || !can_load_in(&search, pred)) return 0;
        lacking = pred;
        memory->blocks[pred].search = memory->search;
    }
    if (!memory->sources.count || !job_may_rewrite(memory->job)) return 0;
    if (lacking || memory->sources.count > 1) return join_sources(&search, lacking);
    const MemorySource *only = &memory->sources.items[0];
    return only->value ? only->value : value_from(&search, b, &events[only->event]);
}
