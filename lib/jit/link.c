/* Turns an image into a module: bind its imports, lay it out, copy it, and apply its relocations.
 *
 * All that never changes goes with the code: constants, slots, stubs and the first values of thread-local variables. */
#include "base/sort.h"
#include "jit/heap.h"
#include "jit/module.h"
#include "jit/runtime.h"

#include <errno.h>

typedef enum SegmentKind { SEGMENT_CODE, SEGMENT_DATA, SEGMENT_THREAD, SEGMENT_COUNT } SegmentKind;

typedef struct Segment {
    u64 size, alignment;
    u8 *start, *writable;
} Segment;

typedef enum Origin {
    ORIGIN_HERE,
    ORIGIN_OUTSIDE,
    ORIGIN_WRAPPED, /* outside, and reached through code that adds the module to its arguments */
} Origin;

typedef struct Referent {
    void *address;
    u64 slot, stub, wrapper; /* offsets in the code segment; 0 for none */
    Origin origin;
} Referent;

typedef struct Linker {
    Jit *jit;
    const Image *image;
    Env *env;
    JitModule *module;
    bool is_debugged;
    Referent *referents;  /* by symbol */
    u64 *section_offsets; /* in their segments */
    Segment segments[SEGMENT_COUNT];
    u64 thread_template, thread_template_size;
    ThreadVariable *next_variable;
    char *next_name;
    Map relocations_by_place; /* filled only if a paired relocation asks */
} Linker;

static bool is_export(const ImageSymbol *symbol) { return symbol->section && symbol->binding < BINDING_LOCAL; }
static bool is_import(const ImageSymbol *symbol) { return !symbol->section && symbol->is_referenced; }
static bool may_yield(const ImageSymbol *symbol) {
    return symbol->section && symbol->binding == BINDING_WEAK && !symbol->is_near;
}
static bool is_thread_local(const ImageSymbol *symbol) { return symbol->content == CONTENT_THREAD_LOCAL; }

static SegmentKind segment_of(const Section *section) {
    if (section_is_thread_local(section)) return SEGMENT_THREAD;
    return section->kind == SECTION_DATA || section->kind == SECTION_ZERO ? SEGMENT_DATA : SEGMENT_CODE;
}

static u32 count_initializers(const Image *image, SectionKind kind) {
    u64 size = 0;
    vec_each (section, &image->sections)
        if ((*section)->kind == kind) size += (*section)->size;
    return (u32)(size / sizeof(Procedure));
}

static void *carve(char **next, size_t size) {
    *next += size;
    return *next - size;
}

static void allocate_module(Linker *linker) {
    size_t exports = 0, imports = 0, variables = 0, areas = 0, name_bytes = 0;
    vec_each (symbol, &linker->image->symbols) {
        exports += is_export(symbol);
        imports += is_import(symbol) || may_yield(symbol);
        variables += is_thread_local(symbol);
        areas += is_thread_local(symbol) && is_import(symbol);
        if (is_export(symbol) || is_thread_local(symbol)) name_bytes += symbol->name.length + 1;
    }
    areas += variables > 0;
    size_t destructors = count_initializers(linker->image, SECTION_DESTRUCTORS);
    size_t size = sizeof(JitModule) + exports * sizeof(Definition) + imports * sizeof(JitModule *) +
                  areas * sizeof(ThreadArea) + destructors * sizeof(Procedure) + variables * sizeof(ThreadVariable) +
                  name_bytes;
    char *next = heap_require(linker->env, heap_allocate_zeroed(&linker->jit->allocator, size));
    JitModule *module = linker->module = carve(&next, sizeof(JitModule));
    *module = (JitModule){.jit = linker->jit, .record_size = size, .users = 1, .area_count = variables > 0};
    module->exports = carve(&next, exports * sizeof(Definition));
    module->dependencies = (JitModule **)carve(&next, imports * sizeof(JitModule *));
    module->areas = carve(&next, areas * sizeof(ThreadArea));
    module->destructors = (Procedure *)carve(&next, destructors * sizeof(Procedure));
    linker->next_variable = carve(&next, variables * sizeof(ThreadVariable));
    linker->next_name = next;
}

