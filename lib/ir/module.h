/* A module: its types, signatures and symbols. Number 0 always means none. */
#pragma once

#include "ir/type.h"

typedef u32 SymbolId, SignatureId;
typedef struct Function Function;

/* A source position in 32 bits; see `ir_place`. */
typedef u32 Loc;

enum {
    PARAM_ZEXT = 1 << 0,
    PARAM_SEXT = 1 << 1,
    PARAM_BYVAL = 1 << 2, /* points to the callee's own copy of `pointee` */
    PARAM_SRET = 1 << 3,
    PARAM_NEST = 1 << 4,
    PARAM_NOEXT = 1 << 5,
    PARAM_STACK_ALIGN_16 = 1 << 6, /* if it is passed on the stack: LLVM's alignstack(16) */
    PARAM_ABI_FLAGS = (1 << 8) - 1,
    PARAM_NOALIAS = 1 << 8,
    PARAM_NO_CAPTURE = 1 << 9,
    PARAM_READ_ONLY = 1 << 10,
    PARAM_NON_NULL = 1 << 11,
};

typedef struct Param {
    Type type;
    Type pointee; /* with PARAM_BYVAL or PARAM_SRET; or the vector that legalization padded to this one */
    u16 flags;
    u8 align_log2; /* of the pointee */
    /* Set by legalization on the first of the parts that one integer or array became, for conventions that keep
     * them together: how many they are. Otherwise 0. */
    u8 parts;
} Param;

typedef enum Convention { CONVENTION_C, CONVENTION_FAST, CONVENTION_COLD, CONVENTION_VECTOR } Convention;

/* Interned. That of a variadic call also lists the extra arguments, from `fixed` on. */
typedef struct Signature {
    Param result;
    const Param *params;
    u32 count, fixed;
    bool variadic;
    bool has_c_types; /* and so is not lowered yet; no function or call has such a signature */
    u8 convention;
} Signature;

/* Of functions; those up to FN_NO_BUILTIN also stand on calls. */
typedef enum FunctionFlags {
    FN_NO_READ = 1 << 0, /* of memory that outlives the call */
    FN_NO_WRITE = 1 << 1,
    FN_ARGUMENT_MEMORY = 1 << 2, /* touches only what its pointer arguments point into */
    FN_NO_UNWIND = 1 << 3,
    FN_WILL_RETURN = 1 << 4,
    FN_NO_RETURN = 1 << 5,
    FN_RETURNS_TWICE = 1 << 6,
    FN_CONVERGENT = 1 << 7,
    FN_COLD = 1 << 8,
    FN_NO_INLINE = 1 << 9,
    FN_ALWAYS_INLINE = 1 << 10,
    FN_NO_BUILTIN = 1 << 11, /* nothing may be assumed from, or turned into, a C library name */
    FN_CALL_FLAGS = (1 << 16) - 1,
    FN_INLINE_HINT = 1 << 16,
    FN_NO_OPTIMIZE = 1 << 17,
    FN_SMALL = 1 << 18,
    FN_FRAME_POINTER = 1 << 19,
    FN_NO_RED_ZONE = 1 << 20,
    FN_MUST_PROGRESS = 1 << 21,
    FN_NULL_IS_VALID = 1 << 22,
    FN_KERNEL = 1 << 23,
} FunctionFlags;

typedef enum SymbolKind { SYMBOL_REMOVED, SYMBOL_FUNCTION, SYMBOL_VARIABLE, SYMBOL_ALIAS } SymbolKind;

typedef enum Linkage {
    LINKAGE_EXTERNAL,
    LINKAGE_INTERNAL,
    LINKAGE_PRIVATE,
    LINKAGE_WEAK, /* when undefined, LLVM's extern_weak */
    LINKAGE_WEAK_ODR,
    LINKAGE_LINKONCE,
    LINKAGE_LINKONCE_ODR,
    LINKAGE_COMMON,
    LINKAGE_AVAILABLE_EXTERNALLY,
} Linkage;

typedef enum Visibility { VISIBILITY_DEFAULT, VISIBILITY_HIDDEN, VISIBILITY_PROTECTED } Visibility;
typedef enum TlsModel { NOT_TLS, TLS_GENERAL_DYNAMIC, TLS_LOCAL_DYNAMIC, TLS_INITIAL_EXEC, TLS_LOCAL_EXEC } TlsModel;

/* `size` bytes of an initializer hold target + addend - minus. */
typedef struct DataAddress {
    u64 offset;
    i64 addend;
    SymbolId target, minus;
    u8 size;
} DataAddress;

/* Flat, in the target's byte order. Bytes from `length` on, and those under an address, are zero. */
typedef struct Initializer {
    const u8 *bytes;
    u64 length;
    Vec(DataAddress) addresses; /* by rising offset */
} Initializer;

typedef struct Symbol {
    Str name; /* followed by a zero byte */
    u8 kind, linkage, visibility, tls;
    u8 align_log2;
    bool defined;
    bool dso_local;
    bool unnamed_address; /* only its contents matter */
    bool constant;
    bool retained; /* kept even when nothing uses it */
    u32 address_space;
    Loc loc;
    Str section, comdat;

    SignatureId signature; /* these are for a function */
    u32 flags;
    u32 cpu; /* in `Module.cpus` */
    SymbolId personality;
    u32 routine; /* in `Source.routines` */
    Function *body;

    Type type; /* for a variable */
    Initializer initializer;

    SymbolId aliasee; /* for an alias */
    i64 aliasee_offset;
} Symbol;

