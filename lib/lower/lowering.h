/* What the files of the legalizer share.
 *
 * Whatever is built through a `Lowering` is legalized on the spot, so a rewrite may use any instruction on any type as
 * long as it makes progress. A value of an illegal type is never placed: it is a *bundle*, an OP_NONE in no block that
 * stands for its parts, which may be bundles themselves. So `add i100` is widened to `add i128`, which is split into
 * i64s, and neither step knows of the other.
 *
 * A rewrite returns the value that replaces the instruction, NO_VALUE if it had none, or 0 if it does not apply. */
#pragma once

#include "lower/lower.h"

#define NO_VALUE UINT32_MAX

typedef enum FormKind {
    FORM_LEGAL,
    FORM_PROMOTED,  /* an integer in the low bits of a wider one, whose other bits may be anything */
    FORM_SPLIT,     /* an integer as i64s, the lowest first */
    FORM_SOFT,      /* a float as the integer with its bits */
    FORM_MEMBERS,   /* an aggregate */
    FORM_PIECES,    /* a vector as legal vectors; the last may end in padding lanes */
    FORM_SCALARS,   /* a vector as its elements */
    FORM_MASK,      /* a vector of i1 as vectors of 0 and -1; see mask.c */
    FORM_IMPOSSIBLE /* a scalable vector that the target lacks */
} FormKind;

/* How the values of a type are kept. A legal type is its own single part. */
typedef struct Form {
    FormKind kind;
    Type part;
    u32 count; /* of parts */
    u32 lanes; /* in each */
} Form;

/* The lane widths of a mask, each as its size in bytes. */
typedef struct MaskPlan {
    u8 width;  /* in which it is computed */
    u8 wanted; /* by its users, or-ed */
} MaskPlan;

typedef struct KnownForm {
    Type type;
    Form form;
} KnownForm;

typedef struct Lowering {
    Builder b; /* first, so that its hook can find the rest */
    Job *job;
    Function *fn;
    Types *types;
    Arena *arena;
    const Legality *legality;
    u32 plain_types; /* 1 << type for the legal ones with fixed numbers */
    Inst source;     /* the instruction of the input that is being rewritten */
    Vec(Refs) bundles;
    Map bundle_of;         /* by constant or phi of an illegal type */
    U32Vec open_phis;      /* those phis */
    Map slices;            /* parts of legal scalable vectors, which their block may use again */
    bool has_fixed_vscale; /* so that operands have become constants */
    Ref result_address;    /* the hidden parameter, if the result goes through one */
    MaskPlan *mask_plan;   /* by Ref of the input, if it has masks */
    u32 mask_width;        /* what the plan says for `source`, or 0 */
    u64 work_left;         /* in new instructions */
    KnownForm recent_forms[16];
} Lowering;

/* legalize.c */
void lowering_init(Lowering *l, Job *job);
Ref lower_emit(Lowering *l, Inst inst);
/* What would happen to an instruction; for one on long or short vectors, to its pieces. */
Action lower_action(Lowering *l, Inst inst);
/* Refuses the function once it has grown out of all proportion. */
void lower_spend(Lowering *l, u64 work);
_Noreturn void lower_refuse(Lowering *l);

/* fixed_length.c. Where the CPU has no scalable vectors, sets vscale to 1 throughout the function. */
bool lower_fix_vector_length(Lowering *l);

/* forms.c */
Form lower_find_form(Lowering *l, Type type);
Ref lower_bundle(Lowering *l, Type type, Refs parts);
Ref lower_wrap(Lowering *l, Type type, Ref only_part);
/* The bundle behind a value of an illegal type. */
Ref lower_bundle_of(Lowering *l, Ref value);
Refs lower_parts(Lowering *l, Ref value);
/* The leaves are the legal values that make up a value, in the order in which a call passes them. */
void lower_leaf_types(Lowering *l, Type type, U32Vec *types);
void lower_leaves(Lowering *l, Ref value, U32Vec *leaves);
Ref lower_from_leaves(Lowering *l, Type type, const Ref **next);
/* In each lane, the bits from `from` up to `to`; or `value << shift`. */
Ref lower_const_ones(Lowering *l, Type type, u32 from, u32 to);
Ref lower_const_shifted(Lowering *l, Type type, u64 value, u32 shift);

