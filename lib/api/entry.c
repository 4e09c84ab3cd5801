/* Entries: functions that are compiled late, or replaced. */
#include "jit/entry.h"

#include "api/jit.h"

static cg_entry *new_entry(cg_jit *jit, const char *name, void *target, LazyCode lazy) {
    return jit && target ? (cg_entry *)entry_create(jit->jit, str_from(name ? name : ""), target, lazy) : NULL;
}

cg_entry *cg_entry_new(cg_jit *jit, const char *name, void *target) {
    return new_entry(jit, name, target, (LazyCode){0});
}

cg_entry *cg_entry_new_lazy(cg_jit *jit, const char *name, cg_resolve_fn compile, void *user, void *fallback) {
    return compile ? new_entry(jit, name, fallback, (LazyCode){compile, user}) : NULL;
}

void *cg_entry_address(cg_entry *entry) { return entry ? entry_address((JitEntry *)entry) : NULL; }
void *cg_entry_target(cg_entry *entry) { return entry ? entry_target((JitEntry *)entry) : NULL; }

cg_status cg_entry_replace(cg_entry *entry, void *target, void **old) {
    if (old) *old = NULL;
    if (!entry || !target || target == cg_entry_address(entry)) return CG_ERROR_INVALID;
    void *replaced = entry_replace((JitEntry *)entry, target);
    if (old) *old = replaced;
    return CG_OK;
}

void cg_entry_free(cg_entry *entry) {
    if (entry) jit_unload(entry_module((JitEntry *)entry));
}
