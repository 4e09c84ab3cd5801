/* Scalar replacement of aggregates: cuts each slot that is only accessed at constant offsets into pieces, and promotes
 * them to SSA values.
 *
 * A slot is cut wherever a write starts or ends, so every write replaces whole pieces, and a load joins the pieces or
 * the parts of pieces that it covers. A long stretch that is only copied and filled stays in memory, as a slot of its
 * own. A round is one walk, and there are few. */
#include "base/sort.h"
#include "opt/bytes.h"
#include "opt/opt.h"
#include "opt/promote.h"

enum {
    MAX_ROUNDS = 6,
    MAX_PIECES = 128,
    MAX_MEMBERS = 32,      /* of an aggregate value that is loaded or stored */
    MAX_COPIED_BYTES = 32, /* in a stretch that is only copied, and still goes to registers */
    MAX_ADDS = 16,         /* between a slot and an access */
};

typedef struct Access {
    Ref inst;
    bool writes;
    Type type; /* none for a copy or a fill */
    i64 start, end;
    u32 next;
} Access;

typedef struct Candidate {
    Ref slot;
    u32 accesses; /* a list */
    bool stays, is_typed;
    bool is_stale; /* a copy to or from it has been rewritten */
} Candidate;

typedef struct Piece {
    i64 start, end;
    Type type; /* none if it stays in memory */
    bool is_read, is_viewed;
    Ref slot;
} Piece;

typedef struct Splitter {
    Job *job;
    Function *fn;
    Arena *arena;
    Builder b;
    u32 *candidate_of; /* by Ref, for slots and the addresses inside them */
    u32 value_count;
    Vec(Candidate) candidates;
    Vec(Access) accesses;
    Vec(SortItem) bounds;
    Vec(Piece) pieces;
} Splitter;

#define each_access(access, s, candidate)                                                                              \
    for (const Access *access = (s)->accesses.items + (candidate)->accesses; (access) != (s)->accesses.items;          \
         (access) = (s)->accesses.items + (access)->next) /* NOLINT(bugprone-macro-parentheses) */

/* Finding the accesses. */

static void trace_address(Splitter *s, Ref address) {
    Ref base = address;
    for (u32 adds = 0; adds < MAX_ADDS && ir_op(s->fn, base) == OP_PTRADD; adds++) {
        if (!ir_is_const(s->fn, ir_inst(s->fn, base)->args[1])) return;
        base = ir_inst(s->fn, base)->args[0];
    }
    if (ir_op(s->fn, base) == OP_SLOT) s->candidate_of[address] = s->candidate_of[base];
}

static bool add_access(Splitter *s, Candidate *candidate, Ref user, u32 operand) {
    Function *fn = s->fn;
    const Inst *inst = ir_inst(fn, user);
    Access access = {.inst = user, .writes = inst->op != OP_LOAD && !operand, .next = candidate->accesses};
    if (inst->op == OP_LOAD || (inst->op == OP_STORE && !operand)) {
        access.type = inst->op == OP_LOAD ? inst->type : ir_type(fn, inst->args[1]);
        candidate->is_typed = true;
    } else if (inst->op < OP_MEMCPY || inst->op > OP_MEMSET || inst->flags & FLAG_VOLATILE ||
               s->candidate_of[inst->args[0]] == s->candidate_of[inst->args[1]]) {
        return false;
    }
    Location location = operand ? location_copied_by(fn, user) : location_of(fn, user);
    if (!location.size || !location_is_dereferenceable(fn, &location)) return false;
    access.start = location.offset, access.end = location.offset + location.size;
    candidate->accesses = s->accesses.count;
    vec_push(s->arena, &s->accesses, access);
    return true;
}

