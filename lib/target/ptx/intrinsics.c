/* The `llvm.nvvm.*` functions that only NVIDIA's GPUs have: rounding modes, textures and further special registers. */
#include "target/ptx/writer.h"

/* Types are letters: the result's, or `-`, and then each argument's.
 *     b i1    h i16    i i32    l i64    f float    d double    p ptr */
typedef struct Intrinsic {
    const char *name; /* `*` stands for a rounding mode and an optional `.ftz` */
    const char *types;
    const char *opcode; /* `*` stands for the same mode, and `~` for its form that rounds to a whole number */
} Intrinsic;

/* clang-format off */
static const Intrinsic intrinsics[] = {
    {"add.*.f",  "fff",  "add.*.f32"},     {"add.*.d",  "ddd",  "add.*.f64"},
    {"mul.*.f",  "fff",  "mul.*.f32"},     {"mul.*.d",  "ddd",  "mul.*.f64"},
    {"div.*.f",  "fff",  "div.*.f32"},     {"div.*.d",  "ddd",  "div.*.f64"},
    {"fma.*.f",  "ffff", "fma.*.f32"},     {"fma.*.d",  "dddd", "fma.*.f64"},
    {"sqrt.*.f", "ff",   "sqrt.*.f32"},    {"sqrt.*.d", "dd",   "sqrt.*.f64"},
    {"rcp.*.f",  "ff",   "rcp.*.f32"},     {"rcp.*.d",  "dd",   "rcp.*.f64"},
    {"i2f.*",    "fi",   "cvt.*.f32.s32"}, {"i2d.*",    "di",   "cvt.*.f64.s32"},
    {"ui2f.*",   "fi",   "cvt.*.f32.u32"}, {"ui2d.*",   "di",   "cvt.*.f64.u32"},
    {"ll2f.*",   "fl",   "cvt.*.f32.s64"}, {"ll2d.*",   "dl",   "cvt.*.f64.s64"},
    {"ull2f.*",  "fl",   "cvt.*.f32.u64"}, {"ull2d.*",  "dl",   "cvt.*.f64.u64"},
    {"f2i.*",    "if",   "cvt.~.s32.f32"}, {"d2i.*",    "id",   "cvt.~.s32.f64"},
    {"f2ui.*",   "if",   "cvt.~.u32.f32"}, {"d2ui.*",   "id",   "cvt.~.u32.f64"},
    {"f2ll.*",   "lf",   "cvt.~.s64.f32"}, {"d2ll.*",   "ld",   "cvt.~.s64.f64"},
    {"f2ull.*",  "lf",   "cvt.~.u64.f32"}, {"d2ull.*",  "ld",   "cvt.~.u64.f64"},
    {"d2f.*",    "fd",   "cvt.*.f32.f64"}, {"f2h.*",    "hf",   "cvt.*.f16.f32"},

    {"saturate.f",        "ff",   "cvt.sat.f32.f32"},
    {"saturate.d",        "dd",   "cvt.sat.f64.f64"},
    {"rsqrt.approx.d",    "dd",   "rsqrt.approx.f64"},
    {"rcp.approx.ftz.d",  "dd",   "rcp.approx.ftz.f64"},
    {"prmt",              "iiii", "prmt.b32"},
    {"mul24.i",           "iii",  "mul24.lo.s32"},
    {"mul24.ui",          "iii",  "mul24.lo.u32"},
    {"sad.i",             "iiii", "sad.s32"},
    {"sad.ui",            "iiii", "sad.u32"},
    {"isspacep.global",   "bp",   "isspacep.global"},
    {"isspacep.shared",   "bp",   "isspacep.shared"},
    {"isspacep.const",    "bp",   "isspacep.const"},
    {"isspacep.local",    "bp",   "isspacep.local"},
    {"barrier.cta.sync.all",             "-i",  "barrier.sync"},
    {"barrier.cta.sync.count",           "-ii", "barrier.sync"},
    {"barrier.cta.sync.aligned.count",   "-ii", "bar.sync"},
    {"barrier.cta.arrive.aligned.count", "-ii", "bar.arrive"},
    {"exit",              "-",    "exit"},
};

