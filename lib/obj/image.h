/* One relocatable image: the sections, symbols and relocations that become an ELF object, assembly or JIT code.
 *
 * Symbols may be used before they are defined. Everything keeps the order in which it was added.
 *
 *     Image *image = image_new(arena, &x86_64_machine, IMAGE_FOR_OBJECT);
 *     ImageSymbolId f = image_symbol_named(image, STR("f"));
 *     image_add_function(image, &(FunctionCode){.symbol = f, .alignment = 16, .bytes = code, .size = sizeof code});
 *     image_finish(image);
 */
#pragma once

#include "base/hash.h"
#include "base/vec.h"
#include "obj/lines.h"
#include "obj/machine.h"

typedef enum ImagePurpose {
    IMAGE_FOR_OBJECT,
    IMAGE_FOR_ASSEMBLY, /* every function brings a listing */
    IMAGE_FOR_JIT,      /* thread-local variables must be reached by the general-dynamic model */
} ImagePurpose;

typedef enum SectionKind {
    SECTION_CODE,
    SECTION_READ_ONLY,
    SECTION_RELRO, /* read-only once its addresses are filled in */
    SECTION_DATA,
    SECTION_ZERO,
    SECTION_THREAD_DATA,
    SECTION_THREAD_ZERO,
    SECTION_CONSTRUCTORS,
    SECTION_DESTRUCTORS,
    SECTION_UNWIND,
    SECTION_DEBUG, /* not loaded */
    SECTION_KIND_COUNT,
} SectionKind;

typedef enum Binding {
    BINDING_GLOBAL,
    BINDING_WEAK,
    BINDING_LOCAL,
    BINDING_LABEL, /* local, and left out of symbol tables where that is possible */
} Binding;

/* ELF's visibility, with its numbers. */
typedef enum Exposure { EXPOSURE_DEFAULT = 0, EXPOSURE_HIDDEN = 2, EXPOSURE_PROTECTED = 3 } Exposure;
typedef enum Content { CONTENT_UNKNOWN, CONTENT_CODE, CONTENT_DATA, CONTENT_THREAD_LOCAL } Content;

typedef struct Relocation {
    u64 offset;
    u32 type; /* the machine's ELF number */
    ImageSymbolId symbol;
    i64 addend;
} Relocation;

/* Data that holds plus - minus + addend. */
typedef struct Difference {
    u64 offset;
    ImageSymbolId plus, minus;
    i64 addend;
    u32 size;
} Difference;

enum { DEFAULT_PRIORITY = 65535 };

typedef struct Section {
    Str name;
    SectionKind kind;
    u32 index;    /* in the image */
    u32 priority; /* of constructors and destructors */
    u32 group;    /* 1 + its place in `Image.groups`, or 0 */
    u64 alignment, size;
    Buffer contents; /* empty in a section of zeros */
    Vec(Relocation) relocations;
    Vec(Difference) differences;
    ImageSymbolId start; /* a label at offset 0 */
} Section;

/* Sections of which a linker keeps one set per name: a comdat. */
typedef struct Group {
    Str name;
    Vec(Section *) sections;
} Group;

typedef struct ImageSymbol {
    Str name;         /* a label's is only a hint to the reader */
    Section *section; /* null while undefined, and for a common symbol */
    u64 offset;       /* a common symbol's alignment */
    u64 size;
    ImageSymbolId alias_of;
    u8 binding, exposure, content;
    bool is_common;
    bool is_near;             /* code may reach it relative to the PC, without a slot; true of every label */
    bool is_referenced;       /* by a relocation */
    bool has_variant_calling; /* it keeps vector registers that lazy binding would lose (AArch64, RISC-V) */
} ImageSymbol;

typedef struct Listing {
    ImageSymbolId symbol;
    u32 alignment;
    bool has_unwind;
    Str text;
} Listing;

typedef struct Image {
    Arena *arena;
    const Machine *machine;
    ImagePurpose purpose;
    Str source_name; /* may be empty */
    Vec(Section *) sections;
    Vec(ImageSymbol) symbols; /* the first is unused */
    Vec(Listing) listings;
    Vec(Group) groups;
    Lines lines;
    Section *standard[SECTION_KIND_COUNT];
    Index symbol_names, section_names, group_names, constants;
    Map address_slots; /* by symbol */
    Map cies;          /* by personality: 1 + the offset in .eh_frame */
} Image;

