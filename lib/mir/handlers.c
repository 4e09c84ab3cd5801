/*     header | call sites: start, length, pad, action | actions: type, next | types, the last first | filters
 *
 * An assembler may give instructions other lengths, so a listing has its offsets as differences of labels. */
#include "mir/handlers.h"

#include "obj/eh_frame.h"

enum { DW_EH_PE_ULEB128 = 0x01, DW_EH_PE_UDATA4 = 0x03, DW_EH_PE_OMIT = 0xff, FIELD_SIZE = 4, LISTED_PER_LINE = 16 };

void handlers_note_call(Emitter *e, Block pad, Label target) {
    if (pad == (e->call_sites.count ? vec_last(&e->call_sites).pad : 0)) return;
    if (!e->call_sites.count) vec_push(e->arena, &e->call_sites, (CallSite){.start = ENTRY_BLOCK});
    vec_push(e->arena, &e->call_sites, (CallSite){emit_new_label(e), target, pad, 0});
    emit_label(e, vec_last(&e->call_sites).start);
}

typedef struct Table {
    Emitter *e;
    const Function *fn;
    TypeTable *types;
    Buffer actions, filters;
    Map known_actions; /* from a type and the next action to an action */
    u32 empty_filter;
} Table;

/* An action is named by 1 + its offset. */
static u32 action_for(Table *t, i32 type, u32 next) {
    u32 *action = map_slot(t->e->arena, &t->known_actions, map_pair((u32)type, next));
    if (*action) return *action;
    *action = (u32)t->actions.size + 1;
    buffer_sleb128(&t->actions, type);
    buffer_sleb128(&t->actions, next ? (i64)next - 1 - (i64)t->actions.size : 0);
    return *action;
}

/* A filter is named by -1 less its offset. */
static i32 filter_for(Table *t, const Ref *types, u32 count) {
    if (!count && t->empty_filter) return -(i32)t->empty_filter;
    u32 name = (u32)t->filters.size + 1;
    for (u32 i = 0; i < count; i++) buffer_uleb128(&t->filters, type_table_number(t->types, t->fn, types[i]));
    buffer_byte(&t->filters, 0);
    if (!count) t->empty_filter = name;
    return -(i32)name;
}

static u32 first_action(Table *t, Block block) {
    const Inst *pad = ir_inst(t->fn, ir_landing_pad(t->fn, block));
    Refs clauses = ir_operands(t->fn, pad);
    if (!clauses.count) return 0;
    i32 *types = arena_array(t->e->arena, i32, clauses.count);
    u32 count = 0;
    for (u32 at = 0; at < clauses.count; at++) {
        Ref head = clauses.items[at];
        if (ir_type(t->fn, head) == TYPE_PTR) {
            types[count++] = (i32)type_table_number(t->types, t->fn, head);
        } else {
            types[count++] = filter_for(t, clauses.items + at + 1, (u32)ir_const_bits(t->fn, head));
            at += (u32)ir_const_bits(t->fn, head);
        }
    }
    u32 action = pad->index ? action_for(t, 0, 0) : 0;
    while (count--) action = action_for(t, types[count], action);
    return action;
}

/* Gives each site its action, and joins neighbours that agree. The last site only marks the end. */
static void settle_sites(Table *t) {
    Emitter *e = t->e;
    u32 kept = 0;
    vec_each (site, &e->call_sites) {
        site->action = site->pad ? first_action(t, site->pad) : 0;
        const CallSite *last = kept ? &e->call_sites.items[kept - 1] : NULL;
        if (!last || last->target != site->target || last->action != site->action) e->call_sites.items[kept++] = *site;
    }
    e->call_sites.count = kept;
}

static void list_bytes(Buffer *text, const Buffer *bytes) {
    for (size_t i = 0; i < bytes->size; i++) {
        bool ends_line = i + 1 == bytes->size || (i + 1) % LISTED_PER_LINE == 0;
        buffer_printf(text, "%s%u%s", i % LISTED_PER_LINE ? "," : "\t.byte\t", bytes->bytes[i], ends_line ? "\n" : "");
    }
}

static void list_distance(const Emitter *e, Label to, Label from) {
    buffer_text(e->text, "\t.long\t");
    emit_print_label(e, to);
    buffer_byte(e->text, '-');
    emit_print_label(e, from);
    buffer_byte(e->text, '\n');
}

static Label site_end(const Emitter *e, const CallSite *site) {
    return site == &vec_last(&e->call_sites) ? e->end : site[1].start;
}

