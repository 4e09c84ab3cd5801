/* Gives each source a form that its field can hold. A constant becomes an immediate if it can, else a uniform while any
 * is free, and else, like a uniform where only a register will do, it is moved into one just before. */
#include "target/agx/shader.h"

typedef struct Placer {
    Shader *shader;
    Map uniforms; /* by width and bits: 1 + the half */
} Placer;

static bool becomes_immediate(FieldForm form, Operand *constant) {
    i64 value = constant->value;
    switch (form) {
    case FIELD_FLOAT:
    case FIELD_HALF: value = agx_minifloat(constant->value, constant->width); FALLTHROUGH;
    case FIELD_BITS:
    case FIELD_ADDEND:
    case FIELD_SELECTED:
        if (value < 0 || value > AGX_MAX_IMMEDIATE) return false;
        break;
    case FIELD_INDEX:
    case FIELD_GROUP_INDEX:
        if (value > INT16_MAX) return false;
        break;
    case FIELD_GROUP_BASE:
        if (value) return false;
        break;
    default: return false;
    }
    constant->kind = OPERAND_IMMEDIATE;
    constant->value = (u32)value;
    return true;
}

static bool takes_uniform(FieldForm form, Operand operand) {
    if (form == FIELD_BASE) return operand.value < AGX_BASE_UNIFORM_HALVES;
    return ((form >= FIELD_BITS && form <= FIELD_SELECTED) || form == FIELD_GROUP_BASE) && operand.width <= 2;
}

static bool becomes_uniform(Placer *p, Operand *constant) {
    Kernel *kernel = p->shader->kernel;
    u32 *known = map_slot(p->shader->arena, &p->uniforms, map_pair(constant->width, constant->value));
    if (!*known) {
        u32 size = 2U * constant->width, offset = agx_add_uniforms(kernel, size, size);
        if (offset == AGX_NO_OFFSET) return false;
        store_integer(kernel->uniforms.bytes + offset, constant->value, size, false);
        *known = 1 + offset / 2;
    }
    constant->kind = OPERAND_UNIFORM;
    constant->value = *known - 1;
    return true;
}

static void move_to_register(Shader *shader, Operand *source) {
    AgxInst move = {.op = AGX_MOVE, .operands = {shader_register(shader, source->width), *source}};
    move.operands[AT_A].modifiers = 0;
    shader_append(shader, move);
    move.operands[AT_RESULT].modifiers = source->modifiers;
    *source = move.operands[AT_RESULT];
}

static void place(Placer *p, FieldForm form, Operand *source) {
    if (source->kind != OPERAND_CONSTANT && source->kind != OPERAND_UNIFORM) return;
    if (source->kind == OPERAND_CONSTANT && becomes_immediate(form, source)) return;
    if (takes_uniform(form, *source) && (source->kind == OPERAND_UNIFORM || becomes_uniform(p, source))) return;
    move_to_register(p->shader, source);
}

static void place_sources(void *context, AgxInst inst, u32 index) {
    (void)index;
    Placer *p = context;
    Shader *shader = p->shader;
    agx_each_field(field, inst.op) if (agx_field_is_operand(field)) place(p, field->form, &inst.operands[field->index]);
    /* The allocator sees to these itself, and knows only whole registers. */
    u32 last = inst.op == AGX_COLLECT ? AT_D : inst.op == AGX_PHI_INPUT ? AT_A : AT_RESULT;
    for (Operand *source = inst.operands + AT_A; source <= inst.operands + last && source->kind; source++)
        if (!is_register(*source) || source->width != shader->widths.items[source->value])
            move_to_register(shader, source);
    shader_append(shader, inst);
}

void agx_place_operands(Shader *shader) { shader_rewrite(shader, place_sources, &(Placer){.shader = shader}); }
