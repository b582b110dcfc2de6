/* The loops of StringLatin1, StringUTF16 and StringCoding. Their text is a byte[] of Latin-1 or of UTF-16 units. */
#include "runtime/jdk/intrinsics/copy.h"
#include "runtime/jdk/intrinsics/text.h"

static ALWAYS_INLINE bool arrays_equal(ref_t one, ref_t other)
{
    return array_length(one) == array_length(other) && matches_at(text_of(one, LATIN1), 0, text_of(other, LATIN1));
}

INTRINSIC(int32_t, latin1_equals, ref_t one, ref_t other) { return arrays_equal(one, other); }
INTRINSIC(int32_t, utf16_equals, ref_t one, ref_t other) { return arrays_equal(one, other); }

static ALWAYS_INLINE int32_t compare(struct text one, struct text other)
{
    size_t common = MIN(one.length, other.length), at = chars_mismatch(one, 0, other, common);
    return at < common ? char_at(one, (int32_t)at) - char_at(other, (int32_t)at) : one.length - other.length;
}

#define COMPARE(id, one_coder, other_coder)                                   \
    INTRINSIC(int32_t, id, ref_t one, ref_t other)                            \
    {                                                                         \
        return compare(text_of(one, one_coder), text_of(other, other_coder)); \
    }
COMPARE(latin1_compareTo, LATIN1, LATIN1)
COMPARE(latin1_compareToUTF16, LATIN1, UTF16)
COMPARE(utf16_compareTo, UTF16, UTF16)

/* Of Latin-1 characters. Two are the same but for their case just if this makes them equal. */
static ALWAYS_INLINE __m128i in_lower_case(__m128i bytes)
{
    __m128i capitals =
        bytes_between(bytes, 'A', 'Z') | bytes_between(bytes, 0xC0, 0xD6) | bytes_between(bytes, 0xD8, 0xDE);
    return bytes | (capitals & _mm_set1_epi8('a' - 'A'));
}

/* The lower case of the upper case, which for the micro sign is a Greek letter. */
static ALWAYS_INLINE int32_t without_case(uint32_t character)
{
    enum { MICRO_SIGN = 0xB5, SMALL_MU = 0x3BC };
    bool is_capital =
        (character - 'A' <= 'Z' - 'A') | (character - 0xC0 <= 0xD6 - 0xC0) | (character - 0xD8 <= 0xDE - 0xD8);
    return character == MICRO_SIGN ? SMALL_MU : (int32_t)(character + is_capital * ('a' - 'A'));
}

/* A search waits for this answer, and the first bytes that differ usually give it, sooner than folding vectors would.
 */
INTRINSIC(int32_t, latin1_compareToCI, ref_t one_array, ref_t other_array)
{
    struct text one = text_of(one_array, LATIN1), other = text_of(other_array, LATIN1);
    size_t common = MIN(one.length, other.length), at = text_mismatch(one.bytes, other.bytes, common, as_they_are);
    if (at < common && without_case(one.bytes[at]) == without_case(other.bytes[at]))
        at = text_mismatch(one.bytes, other.bytes, common, in_lower_case);
    return at < common ? without_case(one.bytes[at]) - without_case(other.bytes[at]) : one.length - other.length;
}

/* Its caller has checked the ranges, unless the count is negative. */
INTRINSIC(int32_t, latin1_regionMatchesCI, ref_t one, int32_t one_from, ref_t other, int32_t other_from, int32_t count)
{
    return count <= 0 || text_mismatch(ARRAY_DATA(uint8_t, one) + one_from, ARRAY_DATA(uint8_t, other) + other_from,
                                       count, in_lower_case) >= (size_t)count;
}

#define INDEX_OF(id, text_coder, part_coder)                                                                           \
    INTRINSIC(int32_t, id, ref_t text, int32_t length, ref_t part, int32_t part_length, int32_t from)                  \
    {                                                                                                                  \
        if (unlikely(from < 0 || from > length || part_length == 0 || !array_has_items(text, 0, length, text_coder) || \
                     !array_has_items(part, 0, part_length, part_coder)))                                              \
            return BYTECODE(text, length, part, part_length, from).i;                                                  \
        return find_text((struct text){ARRAY_DATA(uint8_t, text), length, text_coder},                                 \
                         (struct text){ARRAY_DATA(uint8_t, part), part_length, part_coder}, from);                     \
    }
INDEX_OF(latin1_indexOf, LATIN1, LATIN1)
INDEX_OF(utf16_indexOf, UTF16, UTF16)
INDEX_OF(utf16_indexOfLatin1, UTF16, LATIN1)

/* The callers of these two pass the array's own length as the end, and a start within it. */
INTRINSIC(int32_t, latin1_indexOfChar, ref_t value, int32_t wanted, int32_t from, int32_t end)
{
    /* memchr has wider vectors, but is two calls away. */
    enum { NEAR_CHARS = 4 * VECTOR_BYTES };
    struct text near = {ARRAY_DATA(uint8_t, value), from + MIN(end - from, NEAR_CHARS), LATIN1};
    int32_t at = find_char(near, wanted, from);
    if (at < near.length)
        return at;
    const uint8_t *found = at < end ? memchr(near.bytes + at, wanted, end - at) : NULL;
    return found ? (int32_t)(found - near.bytes) : -1;
}

