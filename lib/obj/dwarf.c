#include "obj/dwarf.h"

enum { VERSION = 4, HALF = 2, WORD = 4, ADDRESS = 8 };

typedef struct Writer {
    Image *image;
    const Lines *lines;
    Section *info, *ranges, *table;
    u32 *origins; /* by inlined routine, from 0: the offset of its entry */
} Writer;

static void put(const Writer *w, Section *section, u64 value, u32 size) {
    buffer_integer(&section->contents, value, size, w->image->machine->big_endian);
}

/* As far as its first zero byte. */
static void put_text(Section *section, Str text) {
    buffer_append(&section->contents, text.data, text.length ? strnlen(text.data, text.length) : 0);
    buffer_byte(&section->contents, 0);
}

static void put_reference(const Writer *w, Section *section, ImageSymbolId symbol, u64 offset, u32 size) {
    u32 type = size == ADDRESS ? w->image->machine->absolute64 : w->image->machine->absolute32;
    image_relocate(w->image, section, (Relocation){section->contents.size, type, symbol, (i64)offset});
    put(w, section, 0, size);
}

/* Never by the function's own symbol, which another definition may take over. */
static void put_address(const Writer *w, Section *section, const FunctionLines *fn, const LineRow *row) {
    const ImageSymbol *symbol = image_symbol(w->image, fn->symbol);
    if (row->label)
        put_reference(w, section, row->label, 0, ADDRESS);
    else
        put_reference(w, section, symbol->section->start, symbol->offset + row->offset, ADDRESS);
}

/* From the function's start. */
static void put_distance(const Writer *w, Section *section, const FunctionLines *fn, const LineRow *row, u32 size) {
    if (row->label)
        image_add_difference(w->image, section,
                             (Difference){section->contents.size, row->label, fn->rows->label, 0, size});
    put(w, section, row->offset, size);
}

/* Sets the length that stands at `at`, to reach the present end. */
static void patch_length(const Writer *w, Section *section, size_t at) {
    if (section->contents.size > UINT32_MAX / 2)
        env_fail(w->image->arena->env, STATUS_UNSUPPORTED, NOWHERE, "the debug information is too large");
    store_integer(section->contents.bytes + at, section->contents.size - at - WORD, WORD,
                  w->image->machine->big_endian);
}

static const LineRow *end_of(const FunctionLines *fn) { return fn->rows + fn->row_count - 1; }

/* The line table. */

enum {
    DW_LNS_ADVANCE_PC = 2,
    DW_LNS_ADVANCE_LINE = 3,
    DW_LNS_SET_FILE = 4,
    DW_LNS_SET_COLUMN = 5,
    DW_LNS_SET_PROLOGUE_END = 10,
    DW_LNE_END_SEQUENCE = 1,
    DW_LNE_SET_ADDRESS = 2,
    /* One special opcode steps the address, and the line by LINE_BASE up to LINE_BASE + LINE_RANGE - 1. */
    FIRST_SPECIAL = 13,
    LINE_BASE = -5,
    LINE_RANGE = 14,
    LONGEST_SPECIAL_STEP = (256 - FIRST_SPECIAL) / LINE_RANGE - 1,
};

static void put_command(Buffer *out, u8 opcode, u64 operand) {
    buffer_byte(out, opcode);
    buffer_uleb128(out, operand);
}

static void write_row(Buffer *out, const LineRow *row, const LineRow *before) {
    i64 lines = (i64)row->point.line - before->point.line;
    u32 bytes = row->offset - before->offset;
    if (row->point.file != before->point.file) put_command(out, DW_LNS_SET_FILE, row->point.file);
    if (row->point.column != before->point.column) put_command(out, DW_LNS_SET_COLUMN, row->point.column);
    if (row->ends_prologue) buffer_byte(out, DW_LNS_SET_PROLOGUE_END);
    if (lines < LINE_BASE || lines >= LINE_BASE + LINE_RANGE) {
        buffer_byte(out, DW_LNS_ADVANCE_LINE);
        buffer_sleb128(out, lines);
        lines = 0;
    }
    if (bytes > LONGEST_SPECIAL_STEP) {
        put_command(out, DW_LNS_ADVANCE_PC, bytes);
        bytes = 0;
    }
    buffer_byte(out, (u8)(FIRST_SPECIAL + bytes * LINE_RANGE + (u32)(lines - LINE_BASE)));
}

static void write_sequence(const Writer *w, const FunctionLines *fn) {
    Buffer *out = &w->table->contents;
    buffer_append(out, (u8[]){0, 1 + ADDRESS, DW_LNE_SET_ADDRESS}, 3);
    put_address(w, w->table, fn, fn->rows);
    const LineRow *before = &(LineRow){.point = {.file = 1, .line = 1}};
    for (const LineRow *row = fn->rows; row < end_of(fn); before = row++) write_row(out, row, before);
    put_command(out, DW_LNS_ADVANCE_PC, end_of(fn)->offset - before->offset);
    buffer_append(out, (u8[]){0, 1, DW_LNE_END_SEQUENCE}, 3);
}

