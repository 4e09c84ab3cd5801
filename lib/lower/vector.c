/* Vectors are refused. */
#include "lower/vector.h"

Form vector_form(Lowering *l, Type type) { return (Form){FORM_SCALARS, element_in(l, type), lanes_in(l, type), 1}; }
bool vector_first_piece(Lowering *l, Inst *inst) { return (void)l, (void)inst, false; }
Ref lower_vector(Lowering *l, const Inst *inst) { job_refuse(l->job, inst); }
Ref expand_vector(Lowering *l, const Inst *inst) { job_refuse(l->job, inst); }
Ref vector_access(Lowering *l, const Inst *inst, Type type) { (void)type, job_refuse(l->job, inst); }
Ref mask_from_lanes(Lowering *l, Ref lanes) { (void)lanes, lower_refuse(l); }
Ref mask_as_lanes(Lowering *l, Ref mask, u32 width) { (void)mask, (void)width, lower_refuse(l); }
Ref mask_prepare(Lowering *l, Ref mask, u32 widths) { (void)mask, (void)widths, lower_refuse(l); }
MaskPlan *plan_mask_widths(Lowering *l, Blocks order) { return (void)l, (void)order, NULL; }
