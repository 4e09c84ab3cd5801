#include "target/riscv/cpu.h"

#include "target/features.h"

#if defined(__riscv)
#include <sys/auxv.h>
#endif

/* clang-format off */
static const CpuModel models[] = {
    {"generic-rv64", 0}, {"generic", 0}, {"rv64gc", 0}, {"rv64gcv", HAS_V}, {"sifive-u54", 0}, {"sifive-u74", 0},
    {"sifive-x280", HAS_V}, {"sifive-p670", HAS_V | HAS_FAST_UNALIGNED | HAS_FAST_UNALIGNED_VECTORS},
    {"spacemit-x60", HAS_V | HAS_FAST_UNALIGNED},
};

static const Feature features[] = {
    {"m", 0, 0}, {"a", 0, 0}, {"f", 0, 0}, {"d", 0, 0}, {"c", 0, 0}, {"v", HAS_V, 0},
    {"unaligned-scalar-mem", HAS_FAST_UNALIGNED, 0}, {"unaligned-vector-mem", HAS_FAST_UNALIGNED_VECTORS, 0},
    {"avoid-rtz-conversions", AVOIDS_RTZ, 0},
};
/* clang-format on */

static const FeatureTable table = {"RISC-V", models, COUNT_OF(models), features, COUNT_OF(features)};

Cpu rv_find_cpu(Env *env, Place place, CpuName name) { return features_resolve(&table, env, place, name); }

#if defined(__riscv)
static u64 host_features(void) { return getauxval(AT_HWCAP) >> ('V' - 'A') & 1 ? HAS_V : 0; }
#else
static u64 host_features(void) { return 0; }
#endif

CpuName rv_host_cpu(Arena *arena) {
    return (CpuName){STR("generic-rv64"), features_print(&table, arena, host_features())};
}
