/* One kernel on its way from legal IR to bytes. In order:
 *
 *     agx_select          machine instructions in SSA, on the blocks of the IR, with each compare making a boolean
 *     agx_clean_up        removes what is not used
 *     agx_schedule        reorders the blocks that need too many registers
 *     agx_fuse_compares   by the chosen strategy
 *     agx_place_operands  makes each constant an immediate, a uniform or a register
 *     agx_allocate        with the shared allocator, within the best step of occupancy that needs no spill
 *     agx_structure       puts the blocks in a line, under the execution mask
 *     agx_insert_waits
 *
 * A masked thread keeps its registers, so until the code is structured it is that of a single thread. A block ends in
 * AGX_JUMP, AGX_RETURN, or an `if` that goes to successor 0 when its condition holds. The other pseudo-instructions:
 *
 *     AGX_PHI        result; first in its block
 *     AGX_PHI_INPUT  A is a value for the phi whose register is the immediate B; last before a jump
 *     AGX_MOVE       result, A; of any width
 *     AGX_SPLIT      up to four results of 32 bits, then in AT_D the register that they come from
 *     AGX_COLLECT    result, then up to four sources of 32 bits
 *     AGX_LABEL      A is the number that jumps name */
#pragma once

#include "target/agx/program.h"

typedef u32 Virtual; /* a register; 0 means none */

enum {
    AGX_STACK_BYTES = 32768, /* that an immediate index can reach */
    AGX_QUAD = 4,
    AGX_FIRST_LANE_HALF = 1, /* of AGX_QUAD that are reserved for shuffles; see lanes.c */
};

typedef struct Shader {
    Job *job;
    Arena *arena;
    Kernel *kernel;
    const Loops *loops;
    AgxCode code;   /* block after block, in `Loops.order` */
    u32 *starts;    /* by position in that order, and one more: where the block's code starts */
    Vec(u8) widths; /* by Virtual */
    u32 reserved;   /* the halves below this are not allocated */
    u32 label_count, fused;
} Shader;

void agx_select(Shader *shader);
void agx_clean_up(Shader *shader);
void agx_schedule(Shader *shader);
/* CMPSEL_PRESSURE raises the peak only while `slack` halves stay free. With AGX_REGISTER_HALVES it adds none anywhere.
 */
void agx_fuse_compares(Shader *shader, Cmpsel strategy, u32 slack);
void agx_place_operands(Shader *shader);
void agx_allocate(Shader *shader);
void agx_structure(Shader *shader);
void agx_insert_waits(Shader *shader);

static inline u32 shader_blocks(const Shader *shader) { return shader->loops->order.count; }
static inline bool agx_defines(const AgxInst *inst, u32 at) { return inst->op == AGX_SPLIT ? at != AT_D : !at; }
static inline bool is_register(Operand operand) { return operand.kind == OPERAND_REGISTER; }
static inline bool is_constant(Operand operand, u32 bits) {
    return operand.kind == OPERAND_CONSTANT && operand.value == bits;
}

static inline Operand shader_register(Shader *shader, u32 width) {
    vec_push(shader->arena, &shader->widths, (u8)width);
    return agx_register(shader->widths.count - 1, width);
}

/* The most halves that the kernel may have. */
static inline u32 shader_limit(const Shader *shader) {
    return agx_halves_for_threads(shader->job->options->threadgroup_size);
}

/* Some of the halves of an operand. */
static inline Operand operand_part(Operand whole, u32 first, u32 width) {
    if (whole.kind == OPERAND_CONSTANT) return agx_constant((u64)whole.value >> 16 * first, width);
    if (is_register(whole))
        whole.part += (u8)first;
    else
        whole.value += first;
    whole.width = (u8)width;
    return whole;
}

/* Replaces the code with what `rewrite` appends to it for each old instruction. */
void shader_rewrite(Shader *shader, void (*rewrite)(void *context, AgxInst inst, u32 index), void *context);
static inline void shader_append(Shader *shader, AgxInst inst) { vec_push(shader->arena, &shader->code, inst); }

/* Where each register is defined and used. */
typedef struct Uses {
    u32 *definitions; /* by Virtual */
    u32 *firsts;      /* by Virtual, and one more: where its users start */
    u32 *users;       /* in order, once for each operand */
} Uses;

Uses shader_uses(const Shader *shader);

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define each_user(user, uses, reg)                                                                                     \
    for (const u32 *user = (uses)->users + (uses)->firsts[reg]; user < (uses)->users + (uses)->firsts[(reg) + 1];      \
         user++)
#define each_source(operand, inst)                                                                                     \
    for (__typeof__(&(inst)->operands[0]) operand = (inst)->operands + ((inst)->op == AGX_SPLIT ? AT_D : AT_A);        \
         operand < (inst)->operands + AGX_OPERANDS; operand++)                                                         \
        if (!is_register(*operand)) {                                                                                  \
        } else
#define each_result(operand, inst)                                                                                     \
    for (__typeof__(&(inst)->operands[0]) operand = (inst)->operands;                                                  \
         operand < (inst)->operands + ((inst)->op == AGX_SPLIT ? AT_D : AT_A); operand++)                              \
        if (!is_register(*operand)) {                                                                                  \
        } else
/* NOLINTEND(bugprone-macro-parentheses) */

/* A register lives just before each instruction from `from` up to `to`. */
typedef struct Span {
    u32 from, to;
} Span;

typedef Vec(Span) Spans;

typedef struct Liveness {
    Spans *spans; /* by Virtual, in order */
    u32 *demand;  /* by instruction: the halves in use just before it, reserved ones included */
    u32 peak;
} Liveness;

Liveness shader_liveness(const Shader *shader, const Uses *uses);
bool is_live_before(const Liveness *liveness, Virtual reg, u32 index);

/* Halves beyond the live ones that an allocation is apt to need, for alignment and for constants. */
enum { AGX_SLACK = 6 };
