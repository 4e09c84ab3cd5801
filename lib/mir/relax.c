#include "mir/relax.h"

#include "mir/handlers.h"
#include "mir/lines.h"

/* Branches only grow, so the rounds end; past this many, every branch takes its longest form. */
enum { MAX_ROUNDS = 16, TABLE_ENTRY_SIZE = 4 };
#define MAX_CODE_SIZE ((i64)1 << 30)

static void place_marks(Emitter *e) {
    u32 shift = 0;
    vec_each (mark, &e->marks) {
        if (mark->kind == MARK_BRANCH) shift += mark->branch.size;
        if (mark->kind == MARK_ALIGN) shift = (u32)align_up(mark->at + shift, mark->alignment) - mark->at;
        mark->shift = shift;
    }
}

static i64 branch_distance(const Emitter *e, const Mark *mark) {
    return (i64)emit_label_offset(e, mark->branch.target) - (mark->at + mark->shift - mark->branch.size);
}

static void size_branches(Emitter *e) {
    bool grew = true;
    for (u32 round = 0; grew; round++) {
        grew = false;
        i64 farthest = round >= MAX_ROUNDS ? 4 * (i64)(e->code.size + 8 * (size_t)e->marks.count) : 0;
        vec_each (mark, &e->marks) {
            if (mark->kind != MARK_BRANCH) continue;
            i64 distance = round && !farthest ? branch_distance(e, mark) : MIN(farthest, MAX_CODE_SIZE);
            u32 size = e->backend->branch_size(e, &mark->branch, distance);
            grew |= size != mark->branch.size;
            mark->branch.size = (u8)size;
        }
        if (grew || !round) place_marks(e);
    }
}

/* Copies the code, and the listing, putting in what the marks stand for. */
static void merge_marks(Emitter *e, u8 *out, Str raw_text) {
    u32 done = 0, text_done = 0, shift = 0;
    vec_each (mark, &e->marks) {
        memcpy(out + done + shift, e->code.bytes + done, mark->at - done);
        if (e->text) buffer_append(e->text, raw_text.data + text_done, mark->text_at - text_done);
        done = mark->at;
        text_done = mark->text_at;
        if (mark->kind == MARK_BRANCH) {
            e->backend->write_branch(e, &mark->branch, branch_distance(e, mark), out + done + shift);
        } else if (mark->kind == MARK_ALIGN) {
            e->backend->write_nops(out + done + shift, mark->shift - shift);
            if (e->text) buffer_printf(e->text, "\t.p2align\t%u\n", log2_floor(mark->alignment));
        } else if (e->text) {
            emit_print_label(e, mark->label);
            buffer_text(e->text, ":\n");
        }
        shift = mark->shift;
    }
    memcpy(out + done + shift, e->code.bytes + done, e->code.size - done);
    if (e->text) buffer_append(e->text, raw_text.data + text_done, raw_text.length - text_done);
}

static Cases table_cases(const Function *fn, const JumpTable *table) {
    return ir_cases(fn, ir_inst(fn, ir_terminator(fn, table->block)));
}

static Label table_target(const Function *fn, const JumpTable *table, const Block *destination, u32 entry) {
    return destination[ir_succ(fn, table->block, (u32)table_cases(fn, table).items[entry].succ)];
}

static void reserve_tables(Emitter *e, const Block *destination) {
    const Function *fn = e->job->fn;
    vec_each (table, &e->tables) {
        Mark align = {MARK_ALIGN, (u32)e->code.size, e->text ? (u32)e->text->size : 0, 0, {TABLE_ENTRY_SIZE}};
        vec_push(e->arena, &e->marks, align);
        emit_label(e, table->label);
        u32 count = table_cases(fn, table).count;
        buffer_fill(&e->code, 0, (size_t)count * TABLE_ENTRY_SIZE);
        for (u32 entry = 0; e->text && entry < count; entry++) {
            buffer_text(e->text, "\t.long\t");
            emit_print_label(e, table_target(fn, table, destination, entry));
            buffer_byte(e->text, '-');
            emit_print_label(e, table->label);
            buffer_byte(e->text, '\n');
        }
    }
}