/* In a listing this only finds the size. */
static Buffer encode_sites(const Emitter *e) {
    Buffer out = buffer_make(e->arena);
    vec_each (site, &e->call_sites) {
        if (e->text) {
            buffer_fill(&out, 0, (size_t)3 * FIELD_SIZE);
        } else {
            u32 start = emit_label_offset(e, site->start);
            buffer_uleb128(&out, start);
            buffer_uleb128(&out, emit_label_offset(e, site_end(e, site)) - start);
            buffer_uleb128(&out, site->target ? emit_label_offset(e, site->target) : 0);
        }
        buffer_uleb128(&out, site->action);
    }
    return out;
}

static Buffer encode_header(const Table *t, size_t sites_size) {
    Buffer out = buffer_make(t->e->arena), rest = buffer_make(t->e->arena);
    buffer_byte(&rest, t->e->text ? DW_EH_PE_UDATA4 : DW_EH_PE_ULEB128);
    buffer_uleb128(&rest, sites_size);
    buffer_byte(&out, DW_EH_PE_OMIT); /* pads count from the function's start */
    buffer_byte(&out, t->actions.size ? DW_EH_PE_INDIRECT_PCREL_SDATA4 : DW_EH_PE_OMIT);
    if (t->actions.size)
        buffer_uleb128(&out, rest.size + sites_size + t->actions.size + (size_t)FIELD_SIZE * t->types->symbols.count);
    buffer_append(&out, rest.bytes, rest.size);
    return out;
}

/* A label on the address of a symbol, or 0. */
static ImageSymbolId slot_for(const Emitter *e, SymbolId symbol) {
    return symbol ? image_address_slot(e->image, symbol_map_get(e->job->symbols, symbol)) : 0;
}

static u32 listed_types(const Table *t) { return t->actions.size ? t->types->symbols.count : 0; }

static void list_table(const Table *t, const Buffer *header, ImageSymbolId personality) {
    const Emitter *e = t->e;
    Buffer *text = e->text;
    buffer_printf(text, "\t.cfi_personality %u, ", DW_EH_PE_INDIRECT_PCREL_SDATA4);
    image_print_symbol(e->image, text, personality);
    buffer_printf(text, "\n\t.cfi_lsda %u, .LE%u\n", DW_EH_PE_PCREL_SDATA4, t->fn->symbol);
    buffer_printf(text, "\t.pushsection .gcc_except_table,\"a\",@progbits\n.LE%u:\n", t->fn->symbol);
    list_bytes(text, header);
    vec_each (site, &e->call_sites) {
        list_distance(e, site->start, ENTRY_BLOCK);
        list_distance(e, site_end(e, site), site->start);
        list_distance(e, site->target ? site->target : ENTRY_BLOCK, ENTRY_BLOCK);
        buffer_printf(text, "\t.uleb128\t%u\n", site->action);
    }
    list_bytes(text, &t->actions);
    for (u32 i = listed_types(t); i--;) {
        ImageSymbolId slot = slot_for(e, t->types->symbols.items[i]);
        buffer_text(text, "\t.long\t");
        if (slot) image_print_symbol(e->image, text, slot);
        buffer_text(text, slot ? "-.\n" : "0\n");
    }
    list_bytes(text, &t->filters);
    buffer_text(text, "\t.popsection\n");
}

static u64 add_bytes(Image *image, Section *section, const Buffer *bytes) {
    u64 offset = section_reserve(image, section, bytes->size, 1);
    if (bytes->size) memcpy(section->contents.bytes + offset, bytes->bytes, bytes->size);
    return offset;
}

void handlers_write(Emitter *e, FunctionCode *code) {
    Table t = {e, e->job->fn, &e->job->caught_types, buffer_make(e->arena), buffer_make(e->arena), {0}, 0};
    settle_sites(&t);
    Buffer sites = encode_sites(e), header = encode_header(&t, sites.size);
    ImageSymbolId personality = slot_for(e, ir_own_symbol(t.fn)->personality);
    if (e->text) {
        list_table(&t, &header, personality);
        return;
    }
    Image *image = e->image;
    Section *section = image_named_section(image, STR(".gcc_except_table"), SECTION_READ_ONLY);
    code->personality = personality;
    code->handlers = image_label(image, (Str){0});
    image_define(image, code->handlers, section, add_bytes(image, section, &header), 0);
    add_bytes(image, section, &sites);
    add_bytes(image, section, &t.actions);
    for (u32 i = listed_types(&t); i--;) {
        u64 offset = section_reserve(image, section, FIELD_SIZE, 1);
        ImageSymbolId slot = slot_for(e, t.types->symbols.items[i]);
        if (slot) image_relocate(image, section, (Relocation){offset, image->machine->relative32, slot, 0});
    }
    add_bytes(image, section, &t.filters);
}
