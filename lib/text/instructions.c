/* Reads instructions, and the constant expressions that share their syntax. Only what the reader needs in order to go
 * on is checked here; the verifier does the rest. */
#include "text/reader.h"

enum {
    /* Beside the opcodes in the table below. */
    WORD_REFUSED = OP_COUNT,
    WORD_EXCEPTION,
    WORD_INDIRECT_BRANCH,
    WORD_TAIL,
    WORD_MUST_TAIL,
    WORD_NO_TAIL,
};

/* clang-format off */
/* `read_opcode` knows the most frequent ones itself. */
static const Keyword opcodes[] = {
    {"add", OP_ADD}, {"zext", OP_ZEXT}, {"sext", OP_SEXT}, {"and", OP_AND}, {"phi", OP_PHI}, {"ret", OP_RETURN},
    {"trunc", OP_TRUNC}, {"sub", OP_SUB}, {"tail", WORD_TAIL}, {"or", OP_OR}, {"shl", OP_SHL}, {"mul", OP_MUL},
    {"select", OP_SELECT}, {"xor", OP_XOR}, {"lshr", OP_LSHR}, {"ashr", OP_ASHR}, {"unreachable", OP_UNREACHABLE},
    {"ptrtoint", OP_PTRTOINT}, {"switch", OP_SWITCH}, {"fmul", OP_FMUL}, {"fadd", OP_FADD}, {"fsub", OP_FSUB},
    {"fcmp", OP_FCMP}, {"fdiv", OP_FDIV}, {"fneg", OP_FNEG}, {"sdiv", OP_SDIV}, {"udiv", OP_UDIV}, {"srem", OP_SREM},
    {"urem", OP_UREM}, {"sitofp", OP_SITOFP}, {"uitofp", OP_UITOFP}, {"fptosi", OP_FPTOSI}, {"fptoui", OP_FPTOUI},
    {"fpext", OP_FPEXT}, {"fptrunc", OP_FPTRUNC}, {"bitcast", OP_BITCAST}, {"inttoptr", OP_INTTOPTR},
    {"extractvalue", OP_EXTRACT}, {"insertvalue", OP_INSERT}, {"extractelement", OP_EXTRACT_LANE},
    {"insertelement", OP_INSERT_LANE}, {"shufflevector", OP_SHUFFLE}, {"freeze", OP_FREEZE}, {"frem", OP_FREM},
    {"ptrtoaddr", OP_PTRTOINT}, {"addrspacecast", OP_SPACE_CAST}, {"atomicrmw", OP_ATOMIC_RMW},
    {"cmpxchg", OP_CMPXCHG}, {"fence", OP_FENCE}, {"indirectbr", WORD_INDIRECT_BRANCH}, {"musttail", WORD_MUST_TAIL},
    {"notail", WORD_NO_TAIL}, {"va_arg", WORD_REFUSED}, {"callbr", WORD_REFUSED}, {"invoke", OP_INVOKE},
    {"landingpad", OP_LANDING_PAD}, {"resume", OP_RESUME}, {"catchswitch", WORD_EXCEPTION},
    {"catchpad", WORD_EXCEPTION}, {"cleanuppad", WORD_EXCEPTION}, {"catchret", WORD_EXCEPTION},
    {"cleanupret", WORD_EXCEPTION},
};

static const Keyword flag_words[] = {
    {"nsw", FLAG_NSW}, {"nuw", FLAG_NUW}, {"nneg", FLAG_NONNEGATIVE}, {"exact", FLAG_EXACT},
    {"disjoint", FLAG_DISJOINT}, {"fast", FAST_MATH_FLAGS}, {"contract", FLAG_CONTRACT}, {"nnan", FLAG_NO_NAN},
    {"ninf", FLAG_NO_INF}, {"nsz", FLAG_NO_SIGNED_ZERO}, {"arcp", FLAG_RECIPROCAL}, {"afn", FLAG_APPROXIMATE},
    {"reassoc", FLAG_REASSOCIATE},
};

