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
/* That of an element, or less if its size is odd; for a vector or a struct of them. */
u8 fields_alignment(const Function *fn, Type fields);
bool ir_fields_are_contiguous(const Function *fn, const Inst *access);

/* These two return the instruction without placing it. */
Inst ir_load_of_fields(Function *fn, Records records, Type vector, u32 count);
Inst ir_store_of_fields(Function *fn, Records records, Refs fields);
Ref ir_tuple(Builder *b, Refs fields);

/* As an i64. */
Ref ir_lane_count(Builder *b, Type vector);
/* The n of an integer that is plainly vscale * n, or 0. */
i64 ir_per_vscale(const Function *fn, Ref ref);
Ref ir_splat(Builder *b, Type vector, Ref element);
/* The first `length` lanes of a vector of `shape`, and of those only the ones in `mask`, unless that is 0. The
 * others may be poison there. */
Ref ir_length_mask(Builder *b, Type shape, Ref length, Ref mask);

/* The bytes that the first `lanes` of a vector take, which scale if it does. */
Size ir_lanes_size(const Function *fn, Type vector, u64 lanes);
/* The same element and scaling. */
Type ir_with_lanes(Function *fn, Type vector, u64 lanes);
Ref ir_steps(Builder *b, Type vector);
Ref ir_lane(Builder *b, Ref vector, Ref lane);
Ref ir_subvector(Builder *b, Ref vector, Type part, u32 index);
Ref ir_concat(Builder *b, Ref low, Ref high);
Ref ir_interleave(Builder *b, Refs fields);
Ref ir_deinterleave(Builder *b, Ref vector, u32 count);
/* What was inserted last as a member of a struct, or 0 if that is not at hand. */
Ref ir_inserted_member(const Function *fn, Ref whole, u32 index);

/* The constant that leaves the other operand of `combiner` as it is. Lanes have at most 64 bits. */
Ref ir_neutral(Function *fn, Op combiner, Type type);
u64 ir_neutral_bits(Op combiner, u32 bits);
Ref ir_reduce(Builder *b, Op combiner, Ref vector, u32 flags);
/* As i64s: how many lanes of a mask are set; the first that is, or else how many there are. */
Ref ir_count_set_lanes(Builder *b, Ref mask);
Ref ir_first_set_lane(Builder *b, Ref mask);
/* One more than the last that is set, or 0. */
Ref ir_end_of_set_lanes(Builder *b, Ref mask);

/* A mask as `and(rest, lane.mask(0, length))`. Either is 0 where it does not restrict. */
typedef struct MaskParts {
    Ref length, rest;
} MaskParts;

MaskParts ir_mask_parts(const Function *fn, Ref mask);
