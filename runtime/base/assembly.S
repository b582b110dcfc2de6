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

function call_with_thread
    push %r15
    .cfi_def_cfa_offset 16
    .cfi_offset %r15, -16
    mov %rcx, %r15
    call *%rdx
    pop %r15
    .cfi_def_cfa_offset 8
    ret
end_function call_with_thread

/* The offsets of struct foreign_call. */
#define FOREIGN_STACK_BYTES 8
#define FOREIGN_STACK 16
#define FOREIGN_GENERAL 24
#define FOREIGN_VECTOR 80
#define FOREIGN_GENERAL_RESULT 208
#define FOREIGN_VECTOR_RESULT 224
#define FOREIGN_BYTES 288

.macro to_call move, register, offset
    \move \register, \offset(%rbx)
.endm

.macro from_call move, register, offset
    \move \offset(%rbx), \register
.endm

.macro each_argument action
    .set number, 0
    .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
    \action mov, %\register, FOREIGN_GENERAL+8*number
    .set number, number + 1
    .endr
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7
    \action movups, %xmm\number, FOREIGN_VECTOR+16*\number
    .endr
.endm

.macro each_result action
    \action mov, %rax, FOREIGN_GENERAL_RESULT
    \action mov, %rdx, FOREIGN_GENERAL_RESULT+8
    \action movups, %xmm0, FOREIGN_VECTOR_RESULT
    \action movups, %xmm1, FOREIGN_VECTOR_RESULT+16
.endm

.macro foreign_function name
function \name
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    push %rbx
    .cfi_offset %rbx, -24
.endm

.macro end_foreign_function name
    mov -8(%rbp), %rbx
    leave
    .cfi_def_cfa %rsp, 8
    ret
end_function \name
.endm

foreign_function foreign_downcall
    mov %rdi, %rbx
    mov FOREIGN_STACK_BYTES(%rbx), %rcx
    sub %rcx, %rsp
    and $-16, %rsp
    mov %rsp, %rdi
    mov FOREIGN_STACK(%rbx), %rsi
    rep movsb
    each_argument from_call
    call *(%rbx)
    each_result to_call
end_foreign_function foreign_downcall

foreign_function foreign_upcall
    sub $FOREIGN_BYTES + 8, %rsp
    mov %rsp, %rbx
    each_argument to_call
    lea 16(%rbp), %rax
    mov %rax, FOREIGN_STACK(%rbx)
    mov %r10, %rdi
    mov %rbx, %rsi
    call *(%r10)
    each_result from_call
end_foreign_function foreign_upcall

/* Where a compiled body's trampoline leads: jit/code/trap.h has the contract and the layout. */
#define TRAP_GENERAL 512
#define TRAP_BYTES 640

.macro each_general action
    .set number, 0
    .irp register, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
    .ifnc \register, rsp
    \action %\register, TRAP_GENERAL+8*number
    .endif
    .set number, number + 1
    .endr
.endm

.macro each_vector action, move, kind
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    \action %\kind\number, 32*\number, \move
    .endr
.endm

.macro save register, offset, move=mov
    \move \register, \offset(%rsp)
.endm

.macro restore register, offset, move=mov
    \move \offset(%rsp), \register
.endm

.macro merge_upper_half register, offset, merge
    \merge \offset+16(%rsp), %rax
    \merge \offset+24(%rsp), %rax
.endm

function jit_trap
    .cfi_undefined %rip
    sub $TRAP_BYTES, %rsp
    each_general save
    cmpb $0, jit_trap_saves_avx(%rip)
    je 1f
    each_vector save, vmovups, ymm
    vzeroupper
    jmp 2f
1:  each_vector save, movups, xmm
2:  mov %rsp, %rbx
    mov %rsp, %rdi
    mov %r15, %rsi
    and $-16, %rsp
    call jit_handle_trap
    mov %rbx, %rsp
    cmpb $0, jit_trap_saves_avx(%rip)
    je 3f
    /* Loading an upper half, even with zeros, slows all SSE code until the next vzeroupper. Only a body that goes on,
     * and had something there, needs them back; and it has a vzeroupper of its own. */
    test %al, %al
    jz 5f
    xor %eax, %eax
    each_vector merge_upper_half, or, ymm
    jz 5f
    each_vector restore, vmovups, ymm
    jmp 4f
5:  vzeroupper
3:  each_vector restore, movups, xmm
4:  each_general restore
    mov TRAP_GENERAL + 8 * 4(%rsp), %rsp
    ret
end_function jit_trap

.section .note.GNU-stack, "", @progbits
