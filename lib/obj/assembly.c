/* Functions come from their listings. Everything else is read back from the bytes: a section is cut at each symbol,
 * address and difference, and what lies between is printed as zeros or as strings. */
#include "obj/assembly.h"

#include "base/sort.h"

#include <inttypes.h>

enum { BYTES_PER_LINE = 32, SHORTEST_ZERO_RUN = 8 };

/* Things that interrupt a section's bytes. At one offset they are printed in this order. */
typedef enum MarkKind { MARK_SYMBOL, MARK_FUNCTION, MARK_DIFFERENCE, MARK_ADDRESS, MARK_KIND_COUNT } MarkKind;

typedef Vec(SortItem) Marks; /* the key is the offset and kind; the value an index */

typedef struct Writer {
    const Image *image;
    Buffer *out;
    const Section *section;
    u64 offset; /* how much of the section is printed */
} Writer;

static const struct {
    const char *flags, *type;
} section_forms[SECTION_KIND_COUNT] = {
    [SECTION_CODE] = {"ax", "progbits"},
    [SECTION_READ_ONLY] = {"a", "progbits"},
    [SECTION_RELRO] = {"aw", "progbits"},
    [SECTION_DATA] = {"aw", "progbits"},
    [SECTION_ZERO] = {"aw", "nobits"},
    [SECTION_THREAD_DATA] = {"awT", "progbits"},
    [SECTION_THREAD_ZERO] = {"awT", "nobits"},
    [SECTION_CONSTRUCTORS] = {"aw", "init_array"},
    [SECTION_DESTRUCTORS] = {"aw", "fini_array"},
    [SECTION_UNWIND] = {"a", "progbits"},
    [SECTION_DEBUG] = {"", "progbits"},
};

/* Writes `before`, the symbol, then `after`. */
static void write_around(Writer *writer, const char *before, ImageSymbolId id, const char *after) {
    buffer_text(writer->out, before);
    image_print_symbol(writer->image, writer->out, id);
    buffer_text(writer->out, after);
}

static void end_with_addend(Writer *writer, i64 addend) {
    if (addend) buffer_printf(writer->out, "%+" PRId64, addend);
    buffer_byte(writer->out, '\n');
}

static void write_attributes(Writer *writer, ImageSymbolId id) {
    const ImageSymbol *symbol = image_symbol(writer->image, id);
    if (symbol->binding == BINDING_LABEL) return;
    if (symbol->binding == BINDING_WEAK) write_around(writer, "\t.weak ", id, "\n");
    if (symbol->binding == BINDING_GLOBAL && symbol->section) write_around(writer, "\t.globl ", id, "\n");
    if (symbol->exposure == EXPOSURE_HIDDEN) write_around(writer, "\t.hidden ", id, "\n");
    if (symbol->exposure == EXPOSURE_PROTECTED) write_around(writer, "\t.protected ", id, "\n");
    if (symbol->has_variant_calling) {
        buffer_printf(writer->out, "\t%s", writer->image->machine->variant_calling_directive);
        write_around(writer, " ", id, "\n");
    }
    if (symbol->section && symbol->content != CONTENT_UNKNOWN)
        write_around(writer, "\t.type ", id, symbol->content == CONTENT_CODE ? ",@function\n" : ",@object\n");
}

static void write_string(Buffer *out, const u8 *bytes, u64 size) {
    buffer_byte(out, '"');
    for (u64 i = 0; i < size; i++) {
        u8 c = bytes[i];
        if (c >= ' ' && c <= '~' && c != '"' && c != '\\')
            buffer_byte(out, c);
        else
            buffer_append(out, (u8[]){'\\', '0' + (c >> 6), '0' + (c >> 3 & 7), '0' + (c & 7)}, 4);
    }
    buffer_text(out, "\"\n");
}

static u64 count_zeros(const Section *section, u64 from, u64 end) {
    if (section_is_zero(section)) return end - from;
    u64 at = from;
    while (at < end && !section->contents.bytes[at]) at++;
    return at - from;
}

static void write_bytes_to(Writer *writer, u64 end) {
    while (writer->offset < end) {
        u64 left = end - writer->offset, size = count_zeros(writer->section, writer->offset, end);
        if (size >= MIN(left, (u64)SHORTEST_ZERO_RUN)) {
            buffer_printf(writer->out, "\t.zero %" PRIu64 "\n", size);
        } else {
            size = MIN(left, (u64)BYTES_PER_LINE);
            buffer_text(writer->out, "\t.ascii ");
            write_string(writer->out, writer->section->contents.bytes + writer->offset, size);
        }
        writer->offset += size;
    }
}

