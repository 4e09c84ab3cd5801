/* The vector side of the legalizer. */
#pragma once

#include "lower/lowering.h"

Form vector_form(Lowering *l, Type type);
bool vector_first_piece(Lowering *l, Inst *inst);
Ref lower_vector(Lowering *l, const Inst *inst);
Ref expand_vector(Lowering *l, const Inst *inst);
Ref vector_access(Lowering *l, const Inst *inst, Type type);
Ref mask_from_lanes(Lowering *l, Ref lanes);
Ref mask_as_lanes(Lowering *l, Ref mask, u32 width);
Ref mask_prepare(Lowering *l, Ref mask, u32 widths);
MaskPlan *plan_mask_widths(Lowering *l, Blocks order);