static void write_line_table(const Writer *w) {
    /* Addresses count bytes, there are no bundles, and every row is a statement. */
    static const u8 parameters[] = {1, 1, 1, (u8)LINE_BASE, LINE_RANGE, FIRST_SPECIAL};
    static const u8 operand_counts[FIRST_SPECIAL - 1] = {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};
    Buffer *out = &w->table->contents;
    put(w, w->table, 0, WORD);
    put(w, w->table, VERSION, HALF);
    put(w, w->table, 0, WORD);
    buffer_append(out, parameters, sizeof parameters);
    buffer_append(out, operand_counts, sizeof operand_counts);
    buffer_byte(out, 0); /* no directories */
    vec_each (file, &w->lines->files) {
        put_text(w->table, *file);
        buffer_fill(out, 0, 3); /* its directory, time and size */
    }
    buffer_byte(out, 0);
    patch_length(w, w->table, WORD + HALF);
    vec_each (fn, &w->lines->functions) write_sequence(w, fn);
    patch_length(w, w->table, 0);
}

/* The kinds of entry. Those of functions and calls are followed by a twin that has children. */

enum { UNIT = 1, ORIGIN, MANGLED_ORIGIN, FUNCTION, MANGLED_FUNCTION = FUNCTION + 2, CALL = MANGLED_FUNCTION + 2 };
enum { TAG_UNIT = 0x11, TAG_INLINED_CALL = 0x1d, TAG_SUBPROGRAM = 0x2e };
enum {
    AS_ADDRESS = 0x01,
    AS_HALF = 0x05,
    AS_WORD = 0x06,
    AS_TEXT = 0x08,
    AS_NUMBER = 0x0f,
    AS_ENTRY = 0x13,
    AS_OFFSET = 0x17
};
enum {
    AT_NAME = 0x03,
    AT_LINE_TABLE = 0x10,
    AT_LOW_PC = 0x11,
    AT_HIGH_PC = 0x12,
    AT_LANGUAGE = 0x13,
    AT_DIRECTORY = 0x1b,
    AT_INLINE = 0x20,
    AT_PRODUCER = 0x25,
    AT_ORIGIN = 0x31,
    AT_FILE = 0x3a,
    AT_LINE = 0x3b,
    AT_RANGES = 0x55,
    AT_CALL_COLUMN = 0x57,
    AT_CALL_FILE = 0x58,
    AT_CALL_LINE = 0x59,
    AT_LINKAGE_NAME = 0x6e,
};

#define NAMED AT_NAME, AS_TEXT, AT_FILE, AS_NUMBER, AT_LINE, AS_NUMBER
#define MANGLED AT_LINKAGE_NAME, AS_TEXT, NAMED
#define PLACED AT_LOW_PC, AS_ADDRESS, AT_HIGH_PC, AS_WORD
#define CALLED                                                                                                         \
    AT_ORIGIN, AS_ENTRY, AT_RANGES, AS_OFFSET, AT_CALL_FILE, AS_NUMBER, AT_CALL_LINE, AS_NUMBER, AT_CALL_COLUMN,       \
        AS_NUMBER

/* clang-format off */
static const u8 abbreviations[] = {
    UNIT, TAG_UNIT, true, AT_PRODUCER, AS_TEXT, AT_LANGUAGE, AS_HALF, AT_NAME, AS_TEXT, AT_DIRECTORY, AS_TEXT,
        AT_LINE_TABLE, AS_OFFSET, AT_LOW_PC, AS_ADDRESS, AT_RANGES, AS_OFFSET, 0, 0,
    ORIGIN,               TAG_SUBPROGRAM,   false, NAMED, AT_INLINE, AS_NUMBER,   0, 0,
    MANGLED_ORIGIN,       TAG_SUBPROGRAM,   false, MANGLED, AT_INLINE, AS_NUMBER, 0, 0,
    FUNCTION,             TAG_SUBPROGRAM,   false, NAMED, PLACED,                 0, 0,
    FUNCTION + 1,         TAG_SUBPROGRAM,   true,  NAMED, PLACED,                 0, 0,
    MANGLED_FUNCTION,     TAG_SUBPROGRAM,   false, MANGLED, PLACED,               0, 0,
    MANGLED_FUNCTION + 1, TAG_SUBPROGRAM,   true,  MANGLED, PLACED,               0, 0,
    CALL,                 TAG_INLINED_CALL, false, CALLED,                        0, 0,
    CALL + 1,             TAG_INLINED_CALL, true,  CALLED,                        0, 0,
    0,
};
/* clang-format on */

/* Functions and the calls inlined in them. */

typedef struct ScopeNode {
    u32 depth, first_child, next_sibling;
    U32Vec bounds; /* rows, at which the scope's code starts and stops by turns */
} ScopeNode;

