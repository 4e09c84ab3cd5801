/* What the exported functions share: the module behind `cg_module`, handles, and the way in.
 *
 * A handle is a small object that names its kind, its owner and a number in the IR. It lives as long as its module, so
 * a foreign or outdated one can be recognized. An entry point starts with ENTER, after which any failure lands in it:
 *
 *     uint32_t cg_type_bits(cg_type *type) {
 *         ENTER(type, 0);
 *         return info_of(type)->bits;
 *     }
 */
#pragma once

#include "compile/compile.h"
#include "ir/construct.h"
#include "obj/image.h"

#include <codegen/codegen.h>

/* After a jump back into ENTER only the handle is read, and nothing assigns to that. */
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wclobbered"
#endif

typedef enum HandleKind {
    HANDLE_TYPE,
    HANDLE_SIGNATURE,
    HANDLE_SYMBOL,
    HANDLE_TBAA,
    HANDLE_MODULE,
    HANDLE_BUILDER, /* from here on they belong to one function */
    HANDLE_BLOCK,
    HANDLE_VALUE,
    HANDLE_VARIABLE,
} HandleKind;

typedef struct Handle {
    u32 kind, id;
    cg_module *module;
    cg_builder *builder;
} Handle;

typedef Vec(Handle *) Handles; /* by id; made on demand */

struct cg_builder {
    Handle handle;
    u32 generation;
    Builder at;
    Draft draft;
    Handles blocks, values;
    const struct CLowering *c_lowering; /* these two if the function was defined with C types */
    Ref *c_params;
    Map c_calls;                 /* see `api_find_c_call` */
    Ref last_c_call, last_c_end; /* the latest such call, and the last instruction that unpacks its result */
};

/* What is kept about a symbol that is being built or inspected. */
typedef struct SymbolDraft {
    cg_builder *builder;
    SignatureId c_signature; /* what the function's own was lowered from, or 0 */
    bool passes_in_memory;
    Buffer bytes; /* of an initializer that has been written to */
    bool is_open; /* changed since `api_finish_draft` */
} SymbolDraft;

/* How far the IR has come since it last changed. */
typedef enum Stage { STAGE_EDITED, STAGE_VERIFIED, STAGE_OPTIMIZED } Stage;

typedef struct Hooks {
    cg_stat_fn on_stat;
    cg_time_fn on_time;
    cg_remark_fn on_remark;
    cg_print_fn on_print;
    cg_progress_fn on_progress;
    void *stat_user, *time_user, *remark_user, *print_user, *progress_user;
} Hooks;

struct cg_module {
    Handle handle;
    Env env;
    Module ir;
    const Target *target; /* null until one is chosen, on a host that has none */
    Options options;
    Hooks hooks;
    Stage stage;
    u32 generation; /* counts optimizations, which renumber blocks and values */
    u64 fuel_used;
    u32 interpreter_vscale;

    Arena scratch; /* until the next call */
    Arena output;
    Handles handles[HANDLE_MODULE];
    Vec(SymbolDraft) drafts; /* by SymbolId */
    Vec(Str) files;          /* of source locations */
    Index file_index, tag_index;

    const char *call; /* the entry point that is running, or that failed */
    bool is_busy;     /* the user's hooks or code may be running inside a call */
    bool has_failed;
    jmp_buf recovery;
    char error[1024];
};

static inline cg_module *module_of(const void *handle) { return ((const Handle *)handle)->module; }

/* False if the call must do nothing. */
static inline bool api_begin(const void *handle, const char *call) {
    if (UNLIKELY(!handle)) return false;
    cg_module *module = module_of(handle);
    if (UNLIKELY(module->has_failed || module->is_busy)) return false;
    if (module->scratch.top) arena_clear(&module->scratch);
    module->call = call;
    return true;
}

void api_record_failure(cg_module *module) COLD;
/* What a call that failed, or was refused, returns. */
cg_status api_failure_status(const void *handle) COLD;

/* Other kinds are checked where their number is taken. */
#define MUST_BE_MODULE(handle) _Generic(handle, cg_module *: true, default: false)

/* `handle` may be of any kind. The function returns `failed` if it is null, or on any failure, earlier or later. */
#define ENTER(handle, failed)                                                                                          \
    do {                                                                                                               \
        if (!api_begin(handle, __func__)) return failed;                                                               \
        if (setjmp(module_of(handle)->recovery)) return api_record_failure(module_of(handle)), failed;                 \
        if (MUST_BE_MODULE(handle)) require_module(handle);                                                            \
    } while (0)
#define ENTER_STATUS(handle) ENTER(handle, api_failure_status(handle))

/* Fails the call, at the builder's source location if the handle has one. */
#define REQUIRE(handle, condition, ...) (LIKELY(condition) ? (void)0 : api_refuse(handle, __VA_ARGS__))
_Noreturn void api_refuse(const void *handle, const char *format, ...) COLD PRINTF_LIKE(2, 3);

static inline void require_module(const void *handle) {
    REQUIRE(handle, ((const Handle *)handle)->kind == HANDLE_MODULE, "the module is not a cg_module");
}

/* module.c */

cg_status api_status(Status status);
const Target *api_target(cg_module *module);
void api_verify(cg_module *module);
/* Lets the user's hooks and code run until `api_end_work`, which reports the time under `step` unless that is null. */
u64 api_begin_work(cg_module *module);
void api_end_work(cg_module *module, const char *step, u64 start);

/* symbol.c */

/* Good until the next new symbol. */
SymbolDraft *api_draft(cg_module *module, SymbolId id);
/* The same, for a symbol that is about to change. */
SymbolDraft *api_edit(cg_module *module, SymbolId id);
/* Makes what has been built of a symbol into IR: phis get their operands, and an initializer's addresses their order.
 */
void api_finish_draft(cg_module *module, SymbolId id);
Loc api_location(cg_module *module, const char *file, u32 line, u32 column);
/* Returns the file. */
const char *api_split_location(const cg_module *module, Loc loc, u32 *line, u32 *column);

/* builder.c and global.c */

void api_require_terminators(const cg_builder *builder);
void api_finish_initializer(cg_module *module, SymbolId id);

/* compile.c */

/* That of the options. "native" stands for a name and features, and the features that were chosen go on top. */
CpuName api_chosen_cpu(cg_module *module);
void api_optimize(cg_module *module);
/* Optimizes if need be. The finished image is in the scratch arena. */
Image *api_generate(cg_module *module, ImagePurpose purpose);
