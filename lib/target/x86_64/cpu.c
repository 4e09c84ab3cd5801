#include "target/x86_64/cpu.h"

#include "target/features.h"

enum {
    UP_TO_SSSE3 = HAS_SSE3 | HAS_SSSE3,
    UP_TO_SSE41 = UP_TO_SSSE3 | HAS_SSE41,
    UP_TO_SSE42 = UP_TO_SSE41 | HAS_SSE42,
    UP_TO_AVX = UP_TO_SSE42 | HAS_AVX,
    LEVEL_2 = UP_TO_SSE42 | HAS_POPCNT,
    LEVEL_3 = LEVEL_2 | HAS_AVX | HAS_AVX2 | HAS_FMA | HAS_F16C | HAS_LZCNT | HAS_BMI | HAS_BMI2 | HAS_MOVBE,
    LEVEL_4 = LEVEL_3 | HAS_AVX512,
};

/* clang-format off */
static const CpuModel models[] = {
    {"x86-64", 0}, {"generic", 0}, {"x86-64-v2", LEVEL_2}, {"x86-64-v3", LEVEL_3}, {"x86-64-v4", LEVEL_4},
    {"core2", UP_TO_SSSE3}, {"penryn", UP_TO_SSE41}, {"nehalem", LEVEL_2}, {"westmere", LEVEL_2},
    {"sandybridge", LEVEL_2 | HAS_AVX}, {"ivybridge", LEVEL_2 | HAS_AVX | HAS_F16C},
    {"haswell", LEVEL_3}, {"broadwell", LEVEL_3}, {"skylake", LEVEL_3}, {"alderlake", LEVEL_3},
    {"skylake-avx512", LEVEL_4}, {"cascadelake", LEVEL_4}, {"icelake-server", LEVEL_4}, {"sapphirerapids", LEVEL_4},
    {"znver1", LEVEL_3}, {"znver2", LEVEL_3}, {"znver3", LEVEL_3}, {"znver4", LEVEL_4}, {"znver5", LEVEL_4},
};

static const Feature features[] = {
    {"sse", 0, 0}, {"sse2", 0, 0},
    {"sse3", HAS_SSE3, 0}, {"ssse3", HAS_SSSE3, HAS_SSE3}, {"sse4.1", HAS_SSE41, UP_TO_SSSE3},
    {"sse4.2", HAS_SSE42, UP_TO_SSE41}, {"avx", HAS_AVX, UP_TO_SSE42}, {"avx2", HAS_AVX2, UP_TO_AVX},
    {"fma", HAS_FMA, UP_TO_AVX}, {"f16c", HAS_F16C, UP_TO_AVX},
    {"avx512f", HAS_AVX512, UP_TO_AVX | HAS_AVX2 | HAS_FMA | HAS_F16C},
    {"popcnt", HAS_POPCNT, 0}, {"lzcnt", HAS_LZCNT, 0}, {"bmi", HAS_BMI, 0}, {"bmi2", HAS_BMI2, 0},
    {"movbe", HAS_MOVBE, 0},
};
/* clang-format on */

static const FeatureTable table = {"x86-64", models, COUNT_OF(models), features, COUNT_OF(features)};

Cpu x86_find_cpu(Env *env, Place place, CpuName name) { return features_resolve(&table, env, place, name); }

#if defined(__x86_64__)
/* The compiler's runtime asks the processor once, and also checks that the system saves the AVX registers. */
static u64 host_features(void) {
#define IF_HOST_HAS(name, bit) (__builtin_cpu_supports(name) ? (bit) : 0)
    u64 found = IF_HOST_HAS("sse3", HAS_SSE3) | IF_HOST_HAS("ssse3", HAS_SSSE3) | IF_HOST_HAS("sse4.1", HAS_SSE41) |
                IF_HOST_HAS("sse4.2", HAS_SSE42) | IF_HOST_HAS("avx", HAS_AVX) | IF_HOST_HAS("avx2", HAS_AVX2) |
                IF_HOST_HAS("fma", HAS_FMA) | IF_HOST_HAS("popcnt", HAS_POPCNT) | IF_HOST_HAS("bmi", HAS_BMI) |
                IF_HOST_HAS("bmi2", HAS_BMI2);
#if !defined(__clang__) || __clang_major__ >= 19
    found |= IF_HOST_HAS("f16c", HAS_F16C) | IF_HOST_HAS("lzcnt", HAS_LZCNT) | IF_HOST_HAS("movbe", HAS_MOVBE);
#endif
    return found;
}
#else
static u64 host_features(void) { return 0; }
#endif

CpuName x86_host_cpu(Arena *arena) { return (CpuName){STR("x86-64"), features_print(&table, arena, host_features())}; }
