#include "jit/runtime.h"

#include "jit/jit.h"
#include "jit/thread.h"

#include <dlfcn.h>

/* The C library files each handler under a handle, as it does for a shared object; here that is the module. */
extern int at_exit_for(void (*function)(void *), void *argument, void *handle) __asm__("__cxa_atexit");
extern int at_quick_exit_for(void (*function)(void *), void *handle) __asm__("__cxa_at_quick_exit");
extern int at_fork_for(void (*prepare)(void), void (*parent)(void), void (*child)(void),
                       void *handle) __asm__("__register_atfork");
extern void finalize_for(void *handle) __asm__("__cxa_finalize");

/* The compiler's own library gives us these, so they are there even for a statically linked host. */
extern void signed_quotient(void) __asm__("__divti3");
extern void unsigned_quotient(void) __asm__("__udivti3");
extern void signed_remainder(void) __asm__("__modti3");
extern void unsigned_remainder(void) __asm__("__umodti3");

static int module_at_exit(void (*function)(void *), void *second, void *third, void *module) {
    (void)second, (void)third;
    return at_exit_for(function, NULL, module);
}

static int module_at_quick_exit(void (*function)(void *), void *second, void *third, void *module) {
    (void)second, (void)third;
    return at_quick_exit_for(function, module);
}

static const Routine routines[] = {
    {"__tls_get_addr", (void (*)(void))thread_variable_address, false},
    {"__divti3", signed_quotient, false},
    {"__udivti3", unsigned_quotient, false},
    {"__modti3", signed_remainder, false},
    {"__umodti3", unsigned_remainder, false},
    {"atexit", (void (*)(void))module_at_exit, true},
    {"at_quick_exit", (void (*)(void))module_at_quick_exit, true},
    {"pthread_atfork", (void (*)(void))at_fork_for, true},
};

const Routine *runtime_find(Str name) {
    for (size_t i = 0; i < COUNT_OF(routines); i++)
        if (str_equal(name, str_from(routines[i].name))) return &routines[i];
    return NULL;
}

bool runtime_at_exit(void (*function)(void *), void *module) { return at_exit_for(function, module, module) == 0; }
void runtime_finalize(void *module) { finalize_for(module); }

/* What a compiler driver would link. One that is needed stays loaded for good, outside the host's namespace. */
static const char *const runtime_libraries[] = {"libm.so.6", "libgcc_s.so.1", "libatomic.so.1", "libstdc++.so.6"};

/* The last of them takes long to load, so it is tried only for its own kinds of name. */
static bool is_cxx_name(const char *name) {
    static const char *const starts[] = {"_Z", "__cxa_", "__gxx_", "__dynamic_cast", "__once_proxy"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (str_starts_with(str_from(name), str_from(starts[i]))) return true;
    return false;
}

void *jit_find_in_process(const char *name) {
    void *address = dlsym(RTLD_DEFAULT, name);
    for (size_t i = 0; !address && i < COUNT_OF(runtime_libraries) - !is_cxx_name(name); i++) {
        void *library = dlopen(runtime_libraries[i], RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
        if (!library) continue;
        address = dlsym(library, name);
        dlclose(library);
    }
    return address;
}
