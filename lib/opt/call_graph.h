/* Who calls whom, and what the inliner remembers about each function. */
#pragma once

#include "pass/pass.h"

typedef struct Summary {
    u32 size; /* in about machine instructions */
    i64 frame_bytes;
    bool is_current; /* cleared when the body changes */
    bool can_inline, has_loop, has_dynamic_alloca;
    bool is_leaf; /* none of its calls returns */
} Summary;

typedef struct CallNode {
    u32 calls;          /* direct ones; only an estimate once inlining has begun */
    bool address_taken; /* any other use */
    bool is_untidy;     /* something has changed that `simplify` has not seen */
    Summary summary;
} CallNode;

struct CallGraph {
    CallNode *nodes; /* by SymbolId */
    u32 node_count;
    U32Vec bottom_up;    /* the functions with bodies, callees first except around a cycle */
    u64 inlined, budget; /* in instructions, for the whole module */
};

CallGraph *call_graph_build(const Module *module, Arena *arena, Arena *scratch);

/* Calls `visit` with each symbol that something other than code keeps or refers to. */
typedef void SymbolVisitor(void *user, SymbolId symbol);
void visit_module_roots(const Module *module, SymbolVisitor *visit, void *user);
void visit_data_references(const Symbol *symbol, SymbolVisitor *visit, void *user);

/* Whether the call passes what the callee expects, so that its arguments can stand for the parameters. */
bool call_matches(const Function *fn, Ref call, const Function *callee);
