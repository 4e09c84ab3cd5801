#include "ir/source.h"

SourcePosition ir_position(const Module *module, Loc loc) {
    SourcePosition position = loc & LISTED_PLACE ? module->source.positions.items[loc & ~LISTED_PLACE]
                                                 : (SourcePosition){ir_place(module, loc), .is_text = true};
    return position.is_text && module->source.is_named_by_text ? (SourcePosition){0} : position;
}

Loc ir_add_position(Module *module, SourcePosition position) {
    ENSURE_NOT_BORROWING(module->env);
    if (module->source.positions.count == LISTED_PLACE - 1)
        env_fail(module->env, STATUS_UNSUPPORTED, NOWHERE, "the module has too many source positions");
    vec_push(&module->arena, &module->source.positions, position);
    return LISTED_PLACE | (module->source.positions.count - 1);
}

Loc ir_far_text_loc(Module *module, u32 line, u32 column) {
    return ir_add_position(module, (SourcePosition){{module->name.data, line, column}, .is_text = true});
}

Place ir_place(const Module *module, Loc loc) {
    while (loc & LISTED_PLACE) {
        const SourcePosition *position = &module->source.positions.items[loc & ~LISTED_PLACE];
        if (!position->in_text) return position->place;
        loc = position->in_text;
    }
    return (Place){module->name.data, loc >> COLUMN_BITS, loc & (u32)low_mask(COLUMN_BITS)};
}

Place ir_source_place(const Module *module, Loc loc) {
    Place place = ir_position(module, loc).place;
    return place.line ? place : ir_place(module, loc);
}

u32 ir_add_routine(Module *module, Subprogram routine) {
    ENSURE_NOT_BORROWING(module->env);
    vec_extend_to(&module->arena, &module->source.routines, 1);
    vec_push(&module->arena, &module->source.routines, routine);
    return module->source.routines.count - 1;
}

Subprogram ir_routine_of(const Module *module, const Symbol *function) {
    if (function->routine) return module->source.routines.items[function->routine];
    Place place = ir_position(module, function->loc).place;
    return (Subprogram){.name = function->name, .place = place, .first_line = place.line};
}

typedef struct Inlining {
    Module *module;
    Arena *scratch;
    u32 routine;
    Loc call;
    Map copies; /* by Loc */
    U32Vec chain;
} Inlining;

/* The chain of calls that `loc` is inlined at gets one more link at its far end. */
static Loc position_in_caller(Inlining *in, Loc loc) {
    for (; loc && !map_get(&in->copies, loc); loc = ir_position(in->module, loc).inlined_at)
        vec_push(in->scratch, &in->chain, loc);
    Loc copy = loc ? map_get(&in->copies, loc) : in->call;
    while (in->chain.count) {
        loc = vec_pop(&in->chain);
        SourcePosition position = ir_position(in->module, loc);
        position.inlined_at = copy;
        if (!position.routine) position.routine = in->routine;
        copy = ir_add_position(in->module, position);
        map_put(in->scratch, &in->copies, loc, copy);
    }
    return copy;
}

void ir_note_inlining(Function *fn, Ref first, Symbol *callee, Loc call, Arena *scratch) {
    Module *module = fn->module;
    SourcePosition site = ir_position(module, call);
    if (!site.place.file) site.place = ir_routine_of(module, ir_own_symbol(fn)).place;
    bool has_lines = ir_routine_of(module, callee).place.line || !module->source.is_named_by_text;
    if (has_lines && !callee->routine) callee->routine = ir_add_routine(module, ir_routine_of(module, callee));
    /* A position of its own tells this call from others at the same place. */
    Inlining in = {module, scratch, callee->routine, .call = ir_add_position(module, site)};
    for (Ref ref = first; ref < fn->insts.count; ref++) {
        Inst *inst = ir_inst(fn, ref);
        if (!inst->block) continue;
        if (!has_lines)
            inst->loc = call;
        else if (ir_position(module, inst->loc).place.line)
            inst->loc = position_in_caller(&in, inst->loc);
    }
}
