/* The loops of StringLatin1, StringUTF16 and StringCoding. Their text is a byte[] of Latin-1 or of UTF-16 units. */
#include "runtime/jdk/intrinsics/kernel.h"
#include "runtime/jdk/intrinsics/mismatch.h"

#include <nmmintrin.h>

/* log2 of a character's size. */
enum coder { LATIN1, UTF16 };

struct text {
    const uint8_t *bytes;
    int32_t length;
    enum coder coder;
};

static ALWAYS_INLINE struct text text_of(ref_t array, enum coder coder)
{
    return (struct text){ARRAY_DATA(uint8_t, array), array_length(array) >> coder, coder};
}

static ALWAYS_INLINE int32_t char_at(struct text text, int32_t index)
{
    return text.coder == LATIN1 ? text.bytes[index] : ((const uint16_t *)text.bytes)[index];
}

static ALWAYS_INLINE bool arrays_equal(ref_t one, ref_t other)
{
    size_t size_bytes = array_length(one);
    return array_length(one) == array_length(other) &&
           array_mismatch(ARRAY_DATA(uint8_t, one), ARRAY_DATA(uint8_t, other), size_bytes) >= size_bytes;
}

INTRINSIC(int32_t, latin1_equals, ref_t one, ref_t other) { return arrays_equal(one, other); }
INTRINSIC(int32_t, utf16_equals, ref_t one, ref_t other) { return arrays_equal(one, other); }

static ALWAYS_INLINE int32_t compare(struct text one, struct text other)
{
    int32_t common = one.length < other.length ? one.length : other.length;
    int32_t at = 0;
    if (one.coder == other.coder)
        at = (int32_t)(array_mismatch(one.bytes, other.bytes, (size_t)common << one.coder) >> one.coder);
    else
        while (at < common && char_at(one, at) == char_at(other, at))
            at++;
    return at < common ? char_at(one, at) - char_at(other, at) : one.length - other.length;
}

#define COMPARE(id, one_coder, other_coder)                                   \
    INTRINSIC(int32_t, id, ref_t one, ref_t other)                            \
    {                                                                         \
        return compare(text_of(one, one_coder), text_of(other, other_coder)); \
    }
COMPARE(latin1_compareTo, LATIN1, LATIN1)
COMPARE(latin1_compareToUTF16, LATIN1, UTF16)
COMPARE(utf16_compareTo, UTF16, UTF16)

/* Eight characters, as UTF-16 units. */
static ALWAYS_INLINE __m128i load_eight(struct text text, int32_t index)
{
    return text.coder == LATIN1 ? _mm_cvtepu8_epi16(_mm_loadl_epi64((const void *)(text.bytes + index)))
                                : _mm_loadu_si128((const void *)(text.bytes + 2 * (size_t)index));
}

static ALWAYS_INLINE bool matches_at(struct text text, int32_t at, struct text part)
{
    for (int32_t i = 0; i < part.length; i++)
        if (char_at(text, at + i) != char_at(part, i))
            return false;
    return true;
}

/* Which of the 16 bytes from this character on belong to one that equals wanted. */
static ALWAYS_INLINE unsigned bytes_equal_to(struct text text, int32_t at, int32_t wanted)
{
    __m128i chunk = _mm_loadu_si128((const void *)(text.bytes + ((size_t)at << text.coder)));
    return _mm_movemask_epi8(text.coder == LATIN1 ? _mm_cmpeq_epi8(chunk, _mm_set1_epi8((char)wanted))
                                                  : _mm_cmpeq_epi16(chunk, _mm_set1_epi16((short)wanted)));
}

/* part is not empty. Only places where its first and last characters fit are compared in full. */
static ALWAYS_INLINE int32_t find(struct text text, struct text part, int32_t at)
{
    int32_t step = 16 >> text.coder;
    int32_t last_start = text.length - part.length;
    for (; last_start - at >= step - 1; at += step) {
        unsigned places = bytes_equal_to(text, at, char_at(part, 0)) &
                          bytes_equal_to(text, at + part.length - 1, char_at(part, part.length - 1)) &
                          (text.coder == LATIN1 ? 0xFFFF : 0x5555);
        for (; places; places &= places - 1)
            if (matches_at(text, at + (__builtin_ctz(places) >> text.coder), part))
                return at + (__builtin_ctz(places) >> text.coder);
    }
    for (; at <= last_start; at++)
        if (matches_at(text, at, part))
            return at;
    return -1;
}

#define INDEX_OF(id, text_coder, part_coder)                                                                           \
    INTRINSIC(int32_t, id, ref_t text, int32_t length, ref_t part, int32_t part_length, int32_t from)                  \
    {                                                                                                                  \
        if (unlikely(from < 0 || from > length || part_length == 0 || !array_has_items(text, 0, length, text_coder) || \
                     !array_has_items(part, 0, part_length, part_coder)))                                              \
            return BYTECODE(text, length, part, part_length, from).i;                                                  \
        return find((struct text){ARRAY_DATA(uint8_t, text), length, text_coder},                                      \
                    (struct text){ARRAY_DATA(uint8_t, part), part_length, part_coder}, from);                          \
    }
INDEX_OF(latin1_indexOf, LATIN1, LATIN1)
INDEX_OF(utf16_indexOf, UTF16, UTF16)
INDEX_OF(utf16_indexOfLatin1, UTF16, LATIN1)

