#include "sample.h"

#include "target/x86_64/machine.h"
#include "test.h"

#include <elf.h>

enum { DWARF_RBX = 3, DWARF_RBP = 6, DWARF_RSP = 7 };

Image *sample_image(Arena *arena, ImagePurpose purpose) { return image_new(arena, &x86_64_machine, purpose); }

static ImageSymbolId named(Image *image, const char *name) { return image_symbol_named(image, str_from(name)); }

static const char *spelling(const Image *image, ImageSymbolId symbol) {
    Buffer text = buffer_make(image->arena);
    image_print_symbol(image, &text, symbol);
    return buffer_as_str(&text).data;
}

static ImageSymbolId add(Image *image, const char *name, Str bytes, FunctionCode code) {
    code.symbol = named(image, name);
    code.alignment = 16;
    code.bytes = (const u8 *)bytes.data;
    code.size = (u32)bytes.length;
    image_add_function(image, &code);
    return code.symbol;
}

ImageSymbolId sample_returning(Image *image, const char *name, u32 value) {
    char bytes[] = "\xb8....\xc3";
    store_integer((u8 *)bytes + 1, value, 4, false);
    Buffer listing = buffer_make(image->arena);
    buffer_printf(&listing, "\tmovl $%u, %%eax\n\tret\n", value);
    return add(image, name, STR(bytes), (FunctionCode){.has_unwind = true, .listing = buffer_as_str(&listing)});
}

ImageSymbolId sample_jumping_to(Image *image, const char *name, const char *callee) {
    Relocation jump = {1, R_X86_64_PLT32, named(image, callee), -4};
    Str listing = str_from(test_format("\tjmp %s@PLT\n", spelling(image, jump.symbol)));
    return add(image, name, STR("\xe9\0\0\0\0"),
               (FunctionCode){.relocations = &jump, .relocation_count = 1, .listing = listing});
}

ImageSymbolId sample_address_of(Image *image, const char *name, ImageSymbolId symbol) {
    Relocation slot = {3, R_X86_64_GOTPCREL, symbol, -4};
    Str listing = str_from(test_format("\tmovq %s@GOTPCREL(%%rip), %%rax\n\tret\n", spelling(image, symbol)));
    return add(image, name, STR("\x48\x8b\x05\0\0\0\0\xc3"),
               (FunctionCode){.relocations = &slot, .relocation_count = 1, .listing = listing});
}

ImageSymbolId sample_thread_address_of(Image *image, const char *name, const char *variable) {
    ImageSymbolId symbol = named(image, variable);
    image_symbol(image, symbol)->content = CONTENT_THREAD_LOCAL;
    Relocation relocations[] = {{5, R_X86_64_TLSGD, symbol, -4},
                                {13, R_X86_64_PLT32, named(image, "__tls_get_addr"), -4}};
    Str listing = str_from(test_format("\tpushq %%rax\n\tdata16 leaq %s@TLSGD(%%rip), %%rdi\n\t.byte 0x66, 0x66, 0x48\n"
                                       "\tcall __tls_get_addr@PLT\n\tpopq %%rcx\n\tret\n",
                                       spelling(image, symbol)));
    return add(image, name, STR("\x50\x66\x48\x8d\x3d\0\0\0\0\x66\x66\x48\xe8\0\0\0\0\x59\xc3"),
               (FunctionCode){.relocations = relocations, .relocation_count = 2, .listing = listing});
}

ImageSymbolId sample_calling(Image *image, const char *name, const char *callee) {
    static const u8 no_arguments[] = {0x2e, 0}; /* DW_CFA_GNU_args_size */
    static const UnwindStep steps[] = {
        {1, UNWIND_CFA_OFFSET, 0, 16, NULL},
        {1, UNWIND_SAVED, DWARF_RBP, -16, NULL},
        {4, UNWIND_CFA_REGISTER, DWARF_RBP, 0, NULL},
        {4, UNWIND_REMEMBER, 0, 0, NULL},
        {4, UNWIND_COPIED, DWARF_RBX, DWARF_RBX, NULL},
        {4, UNWIND_ESCAPE, 0, sizeof no_arguments, no_arguments},
        {9, UNWIND_RECALL, 0, 0, NULL},
        {10, UNWIND_CFA, DWARF_RSP, 8, NULL},
        {10, UNWIND_RESTORED, DWARF_RBP, 0, NULL},
    };
    Relocation call = {5, R_X86_64_PLT32, named(image, callee), -4};
    const char *ending_at[12] = {[1] = "pushq %rbp",
                                 [4] = "movq %rsp, %rbp",
                                 [9] = test_format("call %s@PLT", spelling(image, call.symbol)),
                                 [10] = "popq %rbp",
                                 [11] = "ret"};
    Buffer listing = buffer_make(image->arena);
    for (u32 offset = 0, step = 0; offset < COUNT_OF(ending_at); offset++) {
        if (ending_at[offset]) buffer_printf(&listing, "\t%s\n", ending_at[offset]);
        while (step < COUNT_OF(steps) && steps[step].offset == offset) unwind_print_step(&listing, &steps[step++]);
    }
    return add(image, name, STR("\x55\x48\x89\xe5\xe8\0\0\0\0\x5d\xc3"),
               (FunctionCode){.relocations = &call,
                              .relocation_count = 1,
                              .has_unwind = true,
                              .steps = steps,
                              .step_count = COUNT_OF(steps),
                              .listing = buffer_as_str(&listing)});
}

ImageSymbolId sample_variable(Image *image, const char *name, SectionKind kind, u64 value, u64 alignment) {
    Section *section = image_section(image, kind);
    ImageSymbolId symbol = named(image, name);
    u64 offset = section_reserve(image, section, sizeof value, alignment);
    if (value) store_integer(section->contents.bytes + offset, value, sizeof value, image->machine->big_endian);
    image_define(image, symbol, section, offset, sizeof value);
    image_symbol(image, symbol)->content = section_is_thread_local(section) ? CONTENT_THREAD_LOCAL : CONTENT_DATA;
    return symbol;
}
