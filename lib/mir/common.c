#include "mir/common.h"

void select_opaque(Selector *s, Ref ref) {
    Reg value = select_use(s, select_inst(s, ref)->args[0]);
    EMIT(s, (MInst){.op = MOP_NONE}, tied(select_def(s, ref)), use(value));
}

bool select_tls_address(Selector *s, Ref ref, MInst inst, Unit result, u8 clobbers) {
    SymbolId variable = select_inst(s, ref)->symbol;
    inst.variant = symbol_map_tls_model(s->job->symbols, variable);
    inst.anchor = select_symbol(variable);
    if (inst.variant != TLS_GENERAL_DYNAMIC) {
        EMIT(s, inst, def(select_def(s, ref)));
        return false;
    }
    inst.flags = MI_CALL;
    inst.clobbers = clobbers;
    s->machine->has_calls = true;
    EMIT(s, inst, def_in(select_def(s, ref), result));
    return true;
}