static const Keyword integer_predicates[] = {
    {"ne", ICMP_NE}, {"eq", ICMP_EQ}, {"slt", ICMP_SLT}, {"ult", ICMP_ULT}, {"sgt", ICMP_SGT}, {"ugt", ICMP_UGT},
    {"sge", ICMP_SGE}, {"sle", ICMP_SLE}, {"uge", ICMP_UGE}, {"ule", ICMP_ULE},
};

static const Keyword float_predicates[] = {
    {"false", FCMP_FALSE}, {"oeq", FCMP_OEQ}, {"ogt", FCMP_OGT}, {"oge", FCMP_OGE}, {"olt", FCMP_OLT},
    {"ole", FCMP_OLE}, {"one", FCMP_ONE}, {"ord", FCMP_ORD}, {"uno", FCMP_UNO}, {"ueq", FCMP_UEQ}, {"ugt", FCMP_UGT},
    {"uge", FCMP_UGE}, {"ult", FCMP_ULT}, {"ule", FCMP_ULE}, {"une", FCMP_UNE}, {"true", FCMP_TRUE},
};

static const Keyword orderings[] = {
    {"unordered", ORDER_RELAXED}, {"monotonic", ORDER_RELAXED}, {"acquire", ORDER_ACQUIRE},
    {"release", ORDER_RELEASE}, {"acq_rel", ORDER_ACQ_REL}, {"seq_cst", ORDER_SEQ_CST},
};

static const Keyword updates[] = {
    {"xchg", UPDATE_XCHG}, {"add", UPDATE_ADD}, {"sub", UPDATE_SUB}, {"and", UPDATE_AND}, {"nand", UPDATE_NAND},
    {"or", UPDATE_OR}, {"xor", UPDATE_XOR}, {"max", UPDATE_SMAX}, {"min", UPDATE_SMIN}, {"umax", UPDATE_UMAX},
    {"umin", UPDATE_UMIN}, {"fadd", UPDATE_FADD}, {"fsub", UPDATE_FSUB}, {"fmax", UPDATE_FMAX}, {"fmin", UPDATE_FMIN},
};
/* clang-format on */

u32 read_flags(Reader *r, u32 allowed) {
    u32 flags = 0;
    while (allowed && !is_at_type(r)) {
        const Keyword *row = lex_peek_keyword(&r->in, flag_words);
        if (!row || !(row->value & allowed)) break;
        lex_skip_word(&r->in);
        flags |= row->value;
    }
    return flags;
}

u32 read_address_flags(Reader *r) {
    Lexer *in = &r->in;
    for (u32 flags = 0;;) {
        if (lex_accept_word(in, "inbounds")) {
            flags |= FLAG_INBOUNDS;
        } else if (lex_accept_word(in, "nuw")) {
            flags |= FLAG_NUW;
        } else if (lex_accept_word(in, "inrange")) {
            lex_skip_brackets(in);
        } else if (!lex_accept_word(in, "nusw")) {
            return flags;
        }
    }
}

static inline Ref read_next_operand(Reader *r) {
    if (lex_is_at(&r->in, ", ptr %")) {
        r->in.at += strlen(", ptr ");
        return read_local(r, TYPE_PTR);
    }
    lex_expect(&r->in, ',');
    return read_typed_value(r);
}

/* In a constant expression, the second operand repeats the type. */
static Ref read_binary(Reader *r, Inst inst, bool is_constant) {
    inst.type = read_type(r);
    inst.args[0] = read_value(r, inst.type);
    lex_expect(&r->in, ',');
    inst.args[1] = read_value(r, is_constant ? read_type(r) : inst.type);
    if (inst.op == OP_ICMP || inst.op == OP_FCMP) inst.type = type_with_element(r->types, inst.type, TYPE_I1);
    return ir_insert(&r->b, &inst);
}

