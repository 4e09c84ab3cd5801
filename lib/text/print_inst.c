/* Prints a function's blocks. Intrinsics have no types in their names and no declarations: LLVM supplies both. */
#include "base/bitset.h"
#include "ir/cfg.h"
#include "ir/exceptions.h"
#include "text/printer.h"

static const char *const ordering_names[] = {"", "monotonic", "acquire", "release", "acq_rel", "seq_cst"};

static void print_flags(Printer *p, const Inst *inst) {
    static const char *const names[] = {" nsw",      " nuw", " exact",   " disjoint", " nneg", " samesign",
                                        " inbounds", "",     " nnan",    " ninf",     " nsz",  " arcp",
                                        " contract", " afn", " reassoc", " volatile"};
    u32 flags = inst->flags & op_allowed_flags(inst->op);
    if (inst->op != OP_FCMP && ir_info(p->fn, inst->type)->lane_kind != KIND_FLOAT) flags &= ~(u32)FAST_MATH_FLAGS;
    for (; flags; flags &= flags - 1) buffer_text(p->out, names[trailing_zeros(flags)]);
}

static i64 alignment(const Inst *inst) { return (i64)1 << inst->align_log2; }
static const char *truth(bool value) { return value ? "true" : "false"; }

static void print_result(Printer *p, const Inst *inst) {
    if (inst->type != TYPE_VOID) print(p, "$r = ");
}

static void print_alias_tag(Printer *p, const Inst *inst) {
    if (p->has_metadata && p->module->alias_tags.items[inst->alias_tag].base)
        print(p, ", !tbaa !$u", alias_tag_node(p->module, inst->alias_tag));
}

static u32 node_for_hint(Printer *p, u32 hint) {
    u32 *place = map_slot(&p->scratch, &p->hint_places, hint);
    if (!*place) {
        vec_push(&p->scratch, &p->hints, hint);
        *place = p->hints.count;
    }
    return hint_node(p->module, *place - 1);
}

static void print_likelihood(Printer *p, const Inst *inst) {
    if (!inst->likelihood) return;
    if (!p->has_metadata) {
        print(p, ", !prof !{!\"branch_weights\", i32 $u, i32 $u}", inst->likelihood, CERTAIN - inst->likelihood);
        return;
    }
    print(p, ", !prof !$u", node_for_hint(p, inst->likelihood));
}

/* Up to the closing bracket, which is the caller's. */
static void open_intrinsic(Printer *p, const Inst *inst, const char *name) {
    print_result(p, inst);
    print(p, "call");
    if (ir_info(p->fn, inst->type)->lane_kind == KIND_FLOAT) print_flags(p, inst);
    print(p, " $T @llvm.$s(", name);
    for (u32 i = 0; i < op_infos[inst->op].operands; i++) print(p, i ? ", $V" : "$V", inst->args[i]);
}

static void print_intrinsic(Printer *p, const Inst *inst) {
    Op op = inst->op;
    open_intrinsic(p, inst,
                   op == OP_ROUND                     ? rounding_name(inst->rounding)
                   : op == OP_MATH1 || op == OP_MATH2 ? math_name(inst->math)
                   : op == OP_LANE_MASK               ? "get.active.lane.mask"
                                                      : op_name(op));
    if (op == OP_ABS || op == OP_CTLZ || op == OP_CTTZ) print(p, ", i1 $s", truth(inst->flags & op_allowed_flags(op)));
    if (op == OP_ICMP_MASK || op == OP_FCMP_MASK) print(p, ", i32 $u", inst->predicate);
    if (op == OP_UNPACK || op == OP_PACK) print(p, ", metadata !\"$s\"", op_name(inst->combiner));
    if (op == OP_IS_CLASS || op == OP_UNPACK) print(p, ", i32 $u", inst->index);
    if (op == OP_FRAME_ADDRESS || op == OP_RETURN_ADDRESS) print(p, "i32 $u", inst->index);
    if (op == OP_PREFETCH) print(p, ", i32 $u, i32 $u, i32 1", inst->index / 4, inst->index % 4);
    print(p, ")");
}

