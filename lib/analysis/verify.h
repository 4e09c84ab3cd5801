/* Checks that IR is well formed, in close to linear time. A fault fails through the module's Env with STATUS_INVALID,
 * naming the cause and the place. Forwarded operands and unreachable blocks are allowed. */
#pragma once

#include "ir/function.h"

void verify_module(const Module *module, Arena *scratch);
/* All but the body. */
void verify_symbol(const Module *module, SymbolId id);
/* It may be legalized, in which case `is_legalized` lets it return several parts. */
void verify_function(const Function *fn, bool is_legalized, Arena *scratch);

/* What is wrong with the types and fields of one instruction, or null. It need not be in the function yet, but its
 * operands, words and signature must be. The text is in `arena`. */
const char *inst_type_fault(const Function *fn, const Inst *inst, Arena *arena);
/* What is wrong with a signature, or null. */
const char *signature_fault(const Module *module, const Signature *signature);
/* The part of `verify_function` for one that has exception instructions. */
void verify_exceptions(const Function *fn, Arena *scratch);
