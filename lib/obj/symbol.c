/* An image's symbols, and their spelling in assembly text. */
#include "obj/image.h"

static ImageSymbolId add_symbol(Image *image, Str name, Binding binding) {
    Str copy = name.length ? arena_copy_str(image->arena, name) : STR("");
    vec_push(image->arena, &image->symbols,
             (ImageSymbol){.name = copy, .binding = binding, .is_near = binding == BINDING_LABEL});
    return image->symbols.count - 1;
}

ImageSymbolId image_find_symbol(const Image *image, Str name) {
    u32 hash = hash_str(name);
    index_each_match (id, &image->symbol_names, hash)
        if (str_equal(image_symbol(image, id)->name, name)) return id;
    return 0;
}

ImageSymbolId image_symbol_named(Image *image, Str name) {
    ImageSymbolId id = image_find_symbol(image, name);
    if (id) return id;
    if (!name.length || memchr(name.data, 0, name.length))
        env_fail(image->arena->env, STATUS_INVALID, NOWHERE, "a symbol's name is empty or holds a zero byte");
    id = add_symbol(image, name, BINDING_GLOBAL);
    index_add(image->arena, &image->symbol_names, hash_str(name), id);
    return id;
}

ImageSymbolId image_label(Image *image, Str hint) { return add_symbol(image, hint, BINDING_LABEL); }

static ImageSymbol *symbol_to_define(Image *image, ImageSymbolId id) {
    ImageSymbol *symbol = image_symbol(image, id);
    if (symbol->section || symbol->is_common || symbol->alias_of)
        env_fail(image->arena->env, STATUS_INVALID, NOWHERE, "symbol '%.*s' is defined twice", STR_ARG(symbol->name));
    return symbol;
}

void image_define(Image *image, ImageSymbolId id, Section *section, u64 offset, u64 size) {
    ImageSymbol *symbol = symbol_to_define(image, id);
    symbol->section = section;
    symbol->offset = offset;
    symbol->size = size;
}

void image_define_inside(Image *image, ImageSymbolId label, ImageSymbolId function, u64 offset) {
    const ImageSymbol *outer = image_symbol(image, function);
    image_define(image, label, outer->section, outer->offset + offset, 0);
    image_symbol(image, label)->content = CONTENT_CODE;
}

void image_define_common(Image *image, ImageSymbolId id, u64 size, u64 alignment) {
    if (image->purpose == IMAGE_FOR_JIT) {
        Section *zeros = image_section(image, SECTION_ZERO);
        image_define(image, id, zeros, section_reserve(image, zeros, size, alignment), size);
        image_symbol(image, id)->binding = BINDING_WEAK;
        return;
    }
    ImageSymbol *symbol = symbol_to_define(image, id);
    symbol->is_common = true;
    symbol->binding = BINDING_GLOBAL;
    symbol->offset = alignment;
    symbol->size = size;
}

void image_define_alias(Image *image, ImageSymbolId id, ImageSymbolId base, i64 offset) {
    ImageSymbol *symbol = symbol_to_define(image, id);
    symbol->alias_of = base;
    symbol->offset = (u64)offset;
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_word_character(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '.';
}

static bool is_plain_word(Str name) {
    for (size_t i = 0; i < name.length; i++)
        if (!is_word_character(name.data[i])) return false;
    return name.length > 0;
}

void image_print_name(const Image *image, Buffer *text, Str name) {
    bool reads_as_number = name.length && is_digit(name.data[name.length > 1 && name.data[0] == '.']);
    if (is_plain_word(name) && !reads_as_number && !str_equal(name, STR("."))) {
        buffer_str(text, name);
        return;
    }
    buffer_byte(text, '"');
    for (size_t i = 0; i < name.length; i++) {
        char c = name.data[i];
        if (c == '\n' || c == '\r')
            env_fail(image->arena->env, STATUS_UNSUPPORTED, NOWHERE,
                     "assembly text cannot spell the name '%.*s...', which holds a line break", (int)i, name.data);
        if (c == '"' || c == '\\') buffer_byte(text, '\\');
        buffer_byte(text, (u8)c);
    }
    buffer_byte(text, '"');
}

void image_print_symbol(const Image *image, Buffer *text, ImageSymbolId id) {
    const ImageSymbol *symbol = image_symbol(image, id);
    if (symbol->binding != BINDING_LABEL) {
        image_print_name(image, text, symbol->name);
        return;
    }
    buffer_printf(text, ".L%u", id);
    if (is_plain_word(symbol->name)) buffer_printf(text, "_%.*s", STR_ARG(symbol->name));
}
