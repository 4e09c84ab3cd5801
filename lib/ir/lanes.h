/* Building and reading the idioms of vector code. An active length is a mask; see docs/scalable-vectors.md. */
#pragma once

#include "ir/builder.h"

enum { MAX_FIELDS = 8 };

/* Where the records of OP_LOAD_FIELDS and OP_STORE_FIELDS are. */
typedef struct Records {
    Ref pointer, mask;
    Ref stride; /* 0 if they are contiguous */
    u32 align_log2;
} Records;

/* A struct of `count` vectors, or the vector itself if that is 1. */
Type ir_fields_type(Function *fn, Type vector, u32 count);
static inline u32 fields_count(const TypeInfo *info) { return info->kind == KIND_STRUCT ? (u32)info->count : 1; }
/* The type of each field of a load or a store of fields. */
Type ir_field_type(const Function *fn, const Inst *access);
u32 ir_field_count(const Function *fn, const Inst *access);
bool ir_fields_are_contiguous(const Function *fn, const Inst *access);

/* These two return the instruction without placing it. */
Inst ir_load_of_fields(Function *fn, Records records, Type vector, u32 count);
Inst ir_store_of_fields(Function *fn, Records records, Refs fields);
Ref ir_tuple(Builder *b, Refs fields);

/* As an i64. */
Ref ir_lane_count(Builder *b, Type vector);
Ref ir_splat(Builder *b, Type vector, Ref element);
/* The first `length` lanes of a vector of `shape`, and of those only the ones in `mask`, unless that is 0. */
Ref ir_length_mask(Builder *b, Type shape, Ref length, Ref mask);

/* A mask as `and(rest, lane.mask(0, length))`. Either is 0 where it does not restrict. */
typedef struct MaskParts {
    Ref length, rest;
} MaskParts;

MaskParts ir_mask_parts(const Function *fn, Ref mask);
