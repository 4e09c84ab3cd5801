/* The file is the header, each section's bytes, the relocations, the symbols, one table of all names, and the section
 * headers. Its size is known before the first byte is written, so nothing is copied twice. */
#include "elf/elf.h"

#include <elf.h>

enum {
    TABLE_ALIGNMENT = 8,
    LARGEST_FILE_ALIGNMENT = 64, /* a linker copies sections, so their alignment in the file is only a courtesy */
    STO_VARIANT_CALLING = 0x80,  /* the same on AArch64 and RISC-V */
};

typedef struct Writer {
    const Image *image;
    const u64 *addresses;
    u8 *file;
    Buffer names;
    Vec(Elf64_Shdr) headers; /* the groups come first, then the image's sections */
    Vec(Elf64_Sym) symbols;  /* those of the sections follow the file's name */
    U32Vec symbol_sections;  /* beside `symbols`, for numbers that do not fit there; empty if all do */
    u32 *group_symbols;      /* by group */
    u32 *relocation_numbers; /* by image section: the header of its relocations, or 0 */
    u32 *symbol_numbers;     /* by image symbol; 0 for one that is left out */
    u32 first_section_symbol, first_global;
    u64 size;
} Writer;

static const struct {
    u32 type, flags;
} section_forms[SECTION_KIND_COUNT] = {
    [SECTION_CODE] = {SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR},
    [SECTION_READ_ONLY] = {SHT_PROGBITS, SHF_ALLOC},
    [SECTION_RELRO] = {SHT_PROGBITS, SHF_ALLOC | SHF_WRITE},
    [SECTION_DATA] = {SHT_PROGBITS, SHF_ALLOC | SHF_WRITE},
    [SECTION_ZERO] = {SHT_NOBITS, SHF_ALLOC | SHF_WRITE},
    [SECTION_THREAD_DATA] = {SHT_PROGBITS, SHF_ALLOC | SHF_WRITE | SHF_TLS},
    [SECTION_THREAD_ZERO] = {SHT_NOBITS, SHF_ALLOC | SHF_WRITE | SHF_TLS},
    [SECTION_CONSTRUCTORS] = {SHT_INIT_ARRAY, SHF_ALLOC | SHF_WRITE},
    [SECTION_DESTRUCTORS] = {SHT_FINI_ARRAY, SHF_ALLOC | SHF_WRITE},
    [SECTION_UNWIND] = {SHT_PROGBITS, SHF_ALLOC},
    [SECTION_DEBUG] = {SHT_PROGBITS, 0},
};

static u32 add_name(Writer *writer, const char *prefix, Str name) {
    u32 offset = (u32)writer->names.size;
    buffer_text(&writer->names, prefix);
    buffer_str(&writer->names, name);
    buffer_byte(&writer->names, 0);
    return offset;
}

static u32 section_number(const Writer *writer, const Section *section) {
    return 1 + writer->image->groups.count + section->index;
}

static void push_symbol(Writer *writer, Elf64_Sym entry, u32 section) {
    Arena *arena = writer->image->arena;
    if (section) entry.st_shndx = (u16)(section < SHN_LORESERVE ? section : SHN_XINDEX);
    if (section >= SHN_LORESERVE) {
        vec_extend_to(arena, &writer->symbol_sections, writer->symbols.count);
        vec_push(arena, &writer->symbol_sections, section);
    }
    vec_push(arena, &writer->symbols, entry);
}

/* Whether the section's symbol and an offset will do in place of the symbol. */
static bool goes_by_section(const Image *image, const Relocation *relocation) {
    if (image_symbol(image, relocation->symbol)->binding != BINDING_LABEL) return false;
    RelocationKind kind = image->machine->classify(relocation->type);
    return kind == RELOCATION_DIRECT || kind == RELOCATION_CALL;
}

static u8 symbol_type(const ImageSymbol *symbol) {
    if (symbol->content == CONTENT_THREAD_LOCAL) return STT_TLS;
    if (symbol->content == CONTENT_UNKNOWN || !(symbol->section || symbol->is_common)) return STT_NOTYPE;
    if (symbol->content == CONTENT_DATA) return STT_OBJECT;
    return symbol->binding == BINDING_LABEL ? STT_NOTYPE : STT_FUNC;
}

