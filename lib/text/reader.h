/* The state of the reader, and what its parts offer one another.
 *
 * The parser works on the text itself, with no tokens in between. Each `read_` function starts at the first byte of
 * what it reads and ends at the first byte of what follows. What the text defines late (attribute groups, metadata) is
 * noted where it is used and filled in at the end. */
#pragma once

#include "ir/construct.h"
#include "text/lexer.h"
#include "text/read.h"

typedef struct Intrinsic Intrinsic;
typedef struct VectorIntrinsic VectorIntrinsic;

/* A value or a block of the function being read; entries of earlier functions are told by their owner. */
typedef struct Local {
    SymbolId owner;
    u32 id; /* a Ref or a Block */
    bool is_block, is_defined;
} Local;

typedef struct EarlyUse {
    Key key;
    Loc loc;
} EarlyUse;

typedef struct NamedType {
    Cursor body; /* `at` is null until the definition is seen */
    Type type;
    bool is_being_read;
} NamedType;

typedef struct Node {
    Cursor body;
    u32 alias_tag, alias_type;
} Node;

typedef struct Attributes {
    u32 flags;
    CpuName cpu;
    u8 align_log2;
    bool is_defined;
} Attributes;

/* An instruction, or with no `fn` a symbol, that waits for an attribute group or a metadata node. */
typedef struct Waiting {
    Function *fn;
    u32 id;
    Key key;
} Waiting;

/* A direct call whose signature is not known to be its callee's. */
typedef struct UnlikeCall {
    Function *fn;
    Ref ref;
    SymbolId callee;
    SignatureId signature;
} UnlikeCall;

typedef struct Expectation {
    Ref value;
    u32 likelihood;
} Expectation;

typedef struct Reader {
    Lexer in;
    Module *module;
    Types *types;
    Arena scratch;
    LayoutChooser *choose_layout;
    void *user;
    bool has_layout, has_found_all_types, has_late_thread_local;

    /* By Key. */
    Vec(Local) locals;
    Vec(NamedType) named_types;
    Vec(Node) nodes;
    Vec(Attributes) groups;
    Vec(const Intrinsic *) intrinsics;

    Vec(bool) is_declared; /* by SymbolId */
    Map block_numbers;
    Vec(Waiting) attribute_users, weighted, hinted;
    Vec(Waiting) described, located; /* functions, and the Locs of instructions, that have a `!dbg` */
    Vec(UnlikeCall) unlike_calls;
    U32Vec tag_nodes; /* the Key of each alias tag */

    /* The function being read. */
    Function work;
    Builder b;
    Draft draft;
    u32 next_number;
    u32 most_insts, most_blocks;
    Vec(EarlyUse) early_uses;
    Map built_incoming; /* from a function and a block to the last phi that built a constant for it */
    Map expected;       /* from a function and a Ref to 1 + a place in `expectations` */
    Vec(Expectation) expectations;
    SymbolId function;
    Ref first_built; /* by the statement; 0 before the body */
    Ref annotated;   /* the instruction that the statement's metadata is about */
    bool has_comma;  /* before that metadata, and already read */

    /* Stacks: whoever pushes pops again. */
    U32Vec ids;
    Vec(u64) words;
    Vec(Param) params;
    Vec(Subscript) subscripts;
    Vec(Choice) choices;

    Buffer data; /* the initializer being read */
} Reader;

/* These fail at the start of the statement being read. */
#define reject(r, ...) ir_fail((r)->module, STATUS_INVALID, (r)->b.loc, __VA_ARGS__)
#define refuse(r, ...) ir_fail((r)->module, STATUS_UNSUPPORTED, (r)->b.loc, __VA_ARGS__)

static inline Loc loc_here(Reader *r) { return ir_text_loc(r->module, r->in.line, lex_column(&r->in)); }
static inline const TypeInfo *info_of_type(const Reader *r, Type type) { return type_info(r->types, type); }
static inline const char *spelled(Reader *r, Type type) { return type_name(r->types, type, &r->scratch); }

/* The entry for a key, which starts as zeros. */
#define entry_for(r, vec, key)                                                                                         \
    ((UNLIKELY((key) >= (vec)->count)                                                                                  \
          ? (void)((vec)->items = extend_table(r, (void *)(vec)->items, &(vec)->count, key, sizeof *(vec)->items))     \
          : (void)0),                                                                                                  \
     &(vec)->items[key])
void *extend_table(Reader *r, void *items, u32 *count, u32 key, size_t item_size);

/* types.c */
Type read_any_type(Reader *r);
/* After the name and its `=`. */
void note_named_type(Reader *r, Key key);
void finish_named_types(Reader *r);
bool is_at_type(const Reader *r);
/* 0 if there is none. */
u32 read_address_space(Reader *r);

/* Takes the three most frequent ones itself; `addrspace` may follow `ptr`. */
static inline Type read_type(Reader *r) {
    Lexer *in = &r->in;
    bool may_go_on = in->at[3] != ',' && (in->at[4] == 'a' || lex_char_classes[(u8)in->at[4]] & CHAR_BLANK);
    Type type = lex_is_at(in, "ptr") && !may_go_on ? TYPE_PTR
                : lex_is_at(in, "i32")             ? TYPE_I32
                : lex_is_at(in, "i64")             ? TYPE_I64
                                                   : TYPE_NONE;
    if (!type || char_is_name(in->at[3])) return read_any_type(r);
    lex_skip(in, 3);
    return type;
}