static void fill_tables(const Emitter *e, const Block *destination, u8 *out) {
    const Function *fn = e->job->fn;
    vec_each (table, &e->tables) {
        u32 start = emit_label_offset(e, table->label);
        for (u32 entry = 0; entry < table_cases(fn, table).count; entry++)
            store_integer(out + start + (size_t)entry * TABLE_ENTRY_SIZE,
                          emit_label_offset(e, table_target(fn, table, destination, entry)) - start, TABLE_ENTRY_SIZE,
                          e->backend->machine->big_endian);
    }
}

static _Noreturn void refuse_size(const Emitter *e) {
    const Symbol *symbol = ir_own_symbol(e->job->fn);
    ir_fail(e->job->module, STATUS_UNSUPPORTED, symbol->loc, "the code of '%s' is too large", symbol->name.data);
}

static void settle_fixups(const Emitter *e, u8 *out, FunctionCode *code) {
    Relocation *relocations = arena_array(e->arena, Relocation, e->fixups.count);
    code->relocations = relocations;
    vec_each (fixup, &e->fixups) {
        Relocation relocation = fixup->relocation;
        relocation.offset = emit_final_offset(e, relocation.offset, fixup->marks_before);
        if (!fixup->label) {
            relocations[code->relocation_count++] = relocation;
            continue;
        }
        u64 value = emit_label_offset(e, fixup->label) + (u64)relocation.addend;
        if (!e->backend->machine->apply(relocation.type, out + relocation.offset, relocation.offset, value))
            refuse_size(e);
    }
}

/* The label of a paired relocation stands on the relocation before it. */
static void define_pair_labels(const Emitter *e, const FunctionCode *code) {
    for (u32 i = 1; i < code->relocation_count; i++)
        if (e->backend->machine->classify(code->relocations[i].type) == RELOCATION_PAIRED)
            image_define_inside(e->image, code->relocations[i].symbol, code->symbol, code->relocations[i - 1].offset);
}

void relax_and_add_function(Emitter *e, const Block *destination) {
    reserve_tables(e, destination);
    if (e->code.size + 16 * (u64)e->marks.count > MAX_CODE_SIZE) refuse_size(e);
    size_branches(e);
    FunctionCode code = {.size = emit_final_offset(e, e->code.size, e->marks.count)};
    /* Nothing unwinds through a leaf, and the unwinder is the slower the more modules it knows. */
    code.has_unwind = e->image->purpose != IMAGE_FOR_JIT || e->machine->has_calls || e->steps.count;
    u8 *out = arena_array(e->arena, u8, code.size);
    Buffer listing = buffer_make(e->arena);
    Str raw_text = e->text ? buffer_as_str(e->text) : (Str){0};
    if (e->text) e->text = &listing;
    merge_marks(e, out, raw_text);
    fill_tables(e, destination, out);
    settle_fixups(e, out, &code);
    if (e->call_sites.count) handlers_write(e, &code);
    for (u32 i = 0; i < e->steps.count; i++)
        e->steps.items[i].offset = emit_final_offset(e, e->steps.items[i].offset, e->step_marks.items[i]);

    code.alignment = MAX(e->backend->function_align, 1U << ir_own_symbol(e->job->fn)->align_log2);
    vec_each (mark, &e->marks)
        if (mark->kind == MARK_ALIGN) code.alignment = MAX(code.alignment, mark->alignment);
    code.bytes = out;
    code.steps = e->steps.items;
    code.step_count = e->steps.count;
    code.listing = (Str){(const char *)listing.bytes, listing.size};
    code.symbol = symbol_map_get(e->job->symbols, e->job->fn->symbol);
    code.section = symbol_map_code_section(e->job->symbols, e->job->fn->symbol);
    image_add_function(e->image, &code);
    if (e->lines) lines_add_to_image(e, code.symbol);
    define_pair_labels(e, &code);
    job_count(e->job, "code-bytes", code.size);
    e->text = NULL;
}