static Str keep_name(Linker *linker, Str name) {
    return (Str){memcpy(carve(&linker->next_name, name.length + 1), name.data, name.length), name.length};
}

static ThreadVariable *new_variable(Linker *linker, ThreadArea *area, u64 offset) {
    if (!area->store && !thread_area_add(&linker->jit->threads, area))
        env_fail(linker->env, STATUS_NO_MEMORY, NOWHERE, "out of memory or thread keys for thread-local variables");
    *linker->next_variable = (ThreadVariable){area, offset};
    return linker->next_variable++;
}

/* Binding. */

static bool bind_in_table(Linker *linker, const ImageSymbol *symbol, Referent *referent) {
    Jit *jit = linker->jit;
    u32 hash = hash_str(symbol->name);
    pthread_mutex_lock(&jit->lock);
    const Definition *found = names_find(&jit->names, symbol->name, hash);
    if (found && found->is_entry && symbol->section) found = NULL; /* this may be the code that it will lead to */
    bool disagrees = found && found->is_thread_local != is_thread_local(symbol);
    if (found) *referent = (Referent){found->address, .origin = ORIGIN_OUTSIDE};
    if (found && found->module) {
        found->module->users++;
        linker->module->dependencies[linker->module->dependency_count++] = found->module;
    }
    pthread_mutex_unlock(&jit->lock);
    if (disagrees)
        env_fail(linker->env, STATUS_INVALID, NOWHERE,
                 "symbol '%s' is thread-local in only one of its two declarations", symbol->name.data);
    return found != NULL;
}

static void *ask_resolver(Jit *jit, const char *name) {
    pthread_mutex_lock(&jit->lock);
    JitResolver resolver = jit->resolver;
    void *user = jit->resolver_user;
    pthread_mutex_unlock(&jit->lock);
    return resolver ? resolver(user, name) : NULL;
}

static ThreadVariable *find_host_variable(Linker *linker, Str name) {
    if (!jit_find_in_process(name.data)) return NULL;
    ThreadArea *area = &linker->module->areas[linker->module->area_count++];
    area->host_name = keep_name(linker, name).data;
    return new_variable(linker, area, 0);
}

static Referent find_outside(Linker *linker, const ImageSymbol *symbol) {
    if (is_thread_local(symbol)) return (Referent){find_host_variable(linker, symbol->name), .origin = ORIGIN_OUTSIDE};
    if (str_equal(symbol->name, STR("__dso_handle"))) {
        linker->module->has_exit_handlers = true;
        return (Referent){linker->module, .origin = ORIGIN_OUTSIDE};
    }
    const Routine *routine = runtime_find(symbol->name);
    if (routine) {
        linker->module->has_exit_handlers |= routine->needs_module;
        return (Referent){(void *)routine->function, .origin = routine->needs_module ? ORIGIN_WRAPPED : ORIGIN_OUTSIDE};
    }
    void *address = ask_resolver(linker->jit, symbol->name.data);
    return (Referent){address ? address : jit_find_in_process(symbol->name.data), .origin = ORIGIN_OUTSIDE};
}

static void bind_symbols(Linker *linker) {
    for (ImageSymbolId id = 1; id < linker->image->symbols.count; id++) {
        const ImageSymbol *symbol = image_symbol(linker->image, id);
        Referent *referent = &linker->referents[id];
        if (may_yield(symbol)) bind_in_table(linker, symbol, referent);
        if (!is_import(symbol) || bind_in_table(linker, symbol, referent)) continue;
        *referent = find_outside(linker, symbol);
        if (!referent->address && symbol->binding != BINDING_WEAK)
            env_fail(linker->env, STATUS_UNRESOLVED, NOWHERE, "undefined symbol '%s'", symbol->name.data);
    }
}

/* Layout. */

static u64 segment_reserve(Segment *segment, u64 size, u64 alignment) {
    segment->alignment = MAX(segment->alignment, alignment);
    segment->size = align_up(segment->size, alignment) + size;
    return segment->size - size;
}