static void write_symbol(Writer *writer, ImageSymbolId id) {
    const ImageSymbol *symbol = image_symbol(writer->image, id);
    /* An assembler may give the code before it another length. */
    if (writer->section->kind == SECTION_CODE)
        buffer_printf(writer->out, "\t.p2align %u\n", trailing_zeros(symbol->offset | writer->section->alignment));
    write_attributes(writer, id);
    if (symbol->binding != BINDING_LABEL) {
        write_around(writer, "\t.size ", id, "");
        buffer_printf(writer->out, ", %" PRIu64 "\n", symbol->size);
    }
    write_around(writer, "", id, ":\n");
}

static void write_function(Writer *writer, const Listing *listing) {
    buffer_printf(writer->out, "\n\t.p2align %u\n", log2_floor(listing->alignment));
    write_attributes(writer, listing->symbol);
    write_around(writer, "", listing->symbol, ":\n");
    if (listing->has_unwind) buffer_text(writer->out, "\t.cfi_startproc\n");
    buffer_str(writer->out, listing->text);
    if (listing->has_unwind) buffer_text(writer->out, "\t.cfi_endproc\n");
    write_around(writer, "\t.size ", listing->symbol, ", .-");
    write_around(writer, "", listing->symbol, "\n");
    writer->offset += image_symbol(writer->image, listing->symbol)->size;
}

static const char *integer_directive(u32 size) {
    static const char *const directives[] = {"\t.byte ", "\t.short ", "\t.long ", "\t.quad "};
    return directives[log2_floor(size)];
}

static void write_difference(Writer *writer, const Difference *difference) {
    write_around(writer, integer_directive(difference->size), difference->plus, "-");
    write_around(writer, "", difference->minus, "");
    end_with_addend(writer, difference->addend);
    writer->offset += difference->size;
}

static void write_address(Writer *writer, const Relocation *relocation) {
    const Machine *machine = writer->image->machine;
    bool is_wide = relocation->type == machine->absolute64;
    ENSURE(writer->image->arena->env, is_wide || relocation->type == machine->absolute32, "data holds plain addresses");
    u32 size = is_wide ? sizeof(u64) : sizeof(u32);
    write_around(writer, integer_directive(size), relocation->symbol, "");
    end_with_addend(writer, relocation->addend);
    writer->offset += size;
}

static void write_mark(Writer *writer, SortItem mark) {
    MarkKind kind = mark.key % MARK_KIND_COUNT;
    if (kind == MARK_SYMBOL)
        write_symbol(writer, (ImageSymbolId)mark.value);
    else if (kind == MARK_FUNCTION)
        write_function(writer, &writer->image->listings.items[mark.value]);
    else if (kind == MARK_DIFFERENCE)
        write_difference(writer, &writer->section->differences.items[mark.value]);
    else
        write_address(writer, &writer->section->relocations.items[mark.value]);
}

static void add_mark(const Image *image, Marks *marks, u64 offset, MarkKind kind, u32 index) {
    vec_push(image->arena, marks, (SortItem){offset * MARK_KIND_COUNT + kind, index});
}

static void write_section(Writer *writer, const Section *section, Marks *marks) {
    const Image *image = writer->image;
    for (u32 i = 0; i < section->differences.count; i++)
        add_mark(image, marks, section->differences.items[i].offset, MARK_DIFFERENCE, i);
    for (u32 i = 0; i < section->relocations.count; i++)
        add_mark(image, marks, section->relocations.items[i].offset, MARK_ADDRESS, i);
    sort_items(image->arena, marks->items, marks->count);

    writer->section = section;
    writer->offset = 0;
    buffer_text(writer->out, "\n\t.section ");
    image_print_name(image, writer->out, section->name);
    buffer_printf(writer->out, ",\"%s%s\",@%s", section_forms[section->kind].flags, section->group ? "G" : "",
                  section_forms[section->kind].type);
    if (section->group) {
        buffer_byte(writer->out, ',');
        image_print_name(image, writer->out, image->groups.items[section->group - 1].name);
        buffer_text(writer->out, ",comdat");
    }
    buffer_printf(writer->out, "\n\t.p2align %u\n", log2_floor(section->alignment));
    bool follows_function = false;
    vec_each (mark, marks) {
        u64 offset = mark->key / MARK_KIND_COUNT;
        if (offset < writer->offset) continue;         /* a listing or a difference has covered it */
        if (follows_function) writer->offset = offset; /* the padding is left to `.p2align` */
        write_bytes_to(writer, offset);
        write_mark(writer, *mark);
        follows_function = mark->key % MARK_KIND_COUNT == MARK_FUNCTION;
    }
    write_bytes_to(writer, section->size);
}

