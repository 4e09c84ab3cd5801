/* The properties of an instruction, read and changed. */
#include "api/c_signature.h"

static const Mapping instruction_flags =
    MAPPING("cg_flag", FLAG_NSW, FLAG_NUW, FLAG_EXACT, FLAG_DISJOINT, FLAG_NONNEGATIVE, FLAG_SAME_SIGN, FLAG_INBOUNDS,
            FLAG_NONZERO, FLAG_NO_NAN, FLAG_NO_INF, FLAG_NO_SIGNED_ZERO, FLAG_RECIPROCAL, FLAG_CONTRACT,
            FLAG_APPROXIMATE, FLAG_REASSOCIATE, FLAG_VOLATILE);
static const Mapping orderings =
    MAPPING("cg_ordering", NOT_ATOMIC, ORDER_RELAXED, ORDER_ACQUIRE, ORDER_RELEASE, ORDER_ACQ_REL, ORDER_SEQ_CST);
static const Mapping scopes = MAPPING("cg_scope", SCOPE_SYSTEM, SCOPE_THREAD, SCOPE_BLOCK, SCOPE_DEVICE);
static const Mapping tails = MAPPING("cg_tail", TAIL_UNKNOWN, TAIL_ALLOWED, TAIL_REQUIRED, TAIL_NEVER);

static Inst *to_change(const cg_value *value) {
    Inst *inst = inst_of(value);
    builder_edit(builder_of(value));
    return inst;
}

static void require_property(const cg_value *value, bool has_it, const char *property) {
    REQUIRE(value, has_it, "'%s' cannot have %s", op_name(inst_of(value)->op), property);
}

static bool is_load_or_store(Op op) {
    return op == OP_LOAD || op == OP_STORE || op == OP_ORDERED_LOAD || op == OP_ORDERED_STORE;
}

/* A call keeps its attributes where other instructions keep flags. */
static u32 possible_flags(Op op) {
    if (is_load_or_store(op)) return FLAG_VOLATILE;
    return op == OP_CALL ? 0 : op_allowed_flags(op);
}

static Atomic atomic_of(const Inst *inst) { return op_has_ordering(inst->op) ? inst->atomic : (Atomic){0}; }

/* A load or a store that is volatile or atomic has an opcode of its own, and no alias tag. */
static void set_order(Inst *inst, Atomic atomic) {
    bool is_ordered = atomic.ordering || inst->flags & FLAG_VOLATILE, is_load = inst->type != TYPE_VOID;
    if (!is_ordered && !op_has_ordering(inst->op)) return;
    inst->detail = 0;
    if (is_ordered) inst->atomic = atomic;
    if (!is_load_or_store(inst->op)) return;
    inst->op = is_ordered ? (is_load ? OP_ORDERED_LOAD : OP_ORDERED_STORE) : (is_load ? OP_LOAD : OP_STORE);
}

cg_status cg_value_set_flags(cg_value *instruction, uint32_t flags) {
    ENTER_STATUS(instruction);
    Inst *inst = to_change(instruction);
    u32 inner = bits_in(instruction, &instruction_flags, flags);
    u32 misplaced = inner & ~possible_flags(inst->op);
    REQUIRE(instruction, !misplaced, "'%s' cannot have the flags 0x%x", op_name(inst->op),
            bits_out(&instruction_flags, misplaced));
    if (inst->op != OP_CALL) inst->flags = (u16)inner;
    if (is_load_or_store(inst->op)) set_order(inst, atomic_of(inst));
    return CG_OK;
}

uint32_t cg_value_flags(cg_value *value) {
    ENTER(value, 0);
    const Inst *inst = inst_of(value);
    return bits_out(&instruction_flags, inst->flags & possible_flags(inst->op));
}

cg_status cg_value_set_ordering(cg_value *instruction, cg_ordering ordering, cg_scope scope) {
    ENTER_STATUS(instruction);
    Inst *inst = to_change(instruction);
    require_property(instruction, op_has_ordering(inst->op) || is_load_or_store(inst->op), "an ordering");
    Atomic atomic = atomic_of(inst);
    atomic.ordering = (u8)enum_in(instruction, &orderings, ordering);
    atomic.scope = (u8)enum_in(instruction, &scopes, scope);
    require_property(instruction, atomic.ordering || is_load_or_store(inst->op), "CG_ORDERING_NONE");
    set_order(inst, atomic);
    require_well_typed(instruction, inst);
    return CG_OK;
}

cg_ordering cg_value_ordering(cg_value *value, cg_scope *scope) {
    ENTER(value, CG_ORDERING_NONE);
    Atomic atomic = atomic_of(inst_of(value));
    GIVE(scope, enum_out(&scopes, atomic.scope));
    return enum_out(&orderings, atomic.ordering);
}

cg_status cg_value_set_alignment(cg_value *value, uint64_t alignment) {
    ENTER_STATUS(value);
    Inst *inst = to_change(value);
    require_property(value, op_has_alignment(inst->op), "an alignment");
    inst->align_log2 = alignment_in(value, alignment);
    return CG_OK;
}

uint64_t cg_value_alignment(cg_value *value) {
    ENTER(value, 0);
    const Inst *inst = inst_of(value);
    return op_has_alignment(inst->op) ? (u64)1 << inst->align_log2 : 0;
}

static bool has_likelihood(const Inst *inst) { return inst->op == OP_BRANCH || inst->op == OP_SELECT; }

