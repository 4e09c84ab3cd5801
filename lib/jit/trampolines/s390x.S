/* See trampoline.h. With no register to spare, the FirstCall comes in the caller's save area, in the place of r7.
 * Vector kind 1 is the vector facility. */
    .machine z13
    .globl jit_prelude, jit_prelude_end, jit_trampoline
    .hidden jit_prelude, jit_prelude_end, jit_trampoline

    .section .rodata
    .balign 8
jit_prelude:
    larl %r1, 1f
    mvc 56(8, %r15), 0(%r1)
    lg %r1, 8(%r1)
    br %r1
    .balign 8
1:
jit_prelude_end:

/* The frame: the callee's save area, then r0 and r2 to r5, the floats, and the vectors. */
    .set INTEGERS, 160
    .set FLOATS, INTEGERS + 5 * 8
    .set VECTORS, FLOATS + 4 * 8
    .set FRAME, VECTORS + 8 * 16

.macro floats move
    .irp n, 0, 2, 4, 6
    \move %f\n, FLOATS + \n * 4(%r15)
    .endr
.endm

    .text
    .balign 8
    .type jit_trampoline, @function
jit_trampoline:
    .cfi_startproc
    stmg %r14, %r15, 112(%r15)
    .cfi_offset %r14, -48
    .cfi_offset %r15, -40
    aghi %r15, -FRAME
    .cfi_adjust_cfa_offset FRAME
    stg %r0, INTEGERS(%r15)
    stmg %r2, %r5, INTEGERS + 8(%r15)
    floats std
    lg %r2, FRAME + 56(%r15)
    lg %r1, 0(%r2)
    ltg %r3, 8(%r2)
    jne 1f
    basr %r14, %r1
    j 2f
1:  vstm %v24, %v31, VECTORS(%r15)
    basr %r14, %r1
    vlm %v24, %v31, VECTORS(%r15)
2:  lgr %r1, %r2
    floats ld
    lg %r0, INTEGERS(%r15)
    lmg %r2, %r5, INTEGERS + 8(%r15)
    lmg %r14, %r15, FRAME + 112(%r15)
    .cfi_restore %r14
    .cfi_restore %r15
    .cfi_adjust_cfa_offset -FRAME
    br %r1
    .cfi_endproc
    .size jit_trampoline, . - jit_trampoline

    .section .note.GNU-stack, "", @progbits
