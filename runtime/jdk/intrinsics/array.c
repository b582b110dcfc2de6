/* java.util.Arrays: comparing, filling, and copying into a new array without zeroing it first. */
#include "gc/barrier.h"
#include "gc/heap.h"
#include "runtime/jdk/intrinsics/copy.h"
#include "runtime/jdk/intrinsics/kernel.h"
#include "runtime/model/descriptor.h"

#include <emmintrin.h>
#include <sys/param.h>
#include <wchar.h>

static inline uint64_t word_at(const uint8_t *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* size_bytes if they are equal. They need not lie in the heap. */
static size_t bytes_mismatch(const uint8_t *one, const uint8_t *other, size_t size_bytes)
{
    /* memcmp has the widest vectors, but does not say where. */
    enum { VECTOR = 16, BLOCK = 512 };
    size_t at = 0;
    while (size_bytes - at >= BLOCK && memcmp(one + at, other + at, BLOCK) == 0)
        at += BLOCK;
    if (size_bytes < VECTOR && size_bytes >= sizeof(uint64_t)) {
        size_t last = size_bytes - sizeof(uint64_t);
        uint64_t head = word_at(one) ^ word_at(other), tail = word_at(one + last) ^ word_at(other + last);
        return head ? (size_t)__builtin_ctzll(head) / 8 : tail ? last + __builtin_ctzll(tail) / 8 : size_bytes;
    }
    if (size_bytes < VECTOR) {
        while (at < size_bytes && one[at] == other[at])
            at++;
        return at;
    }
    for (; at < size_bytes; at += VECTOR) {
        at = MIN(at, size_bytes - VECTOR);
        __m128i same =
            _mm_cmpeq_epi8(_mm_loadu_si128((const void *)(one + at)), _mm_loadu_si128((const void *)(other + at)));
        uint16_t different = (uint16_t)~_mm_movemask_epi8(same);
        if (different)
            return at + __builtin_ctz(different);
    }
    return size_bytes;
}

/* The index, or the complement of the number of elements left unchecked. */
INTRINSIC(int32_t, arrays_mismatch, ref_t one, int64_t one_offset, ref_t other, int64_t other_offset, int32_t length,
          int32_t shift)
{
    size_t at =
        bytes_mismatch(unsafe_address(one, one_offset), unsafe_address(other, other_offset), (size_t)length << shift);
    return (int32_t)(at >> shift) < length ? (int32_t)(at >> shift) : ~0;
}

static ALWAYS_INLINE void fill(ref_t array, int32_t from, int32_t to, unsigned shift, uint64_t value)
{
    char *start = ARRAY_DATA(char, array) + ((size_t)from << shift);
    size_t count = to - from;
    size_t size_bytes = count << shift;
    __m128i pattern = shift == 0   ? _mm_set1_epi8((char)value)
                      : shift == 1 ? _mm_set1_epi16((short)value)
                      : shift == 2 ? _mm_set1_epi32((int)value)
                                   : _mm_set1_epi64x((int64_t)value);
    if (are_four_pieces(size_bytes, sizeof pattern)) {
        FOR_EACH_PIECE(piece)
            _mm_storeu_si128((void *)(start + piece_start(piece, size_bytes, sizeof pattern)), pattern);
    } else if (shift == 0) {
        memset(start, (int)value, count);
    } else if (size_bytes < sizeof pattern) {
        for (size_t at = 0; at < size_bytes; at += (size_t)1 << shift)
            memcpy(start + at, &value, (size_t)1 << shift);
    } else if (shift == 2) {
        wmemset((wchar_t *)start, (wchar_t)value, count);
    } else {
        for (size_t at = 0; at < size_bytes; at += sizeof pattern)
            _mm_storeu_si128((void *)(start + MIN(at, size_bytes - sizeof pattern)), pattern);
    }
}

/* Does nothing, and says so, if the bytecode would throw. */
static ALWAYS_INLINE bool try_fill(ref_t array, int32_t from, int32_t to, char type, union value value)
{
    if (unlikely(!array_has(array, from, to - from)))
        return false;
    if (type == 'L' && value.ref && from < to) {
        if (!class_is_subtype(object_class(value.ref), object_class(array)->element))
            return false;
        card_mark_range(ARRAY_DATA(ref_t, array) + from, to - from);
    }
    fill(array, from, to, type_shift(type), value.bits);
    return true;
}

#define FILLS(Type, type)                                                                                       \
    INTRINSIC(int32_t, arrays_fill##Type, ref_t array, union value value)                                       \
    {                                                                                                           \
        return array && try_fill(array, 0, array_length(array), type, value) ? DONE : BYTECODE(array, value).i; \
    }                                                                                                           \
    INTRINSIC(int32_t, arrays_fill##Type##Range, ref_t array, int32_t from, int32_t to, union value value)      \
    {                                                                                                           \
        return try_fill(array, from, to, type, value) ? DONE : BYTECODE(array, from, to, value).i;              \
    }
FILLS(Boolean, 'Z')
FILLS(Byte, 'B')
FILLS(Char, 'C')
FILLS(Short, 'S')
FILLS(Int, 'I')
FILLS(Long, 'J')
FILLS(Float, 'F')
FILLS(Double, 'D')
FILLS(Reference, 'L')

/* A young array of the original's class, or 0 if that takes a refill or the bytecode would throw. */
static ALWAYS_INLINE ref_t try_copy(ref_t original, int32_t from, int32_t to, char type)
{
    if (unlikely(!array_has(original, from, 0) || to < from))
        return 0;
    struct tlab *tlab = &current_thread->tlab;
    unsigned shift = type_shift(type);
    ref_t copy = tlab_try_new_array(tlab, object_class(original), shift, to - from);
    if (unlikely(!copy))
        return 0;
    size_t kept = (size_t)(MIN(to, array_length(original)) - from), rest_bytes = ((size_t)(to - from) - kept) << shift;
    char *rest = ARRAY_DATA(char, copy) + (kept << shift);
    move_elements(ARRAY_DATA(char, copy), ARRAY_DATA(char, original) + ((size_t)from << shift), kept, shift);
    /* A constant size takes a few stores, and what they overrun is free. */
    enum { SHORT_BYTES = 64 };
    if (rest_bytes - 1 < SHORT_BYTES && tlab_free_bytes(tlab) >= SHORT_BYTES)
        memset(rest, 0, SHORT_BYTES);
    else if (rest_bytes)
        memset(rest, 0, rest_bytes);
    return copy;
}

#define COPIES(Type, type)                                                                 \
    INTRINSIC(ref_t, arrays_copyOf##Type, ref_t original, int32_t length)                  \
    {                                                                                      \
        return try_copy(original, 0, length, type) ?: BYTECODE(original, length).ref;      \
    }                                                                                      \
    INTRINSIC(ref_t, arrays_copyOf##Type##Range, ref_t original, int32_t from, int32_t to) \
    {                                                                                      \
        return try_copy(original, from, to, type) ?: BYTECODE(original, from, to).ref;     \
    }
COPIES(Byte, 'B')
COPIES(Char, 'C')
COPIES(Int, 'I')
COPIES(Long, 'J')
COPIES(Reference, 'L')
