/* The list of targets. */
#include "target/target.h"

#include <stdio.h>
#include <target/chosen.h> /* written by Meson, from -Dtargets */

extern const Target riscv_target;
extern const Target aarch64_target;
extern const Target agx_target;
extern const Target s390x_target;
extern const Target ptx_target;
extern const Target x86_64_target;

static const Target *const targets[] = {
#ifdef HAS_TARGET_X86_64
    &x86_64_target,
#endif
#ifdef HAS_TARGET_AARCH64
    &aarch64_target,
#endif
#ifdef HAS_TARGET_RISCV
    &riscv_target,
#endif
#ifdef HAS_TARGET_S390X
    &s390x_target,
#endif
#ifdef HAS_TARGET_PTX
    &ptx_target,
#endif
#ifdef HAS_TARGET_AGX
    &agx_target,
#endif
    NULL,
};

#if defined(__x86_64__)
#define HOST_ARCHITECTURE "x86_64"
#elif defined(__aarch64__)
#define HOST_ARCHITECTURE "aarch64"
#elif defined(__riscv) && __riscv_xlen == 64
#define HOST_ARCHITECTURE "riscv64"
#elif defined(__s390x__)
#define HOST_ARCHITECTURE "s390x"
#else
#define HOST_ARCHITECTURE ""
#endif

static const Target *target_named(Str name) {
    for (size_t i = 0; targets[i]; i++)
        if (str_equal(name, str_from(targets[i]->name)) ||
            (targets[i]->alias && str_equal(name, str_from(targets[i]->alias))))
            return targets[i];
    return NULL;
}

const Target *target_of_host(void) { return target_named(STR(HOST_ARCHITECTURE)); }

static _Noreturn void refuse_architecture(Env *env, Place place, Str triple) {
    static const char narrow[][10] = {"i386", "i486",  "i586",    "i686",  "arm-",
                                      "armv", "thumb", "riscv32", "s390-", "nvptx-"};
    bool is_narrow = false;
    for (size_t i = 0; i < COUNT_OF(narrow); i++) is_narrow |= str_starts_with(triple, str_from(narrow[i]));
    char known[80] = "";
    for (size_t i = 0; targets[i]; i++) {
        size_t length = strlen(known);
        (void)snprintf(known + length, sizeof known - length, "%s%s", i ? ", " : "", targets[i]->name);
    }
    env_fail(env, STATUS_UNSUPPORTED, place, "there is no target for '%.*s' in this build%s; make the IR for one of %s",
             STR_ARG(triple), is_narrow ? ", or for any 32-bit machine" : "", known);
}

const Target *target_for_triple(Env *env, Place place, Str triple) {
    static const char foreign_systems[][8] = {"windows", "mingw", "cygwin",  "uefi", "darwin", "macos",
                                              "ios",     "tvos",  "watchos", "zos",  "x32",    "ilp32"};
    const char *dash = memchr(triple.data, '-', triple.length);
    const Target *target = target_named((Str){triple.data, dash ? (size_t)(dash - triple.data) : triple.length});
    if (!target) refuse_architecture(env, place, triple);
    for (size_t i = 0; i < COUNT_OF(foreign_systems); i++)
        if (memmem(triple.data, triple.length, foreign_systems[i], strlen(foreign_systems[i])))
            env_fail(env, STATUS_UNSUPPORTED, place, "'%.*s' is not a 64-bit ELF system; use a triple such as %s",
                     STR_ARG(triple), target->triple);
    return target;
}