static void find_accesses(Splitter *s) {
    Function *fn = s->fn;
    s->value_count = fn->insts.count;
    s->candidate_of = arena_zeroed(s->arena, u32, s->value_count);
    vec_extend_to(s->arena, &s->candidates, 1);
    vec_extend_to(s->arena, &s->accesses, 1);
    vec_each (slot, &fn->slots) {
        s->candidate_of[*slot] = s->candidates.count;
        vec_push(s->arena, &s->candidates, (Candidate){.slot = *slot});
    }
    for (Ref ref = 1; ref < s->value_count; ref++)
        if (ir_op(fn, ref) == OP_PTRADD) trace_address(s, ref);
    for (Ref ref = 1; ref < s->value_count; ref++) {
        if (!ir_inst(fn, ref)->block || s->candidate_of[ref]) continue;
        Refs operands = ir_operands(fn, ir_inst(fn, ref));
        for (u32 i = 0; i < operands.count; i++) {
            u32 id = s->candidate_of[operands.items[i]];
            Candidate *candidate = &s->candidates.items[id];
            if (id && !candidate->stays) candidate->stays = !add_access(s, candidate, ref, i);
        }
    }
}

/* Aggregate values, which are taken apart for the next round. */

static void split_aggregate_access(Splitter *s, const Access *access) {
    Function *fn = s->fn;
    Inst whole = *ir_inst(fn, access->inst);
    ir_build_before(&s->b, access->inst);
    Ref result = ir_poison(fn, access->type);
    for (u32 i = 0; i < ir_info(fn, access->type)->count; i++) {
        Field member = type_member(ir_info(fn, access->type), i);
        if (!bytes_in(fn, member.type)) continue;
        Ref pointer = ir_offset(&s->b, whole.args[0], member.offset, FLAG_INBOUNDS);
        u32 align = align_log2_at(whole.align_log2, member.offset);
        if (access->writes)
            ir_store(&s->b, pointer, ir_extract(&s->b, whole.args[1], i), align);
        else
            result = ir_insert_member(&s->b, result, ir_load(&s->b, member.type, pointer, align), i);
    }
    if (access->writes)
        ir_remove(fn, access->inst);
    else
        ir_replace(fn, access->inst, result);
}

static bool is_aggregate_access(const Splitter *s, const Access *access) {
    return access->type && type_is_aggregate(ir_info(s->fn, access->type));
}

static bool split_aggregate_accesses(Splitter *s, const Candidate *candidate) {
    bool any = false;
    each_access (access, s, candidate) {
        if (!is_aggregate_access(s, access)) continue;
        if (ir_info(s->fn, access->type)->count > MAX_MEMBERS) return false;
        any = true;
    }
    if (!any || !job_may_rewrite(s->job)) return false;
    each_access (access, s, candidate)
        if (is_aggregate_access(s, access)) split_aggregate_access(s, access);
    return true;
}

/* Choosing the pieces. */

enum { STORE_STARTS = 1, STORE_ENDS = 2, IS_FIRM = 4 };

/* A load's bounds cut the slot only where no store reaches across them. */
static bool cut_pieces(Splitter *s, const Candidate *candidate) {
    s->bounds.count = s->pieces.count = 0;
    each_access (access, s, candidate) {
        bool is_store = access->type && access->writes;
        u64 firm = is_store || !access->type ? IS_FIRM : 0;
        vec_push(s->arena, &s->bounds, (SortItem){(u64)access->start, firm | (is_store ? STORE_STARTS : 0)});
        vec_push(s->arena, &s->bounds, (SortItem){(u64)access->end, firm | (is_store ? STORE_ENDS : 0)});
    }
    sort_items(s->arena, s->bounds.items, s->bounds.count);
    u32 open_stores = 0;
    i64 start = (i64)s->bounds.items[0].key;
    vec_each (bound, &s->bounds) {
        if ((i64)bound->key > start && (bound->value & IS_FIRM || !open_stores)) {
            vec_push(s->arena, &s->pieces, (Piece){.start = start, .end = (i64)bound->key});
            start = (i64)bound->key;
        }
        open_stores += (bound->value & STORE_STARTS ? 1 : 0) - (bound->value & STORE_ENDS ? 1 : 0);
    }
    return s->pieces.count <= MAX_PIECES;
}

static Piece *piece_at(const Splitter *s, i64 offset) {
    u32 low = 0, high = s->pieces.count;
    while (high - low > 1) {
        u32 middle = (low + high) / 2;
        *(s->pieces.items[middle].start <= offset ? &low : &high) = middle;
    }
    return &s->pieces.items[low];
}

