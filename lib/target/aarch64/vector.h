/* Selection of NEON and SVE.
 *
 * A scalable vector of fewer than 16 bytes per vscale is unpacked: each lane lies at the start of a wider container,
 * whose other bits are unspecified. So are the bits of a predicate between its lanes, unless `sve_is_clean`. */
#pragma once

#include "target/aarch64/select.h"

/* Bytes. */
static inline u32 sve_container(const TypeInfo *vector) { return 16 / (u32)vector->count; }
static inline u32 sve_container_of(const Selector *s, Ref ref) { return sve_container(ir_info_of(s->fn, ref)); }

/* For the lanes of this type. No instruction has one lane of 8 bytes, so those do two. */
static inline MInst neon(const Selector *s, u32 op, Type type) {
    const TypeInfo *info = ir_info(s->fn, type);
    return a64_with(op, info->bits / 8, info->size.fixed == 16 || info->bits == 64, 0);
}

static inline bool a64_is_unspecified(const Selector *s, Ref ref) {
    return ir_op(s->fn, ref) == OP_UNDEF || ir_op(s->fn, ref) == OP_POISON;
}

/* neon.c. These return 0 where no one instruction does it. */
u32 neon_lanewise_op(Op op, const TypeInfo *type);
u32 neon_compare_op(Op op, Predicate predicate);
bool neon_select(Selector *s, Ref ref);

/* neon_lanes.c */
u32 neon_reduction_op(Op combiner, const TypeInfo *vector);
bool neon_select_lanes(Selector *s, Ref ref);
/* Also for the first 16 bytes of a scalable vector. */
Reg neon_extract(Selector *s, Reg result, Type element, Reg vector, u32 lane);

/* neon_shuffle.c */
void neon_select_shuffle(Selector *s, Ref ref);

/* tuples.c. `first_class` is that of one register; several become a tuple. */
bool neon_select_fields(Selector *s, Ref ref);
void a64_load_fields(Selector *s, Ref ref, MInst inst, u32 first_class, Reg mask, Address address);
Reg a64_collect_fields(Selector *s, Ref store, u32 first_class);

/* sve.c */
u32 sve_lanewise_op(Op op, const TypeInfo *type);
bool sve_select(Selector *s, Ref ref);
Ref sve_same_register(const Selector *s, Ref ref);

/* sve_lanes.c */
u32 sve_reduction_op(Op combiner);
bool sve_select_lanes(Selector *s, Ref ref);

/* sve_predicates.c */
void sve_declare_constants(Function *fn);
MInst sve_constant(const TypeInfo *vector, u64 bits);
/* True in the lanes of this scalable value, and false between them. */
Reg sve_all(Selector *s, Ref like);
bool sve_is_clean(const Selector *s, Ref mask);
u32 sve_compare_op(Op op, Predicate predicate);
bool sve_select_predicate(Selector *s, Ref ref);
/* Whether this i1 is one that PTEST finds, and the flags for it. */
bool sve_is_test(const Selector *s, Ref ref);
Condition sve_test(Selector *s, Ref ref);

/* sve_memory.c */
/* The mask of the load that this comes from, if that leaves the other lanes zero; else 0. */
Ref sve_zeroing_mask(const Selector *s, Ref ref);
/* It is loaded, with zeros in the rest of each container. */
bool sve_loads_zeros(const Selector *s, Ref ref);
bool sve_select_memory(Selector *s, Ref ref);

/* sve_length.c */
/* The n of an integer that is n * vscale, or 0. */
i64 sve_length_of(const Selector *s, Ref ref);
bool sve_select_length(Selector *s, Ref ref);
bool sve_add_length(Selector *s, Ref ref, Ref x, Ref y, bool subtracts);