/* control.c */
typedef struct Detour {
    Block rest;
    Ref before;
} Detour;

/* Cuts the block at the builder, which is left at the open end of the first half. */
Detour lower_leave(Lowering *l);
void lower_rejoin(Lowering *l, Detour detour);
/* Opens a block that runs if `condition` holds; `lower_end_if` gives the value that was computed either way. */
Detour lower_begin_if(Lowering *l, Ref condition);
Ref lower_end_if(Lowering *l, Detour detour, Ref if_run, Ref if_skipped);

/* A loop that runs at least once. Its variables are made before anything else in its body. */
typedef struct Repeat {
    Detour exit;
    Block header;
} Repeat;

Repeat lower_begin_loop(Lowering *l);
Ref lower_loop_variable(Lowering *l, Repeat loop, Ref first);
void lower_end_loop(Lowering *l, Repeat loop, Ref again);
/* After the loop has ended. */
static inline void lower_set_next(Lowering *l, Ref variable, Ref next) { ir_set_arg(l->fn, variable, 1, next); }
/* Gives a phi of an illegal type a phi for each leaf; `lower_close_phis` fills them in and removes it. */
void lower_open_phi(Lowering *l, Ref phi, u32 mask_width);
void lower_close_phis(Lowering *l);
Ref expand_select(Lowering *l, const Inst *inst);

/* trivial.c */
Ref lower_fold(Lowering *l, Inst *inst);

/* calls.c */
/* Returns the legal signature, and if that differs, its parameters in `params`. */
SignatureId lower_parameters(Lowering *l, U32Vec *params);
/* A call or a return that may need memory even if its types are legal. */
bool lower_passes_specially(const Lowering *l, const Inst *inst);
Ref lower_call(Lowering *l, const Inst *call);
Ref lower_return(Lowering *l, const Inst *inst);
enum { PURE_ROUTINE = FN_NO_READ | FN_NO_WRITE };
Ref lower_call_runtime(Lowering *l, const char *name, Type result, Refs arguments, u32 flags);

/* memory.c, copy.c and atomic.c */
Ref lower_access(Lowering *l, const Inst *inst);
Ref expand_access(Lowering *l, const Inst *inst);
/* A part of the access `whole`, at an offset from its address. */
Ref lower_load_at(Lowering *l, const Inst *whole, Size offset, Type type);
Ref lower_store_at(Lowering *l, const Inst *whole, Size offset, Ref value);
/* A plain access to a new stack slot, for the two above. */
Inst lower_temporary(Lowering *l, Type type);
Ref lower_through_memory(Lowering *l, Ref value, Type type);
Ref expand_copy(Lowering *l, const Inst *inst);
bool is_misaligned_atomic(const Lowering *l, const Inst *inst);
Ref expand_atomic(Lowering *l, const Inst *inst);
Ref widen_atomic(Lowering *l, const Inst *inst);

/* widen.c, split.c and integer.c */
Ref lower_integer_cast(Lowering *l, const Inst *inst);
Ref widen_integer(Lowering *l, const Inst *inst, Type wide);
Ref lower_widen(Lowering *l, const Inst *inst);
Ref split_integer(Lowering *l, const Inst *inst);
Ref expand_integer(Lowering *l, const Inst *inst);

/* compare.c, float.c and convert.c */
Ref expand_compare(Lowering *l, const Inst *inst);
Ref expand_float(Lowering *l, const Inst *inst);
Ref widen_half(Lowering *l, const Inst *inst);
Ref expand_conversion(Lowering *l, const Inst *inst);
Ref widen_conversion(Lowering *l, const Inst *inst);

typedef struct FloatFormat {
    u32 fraction_bits; /* below the leading one */
    u32 exponent_at;
    i32 bias;
    const char *mode; /* in libgcc's names */
} FloatFormat;

FloatFormat lower_float_format(const Lowering *l, Type type);
/* Infinity if the type cannot hold it. */
Ref lower_power_of_two(Lowering *l, Type type, i32 exponent);

