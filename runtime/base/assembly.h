/* runtime/base/assembly.h: what C cannot say. The code is in assembly.S. */
#pragma once

#include "runtime/base/base.h"

/* Calls function(first, words[0], ..., words[count - 1]) with every argument an integer. Reads no word past count. */
uint64_t call_with_words(const void *function, const void *first, const uint64_t *words, size_t count);

/* Calls function(first, second) with the thread in r15, for C that does not keep it there. */
uint64_t call_with_thread(const void *first, const void *second, const void *function, const void *thread);

/* A C call of any signature, laid out as the class library's jdk.internal.foreign.abi.BufferLayout has it. */
struct foreign_call {
    void *function;
    size_t stack_bytes;
    void *stack;
    uint64_t general[7];
    uint8_t vector[8][16];
    uint64_t general_result[2];
    uint8_t vector_result[2][16], x87_result[2][16];
};

/* Makes the call and fills in its results. */
void foreign_downcall(struct foreign_call *call);

/* The reverse, entered with any signature and with r10 pointing at an object that starts with a function. That is
 * called with the object and the struct foreign_call. */
void foreign_upcall(void);
