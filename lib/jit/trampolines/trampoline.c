#include "jit/trampolines/trampoline.h"

#include <sys/auxv.h>

#if defined(__x86_64__)
u64 trampoline_vector_kind(void) { return __builtin_cpu_supports("avx512f") ? 2 : __builtin_cpu_supports("avx") != 0; }
#elif defined(__aarch64__)
u64 trampoline_vector_kind(void) { return (getauxval(AT_HWCAP) & HWCAP_SVE) != 0; }
#elif defined(__riscv) && __riscv_xlen == 64
u64 trampoline_vector_kind(void) { return getauxval(AT_HWCAP) >> ('V' - 'A') & 1; }
#elif defined(__s390x__)
u64 trampoline_vector_kind(void) { return (getauxval(AT_HWCAP) & HWCAP_S390_VX) != 0; }
#else
/* No JIT can be made on this machine, so these are only for the linker. */
u64 trampoline_vector_kind(void) { return 0; }
const u8 jit_prelude[1], jit_prelude_end[1], jit_trampoline[1];
#endif

/* The prelude's code ends at a multiple of 8, where it expects two words: the FirstCall and the trampoline. */
extern const u8 jit_prelude[], jit_prelude_end[], jit_trampoline[];

static size_t code_size(void) { return (uintptr_t)jit_prelude_end - (uintptr_t)jit_prelude; }

size_t prelude_size(void) { return code_size() + 2 * sizeof(void *); }

void prelude_write(u8 *at, FirstCall *call) {
    const void *words[] = {call, jit_trampoline};
    memcpy(at, jit_prelude, code_size());
    memcpy(at + code_size(), (const void *)words, sizeof words);
}
