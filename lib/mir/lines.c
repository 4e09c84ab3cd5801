#include "mir/lines.h"

#include "ir/source.h"
#include "obj/dwarf.h"

struct LineNotes {
    SourceRoutine routine;
    Vec(LineRow) rows; /* with offsets in `Emitter.code` */
    U32Vec marks_before;
    Vec(LineScope) scopes;
    Map scope_numbers; /* by the Loc of an inlined call */
    U32Vec chain;
    Loc last;
};

static Str kept(const Emitter *e, Str text) { return arena_copy_str(e->image->arena, text); }

/* The module keeps each file's name once. */
static SourcePoint point_at(const Emitter *e, Place place) {
    Lines *lines = &e->image->lines;
    const char *name = place.file && *place.file ? place.file : "<unknown>";
    u32 *file = map_slot(e->image->arena, &e->job->symbols->files, (uintptr_t)name);
    if (!*file) {
        vec_push(e->image->arena, &lines->files, kept(e, str_from(name)));
        *file = lines->files.count;
    }
    return (SourcePoint){*file, place.line, place.column};
}

static SourceRoutine describe(const Emitter *e, Subprogram routine) {
    return (SourceRoutine){kept(e, routine.name), kept(e, routine.linkage_name), point_at(e, routine.place)};
}

static u32 inlined_routine(const Emitter *e, u32 routine) {
    Lines *lines = &e->image->lines;
    u32 *number = map_slot(e->image->arena, &e->job->symbols->routines, routine);
    if (!*number) {
        vec_push(e->image->arena, &lines->inlined, describe(e, e->job->module->source.routines.items[routine]));
        *number = lines->inlined.count;
    }
    return *number;
}

static u32 scope_of(const Emitter *e, SourcePosition position) {
    LineNotes *notes = e->lines;
    while (position.inlined_at && !map_get(&notes->scope_numbers, position.inlined_at)) {
        vec_push(e->arena, &notes->chain, position.routine);
        vec_push(e->arena, &notes->chain, position.inlined_at);
        position = ir_position(e->job->module, position.inlined_at);
    }
    u32 scope = map_get(&notes->scope_numbers, position.inlined_at);
    while (notes->chain.count) {
        Loc call = vec_pop(&notes->chain);
        u32 routine = inlined_routine(e, vec_pop(&notes->chain));
        vec_push(e->arena, &notes->scopes,
                 (LineScope){scope, routine, point_at(e, ir_position(e->job->module, call).place)});
        scope = notes->scopes.count - 1;
        map_put(e->arena, &notes->scope_numbers, call, scope);
    }
    return scope;
}

static void add_row(Emitter *e, LineRow row) {
    LineNotes *notes = e->lines;
    row.offset = (u32)e->code.size;
    if (e->text && (!notes->rows.count || !row.point.file || row.scope != vec_last(&notes->rows).scope)) {
        row.label = image_label(e->image, (Str){0});
        image_print_symbol(e->image, e->text, row.label);
        buffer_text(e->text, ":\n");
    }
    if (e->text && row.point.file)
        buffer_printf(e->text, "\t.loc\t%u %u %u%s\n", row.point.file, row.point.line, row.point.column,
                      row.ends_prologue ? " prologue_end" : "");
    vec_push(e->arena, &notes->rows, row);
    vec_push(e->arena, &notes->marks_before, e->marks.count);
}

static Place first_place(const Emitter *e, const MInst *inst, const MInst *end) {
    for (; inst < end; inst++) {
        Place place = ir_position(e->job->module, inst->loc).place;
        if (place.line) return place;
    }
    return NOWHERE;
}

static void describe_source(const Emitter *e, Place place) {
    static const u16 languages[] = {
        [LANGUAGE_C] = DW_LANG_C99, [LANGUAGE_CXX] = DW_LANG_C_PLUS_PLUS, [LANGUAGE_RUST] = DW_LANG_RUST};
    const Source *source = &e->job->module->source;
    Lines *lines = &e->image->lines;
    lines->file = kept(e, str_from(source->file ? source->file : place.file));
    lines->directory = kept(e, source->directory);
    lines->language = languages[source->language];
}

void lines_begin(Emitter *e) {
    Subprogram routine = ir_routine_of(e->job->module, ir_own_symbol(e->job->fn));
    if (!routine.first_line) {
        routine.place = first_place(e, e->machine->insts.items, e->machine->insts.items + e->machine->insts.count);
        routine.first_line = routine.place.line;
    }
    if (!routine.first_line) return;
    if (!e->image->lines.language) describe_source(e, routine.place);
    e->lines = arena_new(e->arena, LineNotes);
    e->lines->routine = describe(e, routine);
    vec_extend_to(e->arena, &e->lines->scopes, 1);
    add_row(e, (LineRow){.point = {e->lines->routine.declared.file, routine.first_line, 0}});
}

void lines_note(Emitter *e, Loc loc) {
    LineNotes *notes = e->lines;
    if (loc == notes->last) return;
    notes->last = loc;
    SourcePosition position = ir_position(e->job->module, loc);
    if (!position.place.line) return;
    LineRow row = {.scope = scope_of(e, position), .point = point_at(e, position.place)};
    const LineRow *before = &vec_last(&notes->rows);
    row.ends_prologue = notes->rows.count == 1;
    if (row.ends_prologue || row.scope != before->scope || memcmp(&row.point, &before->point, sizeof row.point) != 0)
        add_row(e, row);
}

void lines_note_block(Emitter *e, Block block) {
    const MInst *inst = e->machine->insts.items + e->machine->blocks[block].first;
    const MInst *last = inst + e->machine->blocks[block].count - 1;
    while (inst < last && !ir_position(e->job->module, inst->loc).place.line) inst++;
    lines_note(e, inst->loc);
}

void lines_end(Emitter *e) { add_row(e, (LineRow){0}); }

void lines_add_to_image(Emitter *e, ImageSymbolId function) {
    const LineNotes *notes = e->lines;
    Arena *arena = e->image->arena;
    LineRow *rows = arena_array(arena, LineRow, notes->rows.count);
    u32 count = 0;
    for (u32 i = 0; i < notes->rows.count; i++) {
        LineRow row = notes->rows.items[i];
        row.offset = emit_final_offset(e, row.offset, notes->marks_before.items[i]);
        if (row.label) image_define_inside(e->image, row.label, function, row.offset);
        if (count && rows[count - 1].offset == row.offset) { /* the row before has no code */
            count--;
            row.ends_prologue |= rows[count].ends_prologue;
            if (!row.label) row.label = rows[count].label;
        }
        rows[count++] = row;
    }
    const LineScope *scopes = arena_copy(arena, notes->scopes.items, notes->scopes.count * sizeof *scopes);
    if (count > 1)
        vec_push(arena, &e->image->lines.functions,
                 (FunctionLines){function, notes->routine, rows, scopes, count, notes->scopes.count});
}
