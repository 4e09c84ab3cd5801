/* Puts any reducible graph under the execution mask, without copying a block or adding a variable.
 *
 * The blocks run in one line, in an order that keeps each loop together, and the end of a loop is a node of its own
 * that its back edges lead to. So every edge goes forwards. A thread that takes one past the next node waits: r0l holds
 * the number of levels that must close before it runs again. Each node where threads wait has a height, greater than
 * that of every later node for which threads wait at the same time, and its threads have `levels - height` in r0l.
 *
 *     if (a) x; else y;          if a, 2; x; else always, 2; y; pop_exec 2
 *     do x; while (a);           top: x; while a, 1; jmp_exec_any top; pop_exec 1 */
#include "target/agx/shader.h"

enum {
    SKIP_COST = 19, /* of a jump, in simple instructions, as Mesa prices it */
    ACCESS_COST = 4,
    MAX_HEIGHT = UINT16_MAX - 2,
};

typedef enum NodeKind { NODE_BLOCK, NODE_LOOP_END, NODE_STOP } NodeKind;

/* Jumps that pass over code when no thread runs it. */
typedef struct Skip {
    u32 label, levels, next;
} Skip;

/* They are numbered from 1. */
typedef struct Node {
    NodeKind kind;
    u32 position; /* of its block */
    LoopId loop;
    u32 targets[2];   /* the same two after a jump */
    u32 awaited_from; /* the first node at whose end threads may be waiting for this one, or 0 */
    u32 height;       /* also of the other nodes: 0 if no thread waits while it runs, unless it is a loop's header */
    u32 nearest;      /* the next node that threads may be waiting for when this one starts, or 0 */
    u32 cost_before;  /* of all earlier nodes */
    u32 skips;        /* that land just before it, the latest first */
} Node;

typedef struct LoopNodes {
    u32 header, end, label;
} LoopNodes;

typedef struct Structurer {
    Shader *shader;
    const Function *fn;
    const Loops *loops;
    AgxCode old;
    Vec(Node) nodes;
    u32 *node_of; /* by position: the block's node, or for one that only jumps, where it leads */
    LoopNodes *loop_nodes;
    Vec(Skip) skips;
    u32 levels;
} Structurer;

static const AgxInst always = {.op = AGX_IF_ICMP,
                               .operands = {{0}, {0, OPERAND_IMMEDIATE, 1, 0, 0}, {0, OPERAND_IMMEDIATE, 1, 0, 0}}};
static const Operand nesting = {0, OPERAND_REGISTER, 1, 0, 0};

/* The line of nodes. */

static const AgxInst *terminator(const Structurer *s, u32 position) {
    return &s->old.items[s->shader->starts[position + 1] - 1];
}

static u32 add_node(Structurer *s, Node node) {
    vec_push(s->shader->arena, &s->nodes, node);
    return s->nodes.count - 1;
}

static void list_nodes(Structurer *s) {
    const u32 *starts = s->shader->starts;
    u32 cost = 0;
    add_node(s, (Node){0});
    for (u32 position = 0; position < s->loops->order.count; position++) {
        Block block = s->loops->order.items[position];
        LoopId id = s->loops->of_block[block];
        bool is_header = s->loops->all.items[id].header == block;
        if (!position || is_header || starts[position + 1] - starts[position] > 1 ||
            terminator(s, position)->op < AGX_FIRST_PSEUDO)
            s->node_of[position] = add_node(s, (Node){NODE_BLOCK, position, id, .cost_before = cost});
        if (is_header) s->loop_nodes[id].header = s->node_of[position];
        for (u32 index = starts[position]; index + 1 < starts[position + 1]; index++)
            cost += agx_has(&s->old.items[index], AGX_IS_ASYNCHRONOUS) ? ACCESS_COST : 1;
        for (const Loop *loop; loop = &s->loops->all.items[id], id && loop->first + loop->count == position + 1;
             id = loop->parent) {
            s->loop_nodes[id].end = add_node(s, (Node){NODE_LOOP_END, position, id, .cost_before = cost});
            cost += SKIP_COST;
        }
    }
    add_node(s, (Node){NODE_STOP, .cost_before = cost});
}

static u32 target_of(const Structurer *s, u32 position, u32 succ) {
    Block block = s->loops->order.items[position];
    const Edges *succs = &ir_block(s->fn, block)->succs;
    if (!succs->count) return s->nodes.count - 1;
    Block to = succs->items[MIN(succ, succs->count - 1)].block;
    if (s->loops->position[to] > position) return s->node_of[s->loops->position[to]];
    if (loop_at(s->loops, to)->header != to || !loop_contains(s->loops, loop_at(s->loops, to), block)) {
        Loc loc = ir_inst(s->fn, ir_terminator(s->fn, block))->loc;
        ir_fail(s->fn->module, STATUS_UNSUPPORTED, loc ? loc : ir_own_symbol(s->fn)->loc,
                "'%s' has a loop with more than one entry, which the execution mask of agx cannot express",
                ir_own_symbol(s->fn)->name.data);
    }
    return s->loop_nodes[s->loops->of_block[to]].end;
}

