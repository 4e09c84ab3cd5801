/* Loads, stores and atomics, of all but scalable vectors. */
#include "target/aarch64/select.h"

static u32 bytes_of(const Selector *s, Type type) { return (u32)type_store_size(ir_info(s->fn, type)).fixed; }

static MInst load_of(const Selector *s, Type type) {
    return a64(a64_is_integer(s, type) ? A64_LDR : A64_LDR_F, bytes_of(s, type));
}

void a64_load(Selector *s, Reg result, Type type, Rm place) {
    a64_access(s, load_of(s, type), def(result), (Address){.rm = place});
}

/* The register to store. Bits are taken from the bank where they are. */
static Reg stored_register(Selector *s, Ref value, MInst *store) {
    const Inst *inst = select_inst(s, value);
    *store = a64(A64_STR, bytes_of(s, inst->type));
    if (inst->op == OP_CONST && store->size <= 8 && !inst_const_bits(inst)) return ZERO;
    if (inst->op == OP_CONST && inst->type == TYPE_F32) return a64_constant(s, inst_const_bits(inst));
    bool is_first_lane =
        inst->op == OP_EXTRACT_LANE && ir_is_const_bits(s->fn, inst->args[1], 0) && inst->type != TYPE_I1;
    if ((inst->op == OP_BITCAST || is_first_lane) && a64_may_absorb(s, value)) value = inst->args[0];
    if (!a64_is_integer(s, ir_type(s->fn, value))) store->op = A64_STR_F;
    return select_use(s, value);
}

void a64_store(Selector *s, Ref value, Rm place) {
    MInst store;
    Reg reg = stored_register(s, value, &store);
    a64_access(s, store, use(reg), (Address){.rm = place});
}

static Address bare_address(Selector *s, const Inst *inst) {
    return (Address){.rm = based(select_use(s, inst->args[0]), 0)};
}

static void select_load(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    MInst load = load_of(s, inst->type);
    u32 signed_to = *a64_notes(s, ref) & SIGNED_TO;
    if (signed_to) load.op = signed_to == 8 ? A64_LDRS_X : A64_LDRS_W;
    load.variant = inst->op == OP_ORDERED_LOAD;
    if (load.variant && inst->atomic.ordering > ORDER_RELAXED) load.op = A64_LDAR;
    Address address = load.op == A64_LDAR ? bare_address(s, inst) : a64_address(s, inst->args[0], load.size);
    a64_access(s, load, def(select_def(s, ref)), address);
}

static void select_store(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    MInst store = a64(A64_STLR, a64_size(s, inst->args[1]));
    bool is_ordered = inst->op == OP_ORDERED_STORE, releases = is_ordered && inst->atomic.ordering > ORDER_RELAXED;
    Reg value = releases ? a64_use_or_zero(s, inst->args[1]) : stored_register(s, inst->args[1], &store);
    store.variant = is_ordered;
    a64_access(s, store, use(value), releases ? bare_address(s, inst) : a64_address(s, inst->args[0], store.size));
}

/* The instructions of LSE are used in their strongest ordering. */
static void select_update(Selector *s, Ref ref) {
    static const struct {
        u16 in_loop, single, before_single;
    } ways[] = {
        [UPDATE_XCHG] = {0, A64_SWPAL, 0},
        [UPDATE_ADD] = {A64_ADD, A64_LDADDAL, 0},
        [UPDATE_SUB] = {A64_SUB, A64_LDADDAL, A64_NEG},
        [UPDATE_AND] = {A64_AND, A64_LDCLRAL, A64_MVN},
        [UPDATE_OR] = {A64_ORR, A64_LDSETAL, 0},
        [UPDATE_XOR] = {A64_EOR, A64_LDEORAL, 0},
    };
    const Inst *inst = select_inst(s, ref);
    Update update = inst->atomic.update;
    u32 size = a64_size(s, ref);
    Reg value = select_use(s, inst->args[1]), old = select_def(s, ref);
    Rm address = bare_address(s, inst).rm;
    if (!cpu_has(s->cpu, HAS_LSE)) {
        EMIT_RM(s, a64_with(A64_UPDATE_LOOP, size, ways[update].in_loop, inst->atomic.ordering), address,
                early(def(old)), use(value));
        return;
    }
    if (ways[update].before_single) value = a64_compute(s, a64(ways[update].before_single, 8), a64_gpr(s), value, 0, 0);
    EMIT_RM(s, a64(ways[update].single, size), address, def(old), use(value));
}

static void select_compare_exchange(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    u32 size = a64_size(s, ref);
    Reg expected = a64_extended(s, inst->args[1], false, 4), desired = select_use(s, inst->args[2]),
        old = select_def(s, ref);
    Rm address = bare_address(s, inst).rm;
    if (cpu_has(s->cpu, HAS_LSE))
        EMIT_RM(s, a64(A64_CASAL, size), address, tied(old), use(expected), use(desired));
    else
        EMIT_RM(s, a64_imm(A64_EXCHANGE_LOOP, size, inst->atomic.ordering), address, early(def(old)), use(expected),
                use(desired));
}

static void select_prefetch(Selector *s, const Inst *inst) {
    enum { STREAMING = 1, FOR_STORE = 16 };
    u32 locality = inst->index % 4,
        hint = (inst->index / 4 ? FOR_STORE : 0) | (locality ? 2 * (3 - locality) : STREAMING);
    select_emit_m(s, a64_with(A64_PRFM, 8, hint, 0), bare_address(s, inst).rm);
}

bool a64_select_memory(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    switch (inst->op) {
    case OP_LOAD:
    case OP_ORDERED_LOAD: select_load(s, ref); break;
    case OP_STORE:
    case OP_ORDERED_STORE: select_store(s, ref); break;
    case OP_ATOMIC_RMW: select_update(s, ref); break;
    case OP_CMPXCHG: select_compare_exchange(s, ref); break;
    case OP_FENCE:
        if (inst->atomic.scope != SCOPE_THREAD)
            select_emit(s, a64(inst->atomic.ordering == ORDER_ACQUIRE ? A64_DMB_LOADS : A64_DMB, 8), NULL, 0);
        break;
    case OP_PREFETCH: select_prefetch(s, inst); break;
    default: return false;
    }
    return true;
}
