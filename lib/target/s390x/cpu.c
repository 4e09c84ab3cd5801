#include "target/s390x/cpu.h"

#include "target/features.h"

#if defined(__s390x__)
#include <sys/auxv.h>
#endif

enum { Z14 = HAS_FLOAT_VECTORS | HAS_MISCELLANEOUS_2, Z15 = Z14 | HAS_MISCELLANEOUS_3 | HAS_FLOAT_CONVERSIONS };

/* clang-format off */
const u8 s390_numbers[UNIT_COUNT] = {
    0, 1, 2, 3, 4, 5, 12, 13, 10, 11, 8, 9, 6, 7, 14, 15,
    0, 2, 1, 3, 4, 6, 5, 7, 8, 10, 9, 11, 12, 14, 13, 15,
    16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31,
};

static const CpuModel models[] = {
    {"z13", 0}, {"z14", Z14}, {"z15", Z15}, {"z16", Z15}, {"z17", Z15},
    {"arch11", 0}, {"arch12", Z14}, {"arch13", Z15}, {"arch14", Z15}, {"arch15", Z15},
    {"generic", HAS_OTHER_ABI}, {"z10", HAS_OTHER_ABI}, {"z196", HAS_OTHER_ABI}, {"zEC12", HAS_OTHER_ABI},
    {"arch8", HAS_OTHER_ABI}, {"arch9", HAS_OTHER_ABI}, {"arch10", HAS_OTHER_ABI},
};

static const Feature features[] = {
    {"vector", 0, 0},
    {"vector-enhancements-1", HAS_FLOAT_VECTORS, 0},
    {"vector-enhancements-2", HAS_FLOAT_CONVERSIONS, HAS_FLOAT_VECTORS},
    {"miscellaneous-extensions-2", HAS_MISCELLANEOUS_2, 0},
    {"miscellaneous-extensions-3", HAS_MISCELLANEOUS_3, 0},
    {"soft-float", HAS_OTHER_ABI, 0}, {"backchain", HAS_OTHER_ABI, 0},
};
/* clang-format on */

static const FeatureTable table = {"s390x", models, COUNT_OF(models), features, COUNT_OF(features)};

Cpu s390_find_cpu(Env *env, Place place, CpuName name) {
    Cpu cpu = features_resolve(&table, env, place, name);
    if (cpu_has(cpu, HAS_OTHER_ABI))
        env_fail(env, STATUS_UNSUPPORTED, place,
                 "s390x code needs z13 or later, without soft-float or backchain; this is '%.*s' with '%.*s'",
                 STR_ARG(name.cpu), STR_ARG(name.features));
    return cpu;
}

CpuName s390_host_cpu(Arena *arena) {
    (void)arena;
#if defined(__s390x__)
    unsigned long has = getauxval(AT_HWCAP);
    if (!(has & HWCAP_S390_VX)) return (CpuName){.cpu = STR("zEC12")};
    if (has & HWCAP_S390_VXRS_EXT2) return (CpuName){.cpu = STR("z15")};
    if (has & HWCAP_S390_VXE) return (CpuName){.cpu = STR("z14")};
#endif
    return (CpuName){.cpu = STR("z13")};
}