static Inst read_predicate(Reader *r, Op op) {
    Inst inst = {.op = op};
    if (op == OP_ICMP) {
        inst.flags = lex_accept_word(&r->in, "samesign") ? FLAG_SAME_SIGN : 0;
        inst.predicate = (u8)lex_keyword(&r->in, integer_predicates, "an integer predicate");
    } else {
        inst.flags = (u16)read_flags(r, FAST_MATH_FLAGS);
        inst.predicate = (u8)lex_keyword(&r->in, float_predicates, "a floating-point predicate");
    }
    return inst;
}

Ref widen_to_i64(Reader *r, Ref value) {
    Function *fn = &r->work;
    if (ir_info_of(fn, value)->lane_kind != KIND_INT)
        reject(r, "expected an integer, but found %s", spelled(r, ir_type(fn, value)));
    Type wide = type_with_element(r->types, ir_type(fn, value), TYPE_I64);
    return ir_is_const(fn, value) ? ir_const(fn, wide, ir_const_bits(fn, value))
                                  : ir_resize(&r->b, OP_ZEXT, value, wide);
}

static Ref read_cast(Reader *r, Op op, u32 flags) {
    Ref value = read_typed_value(r);
    lex_expect_word(&r->in, "to");
    Type type = read_type(r);
    if (op == OP_BITCAST) return ir_cast(&r->b, op, value, type);
    if (op == OP_INTTOPTR) value = widen_to_i64(r, value);
    bool resizes = op == OP_PTRTOINT && info_of_type(r, type)->lane_kind == KIND_INT;
    Type direct = resizes ? type_with_element(r->types, type, TYPE_I64) : type;
    value = ir_insert(&r->b, &(Inst){.op = op, .flags = (u16)flags, .type = direct, .args = {value}});
    return resizes ? ir_resize(&r->b, OP_ZEXT, value, type) : value;
}

static Subscript read_subscript(Reader *r) {
    Type type = read_type(r);
    u64 bits;
    if (type >= TYPE_I8 && type <= TYPE_I64 && char_is_digit(*r->in.at) && !char_is_name(r->in.at[1])) {
        Subscript digit = {0, *r->in.at - '0'};
        lex_skip(&r->in, 1);
        return digit;
    }
    if (type >= TYPE_I8 && type <= TYPE_I64 && *r->in.at != '%' && read_literal(r, type, &bits))
        return (Subscript){0, sign_extend(bits, info_of_type(r, type)->bits)};
    return (Subscript){read_value(r, type), 0};
}

static Ref read_element_address(Reader *r, u32 flags) {
    Type type = read_type(r);
    Ref pointer = read_next_operand(r);
    u32 base = r->subscripts.count;
    vec_reserve(&r->scratch, &r->subscripts, 1);
    while (more_operands(r)) {
        (void)lex_accept_word(&r->in, "inrange");
        vec_push(&r->scratch, &r->subscripts, read_subscript(r));
    }
    u32 count = r->subscripts.count - base;
    r->subscripts.count = base;
    return ir_element_address(&r->b, type, pointer, r->subscripts.items + base, count, flags);
}

static void read_ordering(Reader *r, Atomic *atomic) {
    Lexer *in = &r->in;
    if (lex_accept_word(in, "syncscope")) {
        lex_expect(in, '(');
        Str scope = lex_string(in);
        if (str_equal(scope, STR("singlethread"))) atomic->scope = SCOPE_THREAD;
        if (str_equal(scope, STR("block"))) atomic->scope = SCOPE_BLOCK;
        if (str_equal(scope, STR("device")) || str_equal(scope, STR("cluster"))) atomic->scope = SCOPE_DEVICE;
        lex_expect(in, ')');
    }
    atomic->ordering = (u8)lex_keyword(in, orderings, "a memory ordering");
}