Image *image_new(Arena *arena, const Machine *machine, ImagePurpose purpose);
/* Resolves aliases and differences. Call it once, before writing or loading the image. */
void image_finish(Image *image);

/* Sections. They never move. */

Section *image_section(Image *image, SectionKind kind);
Str section_standard_name(SectionKind kind);
/* A well-known name decides the kind; otherwise the section becomes of a kind that suits all its uses. */
Section *image_named_section(Image *image, Str name, SectionKind kind);
/* The section of this group that has the name, which may be empty for the kind's standard one. With an empty group,
 * and in the JIT, it is in none. */
Section *image_grouped_section(Image *image, Str name, SectionKind kind, Str group);
static inline bool section_is_zero(const Section *section) {
    return section->kind == SECTION_ZERO || section->kind == SECTION_THREAD_ZERO;
}
static inline bool section_is_thread_local(const Section *section) {
    return section->kind == SECTION_THREAD_DATA || section->kind == SECTION_THREAD_ZERO;
}
/* Adds `size` zero bytes and returns their offset. */
u64 section_reserve(Image *image, Section *section, u64 size, u64 alignment);
void image_relocate(Image *image, Section *section, Relocation relocation);
/* In the end `minus` must be in the section of `plus`, or in this one. */
void image_add_difference(Image *image, Section *section, Difference difference);

/* Symbols. */

/* Good until the next new symbol. */
static inline ImageSymbol *image_symbol(const Image *image, ImageSymbolId id) { return &image->symbols.items[id]; }
ImageSymbolId image_find_symbol(const Image *image, Str name);
/* Finds the symbol, or adds it as global and undefined. The name is copied. */
ImageSymbolId image_symbol_named(Image *image, Str name);
/* A new, undefined label. The hint may be empty. */
ImageSymbolId image_label(Image *image, Str hint);
void image_define(Image *image, ImageSymbolId id, Section *section, u64 offset, u64 size);
void image_define_common(Image *image, ImageSymbolId id, u64 size, u64 alignment);
/* `base` may be defined later, but not as an alias. */
void image_define_alias(Image *image, ImageSymbolId id, ImageSymbolId base, i64 offset);
/* Appends the symbol as assembly text spells it. Labels become `.L` and a digit; listings may use `.L` and a letter. */
void image_print_symbol(const Image *image, Buffer *text, ImageSymbolId id);
/* Appends a name, in quotes if it needs them. */
void image_print_name(const Image *image, Buffer *text, Str name);

/* Contents. */

/* A label on these bytes in read-only data, shared with every equal constant. */
ImageSymbolId image_constant(Image *image, const void *bytes, u32 size, u32 alignment);
/* A label on the address of a symbol, in data. */
ImageSymbolId image_address_slot(Image *image, ImageSymbolId symbol);
/* `kind` is SECTION_CONSTRUCTORS or SECTION_DESTRUCTORS. The entry joins the group of a function that has one. */
void image_add_initializer(Image *image, SectionKind kind, u32 priority, ImageSymbolId function);

/* A finished function. Offsets count from its first byte. */
typedef struct FunctionCode {
    ImageSymbolId symbol;
    Section *section; /* null for the standard one */
    u32 alignment;
    const u8 *bytes; /* with any jump tables */
    u32 size;
    const Relocation *relocations; /* in any order */
    u32 relocation_count;
    bool has_unwind; /* a leaf has it, with no steps */
    const UnwindStep *steps;
    u32 step_count;
    ImageSymbolId personality, handlers; /* labels on the address of the routine and on its table; or 0 */
    /* For IMAGE_FOR_ASSEMBLY: the lines between `.cfi_startproc` and `.cfi_endproc`, with each step printed by
     * `unwind_print_step` and a line for each label inside the function. */
    Str listing;
} FunctionCode;

/* Copies all of it, and defines the symbol. */
void image_add_function(Image *image, const FunctionCode *code);
/* Defines a label inside a function that has been added: a block whose address is taken, or a paired relocation. */
void image_define_inside(Image *image, ImageSymbolId label, ImageSymbolId function, u64 offset);
