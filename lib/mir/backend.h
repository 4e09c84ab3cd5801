/* The part of a target that turns legal IR into bytes. The drivers in this folder call it. */
#pragma once

#include "mir/mir.h"
#include "obj/machine.h"

typedef struct Selector Selector;   /* mir/select.h */
typedef struct Placement Placement; /* mir/call.h */
typedef struct Emitter Emitter;     /* mir/emit.h */
typedef struct Branch Branch;

struct Backend {
    const Machine *machine;
    Registers registers;
    u8 stack_align_log2;
    u8 function_align, loop_align; /* in bytes; a loop_align of 0 means none */
    /* If not 0, there is a shorter call that reaches this many bytes; see `symbol_map_is_close`. */
    u32 short_call_reach;

    /* Selection. */

    bool chains_compares; /* so a select on two conditions is better left whole */
    /* Optional. The target's own rewrites of the IR, which leave the blocks as they are. */
    void (*before_selection)(Job *job);
    /* Sets `callee_saved`, and makes the target's own `Selector.state`. */
    void (*begin)(Selector *s);
    u32 (*class_of)(const Selector *s, Type type);
    /* The operand whose register already holds this value, as for a truncation, or 0. */
    Ref (*same_register)(const Selector *s, Ref ref);
    /* Any instruction in a block but a phi, a jump or `unreachable`. */
    void (*select)(Selector *s, Ref ref);
    /* Puts a constant, a symbol or a slot in `reg`, with one instruction that is MI_REPEATABLE. */
    void (*materialize)(Selector *s, Ref ref, Reg reg);
    /* Optional. The register that carries `input` into the phi, or 0 for its own. */
    Reg (*phi_input)(Selector *s, Ref phi, Ref input);
    /* Runs last, for the start of the function, and sets `reserved`. */
    void (*select_entry)(Selector *s);
    /* Optional. The target's own rewrites of the selected code. */
    void (*after_selection)(Job *job);

    /* The calling convention. */

    void (*place_arguments)(const Selector *s, const Signature *signature, Placement *placement);
    void (*place_results)(const Selector *s, const Signature *signature, Placement *placement);
    /* The register to pass for a value: extended as `param` and the convention ask. */
    Reg (*pass_value)(Selector *s, Ref value, const Param *param);
    /* For PARAM_BYVAL these copy what the value points to, and take the address. */
    void (*store_argument)(Selector *s, Ref value, const Param *param, i32 offset);
    void (*load_argument)(Selector *s, Reg reg, const Param *param, i32 offset);
    /* Where the unwinder leaves the exception and its selector: `__builtin_eh_return_data_regno` of 0 and 1. */
    Unit exception_units[2];

    /* Emission. */

    /* Optional. The target's own rewrites of the allocated code. */
    void (*after_allocation)(Job *job);
    /* Completes `Emitter.frame`, whose locals and saved units are known. */
    void (*lay_out_frame)(Emitter *e);
    void (*prologue)(Emitter *e);
    void (*epilogue)(Emitter *e);
    /* Unwind steps that change the rules from those on entry to those after the prologue, or back. */
    void (*describe_frame)(Emitter *e, bool framed);
    /* Any instruction but a jump or an MI_BRANCH. Returns how many it took, which is more than one if it joined the
     * next ones of the block to it. */
    u32 (*emit)(Emitter *e, const MInst *inst);
    /* The size of the shortest form, no shorter than `branch->size`, that reaches `distance` bytes from its start. */
    u32 (*branch_size)(const Emitter *e, const Branch *branch, i64 distance);
    /* Writes the form of `branch->size` bytes, and lists it if there is a listing. */
    void (*write_branch)(Emitter *e, const Branch *branch, i64 distance, u8 *out);
    void (*write_nops)(u8 *out, u32 size);
};
