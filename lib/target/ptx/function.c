/* A function's registers, blocks and branches. Linear. */
#include "target/ptx/writer.h"

#include <inttypes.h>

static bool only_renames(const Function *fn, const Inst *inst) {
    bool keeps_bits =
        inst->op == OP_FREEZE || inst->op == OP_TRUNC || (inst->op >= OP_PTRTOINT && inst->op <= OP_BITCAST);
    return keeps_bits && ptx_kind_of(fn, inst->type) == ptx_kind_of(fn, ir_type(fn, inst->args[0]));
}

static Reg choose_register(Writer *w, const Inst *inst) {
    const Function *fn = w->fn;
    const TypeInfo *info = ir_info(fn, inst->type);
    if (inst->op == OP_EXTRACT) return w->results.items[w->values[inst->args[0]].reg + inst->index];
    if (only_renames(fn, inst) && w->values[inst->args[0]].reg) return w->values[inst->args[0]].reg;
    if (info->kind != KIND_STRUCT) return ptx_new_register(w, ptx_kind_of(fn, inst->type));
    for (u32 i = 0; i < info->count; i++)
        vec_push(&w->job->scratch, &w->results, ptx_new_register(w, ptx_kind_of(fn, info->fields[i].type)));
    return w->results.count - (u32)info->count;
}

static void describe_value(Writer *w, Ref ref) {
    const Function *fn = w->fn;
    const Inst *inst = ir_inst(fn, ref);
    Value *value = &w->values[ref];
    if (inst->type != TYPE_VOID) value->reg = choose_register(w, inst);
    if (inst->op == OP_PHI) value->incoming = ptx_new_register(w, value->reg % REG_KINDS);
    if (inst->op != OP_PTRADD || !ir_is_const(fn, inst->args[1])) return;
    i64 offset = (i64)(ir_const_bits(fn, inst->args[1]) + (u64)w->values[inst->args[0]].offset);
    if (fits_signed(offset, 32)) value->base = ptx_base(w, inst->args[0]), value->offset = (i32)offset;
}

static void describe_values(Writer *w, Blocks order) {
    const Signature *signature = ir_signature(w->fn->module, w->fn->signature);
    ptx_describe_parameters(w);
    for (u32 i = 0; i < signature->count; i++)
        if (!(signature->params[i].flags & PARAM_BYVAL)) describe_value(w, ir_param(i));
    for (u32 i = 0; i < order.count; i++) {
        ir_each_inst (ref, w->fn, order.items[i]) describe_value(w, ref);
        if (w->job->options->level) ptx_group_accesses(w, order.items[i]);
    }
}

static void move(Writer *w, Reg to, Ref value) {
    to % REG_KINDS == REG_PREDICATE ? ptx_put(w, "mov.pred") : ptx_put(w, "mov.b#u", 8U << to % REG_KINDS);
    ptx_line(w, " #r, #v", to, value);
}

/* A phi reads its incoming register only on entry to its block, so setting it does no harm on another edge. */
static void pass_to_phis(Writer *w, Edge edge, Reg only_if) {
    ir_each_phi (phi, w->fn, edge.block) {
        if (only_if) ptx_put(w, "@#r ", only_if);
        move(w, w->values[phi].incoming, ir_arg(w->fn, phi, edge.index));
    }
}

static void write_branch(Writer *w, Block next) {
    const Edge *edges = ir_block(w->fn, w->inst->block)->succs.items;
    Block last = edges[0].block;
    if (w->inst->op == OP_JUMP) {
        pass_to_phis(w, edges[0], 0);
    } else {
        Reg condition = ptx_register(w, w->inst->args[0]);
        pass_to_phis(w, edges[1], 0);
        pass_to_phis(w, edges[0], edges[0].block == edges[1].block ? condition : 0);
        bool is_inverted = edges[0].block == next;
        ptx_line(w, "@#s#r bra $L#u", is_inverted ? "!" : "", condition, edges[is_inverted].block);
        last = edges[!is_inverted].block;
    }
    if (last != next) ptx_line(w, "bra.uni $L#u", last);
}

