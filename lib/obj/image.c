#include "obj/image.h"

#include "obj/dwarf.h"
#include "obj/eh_frame.h"

#include <stdio.h>

#define LARGEST_SECTION ((u64)1 << 46)
#define LARGEST_CONTENTS ((u64)1 << 31) /* which we hold in memory, unlike zeros */

static const char *const standard_names[SECTION_KIND_COUNT] = {
    [SECTION_CODE] = ".text",
    [SECTION_READ_ONLY] = ".rodata",
    [SECTION_RELRO] = ".data.rel.ro",
    [SECTION_DATA] = ".data",
    [SECTION_ZERO] = ".bss",
    [SECTION_THREAD_DATA] = ".tdata",
    [SECTION_THREAD_ZERO] = ".tbss",
    [SECTION_CONSTRUCTORS] = ".init_array",
    [SECTION_DESTRUCTORS] = ".fini_array",
    [SECTION_UNWIND] = ".eh_frame",
    [SECTION_DEBUG] = ".debug_info",
};

Str section_standard_name(SectionKind kind) { return str_from(standard_names[kind]); }

Image *image_new(Arena *arena, const Machine *machine, ImagePurpose purpose) {
    Image *image = arena_new(arena, Image);
    image->arena = arena;
    image->machine = machine;
    image->purpose = purpose;
    vec_extend_to(arena, &image->symbols, 1);
    return image;
}

/* Whether the name is the kind's standard one, alone or with a suffix that starts with a dot. */
static bool is_named_for(Str name, SectionKind kind) {
    Str standard = str_from(standard_names[kind]);
    return str_starts_with(name, standard) && (name.length == standard.length || name.data[standard.length] == '.');
}

static SectionKind kind_for_name(Str name, SectionKind wanted) {
    for (SectionKind kind = SECTION_ZERO; kind <= SECTION_DESTRUCTORS; kind++)
        if (is_named_for(name, kind)) return kind;
    if (is_named_for(name, SECTION_CODE)) return SECTION_CODE;
    if (wanted == SECTION_ZERO) return SECTION_DATA;
    return wanted == SECTION_THREAD_ZERO ? SECTION_THREAD_DATA : wanted;
}

/* The digits at the end of a name such as `.init_array.00101`. */
static u32 priority_in_name(Str name, SectionKind kind) {
    size_t first = strlen(standard_names[kind]) + 1;
    if (name.length <= first) return DEFAULT_PRIORITY;
    u32 priority = 0;
    for (size_t i = first; i < name.length; i++) {
        if (name.data[i] < '0' || name.data[i] > '9' || priority > DEFAULT_PRIORITY) return DEFAULT_PRIORITY;
        priority = 10 * priority + (u32)(name.data[i] - '0');
    }
    return priority;
}

static Section *add_section(Image *image, Str name, SectionKind kind) {
    Section *section = arena_new(image->arena, Section);
    section->name = name;
    section->kind = kind;
    section->index = image->sections.count;
    section->alignment = 1;
    section->contents = buffer_make(image->arena);
    if (kind == SECTION_CONSTRUCTORS || kind == SECTION_DESTRUCTORS) section->priority = priority_in_name(name, kind);
    section->start = image_label(image, (Str){0});
    image_define(image, section->start, section, 0, 0);
    vec_push(image->arena, &image->sections, section);
    return section;
}

Section *image_section(Image *image, SectionKind kind) {
    if (!image->standard[kind]) image->standard[kind] = add_section(image, str_from(standard_names[kind]), kind);
    return image->standard[kind];
}

static void widen_kind(Image *image, Section *section, SectionKind kind) {
    SectionKind low = MIN(section->kind, kind), high = MAX(section->kind, kind);
    if (low == high) return;
    if (low == SECTION_CODE && high == SECTION_READ_ONLY)
        section->kind = SECTION_CODE;
    else if (low >= SECTION_READ_ONLY && high <= SECTION_DATA)
        section->kind = high;
    else
        env_fail(image->arena->env, STATUS_INVALID, NOWHERE, "section '%.*s' is given contents that cannot share it",
                 STR_ARG(section->name));
}

