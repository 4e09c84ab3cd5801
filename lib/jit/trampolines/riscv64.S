/* See trampoline.h. The FirstCall comes in t3. Vector kind 1 is V, whose convention gives every register a use. */
    .option arch, +v
    .option norelax
    .globl jit_prelude, jit_prelude_end, jit_trampoline
    .hidden jit_prelude, jit_prelude_end, jit_trampoline

    .section .rodata
    .balign 8
    .option push
    .option norvc
jit_prelude:
    auipc t1, 0
    ld t3, 16(t1)
    ld t1, 24(t1)
    jr t1
jit_prelude_end:
    .option pop

.macro scalars integer_move, float_move
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    \integer_move a\n, \n * 8(sp)
    \float_move fa\n, 64 + \n * 8(sp)
    .endr
    \integer_move t2, 128(sp)
.endm

    .text
    .balign 4
    .type jit_trampoline, @function
jit_trampoline:
    .cfi_startproc
    addi sp, sp, -160
    .cfi_def_cfa_offset 160
    sd ra, 152(sp)
    sd s0, 144(sp)
    .cfi_offset ra, -8
    .cfi_offset s0, -16
    mv s0, sp
    .cfi_def_cfa_register s0
    scalars sd, fsd
    mv a0, t3
    ld a1, 0(a0)
    ld a2, 8(a0)
    bnez a2, 1f
    jalr a1
    j 2f
1:  csrr a2, vlenb
    slli a2, a2, 3
    .irp n, 0, 8, 16, 24
    sub sp, sp, a2
    vs8r.v v\n, (sp)
    .endr
    jalr a1
    csrr a2, vlenb
    slli a2, a2, 3
    .irp n, 24, 16, 8, 0
    vl8r.v v\n, (sp)
    add sp, sp, a2
    .endr
2:  mv t1, a0
    scalars ld, fld
    .cfi_def_cfa_register sp
    ld ra, 152(sp)
    ld s0, 144(sp)
    addi sp, sp, 160
    .cfi_def_cfa_offset 0
    .cfi_restore ra
    .cfi_restore s0
    jr t1
    .cfi_endproc
    .size jit_trampoline, . - jit_trampoline

    .section .note.GNU-stack, "", @progbits
