/* The last rewrites of the IR. Each space has its own instructions, so an access through a pointer that may be in
 * several tests its tag, and branches. That is needed only if the kernel makes such a pointer: otherwise all generic
 * pointers are device addresses. Afterwards no edge is critical. */
#include "gpu/gpu.h"
#include "mir/select.h"
#include "target/agx/hooks.h"

static bool is_access(Op op) { return op == OP_LOAD || op == OP_STORE || (op >= OP_ORDERED_LOAD && op <= OP_CMPXCHG); }

/* 1 << space, for those of which a generic pointer is made. */
static u32 escaping_spaces(const Function *fn) {
    u32 spaces = 0;
    vec_each (inst, &fn->insts) {
        if (!inst->block) continue;
        if (inst->op == OP_SPACE_CAST) {
            if (inst->type == TYPE_PTR) spaces |= 1U << MIN(gpu_accessed_space(fn, inst), 31U);
            continue;
        }
        ir_each_operand (operand, fn, inst)
            if (ir_op(fn, *operand) == OP_SLOT) spaces |= 1U << SPACE_LOCAL;
    }
    return spaces & (1U << SPACE_SHARED | 1U << SPACE_LOCAL);
}

/* No other thread sees the stack, which has no atomics. */
static Ref update_privately(Builder *b, const Inst *inst) {
    static const u8 ops[] = {
        [UPDATE_ADD] = OP_ADD,   [UPDATE_SUB] = OP_SUB,   [UPDATE_AND] = OP_AND,
        [UPDATE_OR] = OP_OR,     [UPDATE_XOR] = OP_XOR,   [UPDATE_SMAX] = OP_SMAX,
        [UPDATE_SMIN] = OP_SMIN, [UPDATE_UMAX] = OP_UMAX, [UPDATE_UMIN] = OP_UMIN,
    };
    Ref old = ir_load(b, inst->type, inst->args[0], inst->align_log2), updated = inst->args[1];
    if (inst->op == OP_CMPXCHG)
        updated = ir_select(b, ir_icmp(b, ICMP_EQ, old, inst->args[1]), inst->args[2], old);
    else if (inst->atomic.update != UPDATE_XCHG)
        updated = ir_binary(b, ops[inst->atomic.update], old, inst->args[1]);
    ir_store(b, inst->args[0], updated, inst->align_log2);
    return old;
}

static Ref access_in(Builder *b, Inst access, Space space) {
    access.args[0] = ir_cast(b, OP_SPACE_CAST, access.args[0], type_pointer(&b->fn->module->types, space));
    return space == SPACE_LOCAL && access.op >= OP_ATOMIC_RMW ? update_privately(b, &access) : ir_insert(b, &access);
}

static void dispatch(Function *fn, Ref ref, u32 spaces) {
    static const u8 order[] = {SPACE_SHARED, SPACE_LOCAL, SPACE_GLOBAL};
    Inst access = *ir_inst(fn, ref);
    Builder b = ir_builder_before(fn, ref);
    Ref address = ir_cast(&b, OP_PTRTOINT, access.args[0], TYPE_I64);
    Ref tag = ir_cast(&b, OP_TRUNC, ir_binary_const(&b, OP_LSHR, address, 32), TYPE_I32);
    Block rest = ir_split_block(fn, ref), next = b.block;
    Ref result = access.type == TYPE_VOID ? 0 : ir_phi(fn, rest, access.type);
    for (const u8 *space = order; space < order + COUNT_OF(order); space++) {
        ir_build_at_end(&b, next);
        if (*space != SPACE_GLOBAL) {
            if (!(spaces >> *space & 1)) continue;
            Block arm = ir_new_block(fn);
            next = ir_new_block(fn);
            ir_branch(&b, ir_icmp_const(&b, ICMP_EQ, tag, *space == SPACE_SHARED ? AGX_SHARED_TAG : AGX_LOCAL_TAG), arm,
                      next);
            ir_build_at_end(&b, arm);
        }
        Ref value = access_in(&b, access, *space);
        u32 pred = ir_jump(&b, rest);
        if (result) ir_set_arg(fn, result, pred, value);
    }
    if (result)
        ir_replace(fn, ref, result);
    else
        ir_remove(fn, ref);
}

static bool only_jumps(const Function *fn, Block block) { return ir_op(fn, ir_block(fn, block)->first) == OP_JUMP; }

/* Successor 0 comes first in the line. If threads waited behind a loop only to set their phis, those that leave the
 * loop would have to pass them, which `while` cannot express. */
static void put_short_arm_first(Function *fn, Block block) {
    Ref branch = ir_terminator(fn, block);
    if (ir_op(fn, branch) != OP_BRANCH || !only_jumps(fn, ir_succ(fn, block, 1))) return;
    Builder b = ir_builder_before(fn, branch);
    ir_set_arg(fn, branch, 0, ir_binary_const(&b, OP_XOR, ir_arg(fn, branch, 0), 1));
    ir_swap_successors(fn, block);
}

/* Backwards, so that cutting a block moves each instruction once. */
Changed agx_arrange(Job *job) {
    Function *fn = job->fn;
    u32 spaces = escaping_spaces(fn);
    for (Block block = fn->blocks.count; --block;) {
        ir_each_inst_reverse (ref, fn, block) {
            Inst inst = *ir_inst(fn, ref);
            if (!is_access(inst.op)) continue;
            Space space = gpu_accessed_space(fn, &inst);
            Builder b = ir_builder_before(fn, ref);
            if (space == SPACE_GENERIC && spaces) dispatch(fn, ref, spaces);
            if (space == SPACE_LOCAL && inst.op >= OP_ATOMIC_RMW) ir_replace(fn, ref, update_privately(&b, &inst));
        }
    }
    ir_each_block (block, fn) split_critical_edges(fn, block);
    ir_each_block (block, fn) {
        put_short_arm_first(fn, block);
        if (ir_block(fn, block)->preds.count == 1)
            ir_each_phi (phi, fn, block) ir_replace(fn, phi, ir_arg(fn, phi, 0));
    }
    return CHANGED_CFG;
}