Section *image_named_section(Image *image, Str name, SectionKind kind) {
    kind = kind_for_name(name, kind);
    Section *section = NULL;
    for (SectionKind standard = 0; standard < SECTION_KIND_COUNT; standard++)
        if (str_equal(name, str_from(standard_names[standard]))) section = image_section(image, standard);
    u32 hash = hash_str(name);
    index_each_match (id, &image->section_names, hash)
        if (str_equal(image->sections.items[id - 1]->name, name)) section = image->sections.items[id - 1];
    if (section) {
        widen_kind(image, section, kind);
        return section;
    }
    section = add_section(image, arena_copy_str(image->arena, name), kind);
    index_add(image->arena, &image->section_names, hash, section->index + 1);
    return section;
}

static u32 group_named(Image *image, Str name) {
    u32 hash = hash_str(name);
    index_each_match (id, &image->group_names, hash)
        if (str_equal(image->groups.items[id - 1].name, name)) return id;
    vec_push(image->arena, &image->groups, (Group){.name = arena_copy_str(image->arena, name)});
    index_add(image->arena, &image->group_names, hash, image->groups.count);
    return image->groups.count;
}

Section *image_grouped_section(Image *image, Str name, SectionKind kind, Str group) {
    if (!group.length || image->purpose == IMAGE_FOR_JIT)
        return name.length ? image_named_section(image, name, kind) : image_section(image, kind);
    if (name.length) kind = kind_for_name(name, kind);
    name = name.length ? arena_copy_str(image->arena, name) : str_from(standard_names[kind]);
    u32 id = group_named(image, group);
    Group *owner = &image->groups.items[id - 1];
    vec_each (member, &owner->sections) {
        if (!str_equal((*member)->name, name)) continue;
        widen_kind(image, *member, kind);
        return *member;
    }
    vec_push(image->arena, &owner->sections, add_section(image, name, kind));
    vec_last(&owner->sections)->group = id;
    return vec_last(&owner->sections);
}

/* Pads to the alignment and adds `size` bytes for the caller to fill. */
static u64 section_extend(Image *image, Section *section, u64 size, u64 alignment) {
    Env *env = image->arena->env;
    ENSURE(env, is_power_of_two(alignment), "an alignment is a power of two");
    u64 offset = align_up(section->size, alignment);
    u64 largest = section_is_zero(section) ? LARGEST_SECTION : LARGEST_CONTENTS;
    if (size > largest || offset + size > largest)
        env_fail(env, STATUS_UNSUPPORTED, NOWHERE, "section '%.*s' is too large: it would pass 2^%u bytes",
                 STR_ARG(section->name), log2_floor(largest));
    if (!section_is_zero(section)) {
        u8 padding = section->kind == SECTION_CODE ? image->machine->code_padding : 0;
        memset(buffer_extend(&section->contents, offset + size - section->size), padding, offset - section->size);
    }
    section->alignment = MAX(section->alignment, alignment);
    section->size = offset + size;
    return offset;
}

u64 section_reserve(Image *image, Section *section, u64 size, u64 alignment) {
    u64 offset = section_extend(image, section, size, alignment);
    if (!section_is_zero(section)) memset(section->contents.bytes + offset, 0, size);
    return offset;
}

static u64 section_append(Image *image, Section *section, const void *bytes, u64 size, u64 alignment) {
    u64 offset = section_extend(image, section, size, alignment);
    if (size) memcpy(section->contents.bytes + offset, bytes, size);
    return offset;
}

void image_relocate(Image *image, Section *section, Relocation relocation) {
    image_symbol(image, relocation.symbol)->is_referenced = true;
    vec_push(image->arena, &section->relocations, relocation);
}

void image_add_difference(Image *image, Section *section, Difference difference) {
    vec_push(image->arena, &section->differences, difference);
}

ImageSymbolId image_constant(Image *image, const void *bytes, u32 size, u32 alignment) {
    Section *pool = image_section(image, SECTION_READ_ONLY);
    u32 hash = hash_bytes(bytes, size);
    index_each_match (id, &image->constants, hash) {
        const ImageSymbol *known = image_symbol(image, id);
        bool is_aligned = pool->alignment >= alignment && known->offset % alignment == 0;
        if (known->size == size && is_aligned && memcmp(pool->contents.bytes + known->offset, bytes, size) == 0)
            return id;
    }
    ImageSymbolId label = image_label(image, (Str){0});
    image_define(image, label, pool, section_append(image, pool, bytes, size, alignment), size);
    index_add(image->arena, &image->constants, hash, label);
    return label;
}

