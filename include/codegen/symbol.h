/* Symbols: functions, global variables and aliases. A new one is external and only declared; its name must be new. */
#ifndef CODEGEN_SYMBOL_H
#define CODEGEN_SYMBOL_H

#include "type.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cg_symbol cg_symbol;

/* cg_function_define, in build.h, gives it a body. */
cg_symbol *cg_function_new(cg_module *module, const char *name, cg_signature *signature);
cg_symbol *cg_global_new(cg_module *module, const char *name, cg_type *type);
/* Another name for an address. It must be defined before the module is compiled. */
cg_symbol *cg_alias_new(cg_module *module, const char *name);
/* `target` is a function or a global that the module defines. */
cg_status cg_alias_define(cg_symbol *alias, cg_symbol *target, int64_t offset);

/* Null, with no error, if there is none. */
cg_symbol *cg_module_find_symbol(cg_module *module, const char *name);
/* In the order of their making: the first if `previous` is null, and null after the last. */
cg_symbol *cg_module_next_symbol(cg_module *module, cg_symbol *previous);

/* All symbols. */

typedef enum cg_symbol_kind {
    CG_SYMBOL_KIND_NONE = 0, /* after an error */
    CG_SYMBOL_KIND_FUNCTION = 1,
    CG_SYMBOL_KIND_GLOBAL = 2,
    CG_SYMBOL_KIND_ALIAS = 3
} cg_symbol_kind;

/* With LLVM's meanings. */
typedef enum cg_linkage {
    CG_LINKAGE_EXTERNAL = 0,
    CG_LINKAGE_INTERNAL = 1,
    CG_LINKAGE_PRIVATE = 2, /* internal, and left out of the symbol table */
    CG_LINKAGE_WEAK = 3,    /* a declaration that finds no definition is null */
    CG_LINKAGE_WEAK_ODR = 4,
    CG_LINKAGE_LINKONCE = 5,
    CG_LINKAGE_LINKONCE_ODR = 6,
    CG_LINKAGE_COMMON = 7,
    CG_LINKAGE_AVAILABLE_EXTERNALLY = 8
} cg_linkage;

typedef enum cg_visibility {
    CG_VISIBILITY_DEFAULT = 0,
    CG_VISIBILITY_HIDDEN = 1,
    CG_VISIBILITY_PROTECTED = 2
} cg_visibility;

typedef enum cg_tls_model {
    CG_TLS_NONE = 0,
    CG_TLS_GENERAL_DYNAMIC = 1, /* right everywhere */
    CG_TLS_LOCAL_DYNAMIC = 2,
    CG_TLS_INITIAL_EXEC = 3,
    CG_TLS_LOCAL_EXEC = 4
} cg_tls_model;

/* These combine with `|`. */
typedef enum cg_symbol_flag {
    CG_SYMBOL_CONSTANT = 0x1,        /* nothing writes to it */
    CG_SYMBOL_DSO_LOCAL = 0x2,       /* no other shared object overrides it */
    CG_SYMBOL_UNNAMED_ADDRESS = 0x4, /* only its contents matter */
    CG_SYMBOL_RETAINED = 0x8         /* kept even when nothing uses it */
} cg_symbol_flag;

cg_status cg_symbol_set_linkage(cg_symbol *symbol, cg_linkage linkage);
cg_status cg_symbol_set_visibility(cg_symbol *symbol, cg_visibility visibility);
cg_status cg_symbol_set_flags(cg_symbol *symbol, uint32_t flags);
/* A power of two. A global starts with that of its type. */
cg_status cg_symbol_set_alignment(cg_symbol *symbol, uint64_t alignment);
/* These two come before the symbol's address is taken. */
cg_status cg_symbol_set_tls_model(cg_symbol *symbol, cg_tls_model model);
cg_status cg_symbol_set_address_space(cg_symbol *symbol, uint32_t address_space);
/* Null or "" means none. */
cg_status cg_symbol_set_section(cg_symbol *symbol, const char *section);
cg_status cg_symbol_set_comdat(cg_symbol *symbol, const char *comdat);
/* Where errors about it point. A null file is the module's name; line 0 means nowhere. */
cg_status cg_symbol_set_location(cg_symbol *symbol, const char *file, uint32_t line, uint32_t column);

/* The strings live as long as the module, and are "" for none. */
const char *cg_symbol_name(cg_symbol *symbol);
cg_symbol_kind cg_symbol_kind_of(cg_symbol *symbol);
bool cg_symbol_is_defined(cg_symbol *symbol);
cg_linkage cg_symbol_linkage(cg_symbol *symbol);
cg_visibility cg_symbol_visibility(cg_symbol *symbol);
uint32_t cg_symbol_flags(cg_symbol *symbol);
uint64_t cg_symbol_alignment(cg_symbol *symbol);
cg_tls_model cg_symbol_tls_model(cg_symbol *symbol);
uint32_t cg_symbol_address_space(cg_symbol *symbol);
const char *cg_symbol_section(cg_symbol *symbol);
const char *cg_symbol_comdat(cg_symbol *symbol);
/* Returns the file. Here and below, a pointer to a further result may be null. */
const char *cg_symbol_location(cg_symbol *symbol, uint32_t *line, uint32_t *column);
cg_symbol *cg_alias_target(cg_symbol *alias, int64_t *offset);

