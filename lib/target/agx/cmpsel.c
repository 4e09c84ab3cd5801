/* Fuses a compare into the selects, branches and ballots that test its boolean.
 *
 *     fcmpsel lt, t, a, b, 1, 0
 *     icmpsel ueq, x, t, 0, d, c      becomes     fcmpsel lt, x, a, b, c, d
 *
 * That saves an instruction once the boolean has no other user, but keeps `a` and `b` alive in its place. The
 * strategies differ in when they take that risk. A negation only ever exchanges the arms or sets the bit for it, so NaN
 * keeps its meaning. */
#include "target/agx/shader.h"

typedef struct Fuser {
    Shader *shader;
    Cmpsel strategy;
    Uses uses;
    Liveness liveness; /* these two are for CMPSEL_PRESSURE */
    u32 budget;
    AgxCode moved; /* for CMPSEL_BACKWARD: selects, in the order of the compares that they go after */
    U32Vec places;
    u32 next_moved;
} Fuser;

static bool is_cmpsel(const AgxInst *inst) { return inst->op == AGX_ICMPSEL || inst->op == AGX_FCMPSEL; }

static bool is_compare(const AgxInst *inst) {
    Operand yes = inst->operands[AT_C], no = inst->operands[AT_D];
    bool has_negation = inst->variant != AGX_FLTN && inst->variant != AGX_FGTN;
    return is_cmpsel(inst) && has_negation && inst->operands[AT_RESULT].width == 1 &&
           ((is_constant(yes, 1) && is_constant(no, 0)) || (is_constant(yes, 0) && is_constant(no, 1)));
}

static bool is_this(Operand operand, Virtual reg) { return is_register(operand) && operand.value == reg; }

static bool only_tests(const AgxInst *user, Virtual boolean) {
    const Operand *operands = user->operands;
    if (user->op != AGX_ICMPSEL && user->op != AGX_IF_ICMP && user->op != AGX_ICMP_BALLOT) return false;
    return (user->variant & ~AGX_NEGATED) == AGX_UEQ && is_this(operands[AT_A], boolean) &&
           is_constant(operands[AT_B], 0) && !is_this(operands[AT_C], boolean) && !is_this(operands[AT_D], boolean);
}

static void fuse(const AgxInst *compare, AgxInst *user) {
    bool is_negated = (user->variant == AGX_UEQ) == is_constant(compare->operands[AT_C], 1);
    user->op += compare->op == AGX_FCMPSEL; /* each float instruction follows its integer one */
    user->variant = compare->variant;
    user->operands[AT_A] = compare->operands[AT_A];
    user->operands[AT_B] = compare->operands[AT_B];
    if (is_negated && is_cmpsel(user))
        SWAP(user->operands[AT_C], user->operands[AT_D]);
    else if (is_negated)
        user->variant |= AGX_NEGATED;
}

static bool has_only_tests(const Fuser *f, Virtual boolean) {
    each_user(user, &f->uses, boolean) if (!only_tests(&f->shader->code.items[*user], boolean)) return false;
    return true;
}

static bool has_a_test(const Fuser *f, Virtual boolean) {
    each_user(user, &f->uses, boolean) if (only_tests(&f->shader->code.items[*user], boolean)) return true;
    return false;
}

/* The halves that fusing adds before an instruction where the boolean lives. */
static i32 added_demand(const Fuser *f, const AgxInst *compare, u32 index, bool boolean_goes) {
    i32 added = -boolean_goes;
    Virtual counted = 0;
    each_source(source, compare) {
        if (source->value != counted && !is_live_before(&f->liveness, source->value, index))
            added += f->shader->widths.items[source->value];
        counted = source->value;
    }
    return added;
}