/* Where the text gives none, it is that of the type; or for an atomic update, the type's size. */
static inline u8 read_access_alignment(Reader *r, Type type, bool is_update) {
    Lexer *in = &r->in;
    if (lex_is_at(in, ", align ") && char_is_digit(in->at[8]) && !char_is_name(in->at[9]) &&
        is_power_of_two((u64)(in->at[8] - '0'))) {
        u8 align_log2 = (u8)log2_floor((u64)(in->at[8] - '0'));
        lex_skip(in, 9);
        return align_log2;
    }
    if (!more_operands(r)) {
        const TypeInfo *info = info_of_type(r, type);
        return (u8)log2_floor(is_update ? MAX((u64)info->size.fixed, (u64)info->align) : info->align);
    }
    lex_expect_word(in, "align");
    return read_alignment(r);
}

static Ref read_load_or_store(Reader *r, Op op) {
    Lexer *in = &r->in;
    Inst inst = {.op = op, .type = TYPE_VOID};
    bool is_atomic = lex_accept_word(in, "atomic");
    if (lex_accept_word(in, "volatile")) inst.flags = FLAG_VOLATILE;
    Type type = read_type(r);
    if (op == OP_LOAD) {
        inst.type = type;
    } else {
        inst.args[1] = read_value(r, type);
    }
    inst.args[0] = read_next_operand(r);
    if (is_atomic) read_ordering(r, &inst.atomic);
    if (is_atomic || inst.flags) inst.op = op == OP_LOAD ? OP_ORDERED_LOAD : OP_ORDERED_STORE;
    inst.align_log2 = read_access_alignment(r, type, false);
    Ref ref = ir_insert(&r->b, &inst);
    if (inst.op == op) r->annotated = ref;
    return op == OP_LOAD ? ref : 0;
}

static Ref read_atomic(Reader *r, Op op) {
    Lexer *in = &r->in;
    Inst inst = {.op = op};
    if (op == OP_CMPXCHG) (void)lex_accept_word(in, "weak");
    if (lex_accept_word(in, "volatile")) inst.flags = FLAG_VOLATILE;
    if (op == OP_ATOMIC_RMW) {
        if (!is_at_type(r) && !lex_peek_keyword(in, updates))
            lex_fail(in, STATUS_UNSUPPORTED, "'atomicrmw %.*s' is not supported", STR_ARG(lex_peek_word(in)));
        inst.atomic.update = (u8)lex_keyword(in, updates, "an atomic operation");
    }
    inst.args[0] = read_typed_value(r);
    for (u32 i = 1; i < op_infos[op].operands; i++) inst.args[i] = read_next_operand(r);
    inst.type = ir_type(&r->work, inst.args[1]);
    read_ordering(r, &inst.atomic);
    if (op == OP_CMPXCHG) {
        Ordering success = inst.atomic.ordering, failure = lex_keyword(in, orderings, "a memory ordering");
        inst.atomic.ordering =
            success == ORDER_RELEASE && failure == ORDER_ACQUIRE ? ORDER_ACQ_REL : MAX(success, failure);
    }
    inst.align_log2 = read_access_alignment(r, inst.type, true);
    Ref old = ir_insert(&r->b, &inst);
    return op == OP_CMPXCHG ? build_pair(r, old, ir_icmp(&r->b, ICMP_EQ, old, inst.args[1])) : old;
}

static Ref read_alloca(Reader *r) {
    Lexer *in = &r->in;
    Function *fn = &r->work;
    if (lex_is_at_word(in, "inalloca") || lex_is_at_word(in, "swifterror"))
        lex_fail(in, STATUS_UNSUPPORTED, "'%.*s' is not supported", STR_ARG(lex_peek_word(in)));
    Type type = read_type(r);
    const TypeInfo *info = info_of_type(r, type);
    if (!info->sized)
        reject(r, "%s cannot be allocated%s", spelled(r, type),
               info->scalable ? ": a struct with scalable members has a size only if all are one vector type" : "");
    Size size = info->size;
    u8 align_log2 = (u8)log2_floor(info->align);
    Ref count = 0;
    while (more_operands(r)) {
        if (lex_accept_word(in, "align")) {
            align_log2 = read_alignment(r);
        } else if (!lex_is_at_word(in, "addrspace")) {
            count = widen_to_i64(r, read_typed_value(r));
        } else if (read_address_space(r)) {
            refuse(r, "the stack must be in address space 0");
        }
    }
    if (r->b.block == ENTRY_BLOCK && (!count || (ir_is_const(fn, count) && ir_type(fn, count) == TYPE_I64))) {
        u64 copies = count ? ir_const_bits(fn, count) : 1;
        if (count && copies > (u64)(MAX_OBJECT_SIZE / MAX(size.fixed + size.scaled, 1)))
            refuse(r, "the allocation is larger than 2^62 bytes");
        Ref slot = ir_new_slot(fn, (Size){size.fixed * (i64)copies, size.scaled * (i64)copies}, align_log2);
        ir_inst(fn, slot)->loc = r->b.loc;
        return slot;
    }
    Ref bytes = ir_size(&r->b, size);
    if (count) bytes = ir_is_const_bits(fn, bytes, 1) ? count : ir_binary(&r->b, OP_MUL, count, bytes);
    return ir_insert(&r->b, &(Inst){.op = OP_ALLOCA, .align_log2 = align_log2, .type = TYPE_PTR, .args = {bytes}});
}