static void write_one(Writer *w, Ref ref, Block next) {
    const Inst *inst = w->inst = ir_inst(w->fn, w->ref = ref);
    const Value *value = &w->values[ref];
    if (inst->op == OP_PHI) {
        RegisterKind kind = value->reg % REG_KINDS;
        kind == REG_PREDICATE ? ptx_put(w, "mov.pred") : ptx_put(w, "mov.b#w");
        ptx_line(w, " #d, #r", value->incoming);
    } else if (inst->op >= OP_LOAD && inst->op <= OP_FENCE) {
        ptx_write_access(w);
    } else if (!value->is_needed && !op_has(inst->op, HAS_EFFECT)) {
        return;
    } else if (inst->op == OP_JUMP || inst->op == OP_BRANCH) {
        write_branch(w, next);
    } else if (only_renames(w->fn, inst) || inst->op == OP_OPAQUE) {
        if (value->reg != w->values[inst->args[0]].reg) move(w, value->reg, inst->args[0]);
        w->values[inst->args[0]].is_needed = true;
    } else if (inst->op != OP_EXTRACT) {
        ptx_write_instruction(w);
    }
}

/* Returns where the text of each instruction ends. */
static U32Vec write_backwards(Writer *w, Blocks order) {
    Arena *arena = &w->job->scratch;
    U32Vec ends = {0};
    vec_push(arena, &ends, 0);
    for (u32 i = order.count; i--;) {
        ir_each_inst_reverse (ref, w->fn, order.items[i]) {
            write_one(w, ref, i + 1 < order.count ? order.items[i + 1] : 0);
            vec_push(arena, &ends, (u32)w->text.size);
        }
        i ? buffer_printf(&w->text, "$L%u:\n", order.items[i]) : ptx_load_parameters(w);
        vec_push(arena, &ends, (u32)w->text.size);
    }
    return ends;
}

/* Each is a variable of its own, so that ptxas can keep in registers those whose address goes nowhere. */
static void declare_slots(const Writer *w, Buffer *out) {
    vec_each (slot, &w->fn->slots) {
        const Inst *inst = ir_inst(w->fn, *slot);
        if (inst->op == OP_SLOT && w->values[*slot].is_needed)
            buffer_printf(out, "\t.local .align %" PRIu64 " .b8 $s%u[%" PRId64 "];\n", (u64)1 << inst->align_log2,
                          *slot, MAX(ir_slot_size(inst).fixed, 1));
    }
}

Changed ptx_emit(Job *job) {
    Arena *arena = &job->scratch;
    Writer w = {job,
                job->fn,
                job->program,
                arena_zeroed(arena, Value, job->fn->insts.count),
                .aliasing = aliasing_make(job->fn, arena),
                .text = buffer_make(arena),
                .line = buffer_make(arena)};
    Blocks order = job_loops(job)->order;
    describe_values(&w, order);
    U32Vec ends = write_backwards(&w, order);

    if (ir_own_symbol(w.fn)->flags & FN_KERNEL)
        ptx_need_version(w.program, ptx_version_for_kernel(job->module, ir_own_symbol(w.fn)));
    Buffer *out = &w.program->functions;
    buffer_printf(out, "\n%s", ptx_linkage(ir_own_symbol(w.fn)));
    ptx_function_head(job->module, out, ir_own_symbol(w.fn));
    buffer_text(out, "\n{\n");
    ptx_declare_registers(&w, out);
    declare_slots(&w, out);
    for (u32 i = ends.count; --i;)
        buffer_append(out, w.text.bytes + ends.items[i - 1], ends.items[i] - ends.items[i - 1]);
    buffer_text(out, "}\n");
    return CHANGED_NOTHING;
}
