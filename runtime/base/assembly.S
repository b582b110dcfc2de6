/* The VM's one file of assembly, for x86-64 and the System V ABI. assembly.h has the contracts. */

.macro function name
    .text
    .p2align 4
    .globl \name
    .hidden \name
    .type \name, @function
\name:
    .cfi_startproc
.endm

.macro end_function name
    .cfi_endproc
    .size \name, . - \name
.endm

function call_with_words
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    mov %rdi, %r11
    mov %rsi, %rdi
    mov %rdx, %r10
    mov %rcx, %rax
    cmp $5, %rax
    jbe 2f
    /* An odd count leaves an even number on the stack, which keeps it aligned. */
    test $1, %al
    jnz 1f
    push %rax
1:  push -8(%r10, %rax, 8)
    dec %rax
    cmp $5, %rax
    ja 1b
2:  test %rax, %rax
    jz 3f
    mov (%r10), %rsi
    dec %rax
    jz 3f
    mov 8(%r10), %rdx
    dec %rax
    jz 3f
    mov 16(%r10), %rcx
    dec %rax
    jz 3f
    mov 24(%r10), %r8
    dec %rax
    jz 3f
    mov 32(%r10), %r9
3:  call *%r11
    leave
    .cfi_def_cfa %rsp, 8
    ret
end_function call_with_words

.section .note.GNU-stack, "", @progbits
