/* See trampoline.h. The FirstCall comes in r11. Vector kind 1 is AVX, and 2 is AVX-512. */
#include <cet.h>

    .globl jit_prelude, jit_prelude_end, jit_trampoline
    .hidden jit_prelude, jit_prelude_end, jit_trampoline

    .section .rodata
    .balign 8
jit_prelude:
    mov 1f(%rip), %r11
    jmp *1f+8(%rip)
    .balign 8
1:
jit_prelude_end:

.macro call_keeping_vectors move, bank
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    \move %\bank\()\n, \n*64(%rsp)
    .endr
    call *(%rdi)
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    \move \n*64(%rsp), %\bank\()\n
    .endr
.endm

    .text
    .type jit_trampoline, @function
jit_trampoline:
    .cfi_startproc
    _CET_ENDBR
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    .irp register, rdi, rsi, rdx, rcx, r8, r9, r10, rax
    push %\register
    .endr
    sub $8*64, %rsp
    mov %r11, %rdi
    cmpq $1, 8(%rdi)
    ja 2f
    je 1f
    call_keeping_vectors movups, xmm
    jmp 3f
1:  call_keeping_vectors vmovups, ymm
    jmp 3f
2:  call_keeping_vectors vmovups, zmm
3:  mov %rax, %r11
    add $8*64, %rsp
    .irp register, rax, r10, r9, r8, rcx, rdx, rsi, rdi, rbp
    pop %\register
    .endr
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    jmp *%r11
    .cfi_endproc
    .size jit_trampoline, . - jit_trampoline

    .section .note.GNU-stack, "", @progbits
