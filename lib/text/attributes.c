/* Reads attributes and calling conventions. Hints that nothing here uses are skipped; what would change the meaning or
 * the ABI is honoured or refused. */
#include "text/reader.h"

/* Beside a table's flags. */
enum { SKIPPED = 0, SPECIAL = 1 << 30, REFUSED = SPECIAL + 1, MAX_ALIGN_LOG2 = 32, STACK_ALIGN = 16 };

/* clang-format off */
static const Keyword param_attributes[] = {
    {"nonnull", PARAM_NON_NULL}, {"align", SPECIAL}, {"signext", PARAM_SEXT}, {"zeroext", PARAM_ZEXT},
    {"dereferenceable", SKIPPED}, {"captures", SPECIAL}, {"readonly", PARAM_READ_ONLY}, {"noalias", PARAM_NOALIAS},
    {"byval", PARAM_BYVAL}, {"sret", PARAM_SRET}, {"range", SKIPPED}, {"writeonly", SKIPPED}, {"noundef", SKIPPED},
    {"readnone", PARAM_READ_ONLY}, {"nocapture", PARAM_NO_CAPTURE}, {"nest", PARAM_NEST}, {"noext", PARAM_NOEXT},
    {"elementtype", SPECIAL}, {"dereferenceable_or_null", SKIPPED}, {"initializes", SKIPPED}, {"writable", SKIPPED},
    {"dead_on_unwind", SKIPPED}, {"dead_on_return", SKIPPED}, {"returned", SKIPPED}, {"immarg", SKIPPED},
    {"nofpclass", SKIPPED}, {"nofree", SKIPPED}, {"allocalign", SKIPPED}, {"allocptr", SKIPPED},
    {"alignstack", SPECIAL}, {"inreg", REFUSED}, {"byref", REFUSED}, {"inalloca", REFUSED}, {"preallocated", REFUSED},
    {"swiftself", REFUSED}, {"swiftasync", REFUSED}, {"swifterror", REFUSED},
};

static const Keyword function_attributes[] = {
    {"nounwind", FN_NO_UNWIND}, {"willreturn", FN_WILL_RETURN}, {"memory", SPECIAL}, {"noreturn", FN_NO_RETURN},
    {"noinline", FN_NO_INLINE}, {"alwaysinline", FN_ALWAYS_INLINE}, {"inlinehint", FN_INLINE_HINT}, {"cold", FN_COLD},
    {"optnone", FN_NO_OPTIMIZE}, {"optsize", FN_SMALL}, {"minsize", FN_SMALL}, {"mustprogress", FN_MUST_PROGRESS},
    {"returns_twice", FN_RETURNS_TWICE}, {"convergent", FN_CONVERGENT}, {"nobuiltin", FN_NO_BUILTIN},
    {"noredzone", FN_NO_RED_ZONE}, {"null_pointer_is_valid", FN_NULL_IS_VALID}, {"readonly", FN_NO_WRITE},
    {"readnone", FN_NO_READ | FN_NO_WRITE}, {"writeonly", FN_NO_READ}, {"argmemonly", FN_ARGUMENT_MEMORY},
    {"align", SPECIAL}, {"alignstack", SPECIAL}, {"naked", REFUSED}, {"presplitcoroutine", REFUSED},
    {"safestack", REFUSED}, {"shadowcallstack", REFUSED}, {"speculative_load_hardening", REFUSED},
    {"uwtable", SKIPPED}, {"nofree", SKIPPED}, {"nosync", SKIPPED}, {"norecurse", SKIPPED}, {"nocallback", SKIPPED},
    {"speculatable", SKIPPED}, {"allocsize", SKIPPED}, {"allockind", SKIPPED}, {"vscale_range", SKIPPED},
    {"hot", SKIPPED}, {"builtin", SKIPPED}, {"nomerge", SKIPPED}, {"noduplicate", SKIPPED}, {"nonlazybind", SKIPPED},
    {"ssp", SKIPPED}, {"sspstrong", SKIPPED}, {"sspreq", SKIPPED}, {"strictfp", SKIPPED}, {"noprofile", SKIPPED},
    {"noimplicitfloat", SKIPPED}, {"nocf_check", SKIPPED}, {"optdebug", SKIPPED}, {"nocreateundeforpoison", SKIPPED},
    {"inaccessiblememonly", SKIPPED},
};

