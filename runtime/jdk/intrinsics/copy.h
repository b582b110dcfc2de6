/* runtime/jdk/intrinsics/copy.h: copying the elements of arrays, of which there are most often only a few. */
#pragma once

#include "runtime/base/base.h"

#include <string.h>

/* Four pieces of one size, which may overlap, cover any count from that size to four times as much. So the lengths of
 * words, which defeat the branches of memmove, mostly take one way. */
enum { PIECES = 4 };

#define FOR_EACH_PIECE(name) _Pragma("GCC unroll 4") for (size_t name = 0; name < PIECES; name++)

static ALWAYS_INLINE bool are_four_pieces(size_t count, size_t size) { return count - size <= (PIECES - 1) * size; }

static ALWAYS_INLINE size_t piece_start(size_t piece, size_t count, size_t size)
{
    size_t inner = count / (2 * size) * size;
    return (size_t[]){0, inner, count - size - inner, count - size}[piece];
}

/* Every piece is read before any is written. */
static ALWAYS_INLINE void move_four_pieces(char *to, const char *from, size_t size_bytes, size_t piece_bytes)
{
    char first[16], second[16], third[16], fourth[16], *const pieces[PIECES] = {first, second, third, fourth};
    FOR_EACH_PIECE(piece)
        memcpy(pieces[piece], from + piece_start(piece, size_bytes, piece_bytes), piece_bytes);
    FOR_EACH_PIECE(piece)
        memcpy(to + piece_start(piece, size_bytes, piece_bytes), pieces[piece], piece_bytes);
}

/* Like memmove, it moves aligned elements whole, so a racing reader never sees half of one. */
static ALWAYS_INLINE void move_elements(char *to, const char *from, size_t count, unsigned shift)
{
    size_t size_bytes = count << shift;
    if (are_four_pieces(size_bytes, 4) && shift < 3)
        move_four_pieces(to, from, size_bytes, 4);
    else if (are_four_pieces(size_bytes, 16))
        move_four_pieces(to, from, size_bytes, 16);
    else if (are_four_pieces(size_bytes, 1) && shift == 0)
        move_four_pieces(to, from, size_bytes, 1);
    else if (size_bytes == 8)
        memmove(to, from, 8);
    else if (size_bytes)
        memmove(to, from, size_bytes);
}