static void open_instruction(Printer *p, const Inst *inst, const char *name) {
    print_result(p, inst);
    buffer_text(p->out, name);
    print_flags(p, inst);
}

static void print_compare(Printer *p, const Inst *inst) {
    static const char integer[16][4] = {"", "eq", "ugt", "uge", "ult", "ule", "ne",
                                        "", "",   "",    "sgt", "sge", "slt", "sle"};
    static const char floating[16][6] = {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                         "uno",   "ueq", "ugt", "uge", "ult", "ule", "une", "true"};
    open_instruction(p, inst, op_name(inst->op));
    print(p, " $s $0, $v", inst->op == OP_ICMP ? integer[inst->predicate % 16] : floating[inst->predicate % 16],
          inst->args[1]);
}

static void print_high_product(Printer *p, const Inst *inst) {
    Types *types = &p->module->types;
    u32 bits = ir_info(p->fn, inst->type)->bits;
    Type lane = type_int(types, 2 * bits), wide = type_with_element(types, inst->type, lane);
    const char *extension = inst->op == OP_SMULH ? "sext" : "zext";
    print(p, "$a = $s $0 to $t\n  $b = $s $1 to $t\n  ", extension, wide, extension, wide);
    print(p, "$c = mul $t $a, $b\n  $d = lshr $t $c, ", wide, wide);
    wide == lane ? print(p, "$u", bits) : print(p, "splat ($t $u)", lane, bits);
    print(p, "\n  $r = trunc $t $d to $T", wide);
}

static void print_overflow_test(Printer *p, const Inst *inst) {
    static const char names[][5] = {"uadd", "sadd", "usub", "ssub", "umul", "smul"};
    Type type = ir_type(p->fn, inst->args[0]);
    print(p, "$a = call { $t, $T } @llvm.$s.with.overflow($0, $1)\n  ", type, names[inst->op - OP_UADD_OVERFLOWS]);
    print(p, "$r = extractvalue { $t, $T } $a, 1", type);
}

static void print_shuffle(Printer *p, const Inst *inst) {
    Words lanes = ir_words(p->fn, inst);
    print(p, "$r = shufflevector $0, $1, <$u x i32> <", lanes.count);
    for (u32 i = 0; i < lanes.count; i++) {
        if (i) print(p, ", ");
        lanes.items[i] == POISON_LANE ? print(p, "i32 poison") : print(p, "i32 $u", (u32)lanes.items[i]);
    }
    print(p, ">");
}

/* The value that a sum or a product starts from: -0 or 1. */
static void print_neutral(Printer *p, Type type, bool is_sum) {
    static const u64 ones[][2] = {
        {0x3c00}, {0x3f800000}, {0x3ff0000000000000}, {(u64)1 << 63, 0x3fff}, {0, (u64)0x3fff << 48}};
    u32 sign = ir_info(p->fn, type)->bits - 1;
    u64 negative_zero[2] = {0};
    negative_zero[sign / 64] = (u64)1 << sign % 64;
    print_scalar(p, type, is_sum ? negative_zero : ones[type - TYPE_F16]);
}

static void print_reduction(Printer *p, const Inst *inst) {
    static const char *const extremes[] = {"fmin", "fmax", "fminimum", "fmaximum"};
    Op op = inst->combiner;
    bool is_ordered = inst->op == OP_REDUCE_IN_ORDER, needs_start = !is_ordered && (op == OP_FADD || op == OP_FMUL);
    Inst call = *inst;
    if (needs_start) call.flags |= FLAG_REASSOCIATE;
    if (is_ordered) call.flags &= (u16)~FLAG_REASSOCIATE;
    open_instruction(p, &call, "call");
    print(p, " $T @llvm.vector.reduce.$s(",
          op >= OP_MINNUM && op <= OP_MAXIMUM ? extremes[op - OP_MINNUM] : op_name(op));
    if (needs_start) {
        print(p, "$T ");
        print_neutral(p, inst->type, op == OP_FADD);
        print(p, ", ");
    }
    print(p, is_ordered ? "$0, $1)" : "$0)");
}

static void print_aligned_pointer(Printer *p, const Inst *inst, u32 operand) {
    print(p, "$t align $i $v", ir_type(p->fn, inst->args[operand]), alignment(inst), inst->args[operand]);
}

