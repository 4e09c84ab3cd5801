/* One walk settles the loads that follow a store in their block. The others are settled a variable at a time: its
 * iterated dominance frontier says where a phi may stand, and one is built only when a load reaches it. So the cost
 * follows the accesses and the frontiers, not the blocks that a variable lives through. */
#include "opt/promote.h"

#include "base/sort.h"

/* A member of a list of refs or blocks; the lists share one array. */
typedef struct Link {
    u32 item;
    Ref value;
    u32 next;
} Link;

typedef struct Variable {
    Ref slot;
    Type type;
    bool stays;
    u32 stores; /* each block that stores it, with the last value */
    u32 loads;  /* those with no store before them in their block */
} Variable;

/* What a block does with the variable in hand. */
typedef struct Site {
    u32 variable;
    bool may_join;
    Ref phi, stored;
    Block above; /* the nearest site that dominates it */
} Site;

typedef struct Promoter {
    Job *job;
    Function *fn;
    Arena *arena;
    u32 *variable_of; /* by Ref; 0 for none */
    Vec(Variable) variables;
    Vec(Link) links;
    const Dominators *tree;
    u32 *frontier;       /* a list by Block */
    Site *sites;         /* by Block */
    Vec(SortItem) order; /* the sites, in the tree's preorder */
    U32Vec open_phis;
} Promoter;

static void add_link(Promoter *p, u32 *list, u32 item, Ref value) {
    vec_push(p->arena, &p->links, (Link){item, value, *list});
    *list = p->links.count - 1;
}

static void note_access(Variable *variable, Type type) {
    variable->stays |= variable->type && variable->type != type;
    variable->type = type;
}

/* Variable 0 takes the notes about all that is no slot, which saves a test per operand. */
static bool find_variables(Promoter *p) {
    Function *fn = p->fn;
    Variable *variables = p->variables.items;
    vec_each (inst, &fn->insts) {
        if (inst->op == OP_LOAD) {
            note_access(&variables[p->variable_of[inst->args[0]]], inst->type);
        } else if (inst->op == OP_STORE) {
            note_access(&variables[p->variable_of[inst->args[0]]], ir_type(fn, inst->args[1]));
            variables[p->variable_of[inst->args[1]]].stays = true;
        } else if (inst->block) {
            ir_each_operand (operand, fn, inst) variables[p->variable_of[*operand]].stays = true;
        }
    }
    bool found = false;
    for (u32 id = 1; id < p->variables.count; id++) {
        if (variables[id].stays || !job_may_rewrite(p->job))
            p->variable_of[variables[id].slot] = 0;
        else
            found = true;
    }
    return found;
}

static void gather_accesses(Promoter *p, Block block) {
    Function *fn = p->fn;
    ir_each_inst (ref, fn, block) {
        const Inst *inst = ir_inst(fn, ref);
        if ((inst->op != OP_LOAD && inst->op != OP_STORE) || !p->variable_of[inst->args[0]]) continue;
        Variable *variable = &p->variables.items[p->variable_of[inst->args[0]]];
        Link *last = &p->links.items[variable->stores];
        if (inst->op == OP_LOAD) {
            if (last->item == block)
                ir_replace(fn, ref, last->value);
            else
                add_link(p, &variable->loads, ref, 0);
            continue;
        }
        if (last->item == block)
            last->value = inst->args[1];
        else
            add_link(p, &variable->stores, block, inst->args[1]);
        ir_remove(fn, ref);
    }
}

static void find_frontiers(Promoter *p) {
    const DomNode *nodes = p->tree->nodes;
    p->frontier = arena_zeroed(p->arena, u32, p->fn->blocks.count);
    p->sites = arena_zeroed(p->arena, Site, p->fn->blocks.count);
    ir_each_block (join, p->fn)
        vec_each (pred, &ir_block(p->fn, join)->preds)
            for (Block block = pred->block;
                 block != nodes[join].idom && p->links.items[p->frontier[block]].item != join;
                 block = nodes[block].idom)
                add_link(p, &p->frontier[block], join, 0);
}

static Site *add_site(Promoter *p, u32 id, Block block) {
    if (p->sites[block].variable != id) {
        p->sites[block] = (Site){.variable = id};
        vec_push(p->arena, &p->order, (SortItem){p->tree->nodes[block].enter, block});
    }
    return &p->sites[block];
}

static Block site_around(const Promoter *p, Block site, Block block) {
    while (site && !dominates(p->tree, site, block)) site = p->sites[site].above;
    return site;
}

