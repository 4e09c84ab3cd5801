/* Reads calls: of functions, of intrinsics and of inline assembly. */
#include "text/reader.h"

/* The type of a variadic callee, which says how many arguments are fixed. */
static void read_callee_type(Reader *r, Signature *signature) {
    Lexer *in = &r->in;
    lex_expect(in, '(');
    while (*in->at != ')' && !signature->variadic) {
        if (signature->fixed) lex_expect(in, ',');
        signature->variadic = lex_accept_word(in, "...");
        if (signature->variadic) break;
        if (!lex_accept_word(in, "metadata")) read_type(r);
        signature->fixed++;
    }
    lex_expect(in, ')');
}

/* Pushes them on the stacks of ids and of parameters. */
static void read_arguments(Reader *r, Call *call) {
    Lexer *in = &r->in;
    u32 base = r->ids.count;
    vec_reserve(&r->scratch, &r->ids, 1);
    lex_expect(in, '(');
    while (*in->at != ')') {
        if (r->params.count) lex_expect(in, ',');
        if (lex_is_at_word(in, "...")) refuse(r, "a musttail call that passes on variadic arguments is not supported");
        Param param = {.type = read_type(r)};
        read_param_attributes(r, &param);
        vec_push(&r->scratch, &r->params, param);
        vec_push(&r->scratch, &r->ids, read_value(r, param.type));
    }
    call->args = r->ids.items + base;
    call->params = r->params.items;
    call->count = r->params.count;
    r->ids.count = base;
    r->params.count = 0;
}

/* From the closing bracket of the arguments on. `call` is 0 if the attributes do not matter. */
static void read_call_tail(Reader *r, Ref call) {
    Lexer *in = &r->in;
    u32 line = in->line;
    lex_expect(in, ')');
    Attributes attributes = {0};
    Waiting user = {ir_own_symbol(&r->work)->body, call, 0};
    while (in->line == line && read_function_attribute(r, &attributes, user)) continue;
    if (call) ir_inst(&r->work, call)->flags |= attributes.flags & FN_CALL_FLAGS;
    if (*in->at != '[') return;
    if (call) lex_fail(in, STATUS_UNSUPPORTED, "operand bundles are not supported");
    lex_skip_brackets(in);
}

static void skip_arguments(Reader *r) {
    Lexer *in = &r->in;
    if (*in->at != '(') lex_missing(in, '(');
    const char *end = in->at + 1;
    while (*end != ')' && *end != '(' && *end != '"' && *end != ';' && *end != '\n') end++;
    if (*end == ')') {
        in->at = end;
        return;
    }
    lex_skip(in, 1);
    while (*in->at != ')') lex_skip_brackets(in);
}

static Ref read_intrinsic_call(Reader *r, Call *call) {
    Lexer *in = &r->in;
    /* Half of all calls in Clang's output are these markers, which do not need their names hashed. */
    bool is_marker = lex_accept_word(in, "@llvm.lifetime.start.p0") || lex_accept_word(in, "@llvm.lifetime.end.p0");
    in->at += !is_marker;
    Str name = is_marker ? (Str){0} : lex_name(in);
    bool is_nvvm = is_nvvm_name(name);
    const Intrinsic *intrinsic = is_marker || is_nvvm ? NULL : find_intrinsic(r, name);
    Ref result = 0;
    if (intrinsic || is_nvvm) {
        read_arguments(r, call);
        result = is_nvvm ? build_nvvm_intrinsic(r, name, call) : build_intrinsic(r, intrinsic, call);
    } else {
        skip_arguments(r);
        if (call->type != TYPE_VOID) result = ir_undef(&r->work, call->type);
    }
    read_call_tail(r, 0);
    return result;
}

static Ref read_assembly_call(Reader *r, Call *call) {
    Lexer *in = &r->in;
    while (char_is_lower(*in->at)) lex_skip_word(in); /* sideeffect and its like */
    Str text = lex_string(in);
    lex_expect(in, ',');
    Str constraints = lex_string(in);
    read_arguments(r, call);
    Ref result = build_assembly(r, text, constraints, call);
    read_call_tail(r, 0);
    return result;
}

Ref read_call(Reader *r, Tail tail) {
    Lexer *in = &r->in;
    Function *fn = &r->work;
    Call call = {0};
    Signature signature = {0};
    if (!is_at_type(r)) {
        u32 ignored = 0;
        call.flags = read_flags(r, FAST_MATH_FLAGS);
        signature.convention = read_convention(r, &ignored);
        read_param_attributes(r, &signature.result);
        settle_param(&signature.result);
        if (read_address_space(r)) refuse(r, "a function must be in address space 0");
    }
    call.type = signature.result.type = read_type(r);
    bool has_type = *in->at == '(';
    if (has_type) read_callee_type(r, &signature);
    if (lex_is_at(in, "@llvm.")) return read_intrinsic_call(r, &call);
    if (lex_accept_word(in, "asm")) return read_assembly_call(r, &call);

    Ref callee = read_value(r, TYPE_PTR);
    read_arguments(r, &call);
    if (has_type && (signature.variadic ? call.count < signature.fixed : call.count != signature.fixed))
        reject(r, "the call has %u arguments, but the callee's type has %u parameters", call.count, signature.fixed);
    for (u32 i = 0; i < call.count; i++) settle_param(&r->params.items[i]);
    signature.params = call.params;
    signature.count = call.count;
    Ref ref = ir_call(&r->b, ir_intern_signature(r->module, signature), callee, call.args);
    Inst *inst = ir_inst(fn, ref);
    inst->tail = tail;
    if (ir_op(fn, callee) == OP_SYMBOL) {
        SymbolId symbol = ir_inst(fn, callee)->symbol;
        if (ir_symbol(r->module, symbol)->signature != inst->signature)
            vec_push(&r->scratch, &r->unlike_calls,
                     (UnlikeCall){ir_own_symbol(fn)->body, ref, symbol, inst->signature});
    }
    read_call_tail(r, ref);
    return call.type == TYPE_VOID ? 0 : ref;
}

/* Says whether that changed anything. */
static bool inherit_abi(Param *param, Param declared) {
    if (param->flags & PARAM_ABI_FLAGS || !(declared.flags & PARAM_ABI_FLAGS)) return false;
    *param = declared;
    return true;
}

/* As in LLVM, a direct call has the ABI attributes of its callee even if it does not repeat them. */
void finish_calls(Reader *r) {
    vec_each (call, &r->unlike_calls) {
        const Symbol *callee = ir_symbol(r->module, call->callee);
        if (callee->kind != SYMBOL_FUNCTION || callee->signature == call->signature) continue;
        Signature own = *ir_signature(r->module, call->signature),
                  declared = *ir_signature(r->module, callee->signature);
        bool matches =
            own.fixed == declared.fixed && own.variadic == declared.variadic && own.result.type == declared.result.type;
        for (u32 i = 0; matches && i < own.fixed; i++) matches = own.params[i].type == declared.params[i].type;
        if (!matches) continue;
        vec_reserve(&r->scratch, &r->params, own.count);
        bool changed = inherit_abi(&own.result, declared.result);
        for (u32 i = 0; i < own.count; i++) {
            r->params.items[i] = own.params[i];
            if (i < own.fixed) changed |= inherit_abi(&r->params.items[i], declared.params[i]);
        }
        own.params = r->params.items;
        if (changed) ir_inst(call->fn, call->ref)->signature = ir_intern_signature(r->module, own);
    }
}
