/* Loads, stores, atomics and fences. Orderings are mapped as in NVIDIA's atomics ABI: a sequentially consistent access
 * is a `fence.sc` and then the access with acquire or release semantics. */
#include "target/ptx/writer.h"

static bool is_load(const Inst *inst) { return inst->op == OP_LOAD || inst->op == OP_ORDERED_LOAD; }

bool ptx_reads_fixed_memory(Writer *w, const Inst *load) {
    const Function *fn = w->fn;
    if (load->op != OP_LOAD || gpu_accessed_space(fn, load) != SPACE_GLOBAL || !w->job->options->level) return false;
    Ref object = alias_object(&w->aliasing, load->args[0]);
    const Inst *inst = ir_inst(fn, ir_op(fn, object) == OP_SPACE_CAST ? ir_arg(fn, object, 0) : object);
    if (inst->op == OP_SYMBOL) return ir_symbol(fn->module, inst->symbol)->constant;
    if (inst->op != OP_PARAM || !(ir_own_symbol(fn)->flags & FN_KERNEL)) return false;
    u32 flags = ir_signature(fn->module, fn->signature)->params[inst->index].flags;
    return flags & PARAM_NOALIAS && flags & PARAM_READ_ONLY;
}

static const char *scope_name(Scope scope) {
    return scope == SCOPE_SYSTEM ? "sys" : scope == SCOPE_DEVICE ? "gpu" : "cta";
}

static const char *ordering_name(const Inst *inst) {
    static const char names[][8] = {"", "relaxed", "acquire", "release", "acq_rel"};
    if (inst->atomic.ordering != ORDER_SEQ_CST) return names[inst->atomic.ordering];
    return names[is_load(inst) ? ORDER_ACQUIRE : inst->op == OP_ORDERED_STORE ? ORDER_RELEASE : ORDER_ACQ_REL];
}

/* No other thread writes the remaining spaces. */
static bool is_ordered(const Writer *w) {
    return w->inst->op >= OP_ORDERED_LOAD && gpu_accessed_space(w->fn, w->inst) <= SPACE_SHARED;
}

static void put_opcode(Writer *w, const char *name) {
    const Inst *inst = w->inst;
    if (!is_load(inst) && gpu_accessed_space(w->fn, inst) == SPACE_CONSTANT)
        ir_fail(w->fn->module, STATUS_INVALID, inst->loc, "this writes constant memory, which only the host can");
    if (is_ordered(w) && inst->atomic.ordering == ORDER_SEQ_CST && inst->atomic.scope != SCOPE_THREAD)
        ptx_line(w, "fence.sc.#s", scope_name(inst->atomic.scope));
    ptx_put(w, name);
    if (is_ordered(w) && inst->atomic.ordering == NOT_ATOMIC)
        ptx_put(w, ".volatile");
    else if (is_ordered(w))
        ptx_put(w, ".#s.#s", ordering_name(inst), scope_name(inst->atomic.scope));
    ptx_put(w, ptx_space_of(w, inst->args[0]));
}

static void put_values(Writer *w, const Group *group) {
    for (u32 i = 0; i < group->count; i++) {
        Ref member = group->members[i];
        ptx_put(w, "#s#r",
                i                  ? ", "
                : group->count > 1 ? "{"
                                   : "",
                is_load(w->inst) ? w->values[member].reg : ptx_register(w, ir_arg(w->fn, member, 1)));
    }
    if (group->count > 1) ptx_put(w, "}");
}

static void move_values(Writer *w) {
    u32 number = w->values[w->ref].group;
    Group group = number ? w->groups.items[number] : (Group){{w->ref}, 1, w->ref};
    if (group.leader != w->ref) return;
    Ref address = ir_arg(w->fn, group.members[0], 0);
    put_opcode(w, is_load(w->inst) ? "ld" : "st");
    if (ptx_reads_fixed_memory(w, w->inst)) ptx_put(w, ".nc");
    if (group.count > 1) ptx_put(w, ".v#u", group.count);
    ptx_put(w, ".b#u ", ir_bits(w->fn, is_load(w->inst) ? w->ref : w->inst->args[1]));
    if (!is_load(w->inst)) ptx_put(w, "#a, ", address);
    put_values(w, &group);
    ptx_line(w, is_load(w->inst) ? ", #a" : "", address);
}

static void update(Writer *w) {
    static const char names[][8] = {
        [UPDATE_XCHG] = "exch.b", [UPDATE_ADD] = "add.u",  [UPDATE_SUB] = "add.u",  [UPDATE_AND] = "and.b",
        [UPDATE_OR] = "or.b",     [UPDATE_XOR] = "xor.b",  [UPDATE_SMAX] = "max.s", [UPDATE_SMIN] = "min.s",
        [UPDATE_UMAX] = "max.u",  [UPDATE_UMIN] = "min.u", [UPDATE_FADD] = "add.f",
    };
    if (gpu_accessed_space(w->fn, w->inst) == SPACE_LOCAL) job_refuse(w->job, w->inst);
    Reg operand = ptx_register(w, w->inst->args[1]);
    if (w->inst->atomic.update == UPDATE_SUB) {
        ptx_line(w, "neg.s#w #d, #r", operand);
        operand = w->values[w->ref].reg;
    }
    put_opcode(w, "atom");
    ptx_line(w, ".#s#w #d, #a, #r", names[w->inst->atomic.update], w->inst->args[0], operand);
}

/* Local memory has no atomics, and needs none. */
static void compare_and_exchange(Writer *w) {
    Ref pointer = w->inst->args[0];
    Reg expected = ptx_register(w, w->inst->args[1]), desired = ptx_register(w, w->inst->args[2]);
    if (gpu_accessed_space(w->fn, w->inst) != SPACE_LOCAL) {
        put_opcode(w, "atom");
        ptx_line(w, ".cas.b#w #d, #a, #r, #r", pointer, expected, desired);
        return;
    }
    Reg is_equal = ptx_new_register(w, REG_PREDICATE);
    ptx_line(w, "ld.local.b#w #d, #a", pointer);
    ptx_line(w, "setp.eq.b#w #r, #d, #r", is_equal, expected);
    ptx_line(w, "@#r st.local.b#w #a, #r", is_equal, pointer, desired);
}

void ptx_write_access(Writer *w) {
    Atomic atomic = w->inst->atomic;
    switch (w->inst->op) {
    case OP_LOAD:
    case OP_STORE:
    case OP_ORDERED_LOAD:
    case OP_ORDERED_STORE: move_values(w); break;
    case OP_ATOMIC_RMW: update(w); break;
    case OP_CMPXCHG: compare_and_exchange(w); break;
    case OP_FENCE:
        if (atomic.scope != SCOPE_THREAD)
            ptx_line(w, "fence.#s.#s", atomic.ordering == ORDER_SEQ_CST ? "sc" : "acq_rel", scope_name(atomic.scope));
        break;
    default: job_refuse(w->job, w->inst);
    }
}