static void print_masked_access(Printer *p, const Inst *inst) {
    bool stores = op_has(inst->op, WRITES);
    print_result(p, inst);
    print(p, stores ? "call void @llvm.$s($1, " : "call $T @llvm.$s(", op_name(inst->op));
    print_aligned_pointer(p, inst, 0);
    print(p, stores ? ", $2)" : ", $1, $2)");
    print_alias_tag(p, inst);
}

static void print_block_of_memory(Printer *p, const Inst *inst) {
    print(p, "call void @llvm.$s(", op_name(inst->op));
    print_aligned_pointer(p, inst, 0);
    print(p, ", ");
    inst->op == OP_MEMSET ? print(p, "$1") : print_aligned_pointer(p, inst, 1);
    print(p, ", $2, i1 $s)", truth(inst->flags & FLAG_VOLATILE));
}

static void print_ordering(Printer *p, Atomic atomic) {
    if (!atomic.ordering) return;
    static const char *const scopes[] = {"", "singlethread", "block", "device"};
    if (atomic.scope) print(p, " syncscope(\"$s\")", scopes[atomic.scope]);
    print(p, " $s", ordering_names[atomic.ordering]);
}

static void print_access(Printer *p, const Inst *inst) {
    bool is_ordered = inst->op != OP_LOAD && inst->op != OP_STORE, is_atomic = is_ordered && inst->atomic.ordering;
    if (inst->type == TYPE_VOID) {
        open_instruction(p, inst, is_atomic ? "store atomic" : "store");
        print(p, " $1, $0");
    } else {
        open_instruction(p, inst, is_atomic ? "load atomic" : "load");
        print(p, " $T, $0");
    }
    if (is_atomic) print_ordering(p, inst->atomic);
    print(p, ", align $i", alignment(inst));
    if (!is_ordered) print_alias_tag(p, inst);
}

static void print_update(Printer *p, const Inst *inst) {
    static const char names[][5] = {"xchg", "add",  "sub",  "and",  "nand", "or",   "xor", "max",
                                    "min",  "umax", "umin", "fadd", "fsub", "fmax", "fmin"};
    open_instruction(p, inst, "atomicrmw");
    print(p, " $s $0, $1", names[inst->atomic.update]);
    print_ordering(p, inst->atomic);
    print(p, ", align $i", alignment(inst));
}

static void print_exchange(Printer *p, const Inst *inst) {
    Ordering success = inst->atomic.ordering;
    Ordering failure = success == ORDER_RELEASE ? ORDER_RELAXED : success == ORDER_ACQ_REL ? ORDER_ACQUIRE : success;
    print(p, "$a = cmpxchg");
    print_flags(p, inst);
    print(p, " $0, $1, $2");
    print_ordering(p, inst->atomic);
    print(p, " $s, align $i\n  $r = extractvalue { $T, i1 } $a, 0", ordering_names[failure], alignment(inst));
}

static void print_fence(Printer *p, const Inst *inst) {
    if (inst->atomic.scope == SCOPE_THREAD && inst->atomic.ordering == ORDER_SEQ_CST) {
        print(p, "call void asm sideeffect \"\", \"~{memory}\"()");
    } else {
        print(p, "fence");
        print_ordering(p, inst->atomic);
    }
}

/* Every target's `r` constraint takes these; other values are hidden in a volatile slot. */
static bool fits_register(Type type) { return type == TYPE_PTR || (type >= TYPE_I8 && type <= TYPE_I64); }

static void print_opaque(Printer *p, const Inst *inst) {
    print(p, fits_register(inst->type) ? "$r = call $T asm sideeffect \"\", \"=r,0\"($0)"
                                       : "store volatile $0, ptr $a\n  $r = load volatile $T, ptr $a");
}