static Ref read_select(Reader *r) {
    Inst inst = {.op = OP_SELECT, .flags = (u16)read_flags(r, FAST_MATH_FLAGS)};
    inst.args[0] = read_typed_value(r);
    inst.args[1] = read_next_operand(r);
    inst.args[2] = read_next_operand(r);
    inst.type = ir_type(&r->work, inst.args[1]);
    inst.likelihood = expected_likelihood(r, inst.args[0]);
    return r->annotated = ir_insert(&r->b, &inst);
}

static Ref read_phi(Reader *r) {
    Lexer *in = &r->in;
    Function *fn = &r->work;
    Block block = r->b.block;
    Ref last = ir_terminator(fn, block);
    if (block == ENTRY_BLOCK) reject(r, "the entry block cannot have a phi");
    if (last && ir_op(fn, last) != OP_PHI) reject(r, "a phi must come before the other instructions of its block");
    u32 flags = read_flags(r, FAST_MATH_FLAGS);
    Type type = read_type(r);
    Ref phi = draft_phi(&r->b, type);
    ir_inst(fn, phi)->flags = (u16)flags;
    if (*in->at != '[') return phi;
    /* Constants that need instructions get them in the entry block. */
    r->b.block = ENTRY_BLOCK;
    r->b.before = ir_terminator(fn, ENTRY_BLOCK);
    if (ir_op(fn, r->b.before) == OP_INVOKE) r->b.before = ir_inst(fn, r->b.before)->previous;
    do {
        lex_expect(in, '[');
        bool is_local = *in->at == '%';
        Ref value = read_value(r, type);
        lex_expect(in, ',');
        Block from = read_block_name(r);
        lex_expect(in, ']');
        /* A switch's block may be listed twice, and such a constant would then be two values. */
        bool is_built = !is_local && ir_inst(fn, value)->block;
        if (is_built) {
            u32 *listed_by = map_slot(&r->scratch, &r->built_incoming, map_pair(fn->symbol, from));
            if (*listed_by == phi) continue;
            *listed_by = phi;
        }
        draft_incoming(&r->draft, phi, value, from);
    } while (more_operands(r));
    ir_build_at_end(&r->b, block);
    return phi;
}

static u32 read_member_index(Reader *r, Ref aggregate) {
    u64 index = lex_unsigned(&r->in);
    const TypeInfo *info = ir_info_of(&r->work, aggregate);
    if (!type_is_aggregate(info) || index >= MIN(info->count, (u64)UINT32_MAX))
        reject(r, "%s has no member %llu", spelled(r, ir_type(&r->work, aggregate)), (unsigned long long)index);
    return (u32)index;
}

static Ref read_extract(Reader *r) {
    Ref value = read_typed_value(r);
    lex_expect(&r->in, ',');
    do value = ir_extract(&r->b, value, read_member_index(r, value));
    while (more_operands(r));
    return value;
}

