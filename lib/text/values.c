/* Reads the operands of instructions: local names, which may be defined later, and constants. */
#include "text/reader.h"

static Local *local_for(Reader *r, Key key) { return entry_for(r, &r->locals, key); }
static bool is_known(const Reader *r, const Local *local) { return local->owner == r->work.symbol; }

static inline void note_early_use(Reader *r, Key key, u32 id, bool is_block) {
    r->locals.items[key] = (Local){r->work.symbol, id, is_block, false};
    vec_push(&r->scratch, &r->early_uses, (EarlyUse){key, r->b.loc});
}

static COLD _Noreturn void reject_local(Reader *r, Key key, const char *fault) {
    reject(r, "%%%.*s %s", STR_ARG(lex_key_text(&r->in, key)), fault);
}

static COLD _Noreturn void reject_type(Reader *r, Key key, Type actual, Type used) {
    reject(r, "%%%.*s has the type %s, but is used as %s", STR_ARG(lex_key_text(&r->in, key)), spelled(r, actual),
           spelled(r, used));
}

static OUT_OF_LINE Ref use_unusual_local(Reader *r, Key key, Type type) {
    Local *local = local_for(r, key);
    /* A value that is yet to come has a stand-in, which will forward to it. */
    if (!is_known(r, local)) note_early_use(r, key, ir_new_inst(&r->work, &(Inst){.type = type}), false);
    if (local->is_block) reject_local(r, key, "is a block, but is used as a value");
    if (ir_type(&r->work, local->id) != type) reject_type(r, key, ir_type(&r->work, local->id), type);
    return local->id;
}

Ref read_local(Reader *r, Type type) {
    Key key = lex_key(&r->in, '%');
    if (UNLIKELY(key >= r->locals.count)) return use_unusual_local(r, key, type);
    Local local = r->locals.items[key];
    bool is_usual = is_known(r, &local) && !local.is_block && ir_type(&r->work, local.id) == type;
    return is_usual ? local.id : use_unusual_local(r, key, type);
}

Block read_block_name(Reader *r) {
    Key key = lex_key(&r->in, '%');
    Local *local = local_for(r, key);
    if (!is_known(r, local)) note_early_use(r, key, ir_new_block(&r->work), true);
    if (!local->is_block) reject_local(r, key, "is a value, but is used as a block");
    return local->id;
}

static inline Local *start_definition(Reader *r, Key key, bool is_block) {
    Local *local = local_for(r, key);
    if (key % 2 == 0) r->next_number = key / 2 + 1;
    if (!is_known(r, local)) return local;
    if (local->is_defined) reject_local(r, key, "is defined twice");
    if (local->is_block != is_block) reject_local(r, key, "is used both as a value and as a block");
    return local;
}

void define_value(Reader *r, Key key, Ref value) {
    Function *fn = &r->work;
    Local *local = start_definition(r, key, false);
    if (is_known(r, local)) {
        if (ir_type(fn, local->id) != ir_type(fn, value))
            reject_type(r, key, ir_type(fn, value), ir_type(fn, local->id));
        ir_replace(fn, local->id, value);
    }
    *local = (Local){fn->symbol, value, false, true};
}

void define_block(Reader *r, Key key, Block block) {
    Local *local = start_definition(r, key, true);
    if (!block) block = is_known(r, local) ? local->id : ir_new_block(&r->work);
    *local = (Local){r->work.symbol, block, true, true};
    ir_build_at_end(&r->b, block);
}

void check_early_uses(Reader *r) {
    vec_each (use, &r->early_uses) {
        if (r->locals.items[use->key].is_defined) continue;
        r->b.loc = use->loc;
        reject_local(r, use->key, "is not defined");
    }
    r->early_uses.count = 0;
}

u32 block_number(Reader *r, SymbolId function, Key block) {
    u32 number = map_get(&r->block_numbers, map_pair(function, block));
    if (number) return number;
    number = ++*map_slot(&r->scratch, &r->block_numbers, map_pair(function, UINT32_MAX));
    map_put(&r->scratch, &r->block_numbers, map_pair(function, block), number);
    return number;
}

u32 read_block_address(Reader *r) {
    Lexer *in = &r->in;
    lex_expect(in, '(');
    SymbolId function = use_symbol(r, read_symbol_name(r), TYPE_PTR);
    lex_expect(in, ',');
    Key block = lex_key(in, '%');
    lex_expect(in, ')');
    return block_number(r, function, block);
}

void open_members(Reader *r, Type type) {
    const TypeInfo *info = info_of_type(r, type);
    if (info->kind == KIND_VECTOR && info->scalable) lex_unexpected(&r->in, "a splat");
    lex_enter(&r->in);
    if (info->kind == KIND_VECTOR || info->packed) lex_expect(&r->in, '<');
    if (info->kind != KIND_VECTOR) lex_expect(&r->in, info->kind == KIND_ARRAY ? '[' : '{');
}

Field read_member_type(Reader *r, Type type, u64 index) {
    Lexer *in = &r->in;
    if (index && !lex_accept(in, ',')) lex_unexpected(in, "',' and the next member that the type has");
    Type written = read_type(r);
    Field member = type_member(info_of_type(r, type), index);
    if (written != member.type)
        lex_fail(in, STATUS_INVALID, "the member must have the type %s, not %s", spelled(r, member.type),
                 spelled(r, written));
    return member;
}

void close_members(Reader *r, Type type) {
    const TypeInfo *info = info_of_type(r, type);
    if (info->kind != KIND_VECTOR) lex_expect(&r->in, info->kind == KIND_ARRAY ? ']' : '}');
    if (info->kind == KIND_VECTOR || info->packed) lex_expect(&r->in, '>');
    lex_leave(&r->in);
}

