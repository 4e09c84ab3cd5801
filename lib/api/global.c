/* The initializers of globals. They are written in any order, and put in the IR's order when next looked at. */
#include "api/handle.h"

#include "base/sort.h"

#include <inttypes.h>

static SymbolId id_of(const cg_symbol *global) { return symbol_in(global, global, SYMBOL_VARIABLE, "the global"); }

/* Defines the global, which must have these bytes. */
static Initializer *to_write(const cg_symbol *global, u64 offset, u64 size) {
    Symbol *symbol = ir_symbol(ir_of(global), id_of(global));
    u64 limit = (u64)type_info(types_of(global), symbol->type)->size.fixed;
    REQUIRE(global, size <= limit && offset <= limit - size,
            "%" PRIu64 " bytes at offset %" PRIu64 " do not fit in '%s', which has %" PRIu64, size, offset,
            symbol->name.data, limit);
    api_edit(module_of(global), id_of(global));
    symbol->defined = true;
    return &symbol->initializer;
}

/* The first `length` bytes of the initializer, or more, in memory that is its own. */
static u8 *own_bytes(cg_module *module, SymbolId id, u64 length) {
    Initializer *initializer = &ir_symbol(&module->ir, id)->initializer;
    Buffer *bytes = &api_draft(module, id)->bytes;
    if (!bytes->arena || bytes->bytes != initializer->bytes) {
        *bytes = buffer_make(&module->ir.arena);
        buffer_append(bytes, initializer->bytes, initializer->length);
    }
    if (length > bytes->size) buffer_fill(bytes, 0, length - bytes->size);
    initializer->bytes = bytes->bytes;
    initializer->length = bytes->size;
    return bytes->bytes;
}

static u8 *room_at(const cg_symbol *global, u64 offset, u64 size) {
    to_write(global, offset, size);
    if (size && offset + size > INT32_MAX)
        env_fail(ir_of(global)->env, STATUS_UNSUPPORTED, NOWHERE, "the initializer is too large: it passes 2 GiB");
    return size ? own_bytes(module_of(global), id_of(global), offset + size) + offset : NULL;
}

cg_status cg_global_define(cg_symbol *global) {
    ENTER_STATUS(global);
    to_write(global, 0, 0);
    return CG_OK;
}

cg_status cg_global_set_bytes(cg_symbol *global, uint64_t offset, const void *bytes, size_t size) {
    ENTER_STATUS(global);
    require_array(global, bytes, size, "bytes");
    u8 *room = room_at(global, offset, size);
    if (size) memmove(room, bytes, size);
    return CG_OK;
}

cg_status cg_global_set_int(cg_symbol *global, uint64_t offset, uint32_t size, uint64_t value) {
    ENTER_STATUS(global);
    REQUIRE(global, size >= 1 && size <= 8, "the size is %u, not from 1 to 8", size);
    store_integer(room_at(global, offset, size), value, size, types_of(global)->layout.big_endian);
    return CG_OK;
}

static void add_address(const cg_symbol *global, DataAddress address) {
    Initializer *initializer = to_write(global, address.offset, address.size);
    vec_push(&ir_of(global)->arena, &initializer->addresses, address);
}

cg_status cg_global_set_address(cg_symbol *global, uint64_t offset, cg_symbol *target, int64_t addend) {
    ENTER_STATUS(global);
    add_address(global, (DataAddress){offset, addend, symbol_in(global, target, ANY_SYMBOL, "the target"), 0, 8});
    return CG_OK;
}

cg_status cg_global_set_difference(cg_symbol *global, uint64_t offset, uint32_t size, cg_symbol *target, int64_t addend,
                                   cg_symbol *base) {
    ENTER_STATUS(global);
    REQUIRE(global, is_power_of_two(size) && size <= 8, "the size is %u, not 1, 2, 4 or 8", size);
    SymbolId plus = symbol_in(global, target, ANY_SYMBOL, "the target");
    SymbolId minus = base ? symbol_in(global, base, ANY_SYMBOL, "the base") : 0;
    add_address(global, (DataAddress){offset, addend, plus, minus, (u8)size});
    return CG_OK;
}

void api_finish_initializer(cg_module *module, SymbolId id) {
    Symbol *global = ir_symbol(&module->ir, id);
    Initializer *initializer = &global->initializer;
    u32 count = initializer->addresses.count;
    DataAddress *unsorted = arena_copy(&module->scratch, initializer->addresses.items, count * sizeof *unsorted);
    SortItem *order = arena_array(&module->scratch, SortItem, count);
    for (u32 i = 0; i < count; i++) order[i] = (SortItem){unsorted[i].offset, i};
    sort_items(&module->scratch, order, count);

    u64 end = 0;
    for (u32 i = 0; i < count; i++) {
        DataAddress address = initializer->addresses.items[i] = unsorted[order[i].value];
        REQUIRE(module, address.offset >= end, "two addresses overlap at offset %" PRIu64 " of '%s'", address.offset,
                global->name.data);
        end = address.offset + address.size;
        if (address.offset < initializer->length)
            memset(own_bytes(module, id, 0) + address.offset, 0, MIN(end, initializer->length) - address.offset);
    }
}

static const Symbol *to_read(const cg_symbol *global) {
    api_finish_draft(module_of(global), id_of(global));
    return ir_symbol(ir_of(global), id_of(global));
}

cg_type *cg_global_type(cg_symbol *global) {
    ENTER(global, NULL);
    return type_handle(global, ir_symbol(ir_of(global), id_of(global))->type);
}

const void *cg_global_bytes(cg_symbol *global, size_t *size) {
    GIVE(size, 0);
    ENTER(global, NULL);
    const Initializer *initializer = &to_read(global)->initializer;
    GIVE(size, initializer->length);
    return initializer->length ? (const void *)initializer->bytes : "";
}

cg_symbol *cg_global_address(cg_symbol *global, uint32_t index, uint64_t *offset, uint32_t *size, int64_t *addend,
                             cg_symbol **base) {
    ENTER(global, NULL);
    const Initializer *initializer = &to_read(global)->initializer;
    if (index >= initializer->addresses.count) return NULL;
    DataAddress address = initializer->addresses.items[index];
    GIVE(offset, address.offset);
    GIVE(size, address.size);
    GIVE(addend, address.addend);
    GIVE(base, symbol_handle(global, address.minus));
    return symbol_handle(global, address.target);
}