static Spans unite(Arena *arena, Spans one, Spans other) {
    Spans both = {0};
    for (u32 i = 0, k = 0; i < one.count || k < other.count;) {
        bool is_first = k == other.count || (i < one.count && one.items[i].from < other.items[k].from);
        Span span = is_first ? one.items[i++] : other.items[k++];
        if (both.count && span.from <= vec_last(&both).to)
            vec_last(&both).to = MAX(vec_last(&both).to, span.to);
        else
            vec_push(arena, &both, span);
    }
    return both;
}

/* If there is room for the compared values wherever the boolean lives, takes it. */
static bool claim_room(Fuser *f, const AgxInst *compare, Virtual boolean) {
    Liveness *liveness = &f->liveness;
    bool boolean_goes = has_only_tests(f, boolean);
    Spans spans = liveness->spans[boolean];
    vec_each (span, &spans)
        for (u32 index = span->from; index < span->to; index++) {
            i32 added = added_demand(f, compare, index, boolean_goes);
            if (added > 0 && liveness->demand[index] + (u32)added > f->budget) return false;
        }
    vec_each (span, &spans)
        for (u32 index = span->from; index < span->to; index++)
            liveness->demand[index] += (u32)added_demand(f, compare, index, boolean_goes);
    each_source(source, compare) liveness->spans[source->value] =
        unite(f->shader->arena, liveness->spans[source->value], spans);
    return true;
}

static bool allows_compare(Fuser *f, const AgxInst *compare, Virtual boolean) {
    switch (f->strategy) {
    case CMPSEL_FORWARD: return !is_register(compare->operands[AT_A]) || !is_register(compare->operands[AT_B]);
    case CMPSEL_ALL_USERS: return has_only_tests(f, boolean);
    case CMPSEL_PRESSURE: return has_a_test(f, boolean) && claim_room(f, compare, boolean);
    default: return true;
    }
}

/* A select of constants and uniforms can be done where the compare stands. */
static bool can_move_back(const AgxInst *user) {
    return is_cmpsel(user) && !is_register(user->operands[AT_C]) && !is_register(user->operands[AT_D]);
}

static void fuse_users(Fuser *f, u32 index) {
    Shader *shader = f->shader;
    const AgxInst *compare = &shader->code.items[index];
    Virtual boolean = compare->operands[AT_RESULT].value;
    if (!allows_compare(f, compare, boolean)) return;
    each_user(at, &f->uses, boolean) {
        AgxInst *user = &shader->code.items[*at];
        if (!only_tests(user, boolean) || (f->strategy == CMPSEL_BACKWARD && !can_move_back(user))) continue;
        if (!job_may_rewrite(shader->job)) return;
        fuse(compare, user);
        shader->fused++;
        if (f->strategy != CMPSEL_BACKWARD) continue;
        vec_push(shader->arena, &f->moved, *user);
        vec_push(shader->arena, &f->places, index);
        *user = (AgxInst){.op = AGX_NOTHING};
    }
}

static void append_moved(void *context, AgxInst inst, u32 index) {
    Fuser *f = context;
    shader_append(f->shader, inst);
    for (; f->next_moved < f->moved.count && f->places.items[f->next_moved] == index; f->next_moved++)
        shader_append(f->shader, f->moved.items[f->next_moved]);
}

void agx_fuse_compares(Shader *shader, Cmpsel strategy, u32 slack) {
    if (strategy == CMPSEL_OFF) return;
    Fuser f = {.shader = shader, .strategy = strategy, .uses = shader_uses(shader)};
    if (strategy == CMPSEL_PRESSURE) {
        f.liveness = shader_liveness(shader, &f.uses);
        u32 room = MIN(agx_occupancy(f.liveness.peak).halves, shader_limit(shader));
        f.budget = slack < room ? MAX(room - slack, MIN(f.liveness.peak, room)) : 0;
    }
    for (u32 index = 0; index < shader->code.count; index++)
        if (is_compare(&shader->code.items[index])) fuse_users(&f, index);
    if (f.moved.count) shader_rewrite(shader, append_moved, &f);
    agx_clean_up(shader);
}
