/* Reads LLVM's names of CPUs and features against a target's tables. */
#pragma once

#include "target/target.h"

typedef struct Feature {
    char name[32];
    u64 bit;   /* 0 for one that the target cannot do without */
    u64 needs; /* every feature that it implies, directly or not */
} Feature;

typedef struct CpuModel {
    char name[16];
    u64 features;
} CpuModel;

typedef struct FeatureTable {
    const char *target;
    const CpuModel *models; /* the first is the default */
    u32 model_count;
    const Feature *features;
    u32 feature_count;
} FeatureTable;

Cpu features_resolve(const FeatureTable *table, Env *env, Place place, CpuName name);
/* As "+a,+b". */
Str features_print(const FeatureTable *table, Arena *arena, u64 features);
