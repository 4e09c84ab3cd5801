/* See trampoline.h. The FirstCall comes in x16. Vector kind 1 is SVE. The vector conventions keep registers 8 to 23. */
    .arch_extension sve
    .globl jit_prelude, jit_prelude_end, jit_trampoline
    .hidden jit_prelude, jit_prelude_end, jit_trampoline

    .section .rodata
    .balign 8
jit_prelude:
    ldr x16, 1f
    ldr x17, 1f + 8
    br x17
    .balign 8
1:
jit_prelude_end:

.macro integers move
    \move x0, x1, [x29, 16]
    \move x2, x3, [x29, 32]
    \move x4, x5, [x29, 48]
    \move x6, x7, [x29, 64]
    \move x8, x15, [x29, 80]
.endm

.macro neon move
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23
    \move q\n, [sp, \n * 16]
    .endr
.endm

/* The predicates take the room of two vectors. */
.macro sve move
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    \move p\n, [sp, \n, mul vl]
    .endr
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23
    \move z\n, [sp, \n + 2, mul vl]
    .endr
.endm

    .text
    .balign 4
    .type jit_trampoline, %function
jit_trampoline:
    .cfi_startproc
    hint 34 /* bti c */
    stp x29, x30, [sp, -96]!
    .cfi_def_cfa_offset 96
    .cfi_offset x29, -96
    .cfi_offset x30, -88
    mov x29, sp
    .cfi_def_cfa_register x29
    integers stp
    mov x0, x16
    ldp x1, x2, [x0]
    cbnz x2, 1f
    sub sp, sp, 24 * 16
    neon str
    blr x1
    neon ldr
    b 2f
1:  addvl sp, sp, -26
    sve str
    blr x1
    sve ldr
2:  mov x16, x0
    integers ldp
    mov sp, x29
    ldp x29, x30, [sp], 96
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    br x16
    .cfi_endproc
    .size jit_trampoline, . - jit_trampoline

    .section .note.GNU-stack, "", %progbits