static void add_symbol(Writer *writer, ImageSymbolId id) {
    const ImageSymbol *symbol = image_symbol(writer->image, id);
    u8 binding = symbol->binding == BINDING_GLOBAL ? STB_GLOBAL
                 : symbol->binding == BINDING_WEAK ? STB_WEAK
                                                   : STB_LOCAL;
    Elf64_Sym entry = {
        .st_name = add_name(writer, symbol->binding == BINDING_LABEL ? ".L" : "", symbol->name),
        .st_info = ELF64_ST_INFO(binding, symbol_type(symbol)),
        .st_other = symbol->exposure | (symbol->has_variant_calling ? STO_VARIANT_CALLING : 0),
        .st_shndx = symbol->is_common ? SHN_COMMON : SHN_UNDEF,
        .st_value = symbol->offset,
        .st_size = symbol->size,
    };
    writer->symbol_numbers[id] = writer->symbols.count;
    push_symbol(writer, entry, symbol->section ? section_number(writer, symbol->section) : 0);
}

/* A group is named by a symbol, which is made up if nothing has that name. */
static void add_group_symbols(Writer *writer) {
    const Image *image = writer->image;
    writer->group_symbols = arena_zeroed(image->arena, u32, image->groups.count);
    for (u32 i = 0; i < image->groups.count; i++) {
        Str name = image->groups.items[i].name;
        if (image_symbol(image, image_find_symbol(image, name))->section) continue;
        writer->group_symbols[i] = writer->symbols.count;
        push_symbol(writer, (Elf64_Sym){.st_name = add_name(writer, "", name)}, 1 + i);
    }
}

static void add_local_symbols(Writer *writer) {
    const Image *image = writer->image;
    if (image->source_name.length) {
        u32 name = add_name(writer, "", image->source_name);
        vec_push(image->arena, &writer->symbols,
                 (Elf64_Sym){.st_name = name, .st_info = STT_FILE, .st_shndx = SHN_ABS});
    }
    writer->first_section_symbol = writer->symbols.count;
    vec_each (section, &image->sections)
        push_symbol(writer, (Elf64_Sym){.st_info = STT_SECTION}, section_number(writer, *section));
    add_group_symbols(writer);
    for (ImageSymbolId id = 1; id < image->symbols.count; id++)
        if (image_symbol(image, id)->binding == BINDING_LOCAL && image_symbol(image, id)->section)
            add_symbol(writer, id);
    vec_each (section, &image->sections)
        vec_each (relocation, &(*section)->relocations) {
            ImageSymbolId id = relocation->symbol;
            bool is_missing = image_symbol(image, id)->binding == BINDING_LABEL && !writer->symbol_numbers[id];
            if (is_missing && !goes_by_section(image, relocation)) add_symbol(writer, id);
        }
}

static void add_symbols(Writer *writer) {
    const Image *image = writer->image;
    writer->symbol_numbers = arena_zeroed(image->arena, u32, image->symbols.count);
    vec_extend_to(image->arena, &writer->symbols, 1);
    add_local_symbols(writer);
    writer->first_global = writer->symbols.count;
    for (ImageSymbolId id = 1; id < image->symbols.count; id++) {
        const ImageSymbol *symbol = image_symbol(image, id);
        if (symbol->binding < BINDING_LOCAL && (symbol->section || symbol->is_common || symbol->is_referenced))
            add_symbol(writer, id);
    }
}

/* Gives the section its place in the file. */
static void add_header(Writer *writer, Elf64_Shdr header) {
    header.sh_offset = align_up(writer->size, MIN(header.sh_addralign, (u64)LARGEST_FILE_ALIGNMENT));
    if (header.sh_type != SHT_NOBITS) writer->size = header.sh_offset + header.sh_size;
    vec_push(writer->image->arena, &writer->headers, header);
}

static Elf64_Shdr table_header(u32 name, u32 type, u64 count, u64 entry_size, u32 link, u32 info) {
    return (Elf64_Shdr){name, type, .sh_size = count * entry_size, link, info, TABLE_ALIGNMENT, entry_size};
}

static u32 group_flag(const Section *section) { return section->group ? SHF_GROUP : 0; }

static void add_group_headers(Writer *writer, u32 symbol_table) {
    const Image *image = writer->image;
    u32 name = image->groups.count ? add_name(writer, "", STR(".group")) : 0;
    for (u32 i = 0; i < image->groups.count; i++) {
        const Group *group = &image->groups.items[i];
        u32 words = 1, symbol = writer->group_symbols[i];
        vec_each (section, &group->sections) words += (*section)->relocations.count ? 2 : 1;
        if (!symbol) symbol = writer->symbol_numbers[image_find_symbol(image, group->name)];
        add_header(writer, (Elf64_Shdr){name, SHT_GROUP, .sh_size = words * sizeof(u32), symbol_table, symbol,
                                        sizeof(u32), sizeof(u32)});
    }
}

