#include "analysis/dominators.h"

/* Indexed by, and holding, depth-first preorder numbers from 1. */
typedef struct Vertex {
    Block block;
    u32 ancestor; /* starts as the parent, and is compressed */
    u32 idom;     /* starts as the parent */
    u32 semi, least_semi;
} Vertex;

static u32 number_in_preorder(const Function *fn, Arena *arena, Vertex *vertices, u32 *numbers) {
    Edge *path = arena_array(arena, Edge, fn->blocks.count); /* each block with its next successor */
    u32 count = 1, depth = 1;
    path[0] = (Edge){ENTRY_BLOCK, 0};
    numbers[ENTRY_BLOCK] = 1;
    vertices[1] = (Vertex){ENTRY_BLOCK, 0, 0, 1, 1};
    while (depth) {
        Edge *top = &path[depth - 1];
        if (top->index == ir_block(fn, top->block)->succs.count) {
            depth--;
            continue;
        }
        Block succ = ir_succ(fn, top->block, top->index++);
        if (numbers[succ]) continue;
        numbers[succ] = ++count;
        vertices[count] = (Vertex){succ, numbers[top->block], numbers[top->block], count, count};
        path[depth++] = (Edge){succ, 0};
    }
    return count;
}

/* The least semidominator on the path up from `vertex` through those numbered above `current`. */
static u32 least_semi_above(Vertex *vertices, u32 vertex, u32 current, u32 *stack) {
    u32 depth = 0;
    for (u32 at = vertex; vertices[at].ancestor > current; at = vertices[at].ancestor) stack[depth++] = at;
    while (depth) {
        Vertex *lower = &vertices[stack[--depth]], *upper = &vertices[lower->ancestor];
        lower->least_semi = MIN(lower->least_semi, upper->least_semi);
        lower->ancestor = upper->ancestor;
    }
    return vertices[vertex].least_semi;
}

static void find_idoms(const Function *fn, Arena *arena, DomNode *nodes) {
    Vertex *vertices = arena_array(arena, Vertex, fn->blocks.count);
    u32 *numbers = arena_zeroed(arena, u32, fn->blocks.count), *stack = arena_array(arena, u32, fn->blocks.count);
    u32 count = number_in_preorder(fn, arena, vertices, numbers);
    for (u32 current = count; current > 1; current--) {
        u32 semi = vertices[current].idom;
        vec_each (edge, &ir_block(fn, vertices[current].block)->preds) {
            u32 pred = numbers[edge->block];
            u32 reached = pred <= current ? pred : least_semi_above(vertices, pred, current, stack);
            if (pred) semi = MIN(semi, reached);
        }
        vertices[current].semi = vertices[current].least_semi = semi;
    }
    for (u32 current = 2; current <= count; current++) {
        Vertex *vertex = &vertices[current];
        while (vertex->idom > vertex->semi) vertex->idom = vertices[vertex->idom].idom;
        nodes[vertex->block].idom = vertices[vertex->idom].block;
    }
}

static void number_tree(const Dominators *tree) {
    DomNode *nodes = tree->nodes;
    for (u32 i = tree->order.count; i--;) { /* `leave` first counts the subtree */
        Block block = tree->order.items[i];
        DomNode *node = &nodes[block], *parent = &nodes[node->idom];
        node->leave++;
        if (!node->idom) continue;
        parent->leave += node->leave;
        node->next_sibling = parent->first_child;
        parent->first_child = block;
    }
    nodes[ENTRY_BLOCK].enter = 1;
    for (u32 i = 0; i < tree->order.count; i++) {
        DomNode *node = &nodes[tree->order.items[i]];
        u32 next = node->enter + 1;
        for (Block child = node->first_child; child; child = nodes[child].next_sibling) {
            nodes[child].enter = next;
            nodes[child].depth = node->depth + 1;
            next += nodes[child].leave;
        }
        node->leave = next;
    }
}

Dominators dominators_find(const Function *fn, Arena *arena) {
    Dominators tree = {.order = ir_reverse_postorder(fn, arena), .count = fn->blocks.count};
    tree.nodes = arena_zeroed(arena, DomNode, tree.count);
    ArenaMark mark = arena_mark(arena);
    find_idoms(fn, arena, tree.nodes);
    arena_release(arena, mark);
    number_tree(&tree);
    return tree;
}
