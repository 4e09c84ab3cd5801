#include "obj/saved.h"

enum { FORMAT_VERSION = 1, VERSION_AT = 8, MACHINE_AT = 12, SIZE_AT = 16, HEADER_SIZE = 24, CHECKSUM_SIZE = 8 };
enum { SYMBOL_IS_NEAR = 1, SYMBOL_IS_REFERENCED = 2, SYMBOL_FLAGS = 3, LARGEST_ALIGN_LOG2 = 32, SIZE_BITS = 46 };
enum { TOTAL_SIZE_BITS = 60 };
#define MAGIC STR("\177codegen")

_Static_assert(SECTION_DEBUG == 10 && BINDING_LABEL == 3 && CONTENT_THREAD_LOCAL == 3,
               "saved code holds these numbers, so the enums may grow only at the end");

/* Each step is a bijection, so a change within any one word always shows. */
static u64 checksum(const u8 *bytes, size_t size) {
    u64 state = size;
    for (size_t at = 0; at < size; at += sizeof(u64)) {
        u64 word = 0;
        memcpy(&word, bytes + at, MIN(size - at, sizeof word));
        if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) word = __builtin_bswap64(word);
        state = (state ^ word) * 0xff51afd7ed558ccdU;
        state ^= state >> 32;
    }
    return state;
}

/* Writing. */

static void write_bytes(Buffer *out, const void *bytes, size_t size) {
    buffer_uleb128(out, size);
    buffer_append(out, bytes, size);
}

static void write_section(Buffer *out, const Section *section) {
    write_bytes(out, section->name.data, section->name.length);
    buffer_uleb128(out, section->kind);
    buffer_uleb128(out, section->priority);
    buffer_uleb128(out, log2_floor(section->alignment));
    buffer_uleb128(out, section->start);
    buffer_uleb128(out, section->size);
    buffer_append(out, section->contents.bytes, section->contents.size);
    buffer_uleb128(out, section->relocations.count);
    vec_each (relocation, &section->relocations) {
        buffer_uleb128(out, relocation->offset);
        buffer_uleb128(out, relocation->type);
        buffer_uleb128(out, relocation->symbol);
        buffer_uleb128(out, (u64)relocation->addend);
    }
}

static void write_symbol(Buffer *out, const ImageSymbol *symbol) {
    write_bytes(out, symbol->name.data, symbol->name.length);
    buffer_uleb128(out, symbol->section ? symbol->section->index + 1 : 0);
    buffer_uleb128(out, symbol->offset);
    buffer_uleb128(out, symbol->size);
    buffer_uleb128(out, symbol->binding);
    buffer_uleb128(out, symbol->content);
    buffer_uleb128(out, (symbol->is_near ? SYMBOL_IS_NEAR : 0) | (symbol->is_referenced ? SYMBOL_IS_REFERENCED : 0));
}

void saved_seal(u8 *bytes, size_t size) {
    store_integer(bytes + SIZE_AT, size, sizeof(u64), false);
    store_integer(bytes + size - CHECKSUM_SIZE, checksum(bytes, size - CHECKSUM_SIZE), CHECKSUM_SIZE, false);
}

void saved_write(const Image *image, const SavedCpus *cpus, Buffer *out) {
    buffer_str(out, MAGIC);
    buffer_integer(out, FORMAT_VERSION, sizeof(u32), false);
    buffer_integer(out, image->machine->elf_machine, sizeof(u32), false);
    buffer_integer(out, 0, sizeof(u64), false);
    buffer_uleb128(out, cpus->count);
    vec_each (cpu, cpus) {
        write_bytes(out, cpu->name.data, cpu->name.length);
        write_bytes(out, cpu->features.data, cpu->features.length);
        buffer_uleb128(out, cpu->feature_count);
    }
    write_bytes(out, image->source_name.data, image->source_name.length);
    buffer_uleb128(out, image->symbols.count - 1);
    buffer_uleb128(out, image->sections.count);
    vec_each (section, &image->sections) write_section(out, *section);
    for (ImageSymbolId id = 1; id < image->symbols.count; id++) write_symbol(out, image_symbol(image, id));
    buffer_fill(out, 0, CHECKSUM_SIZE);
    saved_seal(out->bytes, out->size);
}

/* Reading. */

typedef struct SavedReader {
    Image *image;
    const u8 *start, *at, *end;
    u64 total_size; /* of the sections */
} SavedReader;

static void require(const SavedReader *reader, bool holds) {
    if (!holds)
        env_fail(reader->image->arena->env, STATUS_INVALID, NOWHERE, "the saved code is malformed at byte %td",
                 reader->at - reader->start);
}

static u64 read_number(SavedReader *reader, u64 largest) {
    u64 value = 0;
    for (u32 shift = 0;; shift += 7) {
        require(reader, reader->at < reader->end && shift < 64);
        value |= (u64)(*reader->at & 0x7f) << shift;
        if (!(*reader->at++ & 0x80)) break;
    }
    require(reader, value <= largest);
    return value;
}

/* Of things that each take at least a byte. */
static u32 read_count(SavedReader *reader) {
    return (u32)read_number(reader, MIN(reader->end - reader->at, INT32_MAX));
}

static const u8 *read_bytes(SavedReader *reader, u64 size) {
    require(reader, size <= (u64)(reader->end - reader->at));
    reader->at += size;
    return reader->at - size;
}

static Str read_text(SavedReader *reader) {
    u32 length = read_count(reader);
    return arena_copy_str(reader->image->arena, (Str){(const char *)read_bytes(reader, length), length});
}

