/* NVIDIA's PTX. Its assembler allocates the registers, so text is written straight from legal IR. */
#pragma once

#include "gpu/gpu.h"

/* A function's parameters, which only loads can reach. No input can name this space. */
enum { SPACE_PARAM = 1 << 24 };

/* cpu.c. Versions of PTX are written without their dot: 63 is 6.3. */
typedef struct Architecture {
    char name[8];
    u8 number, version; /* the version that introduced it */
} Architecture;

Cpu ptx_find_cpu(Env *env, Place place, CpuName name);
const Architecture *ptx_architecture(Cpu cpu);

Action ptx_action(Cpu cpu, const Function *fn, const Inst *inst);
/* Tells the optimizer which of them have no effect. */
void ptx_describe_intrinsics(Job *job);
Pass ptx_lower, ptx_emit;

/* program.c */
typedef struct Program {
    Module *module;
    Arena *arena;
    Cpu cpu;     /* the newest that a function asks for */
    u32 version; /* the least that the text so far needs */
    Buffer functions;
    Map is_named; /* by SymbolId */
} Program;

void *ptx_begin(Job *job, Arena *arena, bool as_text);
void ptx_write(Job *job, Buffer *out);
static inline void ptx_need_version(Program *program, u32 version) {
    program->version = MAX(program->version, version);
}

/* Different names give different identifiers. */
void ptx_identifier(Buffer *out, Str name);
/* Writes the symbol's identifier, and sees to it that it is declared. */
void ptx_name(Program *program, Buffer *out, SymbolId id);
/* As ".global"; "" for the generic space. */
const char *ptx_space_name(const Module *module, u32 space, Loc loc);

/* declare.c: parameters, as NVIDIA's ABI lays them out. */

/* Where a scalar of legal IR lies among the declared parameters. */
typedef struct Leaf {
    u32 param, offset, size;
    bool is_aligned;
} Leaf;

typedef Vec(Leaf) Leaves;

/* The array of words as which a call passes a copy of what a PARAM_BYVAL argument points to. */
Type ptx_words_of(Module *module, const Param *param, Loc loc);
/* Adds those of parameter `index`, or of a result, in the order in which legalization flattens it. */
void ptx_add_leaves(Job *job, Leaves *leaves, const Param *param, u32 index, Loc loc);
/* As ".param .b32 $p0". A negative index is left out. */
void ptx_declare_param(const Module *module, Buffer *out, const Param *param, bool of_kernel, const char *stem,
                       i64 index);
/* As "(.param .b32 _) _(.param .b64 _)": two signatures that give the same text are called alike. */
Str ptx_prototype(const Module *module, Arena *arena, SignatureId signature);
/* What follows the linkage of a function. */
void ptx_function_head(const Module *module, Buffer *out, const Symbol *symbol);
/* The least version of PTX that its parameters allow. */
u32 ptx_version_for_kernel(const Module *module, const Symbol *kernel);
const char *ptx_linkage(const Symbol *symbol);