/* literals.c */
/* A scalar that is known now, as `ir_lane_words` words; undef and poison give zeros. False if something else follows.
 */
bool read_literal(Reader *r, Type type, u64 *words);

/* values.c */
Ref read_local(Reader *r, Type type);
Ref read_constant(Reader *r, Type type);
static inline Ref read_value(Reader *r, Type type) {
    return *r->in.at == '%' ? read_local(r, type) : read_constant(r, type);
}
static inline Ref read_typed_value(Reader *r) { return read_value(r, read_type(r)); }
Block read_block_name(Reader *r);
void define_value(Reader *r, Key key, Ref value);
/* Continues the function in it. With a `block` of 0 it is the one that was named before, or a new one. */
void define_block(Reader *r, Key key, Block block);
void check_early_uses(Reader *r);
/* The number that stands for a block's address. */
u32 block_number(Reader *r, SymbolId function, Key block);
/* After `blockaddress`. */
u32 read_block_address(Reader *r);
/* Read the brackets of an aggregate or a vector, and the type before each member. */
void open_members(Reader *r, Type type);
Field read_member_type(Reader *r, Type type, u64 index);
void close_members(Reader *r, Type type);
Str read_string_of_type(Reader *r, Type type);

/* initializers.c */
typedef struct Address {
    SymbolId target, minus;
    u64 addend;
} Address;

Address read_address(Reader *r, Type type);
Initializer read_initializer(Reader *r, Type type);

/* symbols.c */
Str read_symbol_name(Reader *r);
SymbolId use_symbol(Reader *r, Str name, Type pointer);
/* A routine of the C library, which the text may still declare. */
SymbolId use_runtime_function(Reader *r, Str name, SignatureId signature);
void read_global(Reader *r);
void read_function(Reader *r, bool is_definition);
void finish_symbols(Reader *r);

/* attributes.c */
/* Adds to `param`; `align_log2` is set for any pointer that has one. */
void read_param_attributes(Reader *r, Param *param);
/* Leaves the alignment only where a signature keeps it. */
void settle_param(Param *param);
/* Adds FN_KERNEL to `flags` if the convention says so. */
Convention read_convention(Reader *r, u32 *flags);
/* Reads one into `attributes`, or notes a group for `user`. False if none follows. */
bool read_function_attribute(Reader *r, Attributes *attributes, Waiting user);
u8 read_alignment(Reader *r);
void apply_attributes(Reader *r, Symbol *function, const Attributes *attributes);
void read_attribute_group(Reader *r);
void finish_attributes(Reader *r);

/* metadata.c */
void read_metadata_definition(Reader *r);
/* One `!kind !node`, about `annotated`. */
void read_attachment(Reader *r);
void finish_metadata(Reader *r);

/* debug.c */
/* The node of a `!dbg`, for the statement, or before the body for `function`. */
void attach_position(Reader *r, Key key);
void finish_positions(Reader *r);

/* body.c */
/* From the opening brace on. `names` holds the Key of each parameter. */
void read_body(Reader *r, SymbolId symbol, const Key *names);
/* Reads a comma, and says whether an operand follows it. */
bool more_operands(Reader *r);
void expect_value(Reader *r, Ref value, Expectation expectation);
/* What `llvm.expect` said about a condition, or 0. */
u32 expected_likelihood(const Reader *r, Ref condition);

/* instructions.c */
/* Returns the result, or 0 if there is none. */
Ref read_instruction(Reader *r);
/* Returns 0 if no constant expression follows. */
Ref read_constant_expression(Reader *r);
u32 read_flags(Reader *r, u32 allowed);
u32 read_address_flags(Reader *r);
/* Zero-extends or truncates; a constant stays one. */
Ref widen_to_i64(Reader *r, Ref value);

/* calls.c */
typedef struct Call {
    Type type;
    u32 flags; /* fast-math */
    const Ref *args;
    const Param *params;
    u32 count;
} Call;

Ref read_call(Reader *r, Tail tail);
void finish_calls(Reader *r);

/* exceptions.c */
Ref read_invoke(Reader *r);
Ref read_landing_pad(Reader *r);
void read_resume(Reader *r);

/* barriers.c */
Ref build_empty_asm(Reader *r, Str constraints, const Call *call);

/* x86.c */
typedef struct X86Row X86Row;
/* Null if it is none that is known. */
const X86Row *find_x86_intrinsic(Str name);
Ref build_x86_intrinsic(Reader *r, const X86Row *row, const Call *call);
Ref build_assembly(Reader *r, Str text, Str constraints, const Call *call);

/* nvvm.c */
Ref build_nvvm_intrinsic(Reader *r, Str name, const Call *call);

/* vector/calls.c */
/* Null if there is none of that name. */
const VectorIntrinsic *find_vector_intrinsic(Str name);
Ref build_vector_intrinsic(Reader *r, const VectorIntrinsic *row, Str name, const Call *call);

/* intrinsics.c */
/* Refuses one that is unknown. Null for one that does nothing. */
const Intrinsic *find_intrinsic(Reader *r, Str name);
Ref build_intrinsic(Reader *r, const Intrinsic *row, const Call *call);
/* The struct of two values. */
Ref build_pair(Reader *r, Ref first, Ref second);