/* The callers of these two pass the array's own length as the end, and a start within it. */
INTRINSIC(int32_t, latin1_indexOfChar, ref_t value, int32_t wanted, int32_t from, int32_t end)
{
    const char *text = ARRAY_DATA(char, value);
    const char *found = memchr(text + from, wanted, end - from);
    return found ? (int32_t)(found - text) : -1;
}

INTRINSIC(int32_t, utf16_indexOfChar, ref_t value, int32_t wanted, int32_t from, int32_t end)
{
    uint16_t unit = (uint16_t)wanted;
    if (unit != wanted)
        return -1;
    return find((struct text){ARRAY_DATA(uint8_t, value), end, UTF16}, (struct text){(uint8_t *)&unit, 1, UTF16}, from);
}

INTRINSIC(int32_t, latin1_lastIndexOfChar, ref_t value, int32_t wanted, int32_t from)
{
    if (from < 0 || (uint32_t)wanted > UINT8_MAX)
        return -1;
    const char *text = ARRAY_DATA(char, value);
    const char *found = memrchr(text, wanted, from < array_length(value) ? from + 1 : array_length(value));
    return found ? (int32_t)(found - text) : -1;
}

INTRINSIC(int32_t, coding_hasNegatives, ref_t array, int32_t from, int32_t count)
{
    if (unlikely(!array_has(array, from, count)))
        return BYTECODE(array, from, count).i;
    const int8_t *bytes = ARRAY_DATA(int8_t, array) + from;
    if (count < 16) {
        int32_t all = 0;
        for (int32_t at = 0; at < count; at++)
            all |= bytes[at];
        return all < 0;
    }
    for (int32_t at = 0; at < count - 16; at += 16)
        if (_mm_movemask_epi8(_mm_loadu_si128((const void *)(bytes + at))))
            return true;
    return _mm_movemask_epi8(_mm_loadu_si128((const void *)(bytes + count - 16))) != 0;
}

/* UTF-16 units live in a char[] or in a byte[]; the value is log2 of the elements that one takes. */
enum unit_array { IN_CHARS, IN_BYTES };

static ALWAYS_INLINE void widen(const uint8_t *from, uint16_t *to, int32_t count)
{
    int32_t at = 0;
    for (; at <= count - 8; at += 8)
        _mm_storeu_si128((void *)(to + at), load_eight((struct text){from, count, LATIN1}, at));
    for (; at < count; at++)
        to[at] = from[at];
}

#define INFLATE(id, units)                                                                             \
    INTRINSIC(void, id, ref_t from, int32_t from_index, ref_t to, int32_t to_index, int32_t count)     \
    {                                                                                                  \
        if (likely(array_has(from, from_index, count) && array_has_items(to, to_index, count, units))) \
            widen(ARRAY_DATA(uint8_t, from) + from_index, ARRAY_DATA(uint16_t, to) + to_index, count); \
        else                                                                                           \
            BYTECODE(from, from_index, to, to_index, count);                                           \
    }
INFLATE(latin1_inflateToChars, IN_CHARS)
INFLATE(latin1_inflateToBytes, IN_BYTES)

/* Copies up to the first unit above largest, which is one less than a power of two, and counts those before it. */
static ALWAYS_INLINE int32_t narrow(const uint16_t *from, uint8_t *to, int32_t count, uint16_t largest)
{
    int32_t at = 0;
    for (; at <= count - 8; at += 8) {
        __m128i units = _mm_loadu_si128((const void *)(from + at));
        if (!_mm_testz_si128(units, _mm_set1_epi16((short)~largest)))
            break;
        _mm_storel_epi64((void *)(to + at), _mm_packus_epi16(units, units));
    }
    for (uint16_t unit; at < count && (unit = load_relaxed(&from[at])) <= largest; at++)
        to[at] = (uint8_t)unit;
    return at;
}

#define NARROW(id, units, largest, all_or_nothing)                                                               \
    INTRINSIC(int32_t, id, ref_t from, int32_t from_index, ref_t to, int32_t to_index, int32_t count)            \
    {                                                                                                            \
        if (unlikely(!array_has_items(from, from_index, count, units) || !array_has(to, to_index, count)))       \
            return BYTECODE(from, from_index, to, to_index, count).i;                                            \
        int32_t done =                                                                                           \
            narrow(ARRAY_DATA(uint16_t, from) + from_index, ARRAY_DATA(uint8_t, to) + to_index, count, largest); \
        return (all_or_nothing) && done < count ? 0 : done;                                                      \
    }
NARROW(utf16_compressChars, IN_CHARS, UINT8_MAX, true)
NARROW(utf16_compressBytes, IN_BYTES, UINT8_MAX, true)
NARROW(coding_encodeISO, IN_BYTES, UINT8_MAX, false)
NARROW(coding_encodeAscii, IN_CHARS, INT8_MAX, false)
NARROW(charset_encodeISO, IN_CHARS, UINT8_MAX, false)

INTRINSIC(void, utf16_getChars, ref_t from, int32_t begin, int32_t end, ref_t to, int32_t to_index)
{
    if (likely(array_has_items(from, begin, end - begin, IN_BYTES) && array_has(to, to_index, end - begin)))
        memcpy(ARRAY_DATA(uint16_t, to) + to_index, ARRAY_DATA(uint16_t, from) + begin, 2 * (size_t)(end - begin));
    else
        BYTECODE(from, begin, end, to, to_index);
}
