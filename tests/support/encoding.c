#include "support/encoding.h"

#include "support/test.h"

Emitter *listing_emitter(const Target *target, Cpu cpu) {
    Arena *arena = test_arena();
    Emitter *e = arena_new(arena, Emitter);
    *e = (Emitter){.backend = target->backend, .arena = arena, .cpu = cpu, .code = buffer_make(arena)};
    e->image = image_new(arena, target->backend->machine, IMAGE_FOR_ASSEMBLY);
    e->text = arena_new(arena, Buffer);
    *e->text = buffer_make(arena);
    return e;
}

static const char *disassembled(const char *name, Str bytes, const char *options) {
    Buffer numbers = buffer_make(test_arena());
    for (size_t i = 0; i < bytes.length; i++) buffer_printf(&numbers, "0x%02x\n", (u8)bytes.data[i]);
    Outcome outcome = run_command("llvm-mc-22 --disassemble %s %s", options, write_temp(name, buffer_as_str(&numbers)));
    EXPECT(!outcome.status && !*outcome.err, "%s does not disassemble: %.500s", name, outcome.err);
    return outcome.out;
}

/* Two encodings of one instruction can differ in the comment that the disassembler adds after some spaces. */
static int length_without_comment(const char *line) {
    int length = (int)strcspn(line, "\n");
    const char *comment = memmem(line, (size_t)length, " # ", 3);
    if (!comment) return length;
    while (comment > line && comment[-1] == ' ') comment--;
    return (int)(comment - line);
}

static const char *next_line(const char *line) {
    line += strcspn(line, "\n");
    return line + (*line != 0);
}

void expect_bytes_match_listing(Emitter *e, const char *options) {
    write_temp("listing.s", buffer_as_str(e->text));
    run_ok("llvm-mc-22 --filetype=obj %s listing.s -o listing.o", options);
    run_ok("llvm-objcopy-22 --dump-section .text=listing.bin listing.o");
    const char *ours = disassembled("encoded", buffer_as_str(&e->code), options);
    const char *theirs = disassembled("assembled", read_file(temp_path("listing.bin")), options);
    EXPECT(*ours, "nothing was encoded");
    while (*ours || *theirs) {
        int our_length = length_without_comment(ours), their_length = length_without_comment(theirs);
        EXPECT(our_length == their_length && !memcmp(ours, theirs, (size_t)our_length),
               "encoded '%.*s' but listed '%.*s'", our_length, ours, their_length, theirs);
        ours = next_line(ours);
        theirs = next_line(theirs);
    }
}