/* Shorthands. Mind that C may evaluate arguments in any order: at most one of them may build. */
static inline const TypeInfo *info_of_type(const Lowering *l, Type type) { return type_info(l->types, type); }
static inline Type type_of(const Lowering *l, Ref value) { return ir_type(l->fn, value); }
static inline u32 bits_in(const Lowering *l, Type type) { return info_of_type(l, type)->bits; }
static inline u32 bits_of(const Lowering *l, Ref value) { return ir_bits(l->fn, value); }
static inline u32 lanes_in(const Lowering *l, Type type) { return (u32)info_of_type(l, type)->count; }
static inline Type element_in(const Lowering *l, Type type) { return info_of_type(l, type)->element; }
static inline bool is_vector(const Lowering *l, Type type) { return info_of_type(l, type)->kind == KIND_VECTOR; }
static inline bool is_scalable(const Lowering *l, Type type) { return info_of_type(l, type)->scalable; }
static inline bool is_big_endian(const Lowering *l) { return l->types->layout.big_endian; }
static inline Size bytes_at(u64 offset) { return (Size){(i64)offset, 0}; }
static inline Refs new_refs(Lowering *l, u32 count) { return (Refs){arena_zeroed(l->arena, Ref, count), count}; }
static inline bool is_plain_type(const Lowering *l, Type type) { return l->plain_types >> MIN(type, 31U) & 1; }
static inline Form form_of(Lowering *l, Type type) {
    if (is_plain_type(l, type)) return (Form){FORM_LEGAL, type, 1, 1};
    KnownForm *known = &l->recent_forms[type % COUNT_OF(l->recent_forms)];
    if (known->type != type) *known = (KnownForm){type, lower_find_form(l, type)};
    return known->form;
}
static inline bool is_legal_type(Lowering *l, Type type) { return form_of(l, type).kind == FORM_LEGAL; }
static inline bool is_legal(Lowering *l, Inst inst) { return lower_action(l, inst) == ACTION_LEGAL; }
static inline bool is_legal_on(Lowering *l, Op op, Ref x, Ref y) {
    return is_legal(l, (Inst){.op = op, .type = type_of(l, x), .args = {x, y}});
}
static inline bool is_conversion(Op op) { return op >= OP_FPTRUNC && op <= OP_SITOFP; }
/* Integers with the lanes of `shape`. */
static inline Type integers_like(Lowering *l, Type shape, u32 bits) {
    return type_with_element(l->types, shape, type_int(l->types, bits));
}
static inline Ref part_of(Lowering *l, Ref value, u32 index) {
    return is_legal_type(l, type_of(l, value)) ? value : lower_parts(l, value).items[index];
}

static inline Ref constant(Lowering *l, Type type, i64 value) { return ir_const_signed(l->fn, type, value); }
static inline Ref unary(Lowering *l, Op op, Ref x) { return ir_unary(&l->b, op, x); }
static inline Ref binary(Lowering *l, Op op, Ref x, Ref y) { return ir_binary(&l->b, op, x, y); }
static inline Ref binary_const(Lowering *l, Op op, Ref x, i64 y) { return ir_binary_const(&l->b, op, x, y); }
static inline Ref invert(Lowering *l, Ref x) { return binary_const(l, OP_XOR, x, -1); }
static inline Ref negate(Lowering *l, Ref x) { return binary(l, OP_SUB, constant(l, type_of(l, x), 0), x); }
static inline Ref sign_fill(Lowering *l, Ref x) { return binary_const(l, OP_ASHR, x, bits_of(l, x) - 1); }
static inline Ref icmp(Lowering *l, Predicate p, Ref x, Ref y) { return ir_icmp(&l->b, p, x, y); }
static inline Ref icmp_const(Lowering *l, Predicate p, Ref x, i64 y) { return ir_icmp_const(&l->b, p, x, y); }
static inline Ref fcmp(Lowering *l, Predicate p, Ref x, Ref y) { return ir_fcmp(&l->b, p, x, y); }
static inline Ref choose(Lowering *l, Ref test, Ref yes, Ref no) { return ir_select(&l->b, test, yes, no); }
static inline Ref cast(Lowering *l, Op op, Ref x, Type type) { return ir_cast(&l->b, op, x, type); }
static inline Ref resize(Lowering *l, Op extension, Ref x, Type type) { return ir_resize(&l->b, extension, x, type); }
static inline Ref as_integer(Lowering *l, Ref x) {
    return cast(l, OP_BITCAST, x, integers_like(l, type_of(l, x), bits_of(l, x)));
}
static inline Ref sign_bit(Lowering *l, Type type) { return lower_const_shifted(l, type, 1, bits_in(l, type) - 1); }