/* Symbols that have no line of their own in a section. */
static void write_placeless_symbol(Writer *writer, ImageSymbolId id) {
    const ImageSymbol *symbol = image_symbol(writer->image, id);
    if (symbol->alias_of || symbol->is_common || symbol->is_referenced) write_attributes(writer, id);
    if (symbol->alias_of) {
        write_around(writer, "\t.set ", id, ", ");
        write_around(writer, "", symbol->alias_of, "");
        end_with_addend(writer, (i64)(symbol->offset - image_symbol(writer->image, symbol->alias_of)->offset));
    } else if (symbol->is_common) {
        write_around(writer, "\t.comm ", id, "");
        buffer_printf(writer->out, ",%" PRIu64 ",%" PRIu64 "\n", symbol->size, symbol->offset);
    }
}

/* The symbols and functions of each section. */
static Marks *find_definitions(const Image *image) {
    Marks *marks = arena_zeroed(image->arena, Marks, image->sections.count);
    for (ImageSymbolId id = 1; id < image->symbols.count; id++) {
        const ImageSymbol *symbol = image_symbol(image, id);
        if (!symbol->section || symbol->alias_of || symbol->content == CONTENT_CODE) continue;
        if (id != symbol->section->start || symbol->is_referenced)
            add_mark(image, &marks[symbol->section->index], symbol->offset, MARK_SYMBOL, id);
    }
    for (u32 i = 0; i < image->listings.count; i++) {
        const ImageSymbol *symbol = image_symbol(image, image->listings.items[i].symbol);
        add_mark(image, &marks[symbol->section->index], symbol->offset, MARK_FUNCTION, i);
    }
    return marks;
}

/* Quotes do not help here: GNU as cuts an instruction at a quoted `;`, and its targets disagree about escapes. */
static const char *why_unspellable(Str name) {
    if (str_starts_with(name, STR(".L")) || str_equal(name, STR(".")))
        return "an assembler takes it for a label of its own";
    for (SectionKind kind = 0; kind < SECTION_KIND_COUNT; kind++)
        if (str_equal(name, section_standard_name(kind))) return "an assembler takes it for the section";
    for (size_t i = 0; i < name.length; i++)
        if (strchr("\"\\;\n\r", name.data[i])) return "it holds a quote, a backslash, a semicolon or a line break";
    return NULL;
}

static bool names_a_section(const Image *image, Str name) {
    u32 hash = hash_str(name);
    index_each_match (id, &image->section_names, hash)
        if (str_equal(image->sections.items[id - 1]->name, name)) return true;
    return false;
}

static void check_spellings(const Image *image) {
    vec_each (symbol, &image->symbols) {
        if (symbol->binding == BINDING_LABEL || !symbol->name.length) continue;
        const char *fault =
            names_a_section(image, symbol->name) ? "a section has that name" : why_unspellable(symbol->name);
        if (fault)
            env_fail(image->arena->env, STATUS_UNSUPPORTED, NOWHERE,
                     "assembly text cannot spell the name '%.200s', as %s; write an object instead", symbol->name.data,
                     fault);
    }
}

void image_write_assembly(const Image *image, Buffer *out) {
    ENSURE(image->arena->env, image->purpose == IMAGE_FOR_ASSEMBLY, "the image has listings");
    check_spellings(image);
    Writer writer = {.image = image, .out = out};
    if (image->machine->assembly_preamble) buffer_text(out, image->machine->assembly_preamble);
    if (image->source_name.length) {
        buffer_text(out, "\t.file ");
        write_string(out, (const u8 *)image->source_name.data, image->source_name.length);
    }
    for (u32 i = 0; i < image->lines.files.count; i++) {
        buffer_printf(out, "\t.file %u ", i + 1);
        write_string(out, (const u8 *)image->lines.files.items[i].data, image->lines.files.items[i].length);
    }
    Marks *marks = find_definitions(image);
    for (u32 i = 0; i < image->sections.count; i++) write_section(&writer, image->sections.items[i], &marks[i]);
    buffer_byte(out, '\n');
    for (ImageSymbolId id = 1; id < image->symbols.count; id++)
        if (!image_symbol(image, id)->section || image_symbol(image, id)->alias_of) write_placeless_symbol(&writer, id);
    buffer_text(out, "\t.section .note.GNU-stack,\"\",@progbits\n");
}
