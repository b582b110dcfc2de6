/* runtime/jdk/intrinsics/text.h: reading the characters of strings, a vector at a time.
 *
 * Most text is short and its length unpredictable, so a loop over its tail would cost a wrong branch. Instead the last
 * vector reaches past the end, which the heap's mapping always allows, and a mask leaves out what lies there. */
#pragma once

#include "runtime/jdk/intrinsics/kernel.h"
#include "runtime/model/well_known.h"

#include <nmmintrin.h>
#include <sys/param.h>

enum { VECTOR_BYTES = 16, ALL_BYTES = 0xFFFF };

/* log2 of a character's size. */
enum coder { LATIN1, UTF16 };

/* It lies in the heap. */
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

static ALWAYS_INLINE __m128i load_vector(const uint8_t *bytes) { return _mm_loadu_si128((const void *)bytes); }

/* Eight Latin-1 characters as UTF-16. */
static ALWAYS_INLINE __m128i load_widened(const uint8_t *bytes) { return _mm_cvtepu8_epi16(_mm_loadu_si64(bytes)); }

/* A bit for each of a vector's bytes that is among the first count. */
static ALWAYS_INLINE unsigned first_bytes(size_t count) { return (1U << MIN(count, VECTOR_BYTES)) - 1; }

/* All ones in each byte that is from first to last. */
static ALWAYS_INLINE __m128i bytes_between(__m128i bytes, uint8_t first, uint8_t last)
{
    __m128i distances = _mm_sub_epi8(bytes, _mm_set1_epi8((char)first));
    return _mm_cmpeq_epi8(_mm_min_epu8(distances, _mm_set1_epi8((char)(last - first))), distances);
}

static ALWAYS_INLINE __m128i as_they_are(__m128i bytes) { return bytes; }

/* Where two runs of bytes first differ, as seen through a function. Gives size_bytes or more if they do not. */
static ALWAYS_INLINE size_t text_mismatch(const uint8_t *one, const uint8_t *other, size_t size_bytes,
                                          __m128i (*view)(__m128i bytes))
{
    for (size_t at = 0;; at += VECTOR_BYTES) {
        unsigned same = _mm_movemask_epi8(_mm_cmpeq_epi8(view(load_vector(one + at)), view(load_vector(other + at))));
        if (at + VECTOR_BYTES >= size_bytes || same != ALL_BYTES)
            return at + __builtin_ctz(same + 1);
    }
}

static ALWAYS_INLINE __m128i load_units(struct text text, size_t at)
{
    return text.coder == LATIN1 ? load_widened(text.bytes + at) : load_vector(text.bytes + (at << UTF16));
}

/* How many characters of text, from this one on, are the same as other's first. Gives count or more if all count are.
 */
static ALWAYS_INLINE size_t chars_mismatch(struct text text, size_t from, struct text other, size_t count)
{
    if (text.coder == other.coder)
        return text_mismatch(text.bytes + (from << text.coder), other.bytes, count << text.coder, as_they_are) >>
               text.coder;
    for (size_t at = 0;; at += VECTOR_BYTES >> UTF16) {
        unsigned same = _mm_movemask_epi8(_mm_cmpeq_epi16(load_units(text, from + at), load_units(other, at)));
        if (at + (VECTOR_BYTES >> UTF16) >= count || same != ALL_BYTES)
            return at + (__builtin_ctz(same + 1) >> UTF16);
    }
}

/* Which of the 16 bytes from this character on belong to one that equals wanted. */
static ALWAYS_INLINE unsigned bytes_equal_to(struct text text, int32_t at, int32_t wanted)
{
    __m128i chunk = load_vector(text.bytes + ((size_t)at << text.coder));
    return _mm_movemask_epi8(text.coder == LATIN1 ? _mm_cmpeq_epi8(chunk, _mm_set1_epi8((char)wanted))
                                                  : _mm_cmpeq_epi16(chunk, _mm_set1_epi16((short)wanted)));
}

/* The first place of the character, which fits the coder, from at on; or the text's length. */
static ALWAYS_INLINE int32_t find_char(struct text text, int32_t wanted, int32_t at)
{
    for (int64_t next = at; next < text.length; next += VECTOR_BYTES >> text.coder) {
        unsigned places = bytes_equal_to(text, (int32_t)next, wanted);
        if (places)
            return (int32_t)MIN(next + (__builtin_ctz(places) >> text.coder), text.length);
    }
    return text.length;
}

static ALWAYS_INLINE bool matches_at(struct text text, int32_t at, struct text part)
{
    return chars_mismatch(text, at, part, part.length) >= (size_t)part.length;
}

/* The first place of part, which is not empty, from at on; or -1. Only places where its first and last characters fit
 * are compared in full. */
static ALWAYS_INLINE int32_t find_text(struct text text, struct text part, int32_t at)
{
    int32_t step = VECTOR_BYTES >> text.coder, starts = text.length - part.length + 1;
    for (int32_t left = at < starts ? starts - at : 0; left > 0; left -= step, at += step) {
        unsigned places = bytes_equal_to(text, at, char_at(part, 0)) &
                          bytes_equal_to(text, at + part.length - 1, char_at(part, part.length - 1)) &
                          (text.coder == LATIN1 ? ALL_BYTES : 0x5555) & first_bytes((size_t)left << text.coder);
        for (; places; places &= places - 1)
            if (matches_at(text, at + (__builtin_ctz(places) >> text.coder), part))
                return at + (__builtin_ctz(places) >> text.coder);
    }
    return -1;
}

/* The characters of a String that keeps them as Latin-1. For null, or any other object, the bytes are NULL. */
static ALWAYS_INLINE struct text latin1_text_of(ref_t object)
{
    bool is_latin1 =
        object && object_class(object) == classes.String && FIELD(uint8_t, object, offsets.String_coder) == LATIN1;
    ref_t value = is_latin1 ? field_ref(object, offsets.String_value) : 0;
    return value ? text_of(value, LATIN1) : (struct text){NULL, 0, LATIN1};
}