/* Recurses once for each level of the type. */
static Ref insert_along_path(Reader *r, Ref aggregate, Ref member) {
    u32 index = read_member_index(r, aggregate);
    if (more_operands(r)) member = insert_along_path(r, ir_extract(&r->b, aggregate, index), member);
    return ir_insert_member(&r->b, aggregate, member, index);
}

static Ref read_insert(Reader *r) {
    Ref aggregate = read_typed_value(r);
    Ref member = read_next_operand(r);
    lex_expect(&r->in, ',');
    return insert_along_path(r, aggregate, member);
}

static Ref read_vector_operand(Reader *r) {
    Type type = read_type(r);
    if (info_of_type(r, type)->kind != KIND_VECTOR) reject(r, "expected a vector, but found %s", spelled(r, type));
    return read_value(r, type);
}

static Ref extract_lane(Reader *r, Ref vector, Ref lane) {
    Type element = ir_info_of(&r->work, vector)->element;
    return ir_insert(&r->b, &(Inst){.op = OP_EXTRACT_LANE, .type = element, .args = {vector, lane}});
}

static Ref read_lane_access(Reader *r, Op op) {
    Ref vector = read_vector_operand(r);
    Ref element = op == OP_INSERT_LANE ? read_next_operand(r) : 0;
    Ref lane = widen_to_i64(r, read_next_operand(r));
    return element ? ir_ternary(&r->b, op, vector, element, lane) : extract_lane(r, vector, lane);
}

/* The only shuffle of a scalable vector repeats its first lane. */
static Ref build_scalable_splat(Reader *r, Ref vector, Type type) {
    Function *fn = &r->work;
    const Inst *source = ir_inst(fn, vector);
    bool is_inserted = source->op == OP_INSERT_LANE && ir_is_const_bits(fn, source->args[2], 0);
    Ref element = is_inserted ? source->args[1] : extract_lane(r, vector, ir_const(fn, TYPE_I64, 0));
    return ir_cast(&r->b, OP_SPLAT, element, type);
}

static u64 read_shuffle_lane(Reader *r, Type mask, u64 lane) {
    read_member_type(r, mask, lane);
    return lex_accept_word(&r->in, "poison") || lex_accept_word(&r->in, "undef") ? POISON_LANE : lex_unsigned(&r->in);
}

static Ref read_shuffle(Reader *r) {
    Lexer *in = &r->in;
    Function *fn = &r->work;
    Ref x = read_vector_operand(r);
    Ref y = read_next_operand(r);
    lex_expect(in, ',');
    Type mask = read_type(r);
    TypeInfo shape = *info_of_type(r, mask);
    if (shape.kind != KIND_VECTOR || shape.element != TYPE_I32) reject(r, "a shuffle's mask is a vector of i32");
    Type type = type_with_element(r->types, mask, ir_info_of(fn, x)->element);
    if (lex_accept_word(in, "poison") || lex_accept_word(in, "undef")) return ir_poison(fn, type);
    if (shape.scalable) {
        lex_expect_word(in, "zeroinitializer");
        return build_scalable_splat(r, x, type);
    }
    vec_reserve(&r->scratch, &r->words, shape.count);
    u64 *lanes = r->words.items + r->words.count, only = 0;
    bool is_listed = *in->at == '<';
    if (is_listed) {
        open_members(r, mask);
    } else if (!lex_accept_word(in, "zeroinitializer")) {
        lex_expect_word(in, "splat");
        lex_expect(in, '(');
        only = read_shuffle_lane(r, mask, 0);
        lex_expect(in, ')');
    }
    for (u64 lane = 0; lane < shape.count; lane++) lanes[lane] = is_listed ? read_shuffle_lane(r, mask, lane) : only;
    if (is_listed) close_members(r, mask);
    u32 words = ir_add_words(fn, lanes, (u32)shape.count);
    return ir_insert(&r->b, &(Inst){.op = OP_SHUFFLE, .type = type, .args = {x, y}, .words = words});
}

static Block read_label(Reader *r) {
    lex_expect_word(&r->in, "label");
    return read_block_name(r);
}

