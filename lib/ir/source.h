/* Where code stands in the source that a front end compiled, through any calls that were inlined. */
#pragma once

#include "ir/function.h"

/* The line is 0 if `loc` is no place in the source. */
SourcePosition ir_position(const Module *module, Loc loc);
/* The place in the source if there is one, and else that in the text. */
Place ir_source_place(const Module *module, Loc loc);
/* The name of its file must live as long as the module. */
Loc ir_add_position(Module *module, SourcePosition position);
/* The strings must live as long as the module. */
u32 ir_add_routine(Module *module, Subprogram routine);
/* What the front end said about a function, or else its symbol's name and place. */
Subprogram ir_routine_of(const Module *module, const Symbol *function);

/* The instructions from `first` on are a copy of `callee`, which was called at `call`. Their positions learn that. */
void ir_note_inlining(Function *fn, Ref first, Symbol *callee, Loc call, Arena *scratch);