INTRINSIC(int32_t, utf16_indexOfChar, ref_t value, int32_t wanted, int32_t from, int32_t end)
{
    int32_t at = (uint16_t)wanted == wanted
                     ? find_char((struct text){ARRAY_DATA(uint8_t, value), end, UTF16}, wanted, from)
                     : end;
    return at < end ? at : -1;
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
    const uint8_t *bytes = ARRAY_DATA(uint8_t, array) + from;
    for (; count > VECTOR_BYTES; count -= VECTOR_BYTES, bytes += VECTOR_BYTES)
        if (_mm_movemask_epi8(load_vector(bytes)))
            return true;
    return (_mm_movemask_epi8(load_vector(bytes)) & first_bytes(count)) != 0;
}

/* UTF-16 units live in a char[] or in a byte[]; the value is log2 of the elements that one takes. */
enum unit_array { IN_CHARS, IN_BYTES };

static ALWAYS_INLINE void widen(const uint8_t *from, uint16_t *to, size_t count)
{
    if (are_four_pieces(count, 4)) {
        FOR_EACH_PIECE(piece) {
            size_t at = piece_start(piece, count, 4);
            _mm_storeu_si64(to + at, _mm_cvtepu8_epi16(_mm_loadu_si32(from + at)));
        }
    } else if (count >= 8) {
#pragma GCC unroll 2
        for (size_t at = 0; at < count - 8; at += 8)
            _mm_storeu_si128((void *)(to + at), load_widened(from + at));
        _mm_storeu_si128((void *)(to + count - 8), load_widened(from + count - 8));
    } else if (count) {
        FOR_EACH_PIECE(piece)
            to[piece_start(piece, count, 1)] = from[piece_start(piece, count, 1)];
    }
}

#define INFLATE(id, units)                                                                                 \
    INTRINSIC(int32_t, id, ref_t from, int32_t from_index, ref_t to, int32_t to_index, int32_t count)      \
    {                                                                                                      \
        if (unlikely(!array_has(from, from_index, count) || !array_has_items(to, to_index, count, units))) \
            return BYTECODE(from, from_index, to, to_index, count).i;                                      \
        widen(ARRAY_DATA(uint8_t, from) + from_index, ARRAY_DATA(uint16_t, to) + to_index, count);         \
        return DONE;                                                                                       \
    }
INFLATE(latin1_inflateToChars, IN_CHARS)
INFLATE(latin1_inflateToBytes, IN_BYTES)

/* Does nothing, and says so, if a unit has any of the bits. */
static ALWAYS_INLINE bool narrow_four_pieces(const uint16_t *from, uint8_t *to, size_t count, __m128i too_high)
{
    __m128i units[PIECES];
    FOR_EACH_PIECE(piece)
        units[piece] = _mm_loadu_si64(from + piece_start(piece, count, 4));
    if (!_mm_testz_si128(units[0] | units[1] | units[2] | units[3], too_high))
        return false;
    FOR_EACH_PIECE(piece)
        _mm_storeu_si32(to + piece_start(piece, count, 4), _mm_packus_epi16(units[piece], units[piece]));
    return true;
}

/* Copies up to the first unit above largest, which is one less than a power of two, and counts those before it. */
static ALWAYS_INLINE int32_t narrow(const uint16_t *from, uint8_t *to, int32_t count, uint16_t largest)
{
    __m128i too_high = _mm_set1_epi16((short)~largest);
    int32_t at = 0;
    for (; count - at > PIECES * 4 + 8; at += 16) {
        __m128i first = _mm_loadu_si128((const void *)(from + at)),
                second = _mm_loadu_si128((const void *)(from + at + 8));
        if (!_mm_testz_si128(first | second, too_high))
            break;
        _mm_storeu_si128((void *)(to + at), _mm_packus_epi16(first, second));
    }
    for (; count - at > PIECES * 4; at += 8) {
        __m128i units = _mm_loadu_si128((const void *)(from + at));
        if (!_mm_testz_si128(units, too_high))
            break;
        _mm_storeu_si64(to + at, _mm_packus_epi16(units, units));
    }
    if (are_four_pieces(count - at, 4) && narrow_four_pieces(from + at, to + at, count - at, too_high))
        return count;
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

INTRINSIC(int32_t, utf16_getChars, ref_t from, int32_t begin, int32_t end, ref_t to, int32_t to_index)
{
    if (unlikely(!array_has_items(from, begin, end - begin, IN_BYTES) || !array_has(to, to_index, end - begin)))
        return BYTECODE(from, begin, end, to, to_index).i;
    move_elements((char *)(ARRAY_DATA(uint16_t, to) + to_index), (const char *)(ARRAY_DATA(uint16_t, from) + begin),
                  end - begin, UTF16);
    return DONE;
}

/* StringBuilder's loop over a char[], for when all of it is Latin-1. */
INTRINSIC(int32_t, builder_appendChars, ref_t builder, ref_t chars, int32_t begin, int32_t end)
{
    ref_t value = MEMBER(builder, "value");
    int32_t *length = &MEMBER_OF(int32_t, builder, "count"), at = load_relaxed(length), count = end - begin;
    if (MEMBER_OF(uint8_t, builder, "coder") != LATIN1 || !array_has(chars, begin, count) ||
        !array_has(value, at, count) ||
        narrow(ARRAY_DATA(uint16_t, chars) + begin, ARRAY_DATA(uint8_t, value) + at, count, UINT8_MAX) < count)
        return INTRINSIC_DECLINED;
    *length = at + count;
    return DONE;
}