/* The vector conventions follow from a function's parameters. */
static const Keyword conventions[] = {
    {"fastcc", CONVENTION_FAST}, {"coldcc", CONVENTION_COLD}, {"ccc", CONVENTION_C}, {"x86_64_sysvcc", CONVENTION_C},
    {"aarch64_sve_vector_pcs", CONVENTION_VECTOR}, {"riscv_vector_cc", CONVENTION_VECTOR}, {"ptx_device", CONVENTION_C},
    {"ptx_kernel", SPECIAL}, {"aarch64_vector_pcs", REFUSED}, {"spir_kernel", REFUSED}, {"spir_func", REFUSED},
    {"amdgpu_kernel", REFUSED}, {"cc", REFUSED},
};
/* clang-format on */

u8 read_alignment(Reader *r) {
    u64 bytes = lex_unsigned(&r->in);
    if (!is_power_of_two(bytes) || log2_floor(bytes) > MAX_ALIGN_LOG2)
        reject(r, "an alignment must be a power of two, at most 2^32");
    return (u8)log2_floor(bytes);
}

/* `align 8`, `align(8)` or, in a group, `align=8`. */
static u8 read_alignment_argument(Reader *r) {
    bool is_bracketed = lex_accept(&r->in, '(');
    if (!is_bracketed) lex_accept(&r->in, '=');
    u8 align_log2 = read_alignment(r);
    if (is_bracketed) lex_expect(&r->in, ')');
    return align_log2;
}

static void read_stack_alignment(Reader *r) {
    if ((u64)1 << read_alignment_argument(r) > STACK_ALIGN) refuse(r, "'alignstack' above 16 is not supported");
}

static _Noreturn void refuse_attribute(Reader *r, Str name) {
    lex_fail(&r->in, STATUS_UNSUPPORTED, "the attribute '%.*s' is not supported", STR_ARG(name));
}

static void read_pointee(Reader *r, Param *param) {
    lex_expect(&r->in, '(');
    param->pointee = read_type(r);
    lex_expect(&r->in, ')');
}

static void read_special_param_attribute(Reader *r, Param *param, const char *name, bool *has_alignment) {
    if (!strcmp(name, "align")) {
        param->align_log2 = read_alignment_argument(r);
        *has_alignment = true;
    } else if (!strcmp(name, "captures")) {
        if (lex_is_at(&r->in, "(none)")) param->flags |= PARAM_NO_CAPTURE;
        lex_skip_brackets(&r->in);
    } else if (!strcmp(name, "elementtype")) {
        read_pointee(r, param);
    } else if (read_alignment_argument(r) > 3) {
        param->flags |= PARAM_STACK_ALIGN_16;
    }
}

static void skip_string_attribute(Lexer *in) {
    lex_string(in);
    if (lex_accept(in, '=')) lex_string(in);
}

void read_param_attributes(Reader *r, Param *param) {
    Lexer *in = &r->in;
    bool has_alignment = false;
    (void)lex_accept_word(in, "noundef");
    while (*in->at == '"' || !is_at_type(r)) {
        if (*in->at == '"') {
            skip_string_attribute(in);
            continue;
        }
        const Keyword *row = lex_peek_keyword(in, param_attributes);
        if (!row) break;
        if (row->value == REFUSED) refuse_attribute(r, str_from(row->name));
        lex_skip_word(in);
        if (row->value == SPECIAL) {
            read_special_param_attribute(r, param, row->name, &has_alignment);
            continue;
        }
        param->flags |= row->value;
        if (row->value & (PARAM_BYVAL | PARAM_SRET)) read_pointee(r, param);
        if (*in->at == '(') lex_skip_brackets(in);
    }
    if (param->pointee && !has_alignment) param->align_log2 = (u8)log2_floor(info_of_type(r, param->pointee)->align);
}

void settle_param(Param *param) {
    if (!(param->flags & (PARAM_BYVAL | PARAM_SRET))) param->pointee = param->align_log2 = 0;
}

Convention read_convention(Reader *r, u32 *flags) {
    Lexer *in = &r->in;
    if (is_at_type(r)) return CONVENTION_C;
    const Keyword *row = lex_peek_keyword(in, conventions);
    Str word = lex_peek_word(in);
    if (row ? row->value == REFUSED : word.length > 2 && memcmp(word.data + word.length - 2, "cc", 2) == 0)
        lex_fail(in, STATUS_UNSUPPORTED, "the calling convention '%.*s' is not supported", STR_ARG(word));
    if (!row) return CONVENTION_C;
    lex_skip_word(in);
    if (row->value != SPECIAL) return row->value;
    *flags |= FN_KERNEL;
    return CONVENTION_C;
}

