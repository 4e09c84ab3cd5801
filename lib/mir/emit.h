/* Turns allocated machine code into bytes, relocations, unwind steps and, on request, a listing.
 *
 * Instructions are encoded once, into a buffer with no branches or padding. Those are marks on it, sized afterwards,
 * and then everything is copied to its place. */
#pragma once

#include "mir/backend.h"
#include "mir/data.h"
#include "mir/frame.h"

typedef u32 Label; /* a Block is its own; 0 means none */

struct Branch {
    const MInst *test; /* null for a jump */
    Label target;
    u8 condition; /* the `variant` of an MI_BRANCH */
    bool inverted;
    u8 size;
};

typedef enum MarkKind { MARK_LABEL, MARK_ALIGN, MARK_BRANCH } MarkKind;

typedef struct Mark {
    u8 kind;
    u32 at, text_at; /* in `Emitter.code` and `Emitter.text` */
    u32 shift;       /* the bytes that this mark and those before it add */
    union {
        Label label;
        u32 alignment;
        Branch branch;
    };
} Mark;

/* A relocation that waits for its final offset. */
typedef struct Fixup {
    Relocation relocation;
    Label label; /* if the target is in this function, and no symbol */
    u32 marks_before;
} Fixup;

typedef struct JumpTable {
    Label label;
    Block block;
} JumpTable;

/* The calls from `start` up to the next site unwind to `pad`, whose code is at `target`, or to the caller. */
typedef struct CallSite {
    Label start, target;
    Block pad;
    u32 action;
} CallSite;

typedef struct LineNotes LineNotes;

struct Emitter {
    Job *job;
    const Backend *backend;
    const MFunction *machine;
    Image *image;
    Arena *arena;
    Cpu cpu;
    Frame frame;
    Buffer code;
    Buffer *text; /* null when no listing is wanted */

    Block block;
    const MInst *block_end;
    u64 memory; /* the target's to use; 0 at each label */

    U32Vec label_marks; /* by Label: the mark that binds it */
    Vec(Mark) marks;
    Vec(Fixup) fixups;
    Vec(UnwindStep) steps;
    U32Vec step_marks;
    Vec(JumpTable) tables;
    Map table_labels; /* by Block */
    Vec(CallSite) call_sites;
    Label end;        /* of the instructions; only if there are call sites */
    LineNotes *lines; /* null unless the function gets a line table */
};

Changed emit_function(Job *job);

Label emit_new_label(Emitter *e);
void emit_label(Emitter *e, Label label);
void emit_branch(Emitter *e, Branch branch);
/* These patch the code at `at`, an offset in `Emitter.code` within the instruction just written. A label is
 * resolved here, through `Machine.apply`. */
void emit_relocation(Emitter *e, size_t at, u32 type, ImageSymbolId symbol, i64 addend);
void emit_label_use(Emitter *e, size_t at, u32 type, Label label, i64 addend);
/* A table, after the code, for the switch that ends this block: 32-bit distances from the table to each target. */
Label emit_jump_table(Emitter *e);
/* Holds from the end of the last instruction. */
void emit_unwind(Emitter *e, UnwindOp op, u32 reg, i64 value);
void emit_unwind_step(Emitter *e, UnwindStep step);
void emit_print_label(const Emitter *e, Label label);

typedef enum FlagEffect { FLAGS_LOST, FLAGS_KEPT, FLAGS_USED, FLAGS_KEPT_FOR_USER } FlagEffect;

/* Whether the condition flags still hold the result of a compare just like this one, as between two selects.
 * `effect` is asked about the target's own instructions. */
bool emit_repeats_compare(const Emitter *e, const MInst *compare, FlagEffect (*effect)(const MInst *inst));

/* These two hold once the branches have their sizes. */
static inline u32 emit_final_offset(const Emitter *e, u64 at, u32 marks_before) {
    return (u32)at + (marks_before ? e->marks.items[marks_before - 1].shift : 0);
}

static inline u32 emit_label_offset(const Emitter *e, Label label) {
    const Mark *mark = &e->marks.items[e->label_marks.items[label]];
    return mark->at + mark->shift;
}

static inline Unit emit_unit(const Emitter *e, const MInst *inst, u32 operand) {
    return mir_operands(e->machine, inst)[operand].unit;
}
