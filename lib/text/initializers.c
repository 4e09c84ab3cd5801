/* Reads the constants of global variables straight into bytes and addresses. */
#include "text/reader.h"

typedef enum Expression { EXPRESSION_OFFSET, EXPRESSION_CAST, EXPRESSION_ADD, EXPRESSION_SUB } Expression;

static const Keyword expressions[] = {
    {"getelementptr", EXPRESSION_OFFSET}, {"inttoptr", EXPRESSION_CAST}, {"ptrtoint", EXPRESSION_CAST},
    {"ptrtoaddr", EXPRESSION_CAST},       {"bitcast", EXPRESSION_CAST},  {"addrspacecast", EXPRESSION_CAST},
    {"trunc", EXPRESSION_CAST},           {"add", EXPRESSION_ADD},       {"sub", EXPRESSION_SUB},
};

static _Noreturn void refuse_expression(Reader *r) {
    lex_fail(&r->in, STATUS_UNSUPPORTED,
             "an initializer can only hold an address plus a constant, or the distance between two addresses");
}

static Address read_typed_address(Reader *r) { return read_address(r, read_type(r)); }

static Address read_offset(Reader *r) {
    Type type = read_type(r);
    lex_expect(&r->in, ',');
    Address address = read_typed_address(r);
    u32 base = r->subscripts.count;
    vec_reserve(&r->scratch, &r->subscripts, 1);
    while (lex_accept(&r->in, ',')) {
        (void)lex_accept_word(&r->in, "inrange");
        Type index_type = read_type(r);
        Address index = read_address(r, index_type);
        if (index.target || index.minus) refuse_expression(r);
        vec_push(&r->scratch, &r->subscripts,
                 (Subscript){0, sign_extend(index.addend, info_of_type(r, index_type)->bits)});
    }
    Size offset = ir_element_offset(r->module, r->b.loc, type, r->subscripts.items + base, r->subscripts.count - base);
    r->subscripts.count = base;
    if (offset.scaled) refuse_expression(r);
    address.addend += (u64)offset.fixed;
    return address;
}

static Address read_cast(Reader *r, Type type) {
    Type from = read_type(r);
    Address address = read_address(r, from);
    lex_expect_word(&r->in, "to");
    if (read_type(r) != type) lex_fail(&r->in, STATUS_INVALID, "the cast must give the type %s", spelled(r, type));
    u32 bits = info_of_type(r, from)->bits;
    if (!address.target && !address.minus) {
        address.addend &= low_mask(bits);
    } else if (bits < info_of_type(r, type)->bits) {
        refuse_expression(r);
    }
    return address;
}

static Address read_sum(Reader *r, bool subtracts) {
    Address x = read_typed_address(r);
    lex_expect(&r->in, ',');
    Address y = read_typed_address(r);
    if (subtracts) y = (Address){y.minus, y.target, -y.addend};
    if (x.target == y.minus) x.target = y.minus = 0;
    if (x.minus == y.target) x.minus = y.target = 0;
    if ((x.target && y.target) || (x.minus && y.minus)) refuse_expression(r);
    return (Address){x.target | y.target, x.minus | y.minus, x.addend + y.addend};
}

Address read_address(Reader *r, Type type) {
    Lexer *in = &r->in;
    const TypeInfo *info = info_of_type(r, type);
    if (info->kind == KIND_VOID || info->kind >= KIND_VECTOR || info->bits > 64) refuse_expression(r);
    Address address = {0};
    if (*in->at == '@' || lex_accept_word(in, "dso_local_equivalent") || lex_accept_word(in, "no_cfi"))
        return (Address){.target = use_symbol(r, read_symbol_name(r), type)};
    if (read_literal(r, type, &address.addend)) return address;
    if (lex_accept_word(in, "blockaddress")) return (Address){.addend = read_block_address(r)};
    if (lex_is_at_word(in, "xor") || lex_is_at_word(in, "mul")) refuse_expression(r);

    Expression expression = lex_keyword(in, expressions, "a constant");
    read_address_flags(r);
    read_flags(r, FLAG_NSW | FLAG_NUW);
    lex_expect(in, '(');
    lex_enter(in);
    switch (expression) {
    case EXPRESSION_OFFSET: address = read_offset(r); break;
    case EXPRESSION_CAST: address = read_cast(r, type); break;
    default: address = read_sum(r, expression == EXPRESSION_SUB);
    }
    lex_leave(in);
    lex_expect(in, ')');
    return address;
}