ImageSymbolId image_address_slot(Image *image, ImageSymbolId symbol) {
    u32 *slot = map_slot(image->arena, &image->address_slots, symbol);
    if (*slot) return *slot;
    Section *section = image_section(image, SECTION_RELRO);
    u64 offset = section_reserve(image, section, sizeof(u64), sizeof(u64));
    image_relocate(image, section, (Relocation){offset, image->machine->absolute64, symbol, 0});
    *slot = image_label(image, (Str){0});
    image_define(image, *slot, section, offset, sizeof(u64));
    return *slot;
}

void image_add_initializer(Image *image, SectionKind kind, u32 priority, ImageSymbolId function) {
    char name[32];
    (void)snprintf(name, sizeof name, "%s.%05u", standard_names[kind], priority);
    const Section *home = image_symbol(image, function)->section;
    Str group = home && home->group ? image->groups.items[home->group - 1].name : (Str){0};
    Section *section =
        image_grouped_section(image, priority >= DEFAULT_PRIORITY ? (Str){0} : str_from(name), kind, group);
    u64 offset = section_reserve(image, section, sizeof(u64), sizeof(u64));
    image_relocate(image, section, (Relocation){offset, image->machine->absolute64, function, 0});
}

void image_add_function(Image *image, const FunctionCode *code) {
    Section *section = code->section ? code->section : image_section(image, SECTION_CODE);
    if (section->kind != SECTION_CODE)
        env_fail(image->arena->env, STATUS_INVALID, NOWHERE, "section '%.*s' cannot hold code", STR_ARG(section->name));
    u64 offset = section_append(image, section, code->bytes, code->size, MAX(code->alignment, 1));
    image_define(image, code->symbol, section, offset, code->size);
    image_symbol(image, code->symbol)->content = CONTENT_CODE;
    for (u32 i = 0; i < code->relocation_count; i++) {
        Relocation relocation = code->relocations[i];
        relocation.offset += offset;
        image_relocate(image, section, relocation);
    }
    if (image->purpose == IMAGE_FOR_ASSEMBLY) {
        Str text = arena_copy_str(image->arena, code->listing);
        vec_push(image->arena, &image->listings,
                 (Listing){code->symbol, MAX(code->alignment, 1), code->has_unwind, text});
    } else if (code->has_unwind) {
        eh_frame_add(image, section, offset, code);
    }
}

static void resolve_alias(Image *image, ImageSymbol *alias) {
    const ImageSymbol *base = image_symbol(image, alias->alias_of);
    if (!base->section || base->alias_of)
        env_fail(image->arena->env, STATUS_INVALID, NOWHERE, "alias '%.*s' does not name a definition",
                 STR_ARG(alias->name));
    alias->section = base->section;
    if (!alias->size && !alias->offset) alias->size = base->size;
    alias->offset += base->offset;
}

static void resolve_difference(Image *image, Section *section, const Difference *difference) {
    const Machine *machine = image->machine;
    const ImageSymbol *plus = image_symbol(image, difference->plus), *minus = image_symbol(image, difference->minus);
    u64 addend = (u64)difference->addend - minus->offset;
    if (minus->section && minus->section == plus->section) {
        store_integer(section->contents.bytes + difference->offset, plus->offset + addend, difference->size,
                      machine->big_endian);
    } else if (minus->section == section && (difference->size == 4 || (difference->size == 8 && machine->relative64))) {
        u32 type = difference->size == 4 ? machine->relative32 : machine->relative64;
        image_relocate(image, section,
                       (Relocation){difference->offset, type, difference->plus, (i64)(addend + difference->offset)});
    } else {
        env_fail(image->arena->env, STATUS_UNSUPPORTED, NOWHERE,
                 "no relocation can give the distance between '%.*s' and '%.*s'", STR_ARG(plus->name),
                 STR_ARG(minus->name));
    }
}

void image_finish(Image *image) {
    if (image->lines.functions.count) dwarf_write(image);
    if (image->purpose == IMAGE_FOR_JIT && image->standard[SECTION_UNWIND]) /* a linker would add the end mark */
        section_reserve(image, image->standard[SECTION_UNWIND], sizeof(u32), 1);
    vec_each (symbol, &image->symbols)
        if (symbol->alias_of) resolve_alias(image, symbol);
    vec_each (section, &image->sections)
        vec_each (difference, &(*section)->differences) resolve_difference(image, *section, difference);
    vec_each (symbol, &image->symbols)
        if (symbol->is_referenced && symbol->binding >= BINDING_LOCAL && !symbol->section)
            env_fail(image->arena->env, STATUS_INTERNAL, NOWHERE,
                     "internal error: local symbol '%.*s' is used but not defined", STR_ARG(symbol->name));
}