cg_status cg_value_set_likelihood(cg_value *instruction, double probability) {
    ENTER_STATUS(instruction);
    Inst *inst = to_change(instruction);
    require_property(instruction, has_likelihood(inst), "a likelihood");
    REQUIRE(instruction, probability >= 0 && probability <= 1, "the probability is not from 0 to 1");
    u32 scaled = (u32)(probability * CERTAIN);
    inst->likelihood = MIN(MAX(scaled, 1U), CERTAIN - 1U);
    return CG_OK;
}

double cg_value_likelihood(cg_value *value) {
    ENTER(value, 0);
    const Inst *inst = inst_of(value);
    return has_likelihood(inst) ? (double)inst->likelihood / CERTAIN : 0;
}

_Static_assert((int)CG_LOOP_VECTORIZE == HINT_VECTORIZE && (int)CG_LOOP_NO_VECTORIZE == HINT_NO_VECTORIZE &&
                   (int)CG_LOOP_NO_UNROLL == HINT_NO_UNROLL,
               "the hints are passed as they are");

static bool has_loop_hints(const Inst *inst) { return inst->op == OP_JUMP || inst->op == OP_BRANCH; }

cg_status cg_value_set_loop_hints(cg_value *instruction, uint32_t hints) {
    ENTER_STATUS(instruction);
    Inst *inst = to_change(instruction);
    require_property(instruction, has_loop_hints(inst), "loop hints");
    REQUIRE(instruction, hints < 2 * HINT_NO_UNROLL, "0x%x is not a set of loop hints", hints);
    REQUIRE(instruction, !(hints & HINT_VECTORIZE && hints & HINT_NO_VECTORIZE),
            "the hints both force and forbid vectors");
    inst->loop_hints = (u8)hints;
    return CG_OK;
}

uint32_t cg_value_loop_hints(cg_value *value) {
    ENTER(value, 0);
    const Inst *inst = inst_of(value);
    return has_loop_hints(inst) ? inst->loop_hints : 0;
}

uint64_t cg_value_immediate(cg_value *value) {
    ENTER(value, 0);
    const Inst *inst = inst_of(value);
    return op_has_immediate(inst->op) || inst->op == OP_PARAM ? inst->index : 0;
}

static CCall c_call_of(const cg_value *call) {
    Ref result = value_in(call, call, "the value");
    return api_find_c_call(builder_of(call), result);
}

static Inst *call_of(const cg_value *call) {
    if (c_call_of(call).call) return ir_inst(body_of(call), c_call_of(call).call);
    REQUIRE(call, inst_of(call)->op == OP_CALL, "the value is not a call");
    return inst_of(call);
}

cg_status cg_call_set_attributes(cg_value *call, uint32_t attributes) {
    ENTER_STATUS(call);
    Inst *inst = call_of(call);
    u32 flags = bits_in(call, &function_attributes, attributes), misplaced = flags & ~(u32)FN_CALL_FLAGS;
    REQUIRE(call, !misplaced, "the attributes 0x%x are only for functions", bits_out(&function_attributes, misplaced));
    builder_edit(builder_of(call));
    inst->flags = (u16)(c_call_of(call).uses_memory ? flags_with_memory_arguments(flags) : flags);
    return CG_OK;
}

uint32_t cg_call_attributes(cg_value *call) {
    ENTER(call, 0);
    return bits_out(&function_attributes, call_of(call)->flags);
}

cg_status cg_call_set_tail(cg_value *call, cg_tail tail) {
    ENTER_STATUS(call);
    Inst *inst = call_of(call);
    builder_edit(builder_of(call));
    bool is_barred = c_call_of(call).uses_memory && tail != CG_TAIL_UNKNOWN && tail != CG_TAIL_NEVER;
    REQUIRE(call, !is_barred, "the call passes a C value in the caller's frame, so it cannot be a tail call");
    inst->tail = (u8)enum_in(call, &tails, tail);
    return CG_OK;
}

cg_tail cg_call_tail(cg_value *call) {
    ENTER(call, CG_TAIL_UNKNOWN);
    return enum_out(&tails, call_of(call)->tail);
}

cg_signature *cg_call_signature(cg_value *call) {
    ENTER(call, NULL);
    return handle_for(call, HANDLE_SIGNATURE, call_of(call)->signature);
}

/* A phi has its operands only once the draft is finished. */
static Refs operands_of(const cg_value *value) {
    if (inst_of(value)->op == OP_PHI) api_finish_draft(module_of(value), body_of(value)->symbol);
    return ir_operands(body_of(value), inst_of(value));
}

static Ref *operand_of(const cg_value *value, u32 index) {
    Refs operands = operands_of(value);
    REQUIRE(value, index < operands.count, "'%s' has no operand %u", op_name(inst_of(value)->op), index);
    return &operands.items[index];
}

uint32_t cg_value_operand_count(cg_value *value) {
    ENTER(value, 0);
    return operands_of(value).count;
}

cg_value *cg_value_operand(cg_value *value, uint32_t index) {
    ENTER(value, NULL);
    Ref operand = *operand_of(value, index);
    return value_handle(value, ir_resolve(body_of(value), operand));
}

cg_status cg_value_set_operand(cg_value *instruction, uint32_t index, cg_value *operand) {
    ENTER_STATUS(instruction);
    Ref *old = operand_of(instruction, index), replacement = value_in(instruction, operand, "the operand");
    require_type(instruction, replacement, ir_type(body_of(instruction), *old), "the operand");
    module_of(instruction)->stage = STAGE_EDITED; /* the draft stays finished, or many phis would cost quadratic time */
    *old = replacement;
    return CG_OK;
}