static void print_gpu_operation(Printer *p, const Inst *inst) {
    print_result(p, inst);
    print(p, "call $T @llvm.nvvm.");
    switch (inst->op) {
    case OP_GPU_ID: print(p, "read.ptx.sreg.$s()", gpu_id_name(inst->variant)); break;
    case OP_BARRIER: print(p, "barrier.cta.sync.aligned.all(i32 0)"); break;
    case OP_BARRIER_COUNT: print(p, "barrier.cta.red.popc.aligned.all(i32 0, $0)"); break;
    case OP_WARP_BARRIER: print(p, "bar.warp.sync($0)"); break;
    case OP_BALLOT: print(p, "vote.ballot.sync($0, $1)"); break;
    case OP_ACTIVE_LANES: print(p, "activemask()"); break;
    default:
        print(p, "shfl.sync.$s.$s($0, $1, $2, i32 $u)", warp_shuffle_name(inst->variant),
              inst->type == TYPE_F32 ? "f32" : "i32", inst->variant == SHUFFLE_UP ? 0U : WARP_SIZE - 1U);
    }
}

static void print_call(Printer *p, const Inst *inst) {
    static const char *const tails[] = {"", "tail ", "musttail ", "notail "};
    const Signature *signature = ir_signature(p->module, inst->signature);
    Refs operands = ir_operands(p->fn, inst);
    print_result(p, inst);
    ir_is_invoked(p->fn, p->ref) ? print(p, "invoke") : print(p, "$scall", tails[inst->tail]);
    print_convention(p, signature, 0);
    print_param_attributes(p, signature->result, true);
    print(p, signature->variadic ? " $T (" : " $T ");
    for (u32 i = 0; signature->variadic && i < signature->fixed; i++) print(p, "$t, ", signature->params[i].type);
    print(p, signature->variadic ? "...) $v(" : "$v(", operands.items[0]);
    for (u32 i = 1; i < operands.count; i++) {
        print(p, i > 1 ? ", $t" : "$t", ir_type(p->fn, operands.items[i]));
        if (i <= signature->count) print_param_attributes(p, signature->params[i - 1], false);
        print(p, " $v", operands.items[i]);
    }
    print(p, ")");
    print_function_flags(p, inst->flags);
}

/* LLVM's phi has an entry for each case that leads to it, and one value for each block. A block on the edge serves
 * both rules. */
static bool has_edge_block(const Function *fn, Block from, u32 succ) {
    Op op = ir_op(fn, ir_terminator(fn, from));
    if (op == OP_JUMP || ir_op(fn, ir_block(fn, ir_succ(fn, from, succ))->first) != OP_PHI) return false;
    return op == OP_SWITCH || (succ && ir_succ(fn, from, 0) == ir_succ(fn, from, 1));
}

static void print_target(Printer *p, Block from, u32 succ) {
    has_edge_block(p->fn, from, succ) ? print(p, "label $l.$u", from, succ)
                                      : print(p, "label $l", ir_succ(p->fn, from, succ));
}

static void print_phi(Printer *p, const Inst *inst) {
    Refs operands = ir_operands(p->fn, inst);
    Edges preds = ir_block(p->fn, inst->block)->preds;
    open_instruction(p, inst, "phi");
    print(p, " $T");
    for (u32 i = 0; i < MIN(operands.count, preds.count); i++) {
        Edge pred = preds.items[i];
        print(p, i ? ", [ $v, $l" : " [ $v, $l", operands.items[i], pred.block);
        has_edge_block(p->fn, pred.block, pred.index) ? print(p, ".$u ]", pred.index) : print(p, " ]");
    }
}

static void print_branch(Printer *p, const Inst *inst) {
    print(p, inst->op == OP_BRANCH ? "br $0, " : "br ");
    print_target(p, inst->block, 0);
    if (inst->op == OP_BRANCH) {
        print(p, ", ");
        print_target(p, inst->block, 1);
        print_likelihood(p, inst);
    }
    if (inst->loop_hints && p->has_metadata) print(p, ", !llvm.loop !$u", node_for_hint(p, CERTAIN + inst->loop_hints));
}

static void print_switch(Printer *p, const Inst *inst) {
    Cases cases = ir_cases(p->fn, inst);
    Type type = ir_type(p->fn, inst->args[0]);
    print(p, "switch $0, ");
    print_target(p, inst->block, 0);
    print(p, " [");
    for (u32 i = 0; i < cases.count; i++) {
        print(p, "\n    $t ", type);
        print_scalar(p, type, &cases.items[i].value);
        print(p, ", ");
        print_target(p, inst->block, (u32)cases.items[i].succ);
    }
    print(p, "\n  ]");
}