/* `memory(read, argmem: readwrite)`: what holds elsewhere, then exceptions. */
static u32 read_memory_effects(Lexer *in) {
    enum { READ = 1, WRITE = 2 };
    static const Keyword accesses[] = {{"none", 0}, {"read", READ}, {"write", WRITE}, {"readwrite", READ | WRITE}};
    u32 anywhere = 0, outside_arguments = 0;
    lex_expect(in, '(');
    do {
        bool is_arguments = lex_is_at_word(in, "argmem");
        if (!lex_peek_keyword(in, accesses)) {
            lex_name(in);
            lex_expect(in, ':');
        }
        u32 access = lex_keyword(in, accesses, "a kind of memory access");
        anywhere |= access;
        if (!is_arguments) outside_arguments |= access;
    } while (lex_accept(in, ','));
    lex_expect(in, ')');
    return (anywhere & READ ? 0 : FN_NO_READ) | (anywhere & WRITE ? 0 : FN_NO_WRITE) |
           (anywhere && !outside_arguments ? FN_ARGUMENT_MEMORY : 0);
}

static void read_string_attribute(Reader *r, Attributes *attributes) {
    Str name = lex_string(&r->in), value = lex_accept(&r->in, '=') ? lex_string(&r->in) : STR("");
    if (str_equal(name, STR("target-cpu"))) attributes->cpu.cpu = value;
    if (str_equal(name, STR("target-features"))) attributes->cpu.features = value;
    if (str_starts_with(name, STR("no-builtin"))) attributes->flags |= FN_NO_BUILTIN;
    if (str_equal(name, STR("frame-pointer")) && !str_equal(value, STR("none"))) attributes->flags |= FN_FRAME_POINTER;
    if (str_equal(name, STR("interrupt")) || str_equal(name, STR("split-stack")) ||
        str_equal(name, STR("no_caller_saved_registers")) || str_starts_with(name, STR("aarch64_pstate_sm_")) ||
        (str_equal(name, STR("use-soft-float")) && str_equal(value, STR("true"))))
        refuse(r, "the attribute \"%.*s\" is not supported", STR_ARG(name));
}

bool read_function_attribute(Reader *r, Attributes *attributes, Waiting user) {
    Lexer *in = &r->in;
    if (*in->at == '#' && char_is_digit(in->at[1])) {
        user.key = lex_key(in, '#');
        if (user.id) vec_push(&r->scratch, &r->attribute_users, user);
        return true;
    }
    if (*in->at == '"') {
        read_string_attribute(r, attributes);
        return true;
    }
    const Keyword *row = lex_peek_keyword(in, function_attributes);
    if (!row) return false;
    if (row->value == REFUSED) refuse_attribute(r, str_from(row->name));
    lex_skip_word(in);
    if (row->value != SPECIAL) {
        attributes->flags |= row->value;
        if (*in->at == '(') lex_skip_brackets(in);
    } else if (!strcmp(row->name, "memory")) {
        attributes->flags |= read_memory_effects(in);
    } else if (!strcmp(row->name, "align")) {
        attributes->align_log2 = read_alignment_argument(r);
    } else {
        read_stack_alignment(r);
    }
    return true;
}

void read_attribute_group(Reader *r) {
    Lexer *in = &r->in;
    Key key = lex_key(in, '#');
    Attributes group = *entry_for(r, &r->groups, key);
    lex_expect(in, '=');
    lex_expect(in, '{');
    while (!lex_accept(in, '}')) {
        if (read_function_attribute(r, &group, (Waiting){0})) continue;
        if (!char_is_lower(*in->at)) lex_unexpected(in, "an attribute");
        lex_skip_word(in); /* each release of LLVM has new hints */
        if (*in->at == '(') lex_skip_brackets(in);
    }
    group.is_defined = true;
    r->groups.items[key] = group;
}

void apply_attributes(Reader *r, Symbol *function, const Attributes *attributes) {
    function->flags |= attributes->flags;
    function->align_log2 = MAX(function->align_log2, attributes->align_log2);
    CpuName cpu = r->module->cpus.items[function->cpu];
    if (attributes->cpu.cpu.length) cpu.cpu = attributes->cpu.cpu;
    if (attributes->cpu.features.length) cpu.features = attributes->cpu.features;
    if (function->defined) function->cpu = ir_intern_cpu(r->module, cpu);
}

void finish_attributes(Reader *r) {
    vec_each (user, &r->attribute_users) {
        /* LLVM lets a group be missing, but here that nearly always means that the end of the file is. */
        const Attributes *group = entry_for(r, &r->groups, user->key);
        if (!group->is_defined) {
            r->b.loc = user->fn ? ir_inst(user->fn, user->id)->loc : ir_symbol(r->module, user->id)->loc;
            reject(r, "the attribute group #%.*s is not defined; is the file truncated?",
                   STR_ARG(lex_key_text(&r->in, user->key)));
        }
        if (user->fn) {
            ir_inst(user->fn, user->id)->flags |= group->flags & FN_CALL_FLAGS;
        } else {
            apply_attributes(r, ir_symbol(r->module, user->id), group);
        }
    }
}