/* Threads that left a loop on an earlier trip wait through all of it. */
static void note_waiting(Structurer *s, u32 from, u32 target) {
    for (LoopId id = s->nodes.items[from].loop; id && s->loop_nodes[id].end < target;
         id = s->loops->all.items[id].parent)
        from = s->loop_nodes[id].header;
    u32 *first = &s->nodes.items[target].awaited_from;
    if (!*first || from < *first) *first = from;
}

static void connect_nodes(Structurer *s) {
    for (u32 position = s->loops->order.count; position--;) {
        u32 number = s->node_of[position];
        if (!number) s->node_of[position] = target_of(s, position, 0);
        for (u32 succ = 0; number && succ < 2; succ++) {
            u32 target = s->nodes.items[number].targets[succ] = target_of(s, position, succ);
            if (target != number + 1) note_waiting(s, number, target);
        }
    }
}

static void assign_heights(Structurer *s) {
    Node *nodes = s->nodes.items;
    for (u32 number = s->nodes.count - 1, top = 0; number; number--) {
        while (top && nodes[top].awaited_from >= number) top = nodes[top].nearest;
        nodes[number].nearest = top;
        nodes[number].height = top ? nodes[top].height + 1 : 0;
        if (nodes[number].height > MAX_HEIGHT)
            ir_fail(s->fn->module, STATUS_UNSUPPORTED, ir_own_symbol(s->fn)->loc,
                    "the control flow of '%s' nests too deeply for agx", ir_own_symbol(s->fn)->name.data);
        if (nodes[number].awaited_from) top = number;
    }
}

/* The instructions. */

/* Any mask instruction makes the mask follow r0l, so none needs a `pop_exec 0` before it. */
static void append_mask(Structurer *s, AgxInst inst, AgxOp integer_op, u32 levels) {
    AgxCode *code = &s->shader->code;
    inst.op = (u8)(integer_op + (inst.op == AGX_IF_FCMP));
    inst.amount = (u8)levels;
    const AgxInst *last = &vec_last(code);
    if (last->op == AGX_POP_EXEC &&
        (!last->amount || (inst.op == AGX_POP_EXEC && last->amount + levels <= AGX_MAX_LEVELS)))
        inst.amount += vec_pop(code).amount;
    shader_append(s->shader, inst);
}

static void append_pop(Structurer *s, u32 levels) { append_mask(s, (AgxInst){0}, AGX_POP_EXEC, levels); }

static void append_with(Structurer *s, AgxOp op, u32 value) {
    Operand result = op == AGX_MOV_IMM16 ? nesting : (Operand){0};
    shader_append(s->shader, (AgxInst){.op = op, .operands = {result, agx_immediate(value)}});
}

static void set_levels(Structurer *s, u32 levels) {
    for (u32 step; s->levels > levels; s->levels -= step)
        append_pop(s, step = MIN(s->levels - levels, (u32)AGX_MAX_LEVELS));
    for (u32 step; s->levels < levels; s->levels += step)
        append_mask(s, always, AGX_IF_ICMP, step = MIN(levels - s->levels, (u32)AGX_MAX_LEVELS));
}

static bool may_be_masked(const Node *node) { return node->height || node->loop; }

/* The threads for which the test fails wait for `target`. */
static void leave_unless(Structurer *s, const Node *node, AgxInst test, u32 target) {
    u32 height = s->nodes.items[target].height;
    if (!may_be_masked(node)) s->levels = height;
    if (s->levels <= height) {
        if (height + 1 - s->levels > AGX_MAX_LEVELS) set_levels(s, height + 1 - AGX_MAX_LEVELS);
        append_mask(s, test, AGX_IF_ICMP, height + 1 - s->levels);
        s->levels = height + 1;
        return;
    }
    u32 count = s->levels - height;
    bool is_nearest = !node[1].awaited_from && node[1].nearest == target;
    if (count == 1 || (is_nearest && count <= AGX_MAX_LEVELS)) {
        append_mask(s, test, AGX_WHILE_ICMP, count);
    } else if (count <= AGX_MAX_IMMEDIATE) {
        bool is_negated = test.variant & AGX_NEGATED;
        test.op = test.op == AGX_IF_FCMP ? AGX_FCMPSEL : AGX_ICMPSEL;
        test.variant &= (u8)~AGX_NEGATED;
        test.operands[AT_RESULT] = nesting;
        test.operands[AT_C] = agx_immediate(is_negated ? count : 0);
        test.operands[AT_D] = agx_immediate(is_negated ? 0 : count);
        shader_append(s->shader, test);
        append_pop(s, 0);
    } else {
        test.variant ^= AGX_NEGATED;
        append_mask(s, test, AGX_IF_ICMP, 1);
        append_with(s, AGX_MOV_IMM16, count + 1);
        append_pop(s, 1);
    }
}