static void print_landing_pad(Printer *p, const Inst *inst) {
    Refs clauses = ir_operands(p->fn, inst);
    print(p, inst->index ? "$a = landingpad { ptr, i32 } cleanup" : "$a = landingpad { ptr, i32 }");
    for (const Ref *clause = clauses.items; clause < clauses.items + clauses.count; clause++) {
        if (ir_type(p->fn, *clause) == TYPE_PTR) {
            print(p, " catch $V", *clause);
            continue;
        }
        u32 count = (u32)ir_const_bits(p->fn, *clause);
        print(p, count ? " filter [$u x ptr] [" : " filter [$u x ptr] zeroinitializer", count);
        for (u32 i = 1; i <= count; i++) print(p, i < count ? "$V, " : "$V]", *++clause);
    }
    print(p, "\n  $r = extractvalue { ptr, i32 } $a, 0");
}

static void print_resume(Printer *p) {
    print(p, "$a = insertvalue { ptr, i32 } poison, $0, 0\n  $b = insertvalue { ptr, i32 } $a, $1, 1\n");
    print(p, "  resume { ptr, i32 } $b");
}

static void print_return(Printer *p, const Inst *inst) {
    Refs values = ir_operands(p->fn, inst);
    print(p, values.count ? "ret" : "ret void");
    for (u32 i = 0; i < values.count; i++) print(p, i ? ", $V" : " $V", values.items[i]);
}

/* Those that LLVM has as an instruction of the same name, or else as an intrinsic. */
static void print_regular(Printer *p, const Inst *inst) {
    Op op = inst->op;
    bool is_binary = (op >= OP_ADD && op <= OP_ASHR) || (op >= OP_FADD && op <= OP_FREM);
    bool is_cast = op >= OP_TRUNC && op <= OP_SPACE_CAST && op != OP_FPTOUI_SAT && op != OP_FPTOSI_SAT;
    bool is_listed = op == OP_FNEG || op == OP_FREEZE || op == OP_SELECT || op == OP_EXTRACT || op == OP_INSERT ||
                     op == OP_EXTRACT_LANE || op == OP_INSERT_LANE || op == OP_UNREACHABLE;
    if (!is_binary && !is_cast && !is_listed) {
        op >= OP_UADD_OVERFLOWS &&op <= OP_SMUL_OVERFLOWS ? print_overflow_test(p, inst) : print_intrinsic(p, inst);
        return;
    }
    open_instruction(p, inst, op_name(op));
    for (u32 i = 0; i < op_infos[op].operands; i++) print(p, !i ? " $V" : is_binary ? ", $v" : ", $V", inst->args[i]);
    if (is_cast) print(p, " to $T");
    if (op == OP_EXTRACT || op == OP_INSERT) print(p, ", $u", inst->index);
    if (op == OP_SELECT) print_likelihood(p, inst);
}

