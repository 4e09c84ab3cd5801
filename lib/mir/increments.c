/* Makes each step of a variable as late in its block as it can, so that the new value can take the old one's register.
 * Otherwise `q = p + 2; load p + 1` costs a copy on the way to the phi that joins p and q. */
#include "base/bitset.h"
#include "mir/select.h"

static bool is_step(const Function *fn, const Inst *inst) {
    return (inst->op == OP_ADD || inst->op == OP_PTRADD) && ir_is_const(fn, ir_resolve(fn, inst->args[1]));
}

/* The step that a loop tests goes last of all, where the flags that it sets can serve the branch. */
static void end_with_tested_step(Function *fn, const u32 *uses, const u64 *feeds_phi, Block block) {
    Ref branch = ir_terminator(fn, block);
    if (ir_op(fn, branch) != OP_BRANCH) return;
    Ref test = ir_arg(fn, branch, 0);
    if (ir_op(fn, test) != OP_ICMP || ir_inst(fn, test)->block != block || uses[test] != 1) return;
    Ref step = ir_arg(fn, test, 0);
    if (ir_inst(fn, step)->block != block || !is_step(fn, ir_inst(fn, step))) return;
    if (!bitset_has(feeds_phi, step) || uses[step] != 2) return;
    ir_move(fn, step, block, branch);
    ir_move(fn, test, block, branch);
}

void delay_increments(Function *fn, const u32 *uses, Arena *scratch) {
    u64 *feeds_phi = bitset_new(scratch, fn->insts.count);
    Ref *deadline = arena_zeroed(scratch, Ref, fn->insts.count); /* by Ref: what it must stay before in its block */
    ir_each_block (block, fn)
        ir_each_phi (phi, fn, block)
            ir_each_operand (input, fn, ir_inst(fn, phi)) bitset_add(feeds_phi, ir_resolve(fn, *input));
    ir_each_block (block, fn) {
        if (ir_op(fn, ir_terminator(fn, block)) == OP_INVOKE) continue; /* unwinding skips what follows the call */
        ir_each_inst_reverse (ref, fn, block) {
            const Inst *inst = ir_inst(fn, ref);
            if (inst->op == OP_PHI) break;
            Ref place = ref, latest = deadline[ref] ? deadline[ref] : ir_terminator(fn, block);
            if (bitset_has(feeds_phi, ref) && is_step(fn, inst) && latest != inst->next) {
                place = inst->next;
                ir_move(fn, ref, block, latest);
            }
            ir_each_operand (operand, fn, inst) {
                Ref used = ir_resolve(fn, *operand);
                if (ir_inst(fn, used)->block == block) deadline[used] = place;
            }
        }
        end_with_tested_step(fn, uses, feeds_phi, block);
    }
}