/* After the image's sections come the symbols, the relocations, the note on the stack, and last the names. */
static void add_headers(Writer *writer) {
    const Image *image = writer->image;
    u32 symbol_table = 1 + image->groups.count + image->sections.count;
    vec_extend_to(image->arena, &writer->headers, 1);
    add_group_headers(writer, symbol_table);
    vec_each (item, &image->sections) {
        const Section *section = *item;
        u32 name = add_name(writer, section->relocations.count ? ".rela" : "", section->name);
        add_header(writer, (Elf64_Shdr){.sh_name = name + (section->relocations.count ? (u32)strlen(".rela") : 0),
                                        .sh_type = section_forms[section->kind].type,
                                        .sh_flags = section_forms[section->kind].flags | group_flag(section),
                                        .sh_addr = writer->addresses ? writer->addresses[section->index] : 0,
                                        .sh_size = section->size,
                                        .sh_addralign = section->alignment});
    }
    add_header(writer, table_header(add_name(writer, "", STR(".symtab")), SHT_SYMTAB, writer->symbols.count,
                                    sizeof(Elf64_Sym), 0, writer->first_global));
    if (writer->symbol_sections.count)
        add_header(writer, table_header(add_name(writer, "", STR(".symtab_shndx")), SHT_SYMTAB_SHNDX,
                                        writer->symbols.count, sizeof(u32), symbol_table, 0));
    writer->relocation_numbers = arena_zeroed(image->arena, u32, image->sections.count);
    vec_each (item, &image->sections) {
        const Section *section = *item;
        if (!section->relocations.count) continue;
        u32 number = section_number(writer, section),
            name = writer->headers.items[number].sh_name - (u32)strlen(".rela");
        writer->relocation_numbers[section->index] = writer->headers.count;
        add_header(writer,
                   table_header(name, SHT_RELA, section->relocations.count, sizeof(Elf64_Rela), symbol_table, number));
        vec_last(&writer->headers).sh_flags = SHF_INFO_LINK | group_flag(section);
    }
    add_header(writer, (Elf64_Shdr){add_name(writer, "", STR(".note.GNU-stack")), SHT_PROGBITS, .sh_addralign = 1});
    u32 name = add_name(writer, "", STR(".strtab")), count = writer->headers.count + 1;
    add_header(writer, (Elf64_Shdr){name, SHT_STRTAB, .sh_size = writer->names.size, .sh_addralign = 1});
    writer->headers.items[symbol_table].sh_link = count - 1;
    /* The first header holds what is too large for that of the file. */
    if (count >= SHN_LORESERVE) writer->headers.items[0].sh_size = count;
    if (count - 1 >= SHN_LORESERVE) writer->headers.items[0].sh_link = count - 1;
}

/* A position in the file that moves on as fields are written. */
typedef struct Cursor {
    u8 *at;
    bool big_endian;
} Cursor;

static Cursor cursor_at(const Writer *writer, u64 offset) {
    return (Cursor){writer->file + offset, writer->image->machine->big_endian};
}

static inline void put(Cursor *cursor, u64 value, u32 size) {
    if (cursor->big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__))
        store_integer(cursor->at, value, size, cursor->big_endian);
    else
        memcpy(cursor->at, (const u8 *)&value + (cursor->big_endian ? sizeof value - size : 0), size);
    cursor->at += size;
}

#define PUT(cursor, field) put(cursor, field, sizeof(field))

static void write_relocations(const Writer *writer, Cursor cursor, const Section *section) {
    vec_each (relocation, &section->relocations) {
        u64 number = writer->symbol_numbers[relocation->symbol], addend = (u64)relocation->addend;
        if (goes_by_section(writer->image, relocation)) {
            const ImageSymbol *label = image_symbol(writer->image, relocation->symbol);
            number = writer->first_section_symbol + label->section->index;
            addend += label->offset;
        }
        PUT(&cursor, relocation->offset);
        put(&cursor, ELF64_R_INFO(number, relocation->type), sizeof(u64));
        PUT(&cursor, addend);
    }
}

static void write_symbols(const Writer *writer, Cursor cursor) {
    vec_each (symbol, &writer->symbols) {
        PUT(&cursor, symbol->st_name);
        PUT(&cursor, symbol->st_info);
        PUT(&cursor, symbol->st_other);
        PUT(&cursor, symbol->st_shndx);
        PUT(&cursor, symbol->st_value);
        PUT(&cursor, symbol->st_size);
    }
}