#define each_piece(piece, s, access)                                                                                   \
    for (Piece *piece = piece_at(s, (access)->start); /* NOLINT(bugprone-macro-parentheses) */                         \
         (piece) < (s)->pieces.items + (s)->pieces.count && (piece)->start < (access)->end; (piece)++)

static bool is_exactly(const Piece *piece, const Access *access) {
    return piece->start == access->start && piece->end == access->end;
}

static bool choose_types(Splitter *s, const Candidate *candidate) {
    Function *fn = s->fn;
    each_access (access, s, candidate) {
        each_piece (piece, s, access) {
            piece->is_read |= !access->writes;
            piece->is_viewed |= access->type != TYPE_NONE;
            if (!access->type || !is_exactly(piece, access)) continue;
            /* An integer such as i1 does not hold all the bits of its bytes, so it is the last choice. */
            if (!piece->type || ir_info(fn, piece->type)->bits % 8) piece->type = access->type;
        }
    }
    bool stores_cut_vector = false, loads_cut_vector = false;
    each_access (access, s, candidate) {
        each_piece (piece, s, access) {
            if (is_exactly(piece, access) && piece->type == access->type) continue;
            bool is_wide = access->type && access->end - access->start > 8 && piece->end < access->end;
            *(access->writes ? &stores_cut_vector : &loads_cut_vector) |=
                is_wide && ir_info(fn, access->type)->kind == KIND_VECTOR;
            if (access->type && !bytes_can_view(fn, access->type)) return false;
            if (!piece->is_viewed) continue;
            if (!piece->type || (ir_info(fn, piece->type)->kind == KIND_INT))
                piece->type = type_int(&fn->module->types, 8 * (u32)(piece->end - piece->start));
            bool is_copied = !access->type && ir_op(fn, access->inst) != OP_MEMSET;
            if (!bytes_can_view(fn, piece->type) && !(is_copied && piece->type == TYPE_F80)) return false;
        }
    }
    return !(stores_cut_vector && loads_cut_vector); /* vector arithmetic would go lane by lane */
}

/* Cuts the short stretches that are only copied into integers. Says whether any piece has a type. */
static bool type_copied_pieces(Splitter *s) {
    u32 count = s->pieces.count;
    bool any = false;
    for (u32 i = 0; i < count; i++) {
        Piece piece = s->pieces.items[i];
        bool is_short = !piece.type && piece.is_read && piece.end - piece.start <= MAX_COPIED_BYTES;
        any |= is_short || piece.type || !piece.is_read;
        if (!is_short) vec_push(s->arena, &s->pieces, piece);
        for (i64 at = piece.start, size; is_short && at < piece.end; at += size) {
            size = (i64)1 << MIN(MIN(trailing_zeros((u64)at), log2_floor((u64)(piece.end - at))), 3U);
            Type type = type_int(&s->fn->module->types, 8 * (u32)size);
            vec_push(s->arena, &s->pieces, (Piece){at, at + size, type, .is_read = true});
        }
    }
    s->pieces.count -= count;
    memmove(s->pieces.items, s->pieces.items + count, s->pieces.count * sizeof(Piece));
    return any;
}

/* Rewriting. */

static u32 align_of(const Splitter *s, const Piece *piece) { return ir_inst(s->fn, piece->slot)->align_log2; }
static Ref load_piece(Splitter *s, const Piece *piece) {
    return ir_load(&s->b, piece->type, piece->slot, align_of(s, piece));
}

static void rewrite_load(Splitter *s, const Access *access) {
    Ref parts[MAX_PIECES];
    u32 count = 0;
    each_piece (piece, s, access) {
        i64 start = MAX(piece->start, access->start), size = MIN(piece->end, access->end) - start;
        Type type = size == access->end - access->start ? access->type
                    : size == piece->end - piece->start ? piece->type
                                                        : type_int(&s->fn->module->types, 8 * (u32)size);
        parts[count++] = bytes_extract(&s->b, load_piece(s, piece), start - piece->start, type);
    }
    ir_replace(s->fn, access->inst, bytes_join(&s->b, parts, count, access->type));
}

