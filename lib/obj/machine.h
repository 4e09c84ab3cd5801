/* What differs between machines once code is bytes. Each CPU target supplies one constant Machine. */
#pragma once

#include "obj/unwind.h"

/* What a relocation's symbol stands for. */
typedef enum RelocationKind {
    RELOCATION_DIRECT, /* its own address */
    RELOCATION_CALL,   /* its address, or that of a stub which jumps to it */
    /* The address of a slot that holds its address. General-dynamic TLS is of this kind: in the JIT, code passes a
     * thread-local symbol's slot to `__tls_get_addr`, an ordinary function that returns this thread's copy. */
    RELOCATION_SLOT,
    RELOCATION_PAIRED,    /* a label on another relocation, whose place and value it shares (RISC-V's %pcrel_lo) */
    RELOCATION_FILE_ONLY, /* something that only a system linker can provide, such as a static TLS offset */
} RelocationKind;

typedef struct Machine {
    const char *name;
    u16 elf_machine;
    u32 elf_flags;
    bool big_endian;
    u8 code_padding;        /* a byte that traps, to go between functions */
    u8 variable_align_log2; /* that every variable gets at least */

    /* ELF relocation types for data: S + A, and S + A - P. The last is 0 if there is none. */
    u32 absolute32, absolute64, relative32, relative64;

    FrameRules frame;

    const char *comment;                   /* starts a comment in assembly text */
    const char *assembly_preamble;         /* whole lines, or null */
    const char *variant_calling_directive; /* such as ".variant_pcs"; null if no symbol needs one */

    RelocationKind (*classify)(u32 type);
    /* Replaces a field of the bytes `at`, which will run at `place`. `value` includes the addend. If that is out of
     * reach it returns false, and may be called again. */
    bool (*apply)(u32 type, u8 *at, u64 place, u64 value);

    /* Each writes exactly `stub_size` bytes, a power of two, that will run at `place`. `slot` is within 2 GB. */
    u32 stub_size;
    void (*write_stub)(u8 *at, u64 place, u64 slot);         /* jumps to the address in the slot */
    void (*write_context_load)(u8 *at, u64 place, u64 slot); /* loads the fourth integer argument, and goes on */
} Machine;
