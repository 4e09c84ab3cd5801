/* Writes one function. Instructions are visited from last to first, and one with no effect is written only if a later
 * one named its register, so whatever folds into its users disappears.
 *
 * An i1 is a predicate, a half has 16 bits, and the narrow integers lie in 32 bits with anything above them. */
#pragma once

#include "analysis/alias.h"
#include "target/ptx/ptx.h"

typedef enum RegisterKind { REG_PREDICATE, REG_16, REG_32, REG_64, REG_KINDS } RegisterKind;
typedef u32 Reg; /* its number, from 1 on, times REG_KINDS, plus its kind */

typedef struct Value {
    Reg reg; /* for a call with several results, where they start in `Writer.results` */
    bool is_needed;
    Ref base; /* a pointer in a block is base + offset */
    i32 offset;
    union {
        u32 group;    /* of a load or a store that is part of a vector, in `Writer.groups` */
        u32 declared; /* of a parameter: the number of the PTX parameter that it is part of */
        Reg incoming; /* of a phi: where its predecessors leave its next value */
    };
} Value;

enum { MAX_GROUP = 4 };

typedef struct Group {
    Ref members[MAX_GROUP]; /* by address */
    u32 count;
    Ref leader; /* the one in whose place they all happen */
} Group;

typedef struct Writer {
    Job *job;
    Function *fn;
    Program *program;
    Value *values; /* by Ref */
    Leaves parameters;
    U32Vec results;
    Vec(Group) groups;
    u32 register_counts[REG_KINDS];
    Aliasing aliasing;
    Buffer text, line;
    Ref ref; /* the instruction in hand */
    const Inst *inst;
} Writer;

/* operands.c */

RegisterKind ptx_kind_of(const Function *fn, Type type);
Reg ptx_new_register(Writer *w, RegisterKind kind);
/* A constant or an address is first moved into a new one. */
Reg ptx_register(Writer *w, Ref value);
void ptx_declare_registers(const Writer *w, Buffer *out);
/* The slot, variable or parameter by whose name the pointer can be written, or 0. */
Ref ptx_named_object(const Writer *w, Ref pointer);

/* Adds to the line. In the format, these stand for parts of the instruction in hand:
 *
 *     #d  its register          #w  the width of that     #W  the width of the first operand's register
 *     #0, #1, #2  an operand, which may be an immediate
 *
 * and these take an argument:
 *
 *     #v  a Ref, as an operand  #r  a Reg                 #a  a Ref, as an address in brackets
 *     #n  a Ref's name          #s  a string              #u  a u32
 */
void ptx_put(Writer *w, const char *format, ...);
/* The same, and ends the line. */
void ptx_line(Writer *w, const char *format, ...);

static inline Ref ptx_base(const Writer *w, Ref pointer) {
    return w->values[pointer].base ? w->values[pointer].base : pointer;
}
static inline const char *ptx_space_of(const Writer *w, Ref pointer) {
    return ptx_space_name(w->fn->module, ir_info_of(w->fn, pointer)->address_space, w->inst->loc);
}

/* instructions.c */
void ptx_test_low_bit(Writer *w, Reg predicate, Reg integer);

/* Each of these writes the instruction in hand. */
void ptx_write_instruction(Writer *w);
void ptx_write_access(Writer *w);
void ptx_write_call(Writer *w);
void ptx_write_return(Writer *w);
/* Its arguments start at operand `first`. */
void ptx_write_intrinsic(Writer *w, Str name, u32 first);

/* call.c */
void ptx_describe_parameters(Writer *w);
void ptx_load_parameters(Writer *w);
/* The register of result `index` of the call in hand. */
Reg ptx_result(const Writer *w, u32 index);

/* vectors.c: fills in `groups`. */
void ptx_group_accesses(Writer *w, Block block);
/* memory.c: nothing writes what the load reads while the kernel runs. */
bool ptx_reads_fixed_memory(Writer *w, const Inst *load);
