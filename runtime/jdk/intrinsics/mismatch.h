/* runtime/jdk/intrinsics/mismatch.h: where two runs of bytes first differ. */
#pragma once

#include "runtime/base/base.h"

#include <string.h>

/* size_bytes if they are equal. */
size_t bytes_mismatch(const uint8_t *one, const uint8_t *other, size_t size_bytes);

/* For the start of two arrays' data, which may be read to the end of its last word. Gives size_bytes or more if they
 * are equal. */
static ALWAYS_INLINE size_t array_mismatch(const uint8_t *one, const uint8_t *other, size_t size_bytes)
{
    enum { LONGEST_BY_WORDS = 48 };
    if (size_bytes > LONGEST_BY_WORDS)
        return bytes_mismatch(one, other, size_bytes);
    for (size_t at = 0; at < size_bytes; at += sizeof(uint64_t)) {
        uint64_t difference = *(const uint64_t *)(one + at) ^ *(const uint64_t *)(other + at);
        if (difference)
            return at + __builtin_ctzll(difference) / 8;
    }
    return size_bytes;
}