static void land_skips(Structurer *s, const Node *node) {
    for (u32 at = node->skips; at; at = s->skips.items[at].next) {
        set_levels(s, s->skips.items[at].levels);
        append_with(s, AGX_LABEL, s->skips.items[at].label);
    }
}

/* The threads that run go to `target`, if there is one, and those that wait for the next node wake. */
static void go_on(Structurer *s, const Node *node, u32 target) {
    const Node *next = node + 1;
    land_skips(s, next);
    if (target && &s->nodes.items[target] != next) {
        u32 count = s->levels - s->nodes.items[target].height;
        if (s->levels - next->height == 1 && count <= AGX_MAX_LEVELS) {
            append_mask(s, always, AGX_ELSE_ICMP, count);
            return;
        }
        append_with(s, AGX_MOV_IMM16, count);
    }
    if (next->awaited_from) set_levels(s, next->height);
}

/* Only just after threads have parted is it likely that none is left. No skip leaves a loop. */
static void start_skip(Structurer *s, const Node *node, LoopId around) {
    const Node *before = node - 1;
    Node *goal = &s->nodes.items[node->nearest];
    bool have_parted =
        before->kind == NODE_BLOCK && MAX(before->targets[0], before->targets[1]) > node - s->nodes.items;
    if (!node->nearest || !have_parted || (around && node->nearest > s->loop_nodes[around].end)) return;
    if (goal->cost_before - node->cost_before <= SKIP_COST) return;
    vec_push(s->shader->arena, &s->skips, (Skip){s->shader->label_count++, s->levels, goal->skips});
    goal->skips = s->skips.count - 1;
    append_with(s, AGX_JMP_EXEC_NONE, vec_last(&s->skips).label);
}

/* These act even when no thread runs. */
static void append_guarded(Structurer *s, AgxInst inst) {
    u32 label = s->shader->label_count++;
    append_with(s, AGX_JMP_EXEC_NONE, label);
    shader_append(s->shader, inst);
    append_with(s, AGX_LABEL, label);
}

static void append_block(Structurer *s, const Node *node) {
    LoopNodes *loop = &s->loop_nodes[node->loop];
    bool is_header = &s->nodes.items[loop->header] == node;
    start_skip(s, node, is_header ? s->loops->all.items[node->loop].parent : node->loop);
    if (is_header) {
        if (!node->height) s->levels = s->nodes.items[loop->end].height;
        set_levels(s, s->nodes.items[loop->end].height);
        append_with(s, AGX_LABEL, loop->label = s->shader->label_count++);
    }
    const AgxInst *last = terminator(s, node->position);
    for (const AgxInst *inst = s->old.items + s->shader->starts[node->position]; inst < last; inst++) {
        if (may_be_masked(node) && (inst->op == AGX_THREADGROUP_BARRIER || inst->op == AGX_TRAP))
            append_guarded(s, *inst);
        else
            shader_append(s->shader, *inst);
    }
    if (node->targets[0] != node->targets[1]) {
        AgxInst test = *last;
        if (node->targets[0] > node->targets[1]) test.variant ^= AGX_NEGATED;
        leave_unless(s, node, test, MAX(node->targets[0], node->targets[1]));
    }
    go_on(s, node, MIN(node->targets[0], node->targets[1]));
}

void agx_structure(Shader *shader) {
    Structurer s = {.shader = shader, .fn = shader->job->fn, .loops = shader->loops, .old = shader->code};
    s.node_of = arena_zeroed(shader->arena, u32, shader_blocks(shader));
    s.loop_nodes = arena_zeroed(shader->arena, LoopNodes, s.loops->all.count);
    vec_extend_to(shader->arena, &s.skips, 1);
    list_nodes(&s);
    connect_nodes(&s);
    assign_heights(&s);

    shader->code = (AgxCode){0};
    u32 stack_bytes = shader->kernel->stack_bytes;
    if (stack_bytes) append_with(&s, AGX_STACK_ADJUST, (u32)align_up((stack_bytes + 3) / 4 + 10, 4)); /* as Mesa does */
    if (shader_blocks(shader) > 1) append_with(&s, AGX_MOV_IMM16, 0);
    for (const Node *node = s.nodes.items + 1; node->kind != NODE_STOP; node++) {
        if (node->kind == NODE_BLOCK) {
            append_block(&s, node);
            continue;
        }
        set_levels(&s, node->height);
        append_with(&s, AGX_JMP_EXEC_ANY, s.loop_nodes[node->loop].label);
        go_on(&s, node, 0);
    }
    shader_append(shader, (AgxInst){.op = AGX_STOP});
}
