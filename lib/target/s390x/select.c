/* The selection hooks: where each instruction goes, and the few that belong nowhere else. */
#include "target/s390x/select.h"
#include "mir/common.h"

enum { NEAR_SLOT_BYTES = 3072 }; /* what a short displacement reaches, less some room for spills and arguments */
enum { RETURN_ADDRESS_PLACE = 14 * WORD };

/* R14 counts as saved, because it holds the return address. */
void s390_begin(Selector *s) {
    S390State *state = s->state = arena_new(&s->job->scratch, S390State);
    s->machine->callee_saved.words[0] = UNITS(R12, R14) | UNITS(F8, F15);
    i64 total = 0;
    vec_each (slot, &s->fn->slots)
        if (s->values[*slot].uses) total += MIN(ir_slot_size(select_inst(s, *slot)).fixed, (i64)NEAR_SLOT_BYTES + 1);
    state->has_far_slots = total > NEAR_SLOT_BYTES;
    s390_plan_extensions(s);
}

u32 s390_class_of(const Selector *s, Type type) {
    if (s390_is_integer(s, type)) return CLASS_GPR;
    return ir_info(s->fn, type)->kind == KIND_VECTOR ? CLASS_VECTOR : type == TYPE_F128 ? CLASS_FPR_PAIR : CLASS_FPR;
}

Ref s390_same_register(const Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    Ref source = inst->args[0];
    switch (inst->op) {
    case OP_TRUNC: return source;
    case OP_BITCAST: return s390_class_of(s, inst->type) == s390_class_of(s, ir_type(s->fn, source)) ? source : 0;
    case OP_ZEXT:
    case OP_SEXT: return s390_extends_for_free(s, inst) ? source : 0;
    case OP_EXTRACT_LANE: return s390_inserted_element(s, inst);
    default: return select_retyped_source(s, inst);
    }
}

static void select_thread_local(Selector *s, Ref ref) {
    if (select_tls_address(s, ref, s390(S390_TLS_ADDRESS), R2, CLOBBERS_CALL))
        select_add_operand(s, def_in(s390_gpr(s), R12));
}

/* With no back chain, there is no way to an outer frame. */
static void select_frame_or_return_address(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    if (inst->index)
        ir_fail(s->fn->module, STATUS_UNSUPPORTED, inst->loc, "on s390x '%s' cannot reach an outer frame",
                op_name(inst->op));
    bool wants_return = inst->op == OP_RETURN_ADDRESS;
    s->machine->has_calls |= wants_return; /* so that R14 is saved */
    EMIT_RM(s, s390(wants_return ? S390_LG : S390_LA),
            anchored(ANCHOR_INCOMING, 0, (wants_return ? RETURN_ADDRESS_PLACE : 0) - SAVE_AREA),
            def(select_def(s, ref)));
}

static void select_stack(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    s->machine->moves_stack = true;
    if (inst->op == OP_STACK_SAVE) {
        EMIT(s, ((MInst){.op = S390_READ_UNIT, .variant = R15}), def(select_def(s, ref)));
        return;
    }
    Reg operand = select_use(s, inst->args[0]);
    if (inst->op == OP_ALLOCA)
        EMIT(s, s390(S390_ALLOCA), def(select_def(s, ref)), use(operand));
    else
        EMIT(s, s390(S390_RESTORE_STACK), use(operand));
}

static void select_table_jump(Selector *s, Ref ref) {
    Reg offset = s390_times_four(s, select_inst(s, ref)->args[0]), target = s390_gpr(s);
    EMIT(s, s390(S390_TABLE_JUMP), use(offset), early(def(target)));
}

static void select_zero(Selector *s, Ref ref) {
    u32 class = s390_class_of(s, ir_type(s->fn, ref));
    u16 op = class == CLASS_GPR ? S390_LGHI : class == CLASS_FPR_PAIR ? S390_LZXR : S390_VGBM;
    EMIT(s, ((MInst){.op = op, .flags = MI_REPEATABLE}), def(select_def(s, ref)));
}

static void select_function_return(Selector *s, Ref ref) {
    Placement results = place_results(s, ir_signature(s->fn->module, s->fn->signature));
    select_return(s, ref, &results, s390(S390_RETURN));
}

void s390_select(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    switch (inst->op) {
    case OP_BRANCH: s390_select_branch(s, ref); break;
    case OP_SWITCH: select_table_jump(s, ref); break;
    case OP_RETURN: select_function_return(s, ref); break;
    case OP_CALL: s390_select_call(s, ref); break;
    case OP_VA_START: s390_select_va_start(s, ref); break;
    case OP_ICMP:
    case OP_FCMP:
    case OP_UADD_OVERFLOWS:
    case OP_SADD_OVERFLOWS:
    case OP_USUB_OVERFLOWS:
    case OP_SSUB_OVERFLOWS:
    case OP_SMUL_OVERFLOWS:
    case OP_IS_CLASS: s390_select_flag(s, select_def(s, ref), ref, 1); break;
    case OP_SELECT: s390_select_choice(s, ref); break;
    case OP_FREEZE: select_zero(s, ref); break;
    case OP_TLS_ADDRESS: select_thread_local(s, ref); break;
    case OP_ALLOCA:
    case OP_STACK_SAVE:
    case OP_STACK_RESTORE: select_stack(s, ref); break;
    case OP_FRAME_ADDRESS:
    case OP_RETURN_ADDRESS: select_frame_or_return_address(s, ref); break;
    case OP_OPAQUE: select_opaque(s, ref); break;
    case OP_TRAP:
    case OP_DEBUG_TRAP: select_emit(s, s390(S390_TRAP), NULL, 0); break;
    default:
        if (s390_select_memory(s, ref)) break;
        if (ir_involves_vectors(s->fn, inst) ? !s390_select_vector(s, ref)
                                             : !s390_select_integer(s, ref) && !s390_select_float(s, ref))
            job_refuse(s->job, inst);
    }
}
