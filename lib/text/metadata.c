/* Metadata is skipped, and only its place noted. At the end, the nodes that matter are read: TBAA, branch weights and
 * loop hints. All are hints, so a node of a shape that is not understood says nothing. */
#include "text/reader.h"

#define NOT_UNDERSTOOD UINT32_MAX

/* After its `!`. */
static void skip_node(Lexer *in) {
    bool is_list = *in->at == '{';
    if (!is_list) lex_name(in);
    if (is_list || *in->at == '(') lex_skip_brackets(in);
}

/* The one module flag that changes meaning: in which registers RISC-V passes floats. The cursor is at a node. */
static OUT_OF_LINE void check_abi_flag(Reader *r) {
    static const char flag[] = "!{i32 1, !\"target-abi\", !";
    Lexer *in = &r->in;
    if (!lex_is_at(in, flag)) return;
    Cursor node = lex_save(in);
    in->at += strlen(flag);
    Str abi = lex_string(in);
    if (!str_equal(abi, STR("lp64d"))) refuse(r, "the ABI '%.*s' is not supported; use lp64d", STR_ARG(abi));
    lex_restore(in, node);
}

void read_metadata_definition(Reader *r) {
    Lexer *in = &r->in;
    bool is_numbered = char_is_digit(in->at[1]);
    Key key = lex_key(in, '!');
    lex_expect(in, '=');
    (void)lex_accept_word(in, "distinct");
    if (*in->at != '!') lex_unexpected(in, "a metadata node");
    if (in->at[1] == '{' && in->at[2] == 'i') check_abi_flag(r);
    if (is_numbered) entry_for(r, &r->nodes, key)->body = lex_save(in);
    const char *end = memchr(in->at, '\n', (size_t)(in->limit - in->at));
    if (end[-1] == '}' || end[-1] == ')') {
        lex_move_to(in, end);
    } else {
        in->at++;
        if (*in->at != '{') lex_name(in);
        if (*in->at != '{' && *in->at != '(') lex_unexpected(in, "a metadata node");
        lex_skip_brackets(in);
    }
}

static inline u32 alias_tag_for(Reader *r, Key key) {
    Node *node = entry_for(r, &r->nodes, key);
    if (LIKELY(node->alias_tag)) return node->alias_tag;
    node->alias_tag = r->module->alias_tags.count;
    vec_push(&r->module->arena, &r->module->alias_tags, (AliasTag){0});
    vec_push(&r->scratch, &r->tag_nodes, key);
    return node->alias_tag;
}

static OUT_OF_LINE void read_any_attachment(Reader *r) {
    Lexer *in = &r->in;
    if (r->function && lex_is_at(in, "!dbg !") && char_is_digit(in->at[6])) {
        in->at += strlen("!dbg !");
        attach_position(r, lex_bare_key(in));
        return;
    }
    bool is_tbaa = lex_accept_word(in, "!tbaa"), is_weights = !is_tbaa && lex_accept_word(in, "!prof");
    bool is_loop = !is_tbaa && !is_weights && lex_accept_word(in, "!llvm.loop");
    if (!is_tbaa && !is_weights && !is_loop) {
        if (*in->at != '!') lex_unexpected(in, "metadata");
        in->at++;
        lex_name(in);
    }
    if (*in->at != '!') lex_unexpected(in, "a metadata node");
    in->at++;
    if (!r->annotated || (!is_tbaa && !is_weights && !is_loop) || !char_is_digit(*in->at)) {
        skip_node(in);
        return;
    }
    Key key = lex_bare_key(in);
    Inst *inst = ir_inst(&r->work, r->annotated);
    bool chooses = inst->op == OP_BRANCH || inst->op == OP_SELECT;
    if (is_tbaa && !chooses && inst->op != OP_JUMP) inst->alias_tag = alias_tag_for(r, key);
    Waiting waiting = {ir_own_symbol(&r->work)->body, r->annotated, key};
    if (is_weights && chooses) vec_push(&r->scratch, &r->weighted, waiting);
    if (is_loop && (inst->op == OP_JUMP || inst->op == OP_BRANCH)) vec_push(&r->scratch, &r->hinted, waiting);
}

void read_attachment(Reader *r) {
    Lexer *in = &r->in;
    Op op = r->annotated ? ir_op(&r->work, r->annotated) : OP_NONE;
    if (!lex_is_at(in, "!tbaa !") || !char_is_digit(in->at[7]) || (op != OP_LOAD && op != OP_STORE)) {
        read_any_attachment(r);
        return;
    }
    in->at += strlen("!tbaa !");
    ir_inst(&r->work, r->annotated)->alias_tag = alias_tag_for(r, lex_bare_key(in));
}

/* Moves to the first operand of a plain node. */
static bool open_node(Reader *r, Key key) {
    Cursor body = entry_for(r, &r->nodes, key)->body;
    if (!body.at) return false;
    lex_restore(&r->in, body);
    return lex_accept(&r->in, '!') && lex_accept(&r->in, '{');
}

/* Each of these reads an operand of its kind, if one follows, with the comma after it. */
static bool accept_text(Lexer *in, Str *text) {
    if (!lex_is_at(in, "!\"")) return false;
    in->at++;
    *text = lex_string(in);
    lex_accept(in, ',');
    return true;
}

static bool accept_number(Lexer *in, u64 *number) {
    bool is_narrow = lex_accept_word(in, "i32");
    if (!is_narrow && !lex_accept_word(in, "i64")) return false;
    bool is_negative = lex_accept(in, '-');
    *number = lex_unsigned(in);
    if (is_negative) *number = -*number & low_mask(is_narrow ? 32 : 64);
    lex_accept(in, ',');
    return true;
}

