/* The hash codes of strings and arrays: polynomials in 31, of which eight terms are computed at once. */
#include "runtime/jdk/intrinsics/kernel.h"

#include <nmmintrin.h>

enum term { UNSIGNED_BYTE, SIGNED_BYTE, CHAR, INT };

static ALWAYS_INLINE int32_t term_at(ref_t array, enum term term, int32_t index)
{
    return term == UNSIGNED_BYTE ? ARRAY_DATA(uint8_t, array)[index]
           : term == SIGNED_BYTE ? ARRAY_DATA(int8_t, array)[index]
           : term == CHAR        ? ARRAY_DATA(uint16_t, array)[index]
                                 : ARRAY_DATA(int32_t, array)[index];
}

static ALWAYS_INLINE __m128i four_terms(ref_t array, enum term term, int32_t index)
{
    if (term == INT)
        return _mm_loadu_si128((const void *)(ARRAY_DATA(int32_t, array) + index));
    if (term == CHAR)
        return _mm_cvtepu16_epi32(_mm_loadl_epi64((const void *)(ARRAY_DATA(uint16_t, array) + index)));
    __m128i bytes = _mm_cvtsi32_si128(*(const int32_t *)(ARRAY_DATA(char, array) + index));
    return term == SIGNED_BYTE ? _mm_cvtepi8_epi32(bytes) : _mm_cvtepu8_epi32(bytes);
}

/* Each of eight lanes sums every eighth term, and the lanes are weighted at the end. */
static ALWAYS_INLINE uint32_t hash(uint32_t sum, ref_t array, enum term term, int32_t count)
{
    enum { P1 = 31, P2 = P1 * P1, P3 = P2 * P1 };
    const uint32_t p4 = (uint32_t)P2 * P2;
    int32_t at = 0;
    if (count >= 8) {
        __m128i low = _mm_setzero_si128(), high = _mm_setr_epi32(0, 0, 0, sum);
        for (; at <= count - 8; at += 8) {
            low = _mm_add_epi32(_mm_mullo_epi32(low, _mm_set1_epi32(p4 * p4)), four_terms(array, term, at));
            high = _mm_add_epi32(_mm_mullo_epi32(high, _mm_set1_epi32(p4 * p4)), four_terms(array, term, at + 4));
        }
        __m128i lanes = _mm_add_epi32(_mm_mullo_epi32(low, _mm_set1_epi32(p4)), high);
        lanes = _mm_mullo_epi32(lanes, _mm_setr_epi32(P3, P2, P1, 1));
        lanes = _mm_hadd_epi32(lanes, lanes);
        sum = _mm_cvtsi128_si32(_mm_hadd_epi32(lanes, lanes));
    }
    for (; at < count; at++)
        sum = P1 * sum + term_at(array, term, at);
    return sum;
}

INTRINSIC(int32_t, latin1_hashCode, ref_t value) { return hash(0, value, UNSIGNED_BYTE, array_length(value)); }
INTRINSIC(int32_t, utf16_hashCode, ref_t value) { return hash(0, value, CHAR, array_length(value) / 2); }

#define ARRAY_HASH(Type, term) \
    INTRINSIC(int32_t, arrays_hash##Type, ref_t array) { return array ? hash(1, array, term, array_length(array)) : 0; }
ARRAY_HASH(Byte, SIGNED_BYTE)
ARRAY_HASH(Char, CHAR)
ARRAY_HASH(Int, INT)