static void read_branch(Reader *r) {
    if (lex_accept_word(&r->in, "label")) {
        ir_jump(&r->b, read_block_name(r));
        r->annotated = ir_terminator(&r->work, r->b.block);
        return;
    }
    Ref condition = read_typed_value(r);
    lex_expect(&r->in, ',');
    Block if_true = read_label(r);
    lex_expect(&r->in, ',');
    r->annotated = ir_branch(&r->b, condition, if_true, read_label(r));
    ir_inst(&r->work, r->annotated)->likelihood = expected_likelihood(r, condition);
}

static void read_switch(Reader *r) {
    Lexer *in = &r->in;
    Ref value = read_typed_value(r);
    lex_expect(in, ',');
    Block otherwise = read_label(r);
    lex_expect(in, '[');
    while (!lex_accept(in, ']')) {
        Ref constant = read_typed_value(r);
        lex_expect(in, ',');
        vec_push(&r->scratch, &r->choices, (Choice){constant, read_label(r)});
    }
    draft_switch(&r->draft, &r->b, value, otherwise, r->choices.items, r->choices.count);
    r->choices.count = 0;
}

static void read_indirect_branch(Reader *r) {
    Lexer *in = &r->in;
    Ref address = read_typed_value(r);
    lex_expect(in, ',');
    lex_expect(in, '[');
    while (!lex_accept(in, ']')) {
        if (r->choices.count) lex_expect(in, ',');
        lex_expect_word(in, "label");
        Cursor name = lex_save(in);
        Ref constant = ir_block_address(&r->work, block_number(r, r->work.symbol, lex_key(in, '%')));
        lex_restore(in, name);
        vec_push(&r->scratch, &r->choices, (Choice){constant, read_block_name(r)});
    }
    draft_indirect_branch(&r->draft, &r->b, address, r->choices.items, r->choices.count);
    r->choices.count = 0;
}

static void read_return(Reader *r) {
    Type type = read_type(r);
    Ref value = type == TYPE_VOID ? 0 : read_value(r, type);
    ir_return(&r->b, &value, value != 0);
}

static u32 read_opcode(Reader *r) {
    Lexer *in = &r->in;
    switch (*in->at) {
    case 'l':
        if (lex_accept_word(in, "load")) return OP_LOAD;
        break;
    case 's':
        if (lex_accept_word(in, "store")) return OP_STORE;
        break;
    case 'b':
        if (lex_accept_word(in, "br")) return OP_BRANCH;
        break;
    case 'c':
        if (lex_accept_word(in, "call")) return OP_CALL;
        break;
    case 'g':
        if (lex_accept_word(in, "getelementptr")) return OP_PTRADD;
        break;
    case 'a':
        if (lex_accept_word(in, "alloca")) return OP_ALLOCA;
        break;
    case 'i':
        if (lex_accept_word(in, "icmp")) return OP_ICMP;
        break;
    default: break;
    }
    Str word = lex_peek_word(in);
    if (*in->at == '}' || in->at[word.length] == ':') reject(r, "the block before this has no terminator");
    u32 opcode = lex_keyword(in, opcodes, "an instruction");
    if (opcode == WORD_REFUSED) refuse(r, "the instruction '%.*s' is not supported", STR_ARG(word));
    if (opcode == WORD_EXCEPTION)
        refuse(r, "exceptions in the manner of Windows are not supported ('%.*s')", STR_ARG(word));
    return opcode;
}

static Ref read_marked_call(Reader *r, Tail tail) {
    lex_expect_word(&r->in, "call");
    return read_call(r, tail);
}

static bool is_cast(u32 op) { return op >= OP_TRUNC && op <= OP_SPACE_CAST; }

/* The arithmetic instructions and the casts. */
static Ref read_regular(Reader *r, Op op) {
    u32 flags = read_flags(r, op_allowed_flags(op));
    if (is_cast(op)) return read_cast(r, op, flags);
    Inst inst = {.op = op, .flags = (u16)flags};
    if (op_infos[op].operands == 2) return read_binary(r, inst, false);
    inst.type = read_type(r);
    inst.args[0] = read_value(r, inst.type);
    return ir_insert(&r->b, &inst);
}