static void lay_out_sections(Linker *linker, bool zeros) {
    vec_each (item, &linker->image->sections) {
        const Section *section = *item;
        if (section_is_zero(section) != zeros || section->kind == SECTION_DEBUG) continue;
        Segment *segment = &linker->segments[segment_of(section)];
        linker->section_offsets[section->index] = segment_reserve(segment, section->size, section->alignment);
    }
}

static void lay_out_slot_and_stub(Linker *linker, const Relocation *relocation) {
    const Machine *machine = linker->image->machine;
    Segment *code = &linker->segments[SEGMENT_CODE];
    Referent *referent = &linker->referents[relocation->symbol];
    RelocationKind kind = machine->classify(relocation->type);
    ENSURE(linker->env, kind != RELOCATION_FILE_ONLY, "JIT code needs no system linker");
    bool needs_stub = kind == RELOCATION_CALL && referent->origin == ORIGIN_OUTSIDE;
    if ((needs_stub || kind == RELOCATION_SLOT) && !referent->slot)
        referent->slot = segment_reserve(code, sizeof(void *), sizeof(void *));
    if (needs_stub && !referent->stub) referent->stub = segment_reserve(code, machine->stub_size, machine->stub_size);
    if (referent->origin == ORIGIN_WRAPPED && !referent->wrapper)
        referent->wrapper = segment_reserve(code, 2 * (machine->stub_size + sizeof(void *)), machine->stub_size);
}

static void lay_out(Linker *linker) {
    Segment *code = &linker->segments[SEGMENT_CODE], *thread = &linker->segments[SEGMENT_THREAD];
    for (SegmentKind kind = 0; kind < SEGMENT_COUNT; kind++) linker->segments[kind].alignment = 1;
    lay_out_sections(linker, false);
    linker->thread_template_size = thread->size;
    linker->thread_template = segment_reserve(code, thread->size, 1);
    lay_out_sections(linker, true);
    vec_each (section, &linker->image->sections)
        vec_each (relocation, &(*section)->relocations) lay_out_slot_and_stub(linker, relocation);
}

static size_t size_with_slack(const Segment *segment) {
    return segment->size + (segment->alignment > POOL_ALIGNMENT ? segment->alignment : 0);
}

static void place_segment(Segment *segment, u8 *start, u8 *writable) {
    size_t padding = align_up((uintptr_t)start, segment->alignment) - (uintptr_t)start;
    segment->start = start + padding;
    segment->writable = writable + padding;
}

static _Noreturn void fail_to_map(const Linker *linker, int cause) {
    env_fail(linker->env, cause == ENOMEM ? STATUS_NO_MEMORY : STATUS_SYSTEM, NOWHERE, "cannot map memory for code: %s",
             strerror(cause));
}

static void place_segments(Linker *linker) {
    Segment *code = &linker->segments[SEGMENT_CODE], *data = &linker->segments[SEGMENT_DATA];
    Placement *placement = &linker->module->placement;
    PoolTake *take = linker->is_debugged ? pool_take_private : pool_take;
    if (!jit_place(linker->module, take, size_with_slack(code), size_with_slack(data))) fail_to_map(linker, errno);
    place_segment(code, placement->code, placement->writable_code);
    place_segment(data, placement->data, placement->data);

    Segment *thread = &linker->segments[SEGMENT_THREAD];
    thread->start = code->start + linker->thread_template;
    thread->writable = code->writable + linker->thread_template;
    if (linker->module->area_count)
        linker->module->areas[0] = (ThreadArea){.initial = thread->start,
                                                .initial_size = linker->thread_template_size,
                                                .size = thread->size,
                                                .alignment = thread->alignment};
}

static u8 *section_start(const Linker *linker, const Section *section) {
    return linker->segments[segment_of(section)].start + linker->section_offsets[section->index];
}

static u8 *section_writable(const Linker *linker, const Section *section) {
    return linker->segments[segment_of(section)].writable + linker->section_offsets[section->index];
}

/* Filling in. */

