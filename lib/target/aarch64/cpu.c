#include "target/aarch64/cpu.h"

#include "target/features.h"

#if defined(__aarch64__)
#include <sys/auxv.h>
#endif

enum { WITH_SVE = HAS_LSE | HAS_SVE };

/* clang-format off */
static const CpuModel models[] = {
    {"generic", 0}, {"cortex-a35", 0}, {"cortex-a53", 0}, {"cortex-a57", 0}, {"cortex-a72", 0}, {"cortex-a73", 0},
    {"cortex-a55", HAS_LSE}, {"cortex-a75", HAS_LSE}, {"cortex-a76", HAS_LSE}, {"cortex-a77", HAS_LSE},
    {"cortex-a78", HAS_LSE}, {"cortex-x1", HAS_LSE}, {"neoverse-n1", HAS_LSE}, {"ampere1", HAS_LSE},
    {"apple-m1", HAS_LSE}, {"apple-m2", HAS_LSE}, {"apple-m3", HAS_LSE}, {"apple-m4", HAS_LSE},
    {"cortex-a510", WITH_SVE}, {"cortex-a710", WITH_SVE}, {"cortex-a720", WITH_SVE}, {"cortex-x2", WITH_SVE},
    {"cortex-x3", WITH_SVE}, {"cortex-x4", WITH_SVE}, {"neoverse-n2", WITH_SVE}, {"neoverse-v1", WITH_SVE},
    {"neoverse-v2", WITH_SVE}, {"a64fx", WITH_SVE}, {"grace", WITH_SVE},
};

static const Feature features[] = {
    {"fp-armv8", 0, 0}, {"neon", 0, 0}, {"lse", HAS_LSE, 0}, {"sve", HAS_SVE, 0},
    {"sve2", HAS_SVE2, HAS_SVE}, {"strict-align", NEEDS_ALIGNMENT, 0}, {"reserve-x18", 0, 0},
};
/* clang-format on */

static const FeatureTable table = {"AArch64", models, COUNT_OF(models), features, COUNT_OF(features)};

Cpu a64_find_cpu(Env *env, Place place, CpuName name) {
    Cpu cpu = features_resolve(&table, env, place, name);
    if (cpu_has(cpu, NEEDS_ALIGNMENT))
        env_fail(env, STATUS_UNSUPPORTED, place,
                 "AArch64 code uses unaligned accesses, so 'strict-align' is not supported");
    return cpu;
}

static u64 host_features(void) {
#if defined(__aarch64__)
    u64 found = getauxval(AT_HWCAP);
    return (found & HWCAP_ATOMICS ? HAS_LSE : 0) | (found & HWCAP_SVE ? HAS_SVE : 0);
#else
    return 0;
#endif
}

CpuName a64_host_cpu(Arena *arena) { return (CpuName){STR("generic"), features_print(&table, arena, host_features())}; }