Ref read_instruction(Reader *r) {
    u32 opcode = read_opcode(r);
    Inst fence = {.op = OP_FENCE, .type = TYPE_VOID};
    switch (opcode) {
    case OP_LOAD:
    case OP_STORE: return read_load_or_store(r, opcode);
    case OP_PTRADD: return read_element_address(r, read_address_flags(r));
    case OP_ALLOCA: return read_alloca(r);
    case OP_CALL: return read_call(r, TAIL_UNKNOWN);
    case WORD_TAIL: return read_marked_call(r, TAIL_ALLOWED);
    case WORD_MUST_TAIL: return read_marked_call(r, TAIL_REQUIRED);
    case WORD_NO_TAIL: return read_marked_call(r, TAIL_NEVER);
    case OP_ICMP:
    case OP_FCMP: return read_binary(r, read_predicate(r, opcode), false);
    case OP_SELECT: return read_select(r);
    case OP_PHI: return read_phi(r);
    case OP_EXTRACT: return read_extract(r);
    case OP_INSERT: return read_insert(r);
    case OP_EXTRACT_LANE:
    case OP_INSERT_LANE: return read_lane_access(r, opcode);
    case OP_SHUFFLE: return read_shuffle(r);
    case OP_ATOMIC_RMW:
    case OP_CMPXCHG: return read_atomic(r, opcode);
    case OP_FENCE:
        read_ordering(r, &fence.atomic);
        ir_insert(&r->b, &fence);
        return 0;
    case OP_BRANCH: read_branch(r); return 0;
    case OP_SWITCH: read_switch(r); return 0;
    case WORD_INDIRECT_BRANCH: read_indirect_branch(r); return 0;
    case OP_INVOKE: return read_invoke(r);
    case OP_LANDING_PAD: return read_landing_pad(r);
    case OP_RESUME: read_resume(r); return 0;
    case OP_RETURN: read_return(r); return 0;
    case OP_UNREACHABLE: ir_unreachable(&r->b); return 0;
    default: return read_regular(r, opcode);
    }
}

static Ref read_expression_operands(Reader *r, Inst inst) {
    if (is_cast(inst.op)) return read_cast(r, inst.op, inst.flags);
    switch (inst.op) {
    case OP_PTRADD: return read_element_address(r, inst.flags);
    case OP_SELECT: return read_select(r);
    case OP_EXTRACT_LANE:
    case OP_INSERT_LANE: return read_lane_access(r, inst.op);
    case OP_SHUFFLE: return read_shuffle(r);
    default: return read_binary(r, inst, true);
    }
}

/* Also those that only older releases of LLVM write, such as compares. */
Ref read_constant_expression(Reader *r) {
    Lexer *in = &r->in;
    const Keyword *row = lex_peek_keyword(in, opcodes);
    u32 op = row ? row->value : OP_NONE;
    if (lex_is_at_word(in, "getelementptr")) op = OP_PTRADD;
    if (lex_is_at_word(in, "icmp")) op = OP_ICMP;
    bool compares = op == OP_ICMP || op == OP_FCMP, moves_lanes = op >= OP_EXTRACT_LANE && op <= OP_SHUFFLE;
    if (!(op >= OP_ADD && op <= OP_ASHR) && !is_cast(op) && op != OP_PTRADD && op != OP_SELECT && !compares &&
        !moves_lanes)
        return 0;
    lex_skip_word(in);
    Inst inst = compares ? read_predicate(r, op) : (Inst){.op = (u8)op};
    inst.flags |= op == OP_PTRADD ? read_address_flags(r) : read_flags(r, op_allowed_flags(op));
    lex_expect(in, '(');
    lex_enter(in);
    Ref value = read_expression_operands(r, inst);
    lex_leave(in);
    lex_expect(in, ')');
    r->annotated = 0;
    return value;
}