/* The layout is [load the module][jump to the routine][the module][the routine]. */
static void write_wrapper(const Linker *linker, Referent *referent) {
    const Machine *machine = linker->image->machine;
    const Segment *code = &linker->segments[SEGMENT_CODE];
    u8 *at = code->writable + referent->wrapper;
    u64 place = (uintptr_t)code->start + referent->wrapper, step = machine->stub_size;
    void *words[] = {linker->module, referent->address};
    machine->write_context_load(at, place, place + 2 * step);
    machine->write_stub(at + step, place + step, place + 2 * step + sizeof(void *));
    memcpy(at + 2 * step, (const void *)words, sizeof words);
    referent->address = code->start + referent->wrapper;
}

static void settle_referent(Linker *linker, const ImageSymbol *symbol, Referent *referent) {
    const Segment *code = &linker->segments[SEGMENT_CODE];
    const Section *section = referent->origin == ORIGIN_HERE ? symbol->section : NULL;
    if (section && is_thread_local(symbol)) {
        u64 offset = linker->section_offsets[section->index] + symbol->offset;
        referent->address = new_variable(linker, &linker->module->areas[0], offset);
    } else if (section && !section_is_thread_local(section)) {
        referent->address =
            (void *)((uintptr_t)section_start(linker, section) + symbol->offset); /* NOLINT(*-int-to-ptr) */
    }
    if (referent->wrapper) write_wrapper(linker, referent);
    if (referent->slot) memcpy(code->writable + referent->slot, (const void *)&referent->address, sizeof(void *));
    if (referent->stub)
        linker->image->machine->write_stub(code->writable + referent->stub, (uintptr_t)code->start + referent->stub,
                                           (uintptr_t)code->start + referent->slot);
}

/* The relocation on which the label of a paired one stands. */
static const Relocation *find_partner(Linker *linker, const Section *section, const Relocation *paired) {
    const ImageSymbol *label = image_symbol(linker->image, paired->symbol);
    u64 start = (uintptr_t)section_start(linker, section);
    if (!map_get(&linker->relocations_by_place, start + label->offset))
        for (u32 i = 0; i < section->relocations.count; i++)
            map_put(linker->image->arena, &linker->relocations_by_place, start + section->relocations.items[i].offset,
                    i + 1);
    u32 number = map_get(&linker->relocations_by_place, start + label->offset);
    if (!number || label->section != section || number > section->relocations.count)
        env_fail(linker->env, STATUS_INVALID, NOWHERE, "the code is malformed: a paired relocation has no partner");
    return &section->relocations.items[number - 1];
}

/* Near the end of a section it works on a copy, so that malformed saved code cannot change what lies beyond. */
static bool patch(const Linker *linker, const Section *section, const Relocation *relocation, u64 place, u64 value) {
    const Machine *machine = linker->image->machine;
    u8 *at = section_writable(linker, section) + relocation->offset, copy[2 * sizeof(u64)] = {0};
    u64 room = section->size - relocation->offset;
    if (LIKELY(room >= sizeof copy)) return machine->apply(relocation->type, at, place, value);
    bool reaches = machine->apply(relocation->type, memcpy(copy, at, room), place, value);
    memcpy(at, copy, room);
    return reaches;
}

static void apply_relocation(Linker *linker, const Section *section, const Relocation *relocation) {
    const Machine *machine = linker->image->machine;
    const Relocation *source = relocation;
    RelocationKind kind = machine->classify(relocation->type);
    if (kind == RELOCATION_PAIRED) {
        source = find_partner(linker, section, relocation);
        kind = machine->classify(source->type);
    }
    const Referent *referent = &linker->referents[source->symbol];
    u64 code = (uintptr_t)linker->segments[SEGMENT_CODE].start, addend = (u64)source->addend;
    u64 place = (uintptr_t)section_start(linker, section) + source->offset;
    u64 address = kind == RELOCATION_SLOT ? code + referent->slot : (uintptr_t)referent->address;
    if (patch(linker, section, relocation, place, address + addend)) return;
    if (kind == RELOCATION_CALL && referent->stub &&
        patch(linker, section, relocation, place, code + referent->stub + addend))
        return;
    env_fail(linker->env, STATUS_UNSUPPORTED, NOWHERE, "symbol '%s' is too far from a place in %.*s that refers to it",
             image_symbol(linker->image, source->symbol)->name.data, STR_ARG(section->name));
}

