/* A target is one constant struct. This part of it is what passes over the IR may know. */
#pragma once

#include "ir/function.h"

typedef struct Backend Backend; /* mir/backend.h */
typedef struct Costs Costs;     /* target/costs.h */
typedef struct Device Device;   /* pass/device.h */

typedef struct Cpu {
    u64 features; /* each target numbers its own */
} Cpu;

static inline bool cpu_has(Cpu cpu, u64 all_of) { return (cpu.features & all_of) == all_of; }

typedef enum Action {
    ACTION_LEGAL,  /* the selector takes it */
    ACTION_WIDEN,  /* do it in the next wider type: i32 for narrower integers, then i64; float for half */
    ACTION_EXPAND, /* rewrite it with simpler instructions, with control flow or with a library call */
} Action;

/* What legalization leaves. i1, i8, i16, i32, i64 and pointers are always legal types; wider integers become i64 parts
 * and aggregates their members, except that a call may still return a flat struct that only OP_EXTRACT uses. */
typedef struct Legality {
    /* Asked about each instruction whose types are all legal, except phis, calls, and terminators other than OP_SWITCH,
     * which is legal if the target has jump tables. */
    Action (*action)(Cpu cpu, const Function *fn, const Inst *inst);
    u32 float_types;                /* 1 << type for those kept in registers; the others become integers */
    Type long_double;               /* the type of the C library's `l` functions */
    bool passes_wide_by_reference;  /* i128 and fp128, in arguments and results */
    bool passes_byval_by_reference; /* the caller makes the copy, and passes its address */
    u8 vector_result_registers;     /* if vectors have their own, and do not count as floats */
    u32 result_registers;           /* per bank; a result with more parts goes through a hidden PARAM_SRET pointer */
    u8 inline_copy_bytes;           /* the longest memcpy or memset that becomes loads and stores */
    Type widest_copy;               /* the type that they use */
    bool freestanding;              /* has neither the C library nor libgcc: loops stand in for what they can */

    /* Vectors; docs/legalization.md has the contract. Without these hooks every fixed vector becomes scalars. */
    u32 (*vector_sizes)(Cpu cpu, Type element); /* the sizes in bytes of its legal vectors, or-ed: 16 | 32 for AVX2 */
    bool (*keeps_scalable)(Cpu cpu, const TypeInfo *vector); /* see docs/scalable-vectors.md */
    /* Claims registers for an argument of `fields` such vectors in `*taken`, which starts as 0. False if it must go by
     * reference. */
    bool (*takes_scalable)(u64 *taken, const TypeInfo *vector, u32 fields);
    bool floats_share_scalable_registers; /* so that hook must also see the arguments that do not scale */
    bool has_predicates;                  /* fixed vectors of i1 are legal, with the lanes of any legal vector of i8 */
    /* A vector of up to 16 bytes whose elements have no vectors still crosses a call in one register: as bytes if
     * those have vectors, or else as the float of its size. */
    bool packs_vector_arguments;
    /* Optional. The size in bytes of a register that the ABI passes vectors in but that is not generated for, or 0.
     * A signature that would use it is refused. */
    u32 (*widest_passed_vector)(Cpu cpu);
} Legality;

typedef struct Target {
    const char *name;   /* of the architecture, as a triple starts */
    const char *alias;  /* another such name, or null */
    const char *triple; /* in full, for a module that names none */
    const char *data_layout;
    Layout layout;
    /* Either part may be empty. An unknown CPU is an error; a feature that changes nothing here is ignored. */
    Cpu (*find_cpu)(Env *env, Place place, CpuName name);
    /* The machine that runs the library, which must be of this target. */
    CpuName (*host_cpu)(Arena *arena);
    u64 unused_features; /* that a CPU may have, and no generated code needs */
    Legality legality;
    const Costs *costs;
    const Backend *backend; /* null for one that has no registers */
    const Device *device;   /* null for a CPU */
} Target;

/* Fails, naming the cause, for a triple that no target serves. */
const Target *target_for_triple(Env *env, Place place, Str triple);
/* Null when there is no target for the machine that runs the library. */
const Target *target_of_host(void);