/* After `read.ptx.sreg.`, with dots for underscores. */
static const char *const narrow_registers[] = {"clock", "smid", "nsmid", "warpid", "nwarpid", "gridid",
                                               "total.smem.size", "dynamic.smem.size"};
static const char *const wide_registers[] = {"clock64", "globaltimer"};
/* clang-format on */

typedef struct Request {
    Writer *w;
    Str name;
    const char *rest; /* of the name */
    u32 first;
} Request;

static bool accept(Request *r, const char *text) {
    bool matches = strncmp(r->rest, text, strlen(text)) == 0;
    if (matches) r->rest += strlen(text);
    return matches;
}

static Type type_of_letter(char letter) {
    static const char letters[] = "-bhilfdp";
    static const Type types[] = {TYPE_VOID, TYPE_I1, TYPE_I16, TYPE_I32, TYPE_I64, TYPE_F32, TYPE_F64, TYPE_PTR};
    return types[strchr(letters, letter) - letters];
}

/* The result is a struct if `results` is more than 1. */
static void check_types(const Request *r, const char *letters, u32 results) {
    const Function *fn = r->w->fn;
    const Inst *call = r->w->inst;
    const TypeInfo *info = ir_info(fn, call->type);
    bool is_right = call->list.count - r->first == strlen(letters) - 1 &&
                    (results == 1 || (info->kind == KIND_STRUCT && info->count == results));
    for (u32 i = 0; is_right && i < results; i++)
        is_right = (results > 1 ? info->fields[i].type : call->type) == type_of_letter(letters[0]);
    for (u32 i = 0; is_right && letters[i + 1]; i++)
        is_right = ir_type(fn, ir_arg(fn, r->w->ref, r->first + i)) == type_of_letter(letters[i + 1]);
    if (!is_right) ir_fail(fn->module, STATUS_INVALID, call->loc, "%s is called with the wrong types", r->name.data);
}

static Reg argument(const Request *r, u32 index) {
    return ptx_register(r->w, ir_arg(r->w->fn, r->w->ref, r->first + index));
}

static bool read_register(Request r) {
    if (!accept(&r, "read.ptx.sreg.")) return false;
    Buffer name = buffer_make(&r.w->job->scratch);
    for (const char *at = r.rest; *at; at++) buffer_byte(&name, *at == '_' ? '.' : (u8)*at);
    const char *types = NULL, *dotted = buffer_as_str(&name).data;
    for (u32 i = 0; i < COUNT_OF(narrow_registers); i++)
        if (strcmp(dotted, narrow_registers[i]) == 0) types = "i";
    for (u32 i = 0; i < COUNT_OF(wide_registers); i++)
        if (strcmp(dotted, wide_registers[i]) == 0) types = "l";
    if (!types) return false;
    check_types(&r, types, 1);
    for (size_t i = 0; i < name.size; i++)
        if (name.bytes[i] == '.') name.bytes[i] = '_';
    ptx_line(r.w, "mov.u#w #d, %#s", dotted);
    return true;
}

typedef struct Mode {
    char direction;
    bool flushes;
} Mode;

static bool has_name(Request r, const Intrinsic *row, Mode *mode) {
    for (const char *at = row->name; *at; at++) {
        if (*at != '*') {
            if (*r.rest++ != *at) return false;
            continue;
        }
        if (!accept(&r, "r") || !*r.rest || !strchr("nzmp", *r.rest)) return false;
        mode->direction = *r.rest++;
        mode->flushes = strchr(row->types, 'f') && accept(&r, ".ftz");
    }
    return !*r.rest;
}

static const Intrinsic *find_listed(Request r, Mode *mode) {
    for (const Intrinsic *row = intrinsics; row < intrinsics + COUNT_OF(intrinsics); row++)
        if (has_name(r, row, mode)) return row;
    return NULL;
}