static void fill_in(Linker *linker) {
    const Image *image = linker->image;
    for (ImageSymbolId id = 1; id < image->symbols.count; id++)
        settle_referent(linker, image_symbol(image, id), &linker->referents[id]);
    vec_each (item, &image->sections) {
        const Section *section = *item;
        if (section->kind == SECTION_DEBUG) continue;
        if (section->contents.size) memcpy(section_writable(linker, section), section->contents.bytes, section->size);
        vec_each (relocation, &section->relocations) apply_relocation(linker, section, relocation);
    }
    const Segment *code = &linker->segments[SEGMENT_CODE];
    if (!pool_seal(&linker->module->placement)) fail_to_map(linker, errno);
    __builtin___clear_cache((char *)code->start, (char *)code->start + code->size);
}

static void list_exports(Linker *linker) {
    const Image *image = linker->image;
    Vec(SortItem) order = {0};
    for (ImageSymbolId id = 1; id < image->symbols.count; id++)
        if (is_export(image_symbol(image, id)))
            vec_push(image->arena, &order, (SortItem){hash_str(image_symbol(image, id)->name), id});
    sort_items(image->arena, order.items, order.count);
    vec_each (item, &order) {
        const ImageSymbol *symbol = image_symbol(image, (ImageSymbolId)item->value);
        linker->module->exports[linker->module->export_count++] = (Definition){
            .name = keep_name(linker, symbol->name),
            .hash = (u32)item->key,
            .is_thread_local = is_thread_local(symbol),
            .address = linker->referents[item->value].address,
            .module = linker->module,
        };
    }
}

/* By rising priority. Returns the count. */
static u32 list_initializers(const Linker *linker, SectionKind kind, Procedure *list) {
    const Image *image = linker->image;
    Vec(SortItem) order = {0};
    vec_each (section, &image->sections)
        if ((*section)->kind == kind)
            vec_push(image->arena, &order, (SortItem){(*section)->priority, (*section)->index});
    sort_items(image->arena, order.items, order.count);
    u32 count = 0;
    vec_each (item, &order) {
        const Section *section = image->sections.items[item->value];
        u32 more = (u32)(section->size / sizeof(Procedure));
        memcpy((void *)(list + count), section_start(linker, section), more * sizeof(Procedure));
        count += more;
    }
    return count;
}

/* To the unwinder, the debugger and the profiler. */
static void announce(const Linker *linker) {
    const Image *image = linker->image;
    const Section *frames = image->standard[SECTION_UNWIND];
    if (frames) frames_register(&linker->jit->unwinder, &linker->module->frames, section_start(linker, frames));
    Jit *jit = linker->jit;
    if (!linker->is_debugged && !jit->wants_profiler) return;
    u64 *addresses = arena_zeroed(image->arena, u64, image->sections.count);
    vec_each (section, &image->sections)
        if ((*section)->kind != SECTION_DEBUG)
            addresses[(*section)->index] = (uintptr_t)section_start(linker, *section);
    if (jit->wants_profiler) profiler_add(&jit->profiler, image, addresses);
    if (linker->is_debugged) linker->module->debugger_entry = debugger_add(&jit->allocator, image, addresses);
}

void link_image(Jit *jit, const Image *image, Linked *linked) {
    Arena *scratch = image->arena;
    Linker linker = {.jit = jit, .image = image, .env = scratch->env};
    linker.is_debugged = jit->wants_debugger || image->standard[SECTION_DEBUG];
    linker.referents = arena_zeroed(scratch, Referent, image->symbols.count);
    linker.section_offsets = arena_zeroed(scratch, u64, image->sections.count);
    allocate_module(&linker);
    linked->module = linker.module;

    bind_symbols(&linker);
    lay_out(&linker);
    place_segments(&linker);
    fill_in(&linker);
    announce(&linker);
    list_exports(&linker);
    linked->constructors = arena_array(scratch, Procedure, count_initializers(image, SECTION_CONSTRUCTORS));
    linked->constructor_count = list_initializers(&linker, SECTION_CONSTRUCTORS, linked->constructors);
    linker.module->destructor_count = list_initializers(&linker, SECTION_DESTRUCTORS, linker.module->destructors);
}
