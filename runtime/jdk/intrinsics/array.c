/* java.util.Arrays: comparing, filling, and copying into a new array without zeroing it first. */
#include "gc/barrier.h"
#include "gc/heap.h"
#include "runtime/jdk/intrinsics/copy.h"
#include "runtime/jdk/intrinsics/kernel.h"
#include "runtime/jdk/intrinsics/mismatch.h"
#include "runtime/model/descriptor.h"

#include <emmintrin.h>
#include <sys/param.h>
#include <wchar.h>

size_t bytes_mismatch(const uint8_t *one, const uint8_t *other, size_t size_bytes)
{
    /* memcmp has the widest vectors, but does not say where. */
    enum { VECTOR = 16, BLOCK = 512 };
    size_t at = 0;
    while (size_bytes - at >= BLOCK && memcmp(one + at, other + at, BLOCK) == 0)
        at += BLOCK;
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
    if (shift == 0) {
        memset(start, (int)value, count);
    } else if (shift == 2) {
        wmemset((wchar_t *)start, (wchar_t)value, count);
    } else {
        __m128i pattern = shift == 1 ? _mm_set1_epi16((short)value) : _mm_set1_epi64x((int64_t)value);
        size_t at = 0;
        for (; at + sizeof pattern <= count << shift; at += sizeof pattern)
            _mm_storeu_si128((void *)(start + at), pattern);
        for (; at < count << shift; at += (size_t)1 << shift)
            memcpy(start + at, &value, (size_t)1 << shift);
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

#define FILLS(Type, type)                                                                               \
    INTRINSIC(void, arrays_fill##Type, ref_t array, union value value)                                  \
    {                                                                                                   \
        if (!array || !try_fill(array, 0, array_length(array), type, value))                            \
            BYTECODE(array, value);                                                                     \
    }                                                                                                   \
    INTRINSIC(void, arrays_fill##Type##Range, ref_t array, int32_t from, int32_t to, union value value) \
    {                                                                                                   \
        if (!try_fill(array, from, to, type, value))                                                    \
            BYTECODE(array, from, to, value);                                                           \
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
    const struct klass *klass = object_class(original);
    unsigned shift = type_shift(type);
    int32_t length = to - from;
    union object_header *header = tlab_try_alloc(&current_thread->tlab, array_size_bytes(shift, length));
    if (unlikely(!header))
        return 0;
    header[0].word = low_from(klass);
    header[1].word = (uint32_t)length;
    ref_t copy = ref_from(header);
    size_t kept = (size_t)MIN(length, array_length(original) - from);
    move_elements(ARRAY_DATA(char, copy), ARRAY_DATA(char, original) + ((size_t)from << shift), kept, shift);
    if (to > array_length(original))
        memset(ARRAY_DATA(char, copy) + (kept << shift), 0, ((size_t)length - kept) << shift);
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