static void rewrite_copy(Splitter *s, const Access *access, const Piece *piece) {
    Function *fn = s->fn;
    Inst copy = *ir_inst(fn, access->inst);
    u32 own = !access->writes, other = access->writes;
    Size offset = {piece->start - access->start, 0};
    u32 align = align_log2_at(copy.align_log2, offset);
    if (copy.op != OP_MEMSET) {
        if (copy.args[other] < s->value_count) s->candidates.items[s->candidate_of[copy.args[other]]].is_stale = true;
        copy.args[other] = ir_offset(&s->b, copy.args[other], offset, FLAG_INBOUNDS);
    }
    if (!piece->type) {
        copy.args[own] = piece->slot;
        copy.args[2] = ir_const(fn, TYPE_I64, (u64)(piece->end - piece->start));
        copy.align_log2 = (u8)MIN(align, align_of(s, piece));
        ir_insert(&s->b, &copy);
    } else if (!access->writes) {
        ir_store(&s->b, copy.args[0], load_piece(s, piece), align);
    } else {
        Ref value = copy.op == OP_MEMSET ? bytes_repeat(&s->b, ir_resolve(fn, copy.args[1]), piece->type)
                                         : ir_load(&s->b, piece->type, copy.args[1], align);
        ir_store(&s->b, piece->slot, value, align_of(s, piece));
    }
}

static void rewrite_access(Splitter *s, const Access *access) {
    ir_build_before(&s->b, access->inst);
    if (access->type && !access->writes) {
        rewrite_load(s, access);
        return;
    }
    each_piece (piece, s, access) {
        if (!piece->is_read) continue;
        if (access->type) {
            Ref part = bytes_extract(&s->b, ir_arg(s->fn, access->inst, 1), piece->start - access->start, piece->type);
            ir_store(&s->b, piece->slot, part, align_of(s, piece));
        } else {
            rewrite_copy(s, access, piece);
        }
    }
    ir_remove(s->fn, access->inst);
}

static bool split_slot(Splitter *s, const Candidate *candidate) {
    if (candidate->stays || candidate->is_stale) return false;
    if (split_aggregate_accesses(s, candidate)) return true;
    each_access (access, s, candidate)
        if (is_aggregate_access(s, access) || ir_op(s->fn, access->inst) == OP_NONE) return false;
    if (!candidate->accesses || !cut_pieces(s, candidate) || !choose_types(s, candidate) || !type_copied_pieces(s) ||
        !job_may_rewrite(s->job))
        return false;
    u32 align = ir_inst(s->fn, candidate->slot)->align_log2;
    vec_each (piece, &s->pieces)
        if (piece->is_read)
            piece->slot =
                ir_new_slot(s->fn, (Size){piece->end - piece->start, 0}, align_log2_at(align, (Size){piece->start, 0}));
    each_access (access, s, candidate) rewrite_access(s, access);
    return true;
}

/* Slots with loads and stores go first, so that their types spread to those that are only copied. */
static bool split_slots(Job *job) {
    if (!job->fn->slots.count) return false;
    ArenaMark mark = arena_mark(&job->scratch);
    Splitter s = {.job = job, .fn = job->fn, .arena = &job->scratch, .b = {.fn = job->fn}};
    find_accesses(&s);
    bool changed = false;
    for (u32 is_typed = 2; is_typed--;)
        for (u32 id = 1; id < s.candidates.count; id++)
            if (s.candidates.items[id].is_typed == is_typed) changed |= split_slot(&s, &s.candidates.items[id]);
    ir_resolve_forwards(job->fn);
    arena_release(&job->scratch, mark);
    return changed;
}

Changed opt_sroa(Job *job) {
    bool changed = promote_slots(job);
    for (u32 round = 0; round < MAX_ROUNDS && split_slots(job); round++) {
        promote_slots(job);
        changed = true;
    }
    return changed ? CHANGED_CODE : CHANGED_NOTHING;
}
