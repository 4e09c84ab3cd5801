/* Turns `!dbg` into source positions. Of the debug information only places, functions and files are read. */
#include "ir/source.h"
#include "text/reader.h"

#define NO_NODE UINT32_MAX

/* The fields that matter, of a node of any kind. */
typedef struct Fields {
    Str kind, name, linkage_name, file_name, directory, language, emission;
    u32 line, column, scope_line;
    Key scope, file, inlined_at, unit;
} Fields;

typedef struct DebugScope {
    const char *file;
    u32 routine;
} DebugScope;

/* What a node has been found to mean. */
typedef struct Meaning {
    DebugScope scope;
    Loc call; /* of a location at which something is inlined */
} Meaning;

typedef struct Link {
    Key key;
    Fields fields;
} Link;

typedef struct DebugReader {
    Reader *r;
    Source *source;
    Meaning *meanings; /* by Key */
    Vec(Link) links;   /* a stack of the nodes that wait for the next */
} DebugReader;

static void skip_field(Lexer *in) {
    while (*in->at != ',' && *in->at != ')') {
        if (*in->at == '!') in->at++;
        lex_skip_brackets(in);
    }
}

static void read_reference(Lexer *in, Key *key) {
    if (*in->at == '!' && char_is_digit(in->at[1])) *key = lex_key(in, '!');
}

static u32 read_count(Lexer *in) {
    u64 count = lex_unsigned(in);
    return count <= UINT32_MAX ? (u32)count : 0;
}

#define ACCEPT_FIELD(in, name) (lex_is_at(in, name ":") && (lex_skip(in, sizeof(name)), true))

static void read_field(Lexer *in, Fields *f) {
    /* clang-format off */
    if (ACCEPT_FIELD(in, "line")) f->line = read_count(in);
    else if (ACCEPT_FIELD(in, "column")) f->column = read_count(in);
    else if (ACCEPT_FIELD(in, "scope")) read_reference(in, &f->scope);
    else if (ACCEPT_FIELD(in, "inlinedAt")) read_reference(in, &f->inlined_at);
    else if (ACCEPT_FIELD(in, "file")) read_reference(in, &f->file);
    else if (ACCEPT_FIELD(in, "unit")) read_reference(in, &f->unit);
    else if (ACCEPT_FIELD(in, "scopeLine")) f->scope_line = read_count(in);
    else if (ACCEPT_FIELD(in, "name")) f->name = lex_string(in);
    else if (ACCEPT_FIELD(in, "linkageName")) f->linkage_name = lex_string(in);
    else if (ACCEPT_FIELD(in, "filename")) f->file_name = lex_string(in);
    else if (ACCEPT_FIELD(in, "directory")) f->directory = lex_string(in);
    else if (ACCEPT_FIELD(in, "language")) f->language = lex_name(in);
    else if (ACCEPT_FIELD(in, "emissionKind")) f->emission = lex_name(in);
    /* clang-format on */
    skip_field(in);
}

static Fields fields_of(Reader *r, Key key) {
    Fields fields = {.scope = NO_NODE, .file = NO_NODE, .inlined_at = NO_NODE, .unit = NO_NODE};
    Lexer *in = &r->in;
    if (key == NO_NODE) return fields;
    if (key >= r->nodes.count || !r->nodes.items[key].body.at)
        reject(r, "!%.*s is not defined", STR_ARG(lex_key_text(in, key)));
    lex_restore(in, r->nodes.items[key].body);
    if (!lex_is_at(in, "!DI")) return fields;
    in->at++;
    fields.kind = lex_name(in);
    lex_expect(in, '(');
    do read_field(in, &fields);
    while (lex_accept(in, ','));
    return fields;
}

static Str keep(const DebugReader *d, Str text) { return arena_copy_str(&d->r->module->arena, text); }

/* Relative, if it is so to the directory of the unit. Null for no node. */
static const char *file_named(DebugReader *d, Key key) {
    if (key == NO_NODE) return NULL;
    if (key < d->r->nodes.count && d->meanings[key].scope.file) return d->meanings[key].scope.file;
    Fields file = fields_of(d->r, key);
    Buffer path = buffer_make(&d->r->scratch);
    if (file.directory.length && !str_starts_with(file.file_name, STR("/")) &&
        !str_equal(file.directory, d->source->directory))
        buffer_printf(&path, "%.*s/", STR_ARG(file.directory));
    buffer_str(&path, file.file_name);
    return d->meanings[key].scope.file = keep(d, buffer_as_str(&path)).data;
}

/* The first unit speaks for the module. */
static void read_unit(DebugReader *d, Key key) {
    if (d->source->file || key == NO_NODE) return;
    Fields unit = fields_of(d->r, key);
    d->source->directory = keep(d, fields_of(d->r, unit.file).directory);
    d->source->file = file_named(d, unit.file);
    d->source->has_lines = !str_equal(unit.emission, STR("NoDebug"));
    if (str_starts_with(unit.language, STR("DW_LANG_C_plus_plus"))) d->source->language = LANGUAGE_CXX;
    if (str_equal(unit.language, STR("DW_LANG_Rust"))) d->source->language = LANGUAGE_RUST;
}