static bool accept_node(Lexer *in, Key *key) {
    if (*in->at != '!' || !char_is_digit(in->at[1])) return false;
    *key = lex_key(in, '!');
    lex_accept(in, ',');
    return true;
}

static u32 alias_type_for(Reader *r, Key key);

/* Pushes a type and an offset for each member. */
static bool read_alias_members(Reader *r) {
    u64 previous = 0;
    for (Key key; accept_node(&r->in, &key);) {
        u64 offset = 0;
        accept_number(&r->in, &offset);
        u32 type = alias_type_for(r, key);
        if (type == NOT_UNDERSTOOD || offset < previous) return false;
        vec_push(&r->scratch, &r->words, type);
        vec_push(&r->scratch, &r->words, previous = offset);
    }
    return *r->in.at == '}';
}

/* A type is numbered after its members, so none contains itself. */
static u32 alias_type_for(Reader *r, Key key) {
    Node *node = entry_for(r, &r->nodes, key);
    if (node->alias_type) return node->alias_type;
    node->alias_type = NOT_UNDERSTOOD;
    if (r->in.depth == MAX_NESTING) return NOT_UNDERSTOOD;
    Module *module = r->module;
    Cursor resume = lex_save(&r->in);
    u32 base = r->words.count;
    Str name;
    lex_enter(&r->in);
    if (open_node(r, key) && accept_text(&r->in, &name) && read_alias_members(r)) {
        u32 count = (r->words.count - base) / 2;
        AliasMember *members = arena_array(&module->arena, AliasMember, count);
        for (u32 i = 0, at = base; i < count; i++, at += 2)
            members[i] = (AliasMember){(u32)r->words.items[at], r->words.items[at + 1]};
        r->nodes.items[key].alias_type = module->alias_types.count;
        vec_push(&module->arena, &module->alias_types,
                 (AliasType){arena_copy_str(&module->arena, name), members, count});
    }
    lex_leave(&r->in);
    r->words.count = base;
    lex_restore(&r->in, resume);
    return r->nodes.items[key].alias_type;
}

static AliasTag read_alias_tag(Reader *r, Key key) {
    Key base, access;
    AliasTag tag;
    if (!open_node(r, key) || !accept_node(&r->in, &base) || !accept_node(&r->in, &access) ||
        !accept_number(&r->in, &tag.offset))
        return (AliasTag){0};
    tag.base = alias_type_for(r, base);
    tag.access = alias_type_for(r, access);
    return tag.base == NOT_UNDERSTOOD || tag.access == NOT_UNDERSTOOD ? (AliasTag){0} : tag;
}

static u32 read_likelihood(Reader *r, Key key) {
    Str kind;
    u64 taken, other;
    if (!open_node(r, key) || !accept_text(&r->in, &kind) || !str_equal(kind, STR("branch_weights"))) return 0;
    accept_text(&r->in, &kind); /* where they came from */
    if (!accept_number(&r->in, &taken) || !accept_number(&r->in, &other) || (taken | other) - 1 >= UINT32_MAX) return 0;
    u64 likelihood = taken * CERTAIN / (taken + other);
    return (u32)MIN(MAX(likelihood, 1U), CERTAIN - 1U);
}

/* From the first operand of a node such as `!{!"llvm.loop.vectorize.enable", i1 true}`. */
static u32 read_loop_hint(Lexer *in) {
    Str name;
    u64 width;
    if (lex_is_at(in, "!\"llvm.loop.mustprogress") || !accept_text(in, &name)) return 0;
    if (str_equal(name, STR("llvm.loop.vectorize.enable")))
        return lex_accept_word(in, "i1") && lex_accept_word(in, "true") ? HINT_VECTORIZE : HINT_NO_VECTORIZE;
    if (str_equal(name, STR("llvm.loop.vectorize.width")) && accept_number(in, &width))
        return width == 1 ? HINT_NO_VECTORIZE : width ? HINT_VECTORIZE : 0;
    if (str_equal(name, STR("llvm.loop.isvectorized"))) return HINT_NO_VECTORIZE;
    return str_equal(name, STR("llvm.loop.unroll.disable")) ? HINT_NO_UNROLL : 0;
}

static u32 read_loop_hints(Reader *r, Key loop) {
    Lexer *in = &r->in;
    u32 hints = 0;
    if (!open_node(r, loop)) return 0;
    for (;;) {
        Key key;
        bool is_inline = lex_is_at(in, "!{");
        if (!is_inline && !accept_node(in, &key)) return hints;
        Cursor resume = lex_save(in);
        if (is_inline ? lex_accept(in, '!') && lex_accept(in, '{') : key != loop && open_node(r, key))
            hints |= read_loop_hint(in);
        lex_restore(in, resume);
        if (!is_inline) continue;
        in->at++;
        lex_skip_brackets(in);
        lex_accept(in, ',');
    }
}

void finish_metadata(Reader *r) {
    vec_each (key, &r->tag_nodes) {
        AliasTag tag = read_alias_tag(r, *key);
        r->module->alias_tags.items[r->nodes.items[*key].alias_tag] = tag;
    }
    vec_each (user, &r->weighted) ir_inst(user->fn, user->id)->likelihood = read_likelihood(r, user->key);
    vec_each (user, &r->hinted) ir_inst(user->fn, user->id)->loop_hints = (u8)read_loop_hints(r, user->key);
}
