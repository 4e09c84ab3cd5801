/* What the parts of the printer share. Value 7 is `%v7`, the steps towards it `%v7.a`, `%v7.b`, and block 3 `%b3`. */
#pragma once

#include "text/print.h"

typedef struct Printer {
    Module *module;
    Buffer *out;
    Arena scratch;
    bool has_metadata;
    U32Vec hints; /* each has a metadata node: a likelihood, or CERTAIN plus the hints of a loop */
    Map hint_places;
    const Function *fn;
    Ref ref; /* the instruction in hand */
} Printer;

/* Copies `format`, in which each of these takes an argument:
 *     $s a C string    $q a Str, in quotes    $u a u32    $i an i64    $t a Type    $@ a SymbolId    $l a Block
 *     $v a Ref    $V a Ref, after its type
 * and these take none:
 *     $r the instruction in hand    $a, $b, $c, $d the steps towards it    $T its type
 *     $0, $1, $2 its operands, each after its type */
void print(Printer *p, const char *format, ...);
void print_name(Printer *p, char sigil, Str name);
/* `words` holds one lane. */
void print_scalar(Printer *p, Type type, const u64 *words);

void print_convention(Printer *p, const Signature *signature, u32 function_flags);
/* Each attribute comes after a space. */
void print_param_attributes(Printer *p, Param param, bool is_result);
void print_function_flags(Printer *p, u32 flags);
void print_block(Printer *p, Block block);
void print_body(Printer *p);
/* From OP_SUBVECTOR to OP_DEINTERLEAVE, and the accesses of fields. */
void print_rearrangement(Printer *p, const Inst *inst);
void print_splice_slot(Printer *p, const Inst *inst);
void print_fields_access(Printer *p, const Inst *inst);

static inline u32 alias_tag_node(const Module *module, u32 tag) { return module->alias_types.count + tag; }
static inline u32 hint_node(const Module *module, u32 place) {
    return alias_tag_node(module, module->alias_tags.count) + place;
}