static Relocation read_relocation(SavedReader *reader, const Section *section) {
    const Image *image = reader->image;
    Relocation relocation;
    require(reader, section->contents.size);
    relocation.offset = read_number(reader, section->size - 1);
    relocation.type = (u32)read_number(reader, UINT32_MAX);
    if (image->machine->classify(relocation.type) == RELOCATION_FILE_ONLY)
        env_fail(image->arena->env, STATUS_UNSUPPORTED, NOWHERE,
                 "the saved code has a relocation of type %u, which this version does not know", relocation.type);
    relocation.symbol = (ImageSymbolId)read_number(reader, image->symbols.count - 1);
    require(reader, relocation.symbol);
    relocation.addend = (i64)read_number(reader, UINT64_MAX);
    return relocation;
}

static void read_section(SavedReader *reader) {
    Image *image = reader->image;
    Section *section = arena_new(image->arena, Section);
    section->index = image->sections.count;
    section->name = read_text(reader);
    section->kind = (SectionKind)read_number(reader, SECTION_KIND_COUNT - 1);
    section->priority = (u32)read_number(reader, UINT32_MAX);
    section->alignment = (u64)1 << read_number(reader, LARGEST_ALIGN_LOG2);
    section->start = (ImageSymbolId)read_number(reader, image->symbols.count - 1);
    section->size = read_number(reader, (u64)1 << SIZE_BITS);
    reader->total_size += section->size + section->alignment;
    require(reader, reader->total_size >> TOTAL_SIZE_BITS == 0);
    require(reader, section->kind != SECTION_UNWIND || section->size >= sizeof(u32)); /* its end mark */
    u64 stored = section_is_zero(section) ? 0 : section->size;
    section->contents = (Buffer){image->arena, (u8 *)read_bytes(reader, stored), stored, stored};
    for (u32 left = read_count(reader); left; left--)
        vec_push(image->arena, &section->relocations, read_relocation(reader, section));
    if (!image->standard[section->kind] && str_equal(section->name, section_standard_name(section->kind)))
        image->standard[section->kind] = section;
    vec_push(image->arena, &image->sections, section);
}

static void read_symbol(SavedReader *reader, ImageSymbol *symbol) {
    const Image *image = reader->image;
    symbol->name = read_text(reader);
    u64 section = read_number(reader, image->sections.count);
    symbol->section = section ? image->sections.items[section - 1] : NULL;
    symbol->offset = read_number(reader, UINT64_MAX);
    symbol->size = read_number(reader, UINT64_MAX);
    symbol->binding = (u8)read_number(reader, BINDING_LABEL);
    symbol->content = (u8)read_number(reader, CONTENT_THREAD_LOCAL);
    u64 flags = read_number(reader, SYMBOL_FLAGS);
    require(reader, symbol->section || symbol->binding < BINDING_LOCAL || !(flags & SYMBOL_IS_REFERENCED));
    symbol->is_near = flags & SYMBOL_IS_NEAR;
    symbol->is_referenced = flags & SYMBOL_IS_REFERENCED;
}

static void check_envelope(Env *env, const Machine *machine, Str saved) {
    const u8 *bytes = (const u8 *)saved.data;
    if (saved.length < HEADER_SIZE + CHECKSUM_SIZE || !str_starts_with(saved, MAGIC))
        env_fail(env, STATUS_INVALID, NOWHERE, "the bytes are not saved code");
    u32 version = (u32)load_integer(bytes + VERSION_AT, sizeof(u32), false);
    if (version != FORMAT_VERSION)
        env_fail(env, STATUS_UNSUPPORTED, NOWHERE, "the saved code has format %u, and this library reads format %d",
                 version, FORMAT_VERSION);
    size_t size = load_integer(bytes + SIZE_AT, sizeof(u64), false);
    if (size != saved.length)
        env_fail(env, STATUS_INVALID, NOWHERE, "the saved code is damaged: it has %zu bytes, not %zu", saved.length,
                 size);
    if (checksum(bytes, size - CHECKSUM_SIZE) != load_integer(bytes + size - CHECKSUM_SIZE, CHECKSUM_SIZE, false))
        env_fail(env, STATUS_INVALID, NOWHERE, "the saved code is damaged: its checksum is wrong");
    u32 elf_machine = (u32)load_integer(bytes + MACHINE_AT, sizeof(u32), false);
    if (elf_machine != machine->elf_machine)
        env_fail(env, STATUS_UNSUPPORTED, NOWHERE, "the saved code is for ELF machine %u, not for %s", elf_machine,
                 machine->name);
}

Image *saved_read(Arena *arena, const Machine *machine, Str bytes, SavedCpus *cpus) {
    check_envelope(arena->env, machine, bytes);
    Image *image = image_new(arena, machine, IMAGE_FOR_JIT);
    const u8 *start = (const u8 *)bytes.data;
    SavedReader reader = {image, start, start + HEADER_SIZE, start + bytes.length - CHECKSUM_SIZE, 0};
    for (u32 left = read_count(&reader); left; left--) {
        SavedCpu cpu = {.name = read_text(&reader)};
        cpu.features = read_text(&reader);
        cpu.feature_count = (u32)read_number(&reader, UINT32_MAX);
        vec_push(arena, cpus, cpu);
    }
    image->source_name = read_text(&reader);
    vec_extend_to(arena, &image->symbols, (size_t)read_count(&reader) + 1);
    for (u32 left = read_count(&reader); left; left--) read_section(&reader);
    for (ImageSymbolId id = 1; id < image->symbols.count; id++) read_symbol(&reader, image_symbol(image, id));
    require(&reader, reader.at == reader.end);
    vec_each (section, &image->sections)
        vec_each (relocation, &(*section)->relocations)
            require(&reader, image_symbol(image, relocation->symbol)->is_referenced);
    return image;
}
