/* Which source line each instruction came from. Files and routines are numbered from 1. */
#pragma once

#include "base/vec.h"

typedef u32 ImageSymbolId; /* 0 is none */

typedef struct SourcePoint {
    u32 file, line, column;
} SourcePoint;

/* A function as the source has it. */
typedef struct SourceRoutine {
    Str name, linkage_name; /* the second may be empty */
    SourcePoint declared;
} SourceRoutine;

/* One inlined call. Scope 0 is the function itself, and each comes after its parent. */
typedef struct LineScope {
    u32 parent, routine;
    SourcePoint call;
} LineScope;

/* Holds from `offset` up to the next row. */
typedef struct LineRow {
    u32 offset, scope;
    SourcePoint point;
    ImageSymbolId label; /* in a listing: on the first and the last row, and where the scope changes */
    bool ends_prologue;
} LineRow;

typedef struct FunctionLines {
    ImageSymbolId symbol;
    SourceRoutine routine;
    const LineRow *rows; /* by strictly rising offset, from 0; the last only marks the end */
    const LineScope *scopes;
    u32 row_count, scope_count;
} FunctionLines;

typedef struct Lines {
    Str file, directory; /* of the main source; the second may be empty */
    u16 language;        /* DWARF's number */
    Vec(Str) files;
    Vec(SourceRoutine) inlined;
    Vec(FunctionLines) functions;
} Lines;
