/* How a module is compiled, and where reports go. */
#include "api/api.h"

#include "base/threads.h"

cg_status cg_module_set_level(cg_module *module, uint32_t level) {
    ENTER_STATUS(module);
    REQUIRE(module, level <= 2, "the level is %u, not 0, 1 or 2", level);
    if (level != module->options.level) module->stage = MIN(module->stage, STAGE_VERIFIED);
    module->options.level = (u8)level;
    return CG_OK;
}

cg_status cg_module_set_cpu(cg_module *module, const char *cpu, const char *features) {
    ENTER_STATUS(module);
    module->options.cpu.cpu = arena_copy_str(&module->ir.arena, str_from(cpu ? cpu : ""));
    module->options.cpu.features = arena_copy_str(&module->ir.arena, str_from(features ? features : ""));
    return CG_OK;
}

cg_status cg_module_set_threads(cg_module *module, uint32_t count) {
    ENTER_STATUS(module);
    REQUIRE(module, count && count <= MAX_THREADS, "the number of threads is %u, not from 1 to %d", count, MAX_THREADS);
    module->options.threads = count;
    return CG_OK;
}

uint32_t cg_pass_count(void) { return pass_count(); }
const char *cg_pass_name(uint32_t index) { return index < pass_count() ? pass_name(index) : NULL; }
bool cg_pass_is_required(uint32_t index) { return index < pass_count() && pass_is_required(index); }

static u64 passes_named(cg_module *module, const char *name, bool must_be_optional) {
    REQUIRE(module, name, "the name of the pass is null");
    bool is_all = strcmp(name, "all") == 0;
    u64 passes = 0;
    for (u32 pass = 0; pass < pass_count(); pass++) {
        if (!is_all && strcmp(name, pass_name(pass)) != 0) continue;
        bool is_allowed = !must_be_optional || !pass_is_required(pass);
        REQUIRE(module, is_allowed || is_all, "the pass '%s' is required, and cannot be skipped", name);
        passes |= (u64)is_allowed << pass;
    }
    REQUIRE(module, passes || is_all, "there is no pass named '%s'", name);
    return passes;
}

cg_status cg_module_skip_pass(cg_module *module, const char *pass) {
    ENTER_STATUS(module);
    module->options.skipped |= passes_named(module, pass, true);
    return CG_OK;
}

cg_status cg_module_verify_after(cg_module *module, const char *pass) {
    ENTER_STATUS(module);
    module->options.verified_after |= passes_named(module, pass, false);
    return CG_OK;
}

cg_status cg_module_print_after(cg_module *module, const char *pass) {
    ENTER_STATUS(module);
    module->options.printed_after |= passes_named(module, pass, false);
    return CG_OK;
}

cg_status cg_module_set_fuel(cg_module *module, uint64_t rewrites) {
    ENTER_STATUS(module);
    module->options.has_fuel = true;
    module->options.fuel = rewrites;
    module->fuel_used = 0;
    return CG_OK;
}

cg_status cg_module_set_stress_registers(cg_module *module, bool on) {
    ENTER_STATUS(module);
    module->options.few_registers = on;
    return CG_OK;
}

cg_status cg_module_set_check_registers(cg_module *module, bool on) {
    ENTER_STATUS(module);
    module->options.check_registers = on;
    return CG_OK;
}

/* Passes know one user pointer for all reports; the API gives each hook its own. */

static void report_stat(void *user, const char *name, u64 amount) {
    const Hooks *hooks = user;
    hooks->on_stat(hooks->stat_user, name, amount);
}

static void report_time(void *user, const char *pass, u64 nanoseconds) {
    const Hooks *hooks = user;
    hooks->on_time(hooks->time_user, pass, nanoseconds);
}

static void report_remark(void *user, const char *pass, Place place, const char *message) {
    const Hooks *hooks = user;
    hooks->on_remark(hooks->remark_user, pass, place.file, place.line, place.column, message);
}

static void report_text(void *user, const char *pass, Str text) {
    const Hooks *hooks = user;
    hooks->on_print(hooks->print_user, pass, text.data, text.length);
}

static void report_progress(void *user, const char *stage, u64 done, u64 total) {
    const Hooks *hooks = user;
    hooks->on_progress(hooks->progress_user, stage, done, total);
}

cg_status cg_module_on_stat(cg_module *module, cg_stat_fn hook, void *user) {
    ENTER_STATUS(module);
    module->hooks.on_stat = hook, module->hooks.stat_user = user;
    module->options.on_stat = hook ? report_stat : NULL;
    return CG_OK;
}

cg_status cg_module_on_time(cg_module *module, cg_time_fn hook, void *user) {
    ENTER_STATUS(module);
    module->hooks.on_time = hook, module->hooks.time_user = user;
    module->options.on_time = hook ? report_time : NULL;
    return CG_OK;
}

cg_status cg_module_on_remark(cg_module *module, cg_remark_fn hook, void *user) {
    ENTER_STATUS(module);
    module->hooks.on_remark = hook, module->hooks.remark_user = user;
    module->options.on_remark = hook ? report_remark : NULL;
    return CG_OK;
}

cg_status cg_module_on_print(cg_module *module, cg_print_fn hook, void *user) {
    ENTER_STATUS(module);
    module->hooks.on_print = hook, module->hooks.print_user = user;
    module->options.on_print = hook ? report_text : NULL;
    return CG_OK;
}

cg_status cg_module_on_progress(cg_module *module, cg_progress_fn hook, void *user) {
    ENTER_STATUS(module);
    module->hooks.on_progress = hook, module->hooks.progress_user = user;
    module->options.on_progress = hook ? report_progress : NULL;
    return CG_OK;
}