/* Zeros are never written, so the bytes end with the last thing that is not zero. */
static u8 *data_at(Reader *r, u64 offset, u64 size) {
    if (offset + size > INT32_MAX)
        lex_fail(&r->in, STATUS_UNSUPPORTED, "the initializer is too large: it passes 2 GiB");
    if (offset + size > r->data.size) buffer_fill(&r->data, 0, offset + size - r->data.size);
    return r->data.bytes + offset;
}

/* Puts a scalar's bits at bit `position` of an integer of `size` bytes. */
static void store_bits(Reader *r, u64 offset, u64 size, u64 position, const u64 *words, u32 bits) {
    bool big_endian = r->types->layout.big_endian;
    if (size * 8 == bits && bits <= 64) {
        if (words[0]) store_integer(data_at(r, offset, size), words[0], (u32)size, big_endian);
        return;
    }
    for (u32 word = 0; 64 * word < bits; word++)
        for (u64 rest = words[word]; rest; rest &= rest - 1) {
            u64 bit = position + 64 * (u64)word + trailing_zeros(rest);
            data_at(r, offset, size)[big_endian ? size - 1 - bit / 8 : bit / 8] |= (u8)(1 << bit % 8);
        }
}

/* Reads a scalar into `r->words`. One that needs a relocation is recorded at `offset`, and reads as zero. */
static const u64 *read_scalar(Reader *r, Initializer *out, Type type, u64 offset) {
    u32 bits = info_of_type(r, type)->bits;
    vec_reserve(&r->scratch, &r->words, bits / 64 + 1);
    u64 *words = r->words.items + r->words.count;
    if (read_literal(r, type, words)) return words;
    Address address = read_address(r, type);
    if (!address.target && !address.minus) {
        words[0] = address.addend & low_mask(bits);
        return words;
    }
    if (!address.target || bits < 8 || !is_power_of_two(bits)) refuse_expression(r);
    vec_push(&r->module->arena, &out->addresses,
             (DataAddress){offset, sign_extend(address.addend, bits), address.target, address.minus, (u8)(bits / 8)});
    return words;
}

/* Lanes lie side by side with no padding, lane 0 at the lowest address. */
static void read_vector(Reader *r, Initializer *out, Type type, u64 offset) {
    TypeInfo info = *info_of_type(r, type);
    u64 size = (u64)type_store_size(&info).fixed;
    bool is_splat = lex_accept_word(&r->in, "splat");
    is_splat ? lex_expect(&r->in, '(') : open_members(r, type);
    Cursor first = lex_save(&r->in);
    for (u64 lane = 0; lane < info.count; lane++) {
        if (is_splat) lex_restore(&r->in, first);
        read_member_type(r, type, is_splat ? 0 : lane);
        const u64 *words = read_scalar(r, out, info.element, offset + lane * info.bits / 8);
        if (info.bits % 8 == 0) {
            store_bits(r, offset + lane * info.bits / 8, info.bits / 8, 0, words, info.bits);
        } else {
            u64 place = r->types->layout.big_endian ? info.count - 1 - lane : lane;
            store_bits(r, offset, size, place * info.bits, words, info.bits);
        }
    }
    is_splat ? lex_expect(&r->in, ')') : close_members(r, type);
}

static void read_data(Reader *r, Initializer *out, Type type, u64 offset) {
    Lexer *in = &r->in;
    const TypeInfo *info = info_of_type(r, type);
    if (info->kind < KIND_VECTOR) {
        u32 bits = info->bits;
        store_bits(r, offset, (bits + 7) / 8, 0, read_scalar(r, out, type, offset), bits);
    } else if (lex_accept_word(in, "zeroinitializer") || lex_accept_word(in, "undef") ||
               lex_accept_word(in, "poison")) {
        return;
    } else if (info->kind == KIND_VECTOR) {
        read_vector(r, out, type, offset);
    } else if (lex_is_at(in, "c\"")) {
        Str text = read_string_of_type(r, type);
        while (text.length && !text.data[text.length - 1]) text.length--;
        if (text.length) memcpy(data_at(r, offset, text.length), text.data, text.length);
    } else {
        u64 count = info->count;
        open_members(r, type);
        for (u64 i = 0; i < count; i++) {
            Field member = read_member_type(r, type, i);
            read_data(r, out, member.type, offset + (u64)member.offset.fixed);
        }
        close_members(r, type);
    }
}

Initializer read_initializer(Reader *r, Type type) {
    Initializer initializer = {0};
    r->data.size = 0;
    read_data(r, &initializer, type, 0);
    initializer.length = r->data.size;
    if (initializer.length) initializer.bytes = arena_copy(&r->module->arena, r->data.bytes, r->data.size);
    return initializer;
}
