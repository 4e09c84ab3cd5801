/* Gives each access to device memory or the stack a slot, and waits for it before its result is touched. As in Mesa,
 * nothing stays pending across a change of the mask, a jump or a barrier. */
#include "base/bitset.h"
#include "target/agx/shader.h"

typedef struct WaitSlot {
    u64 results[AGX_REGISTER_HALVES / 64];
    u32 pending;
} WaitSlot;

static void wait_for(Shader *shader, WaitSlot *slots, u32 slot) {
    if (slots[slot].pending) shader_append(shader, (AgxInst){.op = AGX_WAIT, .slot = (u8)slot});
    slots[slot] = (WaitSlot){0};
}

static bool touches(const AgxInst *inst, const WaitSlot *slot) {
    for (const Operand *operand = inst->operands; operand < inst->operands + AGX_OPERANDS; operand++)
        for (u32 i = 0; is_register(*operand) && i < operand->width; i++)
            if (bitset_has(slot->results, operand->value + i)) return true;
    return false;
}

void agx_insert_waits(Shader *shader) {
    AgxCode old = shader->code;
    WaitSlot slots[AGX_SLOTS] = {0};
    shader->code = (AgxCode){0};
    vec_each (inst, &old) {
        for (u32 slot = 0; slot < AGX_SLOTS; slot++)
            if (agx_has(inst, AGX_DRAINS) || (slots[slot].pending && touches(inst, &slots[slot])))
                wait_for(shader, slots, slot);
        if (agx_has(inst, AGX_IS_ASYNCHRONOUS)) {
            if (slots[0].pending == AGX_MAX_PENDING && slots[1].pending == AGX_MAX_PENDING) wait_for(shader, slots, 0);
            inst->slot = slots[0].pending == AGX_MAX_PENDING;
            slots[inst->slot].pending++;
            each_result(result, inst) for (u32 i = 0; i < result->width; i++)
                bitset_add(slots[inst->slot].results, result->value + i);
        }
        shader_append(shader, *inst);
    }
}