static void print_inst(Printer *p, const Inst *inst) {
    switch (inst->op) {
    case OP_PHI: print_phi(p, inst); break;
    case OP_UMULH:
    case OP_SMULH: print_high_product(p, inst); break;
    case OP_ICMP:
    case OP_FCMP: print_compare(p, inst); break;
    case OP_PTRADD:
        print(p, "$r = getelementptr$s$s i8, $0, $1", inst->flags & FLAG_INBOUNDS ? " inbounds" : "",
              inst->flags & FLAG_NUW ? " nuw" : "");
        break;
    case OP_TLS_ADDRESS: print(p, "$r = call $T @llvm.threadlocal.address($T $@)", inst->symbol); break;
    case OP_SPLAT:
        print(p, "$a = insertelement $T poison, $0, i64 0\n  $r = shufflevector $T $a, $T poison, $t zeroinitializer",
              type_with_element(&p->module->types, inst->type, TYPE_I32));
        break;
    case OP_SHUFFLE: print_shuffle(p, inst); break;
    case OP_SUBVECTOR:
    case OP_CONCAT:
    case OP_SPLICE:
    case OP_REVERSE:
    case OP_INTERLEAVE:
    case OP_DEINTERLEAVE: print_rearrangement(p, inst); break;
    case OP_LOAD_FIELDS:
    case OP_STORE_FIELDS: print_fields_access(p, inst); break;
    case OP_REDUCE:
    case OP_REDUCE_IN_ORDER: print_reduction(p, inst); break;
    case OP_LOAD:
    case OP_STORE:
    case OP_ORDERED_LOAD:
    case OP_ORDERED_STORE: print_access(p, inst); break;
    case OP_MASKED_LOAD:
    case OP_MASKED_STORE:
    case OP_GATHER:
    case OP_SCATTER: print_masked_access(p, inst); break;
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET: print_block_of_memory(p, inst); break;
    case OP_ATOMIC_RMW: print_update(p, inst); break;
    case OP_CMPXCHG: print_exchange(p, inst); break;
    case OP_FENCE: print_fence(p, inst); break;
    case OP_ALLOCA: print(p, "$r = alloca i8, $0, align $i", alignment(inst)); break;
    case OP_OPAQUE: print_opaque(p, inst); break;
    case OP_CALL: print_call(p, inst); break;
    case OP_JUMP:
    case OP_BRANCH: print_branch(p, inst); break;
    case OP_SWITCH: print_switch(p, inst); break;
    case OP_INVOKE:
        print(p, "    to label $l unwind label $l", ir_succ(p->fn, inst->block, 0), ir_succ(p->fn, inst->block, 1));
        break;
    case OP_LANDING_PAD: print_landing_pad(p, inst); break;
    case OP_SELECTOR: print(p, "$r = extractvalue { ptr, i32 } %v$u.a, 1", inst->args[0]); break;
    case OP_RESUME: print_resume(p); break;
    case OP_RETURN: print_return(p, inst); break;
    default: (op_is_for_gpu(inst->op) ? print_gpu_operation : print_regular)(p, inst);
    }
}

static void print_slots(Printer *p) {
    for (p->ref = 1; p->ref < p->fn->insts.count; p->ref++) {
        const Inst *inst = ir_inst(p->fn, p->ref);
        if (inst->op == OP_OPAQUE && inst->block && !fits_register(inst->type)) print(p, "  $a = alloca $T\n");
        if (inst->op == OP_SPLICE && inst->block) print_splice_slot(p, inst);
        if (inst->op != OP_SLOT) continue;
        Size size = ir_slot_size(inst);
        print(p, size.scaled ? "  $r = alloca <vscale x $i x i8>, align $i\n" : "  $r = alloca [$i x i8], align $i\n",
              size.fixed + size.scaled, alignment(inst));
    }
}

void print_block(Printer *p, Block block) {
    const Function *fn = p->fn;
    print(p, block == ENTRY_BLOCK ? "b$u:\n" : "\nb$u:\n", block);
    if (block == ENTRY_BLOCK) print_slots(p);
    ir_each_inst (ref, fn, block) {
        if (ir_op(fn, ref) == OP_UNREACHABLE && ir_op(fn, ir_inst(fn, ref)->previous) == OP_RESUME) break;
        p->ref = ref;
        print(p, "  ");
        print_inst(p, ir_inst(fn, ref));
        print(p, "\n");
    }
    for (u32 succ = 0; succ < ir_block(fn, block)->succs.count; succ++)
        if (has_edge_block(fn, block, succ))
            print(p, "\nb$u.$u:\n  br label $l\n", block, succ, ir_succ(fn, block, succ));
}

void print_body(Printer *p) {
    Arena arena = arena_make(p->module->env);
    Blocks order = ir_reverse_postorder(p->fn, &arena);
    u64 *printed = bitset_new(&arena, p->fn->blocks.count);
    for (u32 i = 0; i < order.count; i++) {
        bitset_add(printed, order.items[i]);
        print_block(p, order.items[i]);
    }
    ir_each_block (block, p->fn)
        if (!bitset_has(printed, block)) print_block(p, block);
    arena_clear(&arena);
}