static void write_group(const Writer *writer, Cursor cursor, const Group *group) {
    put(&cursor, GRP_COMDAT, sizeof(u32));
    vec_each (section, &group->sections) {
        u32 relocations = writer->relocation_numbers[(*section)->index];
        put(&cursor, section_number(writer, *section), sizeof(u32));
        if (relocations) PUT(&cursor, relocations);
    }
}

static void write_contents(const Writer *writer, u32 number) {
    const Elf64_Shdr *header = &writer->headers.items[number];
    Section *const *sections = writer->image->sections.items;
    u32 first = 1 + writer->image->groups.count;
    Cursor cursor = cursor_at(writer, header->sh_offset);
    if (header->sh_type == SHT_SYMTAB)
        write_symbols(writer, cursor);
    else if (header->sh_type == SHT_RELA)
        write_relocations(writer, cursor, sections[header->sh_info - first]);
    else if (header->sh_type == SHT_GROUP)
        write_group(writer, cursor, &writer->image->groups.items[number - 1]);
    else if (header->sh_type == SHT_SYMTAB_SHNDX)
        vec_each (section, &writer->symbol_sections) PUT(&cursor, *section);
    else if (header->sh_type == SHT_STRTAB)
        memcpy(cursor.at, writer->names.bytes, writer->names.size);
    else if (header->sh_type != SHT_NOBITS && header->sh_size)
        memcpy(cursor.at, sections[number - first]->contents.bytes, header->sh_size);
}

static void write_section_headers(const Writer *writer, Cursor cursor) {
    vec_each (header, &writer->headers) {
        PUT(&cursor, header->sh_name);
        PUT(&cursor, header->sh_type);
        PUT(&cursor, header->sh_flags);
        PUT(&cursor, header->sh_addr);
        PUT(&cursor, header->sh_offset);
        PUT(&cursor, header->sh_size);
        PUT(&cursor, header->sh_link);
        PUT(&cursor, header->sh_info);
        PUT(&cursor, header->sh_addralign);
        PUT(&cursor, header->sh_entsize);
    }
}

static void write_file_header(const Writer *writer, u64 headers_offset) {
    const Machine *machine = writer->image->machine;
    const u8 identity[] = {
        ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, machine->big_endian ? ELFDATA2MSB : ELFDATA2LSB, EV_CURRENT,
    };
    memcpy(writer->file, identity, sizeof identity);
    Cursor cursor = cursor_at(writer, offsetof(Elf64_Ehdr, e_type));
    PUT(&cursor, (Elf64_Half)ET_REL);
    PUT(&cursor, machine->elf_machine);
    PUT(&cursor, (Elf64_Word)EV_CURRENT);
    cursor = cursor_at(writer, offsetof(Elf64_Ehdr, e_shoff));
    PUT(&cursor, headers_offset);
    PUT(&cursor, machine->elf_flags);
    put(&cursor, sizeof(Elf64_Ehdr), sizeof(Elf64_Half));
    cursor = cursor_at(writer, offsetof(Elf64_Ehdr, e_shentsize));
    put(&cursor, sizeof(Elf64_Shdr), sizeof(Elf64_Half));
    put(&cursor, writer->headers.items[0].sh_size ? 0 : writer->headers.count, sizeof(Elf64_Half));
    put(&cursor, writer->headers.items[0].sh_link ? SHN_XINDEX : writer->headers.count - 1, sizeof(Elf64_Half));
}

void elf_write(const Image *image, Buffer *out) { elf_write_placed(image, NULL, out); }

void elf_write_placed(const Image *image, const u64 *addresses, Buffer *out) {
    Writer writer = {image, addresses, .names = buffer_make(image->arena), .size = sizeof(Elf64_Ehdr)};
    buffer_byte(&writer.names, 0);
    add_symbols(&writer);
    add_headers(&writer);

    u64 headers_offset = align_up(writer.size, TABLE_ALIGNMENT);
    u64 size = headers_offset + writer.headers.count * sizeof(Elf64_Shdr);
    writer.file = memset(buffer_extend(out, size), 0, size);
    write_file_header(&writer, headers_offset);
    for (u32 number = 1; number < writer.headers.count; number++) write_contents(&writer, number);
    write_section_headers(&writer, cursor_at(&writer, headers_offset));
}
