/* Reads `invoke`, `landingpad` and `resume`. */
#include "ir/exceptions.h"
#include "text/reader.h"

static Block read_label_after(Reader *r, bool has_word, const char *wanted) {
    if (!has_word) lex_unexpected(&r->in, wanted);
    lex_expect_word(&r->in, "label");
    return read_block_name(r);
}

Ref read_invoke(Reader *r) {
    Function *fn = &r->work;
    Ref first = fn->insts.count, result = read_call(r, TAIL_UNKNOWN), call = ir_terminator(fn, r->b.block);
    if (call < first || ir_op(fn, call) != OP_CALL) refuse(r, "only a function can be invoked");
    Block normal = read_label_after(r, lex_accept_word(&r->in, "to"), "'to'");
    ir_invoke(&r->b, call, normal, read_label_after(r, lex_accept_word(&r->in, "unwind"), "'unwind'"));
    return result;
}

static Type read_exception_type(Reader *r) {
    Type type = read_type(r);
    if (type != type_struct(r->types, (Type[]){TYPE_PTR, TYPE_I32}, 2, false))
        refuse(r, "an exception must have the type { ptr, i32 }, not %s", spelled(r, type));
    return type;
}

static void read_filter(Reader *r, U32Vec *clauses) {
    Function *fn = &r->work;
    Type type = read_type(r);
    TypeInfo list = *info_of_type(r, type);
    if (list.kind != KIND_ARRAY || list.element != TYPE_PTR || list.count > UINT16_MAX)
        reject(r, "a filter is an array of at most 65535 pointers");
    vec_push(&r->scratch, clauses, ir_const(fn, TYPE_I32, list.count));
    bool is_listed = !lex_accept_word(&r->in, "zeroinitializer") && (list.count || !lex_accept_word(&r->in, "undef"));
    if (is_listed) open_members(r, type);
    for (u64 i = 0; i < list.count; i++)
        vec_push(&r->scratch, clauses,
                 is_listed ? read_value(r, read_member_type(r, type, i).type) : ir_const(fn, TYPE_PTR, 0));
    if (is_listed) close_members(r, type);
}

Ref read_landing_pad(Reader *r) {
    Lexer *in = &r->in;
    read_exception_type(r);
    bool is_cleanup = lex_accept_word(in, "cleanup");
    U32Vec clauses = {0};
    for (;;) {
        if (lex_accept_word(in, "catch"))
            vec_push(&r->scratch, &clauses, read_typed_value(r));
        else if (lex_accept_word(in, "filter"))
            read_filter(r, &clauses);
        else
            break;
    }
    Ref pad = ir_new_landing_pad(&r->b, (Refs){clauses.items, clauses.count}, is_cleanup);
    return build_pair(r, pad, ir_new_selector(&r->b, pad));
}

void read_resume(Reader *r) {
    Ref pair = read_value(r, read_exception_type(r));
    Ref exception = ir_extract(&r->b, pair, 0), selector = ir_extract(&r->b, pair, 1);
    ir_insert(&r->b, &(Inst){.op = OP_RESUME, .type = TYPE_VOID, .args = {exception, selector}});
    ir_unreachable(&r->b);
}