/* As LLVM's "target-cpu" and "target-features". Number 0 names neither. */
typedef struct CpuName {
    Str cpu, features;
} CpuName;

typedef struct Structor {
    SymbolId function;
    u32 priority;
} Structor;

/* Type-based aliasing, as LLVM's struct-path TBAA. A scalar's one member is its parent; a root has none. */
typedef struct AliasMember {
    u32 type;
    u64 offset;
} AliasMember;

typedef struct AliasType {
    Str name;
    const AliasMember *members; /* by rising offset */
    u32 count;
} AliasType;

typedef struct AliasTag {
    u32 base, access; /* in `Module.alias_types`; with a base of 0 the tag says nothing */
    u64 offset;
} AliasTag;

/* A function as the source has it. */
typedef struct Subprogram {
    Str name, linkage_name; /* the second may be empty */
    Place place;
    u32 first_line; /* of its body */
} Subprogram;

/* What a listed Loc stands for. */
typedef struct SourcePosition {
    Place place;
    Loc in_text;    /* if it was read from IR text: the place there, which errors name */
    Loc inlined_at; /* the call, which is listed too; or 0 */
    u32 routine;    /* that holds the place; may be 0 if this is not inlined */
    bool is_text;   /* the place is in the module's own file */
} SourcePosition;

typedef enum Language { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_RUST } Language;

/* What the module was made from; see source.h. */
typedef struct Source {
    bool has_lines;        /* code gets line tables */
    bool is_named_by_text; /* by `!dbg`, so places in the module's own file are none of it */
    u8 language;
    const char *file; /* the main one, or null */
    Str directory;
    Vec(SourcePosition) positions;
    Vec(Subprogram) routines;
} Source;

typedef struct Module {
    Env *env;
    Arena arena;
    Str name; /* of the file that errors speak of */
    Str triple;
    Types types;
    Vec(Signature) signatures;
    Vec(Symbol *) symbols;
    Vec(CpuName) cpus;
    Vec(Structor) constructors, destructors;
    Vec(AliasType) alias_types;
    Vec(AliasTag) alias_tags;
    Source source;
    Index signature_index, symbol_index;
} Module;

/* The module must not move afterwards. Destroying its Env frees it. */
void ir_module_init(Module *module, Env *env, Str name, Layout layout);

/* Copies the parameters if the signature is new. */
SignatureId ir_intern_signature(Module *module, Signature signature);
/* Good until the next new signature; its `params` are good for ever. */
static inline const Signature *ir_signature(const Module *module, SignatureId id) {
    return &module->signatures.items[id];
}

/* Symbols never move. */
static inline Symbol *ir_symbol(const Module *module, SymbolId id) { return module->symbols.items[id]; }
SymbolId ir_find_symbol(const Module *module, Str name);
/* An undefined, external symbol; the name must be free. */
SymbolId ir_add_symbol(Module *module, Str name, SymbolKind kind);
/* A routine of the C library or the runtime: whatever has this name, or a new declaration. */
SymbolId ir_runtime_function(Module *module, Str name, SignatureId signature);

static inline bool symbol_is_private(const Symbol *symbol) {
    return symbol->linkage == LINKAGE_INTERNAL || symbol->linkage == LINKAGE_PRIVATE;
}

/* Its address is at a fixed distance from this module's code. */
static inline bool symbol_is_near(const Symbol *symbol) {
    bool is_here = symbol->defined && symbol->linkage != LINKAGE_AVAILABLE_EXTERNALLY;
    return is_here && (symbol_is_private(symbol) || symbol->dso_local || symbol->visibility != VISIBILITY_DEFAULT);
}

/* The definition here means what the one that runs means, so the optimizer may look inside. */
static inline bool symbol_is_definitive(const Symbol *symbol) {
    return symbol->defined && symbol->linkage != LINKAGE_WEAK && symbol->linkage != LINKAGE_LINKONCE &&
           symbol->linkage != LINKAGE_COMMON;
}

u32 ir_intern_cpu(Module *module, CpuName name);

/* Most positions are a line and a column side by side; the rest, marked by the top bit, stand in `Source`. */
enum { COLUMN_BITS = 7, LINE_BITS = 24 };
#define LISTED_PLACE 0x80000000U

Loc ir_far_text_loc(Module *module, u32 line, u32 column) COLD;

/* A position in the module's own file. */
static inline Loc ir_text_loc(Module *module, u32 line, u32 column) {
    if (LIKELY(!(line >> LINE_BITS | column >> COLUMN_BITS))) return line << COLUMN_BITS | column;
    return ir_far_text_loc(module, line, column);
}

/* For errors. */
Place ir_place(const Module *module, Loc loc);
#define ir_fail(module, status, loc, ...) env_fail((module)->env, status, ir_place(module, loc), __VA_ARGS__)