/* A debugger takes the whole name of a C++ function from its linkage name, but not that of a Rust function. */
static Str qualified_name(DebugReader *d, Fields function) {
    Str name = function.name;
    Key scope = d->source->language == LANGUAGE_RUST ? function.scope : NO_NODE;
    for (u32 depth = 0; scope != NO_NODE && depth < MAX_NESTING; depth++) {
        Fields outer = fields_of(d->r, scope);
        Buffer longer = buffer_make(&d->r->scratch);
        buffer_printf(&longer, "%.*s::%.*s", STR_ARG(outer.name), STR_ARG(name));
        if (outer.name.length) name = buffer_as_str(&longer);
        scope = outer.scope;
    }
    return keep(d, name.length ? name : function.linkage_name);
}

static DebugScope read_subprogram(DebugReader *d, Fields function) {
    read_unit(d, function.unit);
    const char *file = file_named(d, function.file);
    Place place = {file ? file : d->r->module->name.data, function.line, 0};
    Subprogram routine = {qualified_name(d, function), keep(d, function.linkage_name), place,
                          function.scope_line ? function.scope_line : function.line};
    return (DebugScope){place.file, ir_add_routine(d->r->module, routine)};
}

static Fields push_link(DebugReader *d, Key key) {
    if (d->links.count > d->r->nodes.count) reject(d->r, "the debug information of this runs in a circle");
    vec_push(&d->r->scratch, &d->links, (Link){key, fields_of(d->r, key)});
    return vec_last(&d->links).fields;
}

static DebugScope scope_named(DebugReader *d, Key key) {
    u32 base = d->links.count;
    while (key >= d->r->nodes.count || !d->meanings[key].scope.routine) {
        if (key == NO_NODE) reject(d->r, "the debug information of this leads to no DISubprogram");
        Fields fields = push_link(d, key);
        if (str_equal(fields.kind, STR("DISubprogram")))
            d->meanings[key].scope = read_subprogram(d, vec_pop(&d->links).fields);
        else
            key = fields.scope;
    }
    DebugScope scope = d->meanings[key].scope;
    while (d->links.count > base) {
        Link block = vec_pop(&d->links);
        if (block.fields.file != NO_NODE) scope.file = file_named(d, block.fields.file);
        d->meanings[block.key].scope = scope;
    }
    return scope;
}

static SourcePosition position_within(DebugReader *d, const Fields *location, Loc call) {
    if (!str_equal(location->kind, STR("DILocation"))) reject(d->r, "the !dbg of an instruction must be a DILocation");
    DebugScope scope = scope_named(d, location->scope);
    return (SourcePosition){
        {scope.file, location->line, location->column}, .routine = scope.routine, .inlined_at = call};
}

static SourcePosition position_named(DebugReader *d, Key key) {
    Fields location = fields_of(d->r, key);
    for (key = location.inlined_at; key != NO_NODE && (key >= d->r->nodes.count || !d->meanings[key].call);)
        key = push_link(d, key).inlined_at;
    Loc call = key == NO_NODE ? 0 : d->meanings[key].call;
    while (d->links.count) {
        Link site = vec_pop(&d->links);
        call = d->meanings[site.key].call = ir_add_position(d->r->module, position_within(d, &site.fields, call));
    }
    return position_within(d, &location, call);
}

void attach_position(Reader *r, Key key) {
    Function *fn = &r->work;
    if (!r->first_built) {
        vec_push(&r->scratch, &r->described, (Waiting){.id = r->function, .key = key});
        return;
    }
    Loc loc = ir_add_position(r->module, (SourcePosition){.in_text = r->b.loc});
    vec_push(&r->scratch, &r->located, (Waiting){.id = loc, .key = key});
    for (Ref ref = r->first_built; ref < fn->insts.count; ref++)
        if (ir_inst(fn, ref)->loc == r->b.loc) ir_inst(fn, ref)->loc = loc;
}

void finish_positions(Reader *r) {
    if (!r->described.count && !r->located.count) return;
    DebugReader d = {r, &r->module->source, arena_zeroed(&r->scratch, Meaning, r->nodes.count), {0}};
    d.source->is_named_by_text = d.source->has_lines = true;
    vec_each (user, &r->described) {
        r->b.loc = ir_symbol(r->module, user->id)->loc;
        ir_symbol(r->module, user->id)->routine = scope_named(&d, user->key).routine;
    }
    SourcePosition position = {0};
    vec_each (user, &r->located) {
        u32 index = user->id & ~LISTED_PLACE;
        r->b.loc = d.source->positions.items[index].in_text;
        if (user == r->located.items || user[-1].key != user->key) position = position_named(&d, user->key);
        position.in_text = r->b.loc;
        d.source->positions.items[index] = position;
    }
}