static void find_sites(Promoter *p, u32 id) {
    if (!p->frontier) find_frontiers(p);
    const Link *links = p->links.items;
    for (u32 at = p->variables.items[id].stores; at; at = links[at].next)
        add_site(p, id, links[at].item)->stored = links[at].value;
    for (u32 i = 0; i < p->order.count; i++)
        for (u32 at = p->frontier[p->order.items[i].value]; at; at = links[at].next)
            add_site(p, id, links[at].item)->may_join = true;
    sort_items(p->arena, p->order.items, p->order.count);
    for (u32 i = 1; i < p->order.count; i++) {
        Block block = (Block)p->order.items[i].value;
        p->sites[block].above = site_around(p, (Block)p->order.items[i - 1].value, block);
    }
}

static Ref phi_at(Promoter *p, Type type, Block block) {
    Site *site = &p->sites[block];
    if (!site->phi) {
        site->phi = ir_phi(p->fn, block, type);
        vec_push(p->arena, &p->open_phis, site->phi);
    }
    return site->phi;
}

static Ref value_at_end(Promoter *p, Type type, Block block) {
    u32 low = 0, high = p->order.count, enter = block ? p->tree->nodes[block].enter : 0;
    while (low < high) {
        u32 middle = (low + high) / 2;
        if (p->order.items[middle].key <= enter)
            low = middle + 1;
        else
            high = middle;
    }
    Block site = low ? site_around(p, (Block)p->order.items[low - 1].value, block) : 0;
    if (!site) return ir_undef(p->fn, type);
    return p->sites[site].stored ? p->sites[site].stored : phi_at(p, type, site);
}

static Ref value_at_start(Promoter *p, u32 id, Block block) {
    const Variable *variable = &p->variables.items[id];
    if (!variable->stores) return ir_undef(p->fn, variable->type);
    Link store = p->links.items[variable->stores];
    if (!store.next && store.item == ENTRY_BLOCK && block != ENTRY_BLOCK) return store.value;
    if (!p->tree) p->tree = job_dominators(p->job);
    if (!store.next && store.item != block && dominates(p->tree, store.item, block)) return store.value;
    if (!p->order.count) find_sites(p, id);
    if (p->sites[block].variable == id && p->sites[block].may_join) return phi_at(p, variable->type, block);
    return value_at_end(p, variable->type, p->tree->nodes[block].idom);
}

static void settle_loads(Promoter *p, u32 id) {
    Function *fn = p->fn;
    const Variable *variable = &p->variables.items[id];
    p->order.count = 0;
    for (u32 at = variable->loads; at; at = p->links.items[at].next) {
        Ref load = p->links.items[at].item;
        ir_replace(fn, load, value_at_start(p, id, ir_inst(fn, load)->block));
    }
    while (p->open_phis.count) {
        Ref phi = vec_pop(&p->open_phis);
        Block block = ir_inst(fn, phi)->block;
        for (u32 i = 0; i < ir_block(fn, block)->preds.count; i++)
            ir_set_arg(fn, phi, i, value_at_end(p, variable->type, ir_pred(fn, block, i)));
    }
    ir_remove(fn, variable->slot);
}

static void drop_removed_slots(Function *fn) {
    u32 kept = 0;
    vec_each (slot, &fn->slots)
        if (ir_op(fn, *slot) == OP_SLOT) fn->slots.items[kept++] = *slot;
    fn->slots.count = kept;
}

bool promote_slots(Job *job) {
    Function *fn = job->fn;
    drop_removed_slots(fn);
    if (!fn->slots.count) return false;
    ArenaMark mark = arena_mark(&job->scratch);
    Promoter p = {.job = job, .fn = fn, .arena = &job->scratch};
    p.variable_of = arena_zeroed(p.arena, u32, fn->insts.count);
    vec_extend_to(p.arena, &p.variables, fn->slots.count + 1);
    for (u32 id = 1; id < p.variables.count; id++) {
        p.variables.items[id].slot = fn->slots.items[id - 1];
        p.variable_of[fn->slots.items[id - 1]] = id;
    }
    bool found = find_variables(&p);
    if (found) {
        vec_reserve(p.arena, &p.links, fn->insts.count / 2 + 1);
        vec_extend_to(p.arena, &p.links, 1);
        ir_each_block (block, fn) gather_accesses(&p, block);
        for (u32 id = 1; id < p.variables.count; id++)
            if (p.variable_of[p.variables.items[id].slot]) settle_loads(&p, id);
        drop_removed_slots(fn);
        ir_resolve_forwards(fn);
    }
    arena_release(&job->scratch, mark);
    return found;
}