static bool write_listed(Request r) {
    Writer *w = r.w;
    Mode mode = {0};
    const Intrinsic *row = find_listed(r, &mode);
    if (!row) return false;
    check_types(&r, row->types, 1);
    for (const char *at = row->opcode; *at; at++) {
        if (*at == '*' || *at == '~')
            buffer_printf(&w->line, "r%c%s%s", mode.direction, *at == '~' ? "i" : "", mode.flushes ? ".ftz" : "");
        else
            buffer_byte(&w->line, (u8)*at);
    }
    bool has_result = w->inst->type != TYPE_VOID;
    if (has_result) ptx_put(w, " #d");
    for (u32 i = 0; row->types[i + 1]; i++) ptx_put(w, i || has_result ? ", #r" : " #r", argument(&r, i));
    ptx_line(w, "");
    return true;
}

typedef struct Geometry {
    const char *name, *spelled;
    u8 dimensions;
    bool has_layers;
} Geometry;

/* tex.unified.GEOMETRY[.level].v4TEXEL.COORDINATE (texture, [layer,] coordinates..., [level]) */
static bool fetch_texel(Request r) {
    static const Geometry geometries[] = {
        {"1d.array", "a1d", 1, true}, {"2d.array", "a2d", 2, true}, {"cube.array", "acube", 3, true},
        {"1d", "1d", 1, false},       {"2d", "2d", 2, false},       {"3d", "3d", 3, false},
        {"cube", "cube", 3, false},
    };
    const Geometry *shape = geometries, *end = geometries + COUNT_OF(geometries);
    if (!accept(&r, "tex.unified.")) return false;
    while (shape < end && !accept(&r, shape->name)) shape++;
    bool has_level = accept(&r, ".level");
    const char *formats = r.rest;
    if (shape == end || !(accept(&r, ".v4f32") || accept(&r, ".v4s32") || accept(&r, ".v4u32"))) return false;
    bool is_float = strcmp(r.rest, ".f32") == 0;
    if (!is_float && (has_level || strstr(shape->name, "cube") || strcmp(r.rest, ".s32") != 0)) return false;

    u32 count = shape->has_layers + shape->dimensions;
    char types[8] = {formats[3] == 'f' ? 'f' : 'i', 'l', 'i'};
    memset(types + 2 + shape->has_layers, is_float ? 'f' : 'i', shape->dimensions + has_level);
    check_types(&r, types, 4);
    ptx_put(r.w, "tex#s.#s.v4.#s", has_level ? ".level" : "", shape->spelled, formats + strlen(".v4"));
    for (u32 i = 0; i < 4; i++) ptx_put(r.w, i ? ", #r" : " {#r", ptx_result(r.w, i));
    ptx_put(r.w, "}, [#r", argument(&r, 0));
    for (u32 i = 0; i < 1U << log2_ceil(count); i++)
        ptx_put(r.w, i ? ", #r" : ", {#r", argument(&r, 1 + MIN(i, count - 1)));
    ptx_line(r.w, has_level ? "}], #r" : "}]", has_level ? argument(&r, 1 + count) : 0);
    return true;
}

void ptx_describe_intrinsics(Job *job) {
    for (SymbolId id = 1; id < job->module->symbols.count; id++) {
        Symbol *symbol = ir_symbol(job->module, id);
        if (symbol->kind != SYMBOL_FUNCTION || !is_nvvm_name(symbol->name)) continue;
        Request request = {.rest = symbol->name.data + strlen("llvm.nvvm.")};
        const Intrinsic *row = find_listed(request, &(Mode){0});
        if (row && row->types[0] != '-') symbol->flags |= FN_NO_READ | FN_NO_WRITE | FN_NO_UNWIND | FN_WILL_RETURN;
        if (accept(&request, "tex.")) symbol->flags |= FN_NO_WRITE | FN_NO_UNWIND | FN_WILL_RETURN;
    }
}

void ptx_write_intrinsic(Writer *w, Str name, u32 first) {
    Request request = {w, name, name.data + strlen("llvm.nvvm."), first};
    if (!read_register(request) && !fetch_texel(request) && !write_listed(request))
        ir_fail(w->fn->module, STATUS_UNSUPPORTED, w->inst->loc, "the intrinsic %s is not supported", name.data);
}