static ScopeNode *find_extents(Arena *arena, const FunctionLines *fn) {
    ScopeNode *nodes = arena_zeroed(arena, ScopeNode, fn->scope_count);
    for (u32 i = 1; i < fn->scope_count; i++) nodes[i].depth = nodes[fn->scopes[i].parent].depth + 1;
    for (u32 i = 0; i < fn->row_count; i++) {
        u32 left = i ? fn->rows[i - 1].scope : 0, entered = fn->rows[i].scope;
        while (left != entered) {
            u32 *deeper = nodes[left].depth > nodes[entered].depth ? &left : &entered;
            vec_push(arena, &nodes[*deeper].bounds, i);
            *deeper = fn->scopes[*deeper].parent;
        }
    }
    for (u32 i = fn->scope_count; --i;) {
        if (!nodes[i].bounds.count) continue;
        nodes[i].next_sibling = nodes[fn->scopes[i].parent].first_child;
        nodes[fn->scopes[i].parent].first_child = i;
    }
    return nodes;
}

static void start_range_list(const Writer *w) {
    put_reference(w, w->info, w->ranges->start, w->ranges->contents.size, WORD);
}

static void end_range_list(const Writer *w) { buffer_fill(&w->ranges->contents, 0, (size_t)2 * ADDRESS); }

static void write_call(const Writer *w, const FunctionLines *fn, const LineScope *scope, const ScopeNode *node) {
    Buffer *out = &w->info->contents;
    buffer_byte(out, CALL + (node->first_child != 0));
    put(w, w->info, w->origins[scope->routine - 1], WORD);
    start_range_list(w);
    put(w, w->ranges, UINT64_MAX, ADDRESS); /* what follows is the base of the list */
    put_address(w, w->ranges, fn, fn->rows);
    vec_each (row, &node->bounds) put_distance(w, w->ranges, fn, &fn->rows[*row], ADDRESS);
    end_range_list(w);
    buffer_uleb128(out, scope->call.file);
    buffer_uleb128(out, scope->call.line);
    buffer_uleb128(out, scope->call.column);
}

static void write_routine(const Writer *w, u8 kind, const SourceRoutine *routine) {
    buffer_byte(&w->info->contents, kind);
    if (routine->linkage_name.length) put_text(w->info, routine->linkage_name);
    put_text(w->info, routine->name);
    buffer_uleb128(&w->info->contents, routine->declared.file);
    buffer_uleb128(&w->info->contents, routine->declared.line);
}

static void write_function(const Writer *w, const FunctionLines *fn) {
    const ScopeNode *nodes = find_extents(w->image->arena, fn);
    write_routine(w, (fn->routine.linkage_name.length ? MANGLED_FUNCTION : FUNCTION) + (nodes->first_child != 0),
                  &fn->routine);
    put_address(w, w->info, fn, fn->rows);
    put_distance(w, w->info, fn, end_of(fn), WORD);
    for (u32 scope = nodes->first_child; scope;) {
        write_call(w, fn, &fn->scopes[scope], &nodes[scope]);
        if (nodes[scope].first_child) {
            scope = nodes[scope].first_child;
            continue;
        }
        for (; scope && !nodes[scope].next_sibling; scope = fn->scopes[scope].parent)
            buffer_byte(&w->info->contents, 0);
        scope = nodes[scope].next_sibling;
    }
}

static void write_unit(Writer *w, const Section *kinds) {
    const Lines *lines = w->lines;
    Buffer *out = &w->info->contents;
    put(w, w->info, 0, WORD);
    put(w, w->info, VERSION, HALF);
    put_reference(w, w->info, kinds->start, 0, WORD);
    buffer_byte(out, ADDRESS);

    buffer_byte(out, UNIT);
    put_text(w->info, STR("libcodegen"));
    put(w, w->info, lines->language, HALF);
    put_text(w->info, lines->file);
    put_text(w->info, lines->directory.length ? lines->directory : STR("."));
    put_reference(w, w->info, w->table->start, 0, WORD);
    put(w, w->info, 0, ADDRESS);
    start_range_list(w);
    vec_each (fn, &lines->functions) {
        put_address(w, w->ranges, fn, fn->rows);
        put_address(w, w->ranges, fn, end_of(fn));
    }
    end_range_list(w);

    w->origins = arena_array(w->image->arena, u32, lines->inlined.count);
    vec_each (routine, &lines->inlined) {
        w->origins[routine - lines->inlined.items] = (u32)out->size;
        write_routine(w, routine->linkage_name.length ? MANGLED_ORIGIN : ORIGIN, routine);
        buffer_byte(out, true); /* it is inlined */
    }
    vec_each (fn, &lines->functions) write_function(w, fn);
    buffer_byte(out, 0);
    patch_length(w, w->info, 0);
}

void dwarf_write(Image *image) {
    Writer w = {.image = image, .lines = &image->lines};
    Section *kinds = image_named_section(image, STR(".debug_abbrev"), SECTION_DEBUG);
    w.info = image_section(image, SECTION_DEBUG);
    w.ranges = image_named_section(image, STR(".debug_ranges"), SECTION_DEBUG);
    w.table = image_named_section(image, STR(".debug_line"), SECTION_DEBUG);
    buffer_append(&kinds->contents, abbreviations, sizeof abbreviations);
    write_unit(&w, kinds);
    if (image->purpose != IMAGE_FOR_ASSEMBLY) write_line_table(&w);
    vec_each (section, &image->sections)
        if ((*section)->kind == SECTION_DEBUG) (*section)->size = (*section)->contents.size;
}