/* Functions. */

/* These combine with `|`. Those below 0x10000 may also stand on a call. */
typedef enum cg_function_attribute {
    CG_FUNCTION_NO_READ = 0x1, /* of memory that outlives the call */
    CG_FUNCTION_NO_WRITE = 0x2,
    CG_FUNCTION_ARGUMENT_MEMORY = 0x4, /* touches only what its pointer arguments point into */
    CG_FUNCTION_NO_UNWIND = 0x8,
    CG_FUNCTION_WILL_RETURN = 0x10,
    CG_FUNCTION_NO_RETURN = 0x20,
    CG_FUNCTION_RETURNS_TWICE = 0x40, /* as setjmp does */
    CG_FUNCTION_CONVERGENT = 0x80,
    CG_FUNCTION_COLD = 0x100,
    CG_FUNCTION_NO_INLINE = 0x200,
    CG_FUNCTION_ALWAYS_INLINE = 0x400,
    CG_FUNCTION_NO_BUILTIN = 0x800, /* nothing is assumed from, or turned into, a C library name */
    CG_FUNCTION_INLINE_HINT = 0x10000,
    CG_FUNCTION_NO_OPTIMIZE = 0x20000,
    CG_FUNCTION_OPTIMIZE_SIZE = 0x40000, /* optimize for size */
    CG_FUNCTION_FRAME_POINTER = 0x80000,
    CG_FUNCTION_NO_RED_ZONE = 0x100000,
    CG_FUNCTION_MUST_PROGRESS = 0x200000, /* a loop with no effects ends */
    CG_FUNCTION_NULL_IS_VALID = 0x400000,
    CG_FUNCTION_KERNEL = 0x800000 /* the entry point of a GPU program */
} cg_function_attribute;

cg_status cg_function_set_attributes(cg_symbol *function, uint32_t attributes);
/* As cg_module_set_cpu, which overrides it, but for one function and without "native". */
cg_status cg_function_set_cpu(cg_symbol *function, const char *cpu, const char *features);
/* The routine that the unwinder asks about the function's landing pads, such as __gxx_personality_v0; or null. */
cg_status cg_function_set_personality(cg_symbol *function, cg_symbol *personality);
cg_symbol *cg_function_personality(cg_symbol *function);

/* That of its IR, and that which it was made with. They differ only if the second has C types. */
cg_signature *cg_function_signature(cg_symbol *function);
cg_signature *cg_function_declared_signature(cg_symbol *function);
uint32_t cg_function_attributes(cg_symbol *function);
const char *cg_function_cpu(cg_symbol *function);
const char *cg_function_features(cg_symbol *function);

/* The function runs when the code is loaded, or unloaded. The usual priority is 65535; a constructor with a lower one
 * runs earlier, and such a destructor later. */
cg_status cg_module_add_constructor(cg_module *module, cg_symbol *function, uint32_t priority);
cg_status cg_module_add_destructor(cg_module *module, cg_symbol *function, uint32_t priority);
/* Null, with no error, past the last. */
cg_symbol *cg_module_constructor(cg_module *module, uint32_t index, uint32_t *priority);
cg_symbol *cg_module_destructor(cg_module *module, uint32_t index, uint32_t *priority);

/* Globals. An initializer is bytes in the target's byte order, with addresses laid over them; what has not been set is
 * zero. Each of these calls defines the global, and they may come in any order. */

/* All zeros. */
cg_status cg_global_define(cg_symbol *global);
cg_status cg_global_set_bytes(cg_symbol *global, uint64_t offset, const void *bytes, size_t size);
/* The low `size` bytes, from 1 to 8, of the value. */
cg_status cg_global_set_int(cg_symbol *global, uint64_t offset, uint32_t size, uint64_t value);
/* A pointer to target + addend. Two addresses may not overlap. */
cg_status cg_global_set_address(cg_symbol *global, uint64_t offset, cg_symbol *target, int64_t addend);
/* `size` bytes that hold target + addend - base; the base may be null. */
cg_status cg_global_set_difference(cg_symbol *global, uint64_t offset, uint32_t size, cg_symbol *target, int64_t addend,
                                   cg_symbol *base);

cg_type *cg_global_type(cg_symbol *global);
/* The start of the initializer, after which it is zero. Good until the global changes. */
const void *cg_global_bytes(cg_symbol *global, size_t *size);
/* The target of an address or a difference, by rising offset; null, with no error, past the last. */
cg_symbol *cg_global_address(cg_symbol *global, uint32_t index, uint64_t *offset, uint32_t *size, int64_t *addend,
                             cg_symbol **base);

#ifdef __cplusplus
}
#endif

#endif
