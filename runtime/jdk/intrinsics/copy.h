/* runtime/jdk/intrinsics/copy.h: copying the elements of arrays, of which there are most often only a few. */
#pragma once

#include "runtime/base/base.h"

#include <string.h>

/* Two pieces that may overlap, of a constant size. Both are read before either is written. */
static ALWAYS_INLINE void move_both_ends(char *to, const char *from, size_t size_bytes, size_t piece_bytes)
{
    char first[16], last[16];
    memcpy(first, from, piece_bytes);
    memcpy(last, from + size_bytes - piece_bytes, piece_bytes);
    memcpy(to, first, piece_bytes);
    memcpy(to + size_bytes - piece_bytes, last, piece_bytes);
}

/* Like memmove, it moves aligned elements whole, so a racing reader never sees half of one. memmove tells six short
 * sizes apart, and the lengths of words defeat those branches; this takes the same way from 4 bytes to 16. */
static ALWAYS_INLINE void move_elements(char *to, const char *from, size_t count, unsigned shift)
{
    size_t size_bytes = count << shift;
    if (size_bytes - 4 <= 16 - 4 && shift < 3) {
        size_t inner = size_bytes / 8 * 4, offsets[] = {0, inner, size_bytes - 4 - inner, size_bytes - 4};
        uint32_t words[COUNT_OF(offsets)];
#pragma GCC unroll 4
        for (size_t i = 0; i < COUNT_OF(offsets); i++)
            memcpy(&words[i], from + offsets[i], sizeof *words);
#pragma GCC unroll 4
        for (size_t i = 0; i < COUNT_OF(offsets); i++)
            memcpy(to + offsets[i], &words[i], sizeof *words);
    } else if (count - 1 < 3 && shift == 0) {
        char middle = from[count / 2];
        move_both_ends(to, from, count, 1);
        to[count / 2] = middle;
    } else if (size_bytes - 16 <= 16) {
        move_both_ends(to, from, size_bytes, 16);
    } else {
        memmove(to, from, size_bytes);
    }
}
