/* runtime/base/assembly.h: what C cannot say. The code is in assembly.S. */
#pragma once

#include "runtime/base/base.h"

/* Calls function(first, words[0], ..., words[count - 1]) with every argument an integer. Reads no word past count. */
uint64_t call_with_words(const void *function, const void *first, const uint64_t *words, size_t count);

/* Calls function(first, second) with the thread in r15, for C that does not keep it there. */
uint64_t call_with_thread(const void *first, const void *second, const void *function, const void *thread);
