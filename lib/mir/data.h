/* A module's symbols and data in an image.
 *
 *     SymbolMap symbols = {module, image};
 *     ... generate the functions, with `symbol_map_get` ...
 *     data_emit(&symbols);
 *     image_finish(image);
 */
#pragma once

#include "ir/module.h"
#include "obj/image.h"

typedef struct SymbolMap {
    const Module *module;
    Image *image;
    U32Vec ids;          /* by SymbolId; 0 until asked for */
    bool is_compact;     /* all code is taken to lie within `Backend.short_call_reach` */
    Map files, routines; /* from the module's to their numbers in `Image.lines` */
} SymbolMap;

/* The image's symbol, with its binding and `is_near` set. The module may gain symbols between calls. */
ImageSymbolId symbol_map_get(SymbolMap *map, SymbolId id);
/* A routine of the C library or the runtime: the module's symbol of that name, or an undefined one. */
ImageSymbolId symbol_map_routine(SymbolMap *map, Str name);
/* For `FunctionCode.section`. */
Section *symbol_map_code_section(SymbolMap *map, SymbolId function);
bool symbol_map_is_near(const SymbolMap *map, SymbolId id);
/* Whether a short call in `caller` is sure to reach `callee`. */
bool symbol_map_is_close(const SymbolMap *map, SymbolId caller, SymbolId callee);
/* How code must reach a thread-local variable; never TLS_LOCAL_DYNAMIC. */
TlsModel symbol_map_tls_model(const SymbolMap *map, SymbolId variable);

/* Whether the image gets a definition of it. */
static inline bool symbol_is_emitted(const Symbol *symbol) {
    return symbol->kind != SYMBOL_REMOVED && symbol->defined && symbol->linkage != LINKAGE_AVAILABLE_EXTERNALLY;
}

/* Adds the module's variables, aliases, constructors and destructors. */
void data_emit(SymbolMap *map);
