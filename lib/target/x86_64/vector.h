/* Selection for vectors of 16 bytes, and of 32 with AVX. SSSE3 is used only together with SSE4.1. */
#pragma once

#include "target/x86_64/select.h"

enum { XMM_BYTES = 16, YMM_BYTES = 32 };

typedef struct Shape {
    u32 size;      /* of the vector, in bytes */
    u32 lane_log2; /* of a lane's bytes */
} Shape;

static inline Shape shape_of(const Function *fn, Type type) {
    const TypeInfo *info = ir_info(fn, type);
    return (Shape){(u32)info->size.fixed, log2_floor(info->bits / 8)};
}

static inline Reg vector_temp(Selector *s, u32 size) {
    return mir_new_reg(s->machine, size > XMM_BYTES ? CLASS_YMM : CLASS_XMM);
}
static inline bool has_sse4(const Selector *s) { return cpu_has(s->cpu, HAS_SSE41); }

/* vector.c: these return a new register. */
Reg vector_binary(Selector *s, MInst inst, Reg left, Rm right);
static inline Reg vector_pair(Selector *s, u32 op, u32 size, Reg left, Reg right) {
    return vector_binary(s, x86(op, size), left, in_register(right));
}
/* For FORM_RM and FORM_VM. */
Reg vector_unary(Selector *s, MInst inst, Rm source);
static inline Reg vector_by_imm(Selector *s, u32 op, u32 size, Reg source, u32 immediate) {
    return vector_unary(s, x86_imm(op, size, immediate), in_register(source));
}
/* `if_set` where the mask, whose lanes have that width, is set. A spilled scalar is too short to be read in place. */
Reg vector_blend(Selector *s, Shape shape, Reg mask, Reg if_set, Reg if_clear, bool fills_register);
Rm vector_rm(Selector *s, Ref ref);
Rm vector_bytes(const Selector *s, const u8 *bytes, u32 size);
Rm vector_repeating(const Selector *s, Shape shape, u64 lane);
Reg vector_zero(Selector *s, u32 size);

/* vector_legality.c: the one instruction for an operation on lanes of a type, or 0. */
u32 x86_lanewise_op(Cpu cpu, Op op, const TypeInfo *type);

/* vector_cast.c */
Reg select_unpack(Selector *s, const Inst *inst, Op cast, u32 first_lane);
Reg select_pack(Selector *s, const Inst *inst);
Reg select_halving(Selector *s, const Inst *inst);

/* shuffle.c */
Reg vector_half(Selector *s, Reg whole, bool high);
Reg vector_broadcast(Selector *s, Shape shape, Reg first_lane);
Reg select_shuffle(Selector *s, const Inst *inst);

/* lanes.c */
/* The memory that holds the first `size` bytes of a vector, if a scalar load made them. */
bool vector_low_part_in_memory(Selector *s, Ref ref, u32 size, Rm *address);
Reg select_insert(Selector *s, const Inst *inst);
Reg select_extract(Selector *s, const Inst *inst);
Reg select_splat(Selector *s, const Inst *inst);