Str read_string_of_type(Reader *r, Type type) {
    r->in.at++;
    Str text = lex_string(&r->in);
    const TypeInfo *info = info_of_type(r, type);
    if (info->kind != KIND_ARRAY || info->element != TYPE_I8 || info->count != text.length)
        reject(r, "a string of %zu bytes cannot have the type %s", text.length, spelled(r, type));
    return text;
}

static Ref read_aggregate(Reader *r, Type type) {
    Ref value = ir_poison(&r->work, type);
    if (lex_is_at(&r->in, "c\"")) {
        Str text = read_string_of_type(r, type);
        for (u32 i = 0; i < text.length; i++)
            value = ir_insert_member(&r->b, value, ir_const(&r->work, TYPE_I8, (u8)text.data[i]), i);
        return value;
    }
    open_members(r, type);
    for (u32 i = 0; i < info_of_type(r, type)->count; i++)
        value = ir_insert_member(&r->b, value, read_value(r, read_member_type(r, type, i).type), i);
    close_members(r, type);
    return value;
}

/* Pushes room for one scalar on the stack of words. */
static u64 *push_words(Reader *r, Type scalar) {
    u32 count = ir_lane_words(info_of_type(r, scalar));
    vec_reserve(&r->scratch, &r->words, count + 1);
    r->words.count += count;
    return r->words.items + r->words.count - count;
}

/* Lanes that are not literals are inserted afterwards. */
static Ref read_vector(Reader *r, Type type) {
    u32 first_word = r->words.count, first_late = r->ids.count;
    open_members(r, type);
    for (u32 lane = 0; lane < info_of_type(r, type)->count; lane++) {
        Type element = read_member_type(r, type, lane).type;
        if (read_literal(r, element, push_words(r, element))) continue;
        vec_push(&r->scratch, &r->ids, read_value(r, element));
        vec_push(&r->scratch, &r->ids, lane);
    }
    close_members(r, type);
    Ref value = ir_const_words(&r->work, type, r->words.items + first_word);
    for (u32 i = first_late; i < r->ids.count; i += 2)
        value = ir_ternary(&r->b, OP_INSERT_LANE, value, r->ids.items[i],
                           ir_const(&r->work, TYPE_I64, r->ids.items[i + 1]));
    r->words.count = first_word;
    r->ids.count = first_late;
    return value;
}

static Ref read_splat(Reader *r, Type type) {
    u32 base = r->words.count;
    lex_expect(&r->in, '(');
    lex_enter(&r->in);
    Type element = read_member_type(r, type, 0).type;
    Ref value;
    if (read_literal(r, element, push_words(r, element))) {
        const TypeInfo *info = info_of_type(r, type);
        for (u32 lane = 1; lane < info->count && !info->scalable; lane++) {
            u64 *copy = push_words(r, element);
            memcpy(copy, r->words.items + base, ir_lane_words(info) * sizeof *copy);
        }
        value = ir_const_words(&r->work, type, r->words.items + base);
    } else {
        value = ir_cast(&r->b, OP_SPLAT, read_value(r, element), type);
    }
    lex_leave(&r->in);
    lex_expect(&r->in, ')');
    r->words.count = base;
    return value;
}

static Ref read_symbol_address(Reader *r, Type type) {
    SymbolId symbol = use_symbol(r, read_symbol_name(r), type);
    if (!ir_symbol(r->module, symbol)->tls) return ir_symbol_address(&r->work, symbol);
    return ir_insert(&r->b, &(Inst){.op = OP_TLS_ADDRESS, .type = type, .symbol = symbol});
}

static Ref read_any_constant(Reader *r, Type type) {
    Lexer *in = &r->in;
    Function *fn = &r->work;
    TypeKind kind = info_of_type(r, type)->kind;
    if (kind == KIND_VOID) lex_fail(in, STATUS_INVALID, "a value cannot have the type void");
    if (*in->at == '@') return read_symbol_address(r, type);
    if (lex_accept_word(in, "poison")) return ir_poison(fn, type);
    if (lex_accept_word(in, "undef")) return ir_undef(fn, type);
    if (kind < KIND_VECTOR) {
        u32 base = r->words.count;
        u64 *words = push_words(r, type);
        r->words.count = base;
        if (read_literal(r, type, words)) return ir_const_words(fn, type, words);
    }
    if (lex_accept_word(in, "zeroinitializer")) return ir_const(fn, type, 0);
    if (kind > KIND_VECTOR) return read_aggregate(r, type);
    if (kind == KIND_VECTOR && *in->at == '<') return read_vector(r, type);
    if (kind == KIND_VECTOR && lex_accept_word(in, "splat")) return read_splat(r, type);
    if (lex_accept_word(in, "dso_local_equivalent") || lex_accept_word(in, "no_cfi"))
        return read_symbol_address(r, type);
    Ref value =
        lex_accept_word(in, "blockaddress") ? ir_block_address(fn, read_block_address(r)) : read_constant_expression(r);
    if (!value) lex_unexpected(in, "a value");
    if (ir_type(fn, value) != type)
        reject(r, "the constant has the type %s, but is used as %s", spelled(r, ir_type(fn, value)), spelled(r, type));
    return value;
}

Ref read_constant(Reader *r, Type type) {
    const char *end = r->in.at;
    u64 number = 0;
    for (; char_is_digit(*end); end++) number = 10 * number + (u64)(*end - '0');
    if (end == r->in.at || char_is_name(*end) || type < TYPE_I1 || type > TYPE_I64) return read_any_constant(r, type);
    lex_move_to(&r->in, end);
    return ir_const(&r->work, type, number);
}
