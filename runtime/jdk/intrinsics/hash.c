/* The hash codes of strings and arrays: polynomials in 31, of which many terms are computed at once. */
#include "runtime/jdk/intrinsics/text.h"

enum { P1 = 31, P2 = P1 * P1, P3 = P2 * P1, P4 = P2 * P2 };
#define P8 ((uint32_t)P4 * P4)

enum term { BYTE, CHAR, INT };
enum { SLICE_TERMS = SLICE_BYTES };

static ALWAYS_INLINE int32_t term_at(ref_t array, enum term term, int32_t index)
{
    return term == BYTE   ? ARRAY_DATA(int8_t, array)[index]
           : term == CHAR ? ARRAY_DATA(uint16_t, array)[index]
                          : ARRAY_DATA(int32_t, array)[index];
}

static ALWAYS_INLINE __m128i four_terms(ref_t array, enum term term, int32_t index)
{
    if (term == INT)
        return _mm_loadu_si128((const void *)(ARRAY_DATA(int32_t, array) + index));
    if (term == CHAR)
        return _mm_cvtepu16_epi32(_mm_loadl_epi64((const void *)(ARRAY_DATA(uint16_t, array) + index)));
    return _mm_cvtepi8_epi32(_mm_loadu_si32(ARRAY_DATA(char, array) + index));
}

static ALWAYS_INLINE uint32_t weighted_sum(__m128i lanes, __m128i weights)
{
    lanes = _mm_mullo_epi32(lanes, weights);
    lanes = _mm_add_epi32(lanes, _mm_unpackhi_epi64(lanes, lanes));
    return _mm_cvtsi128_si32(_mm_add_epi32(lanes, _mm_srli_epi64(lanes, 32)));
}

/* Each of eight lanes sums every eighth term, and the lanes are weighted at the end. */
static ALWAYS_INLINE uint32_t hash(uint32_t sum, ref_t array, enum term term, int32_t at, int32_t end)
{
    if (end - at >= 8) {
        __m128i low = _mm_setzero_si128(), high = _mm_setr_epi32(0, 0, 0, sum);
        for (; at <= end - 8; at += 8) {
            low = _mm_add_epi32(_mm_mullo_epi32(low, _mm_set1_epi32(P8)), four_terms(array, term, at));
            high = _mm_add_epi32(_mm_mullo_epi32(high, _mm_set1_epi32(P8)), four_terms(array, term, at + 4));
        }
        sum =
            weighted_sum(_mm_add_epi32(_mm_mullo_epi32(low, _mm_set1_epi32(P4)), high), _mm_setr_epi32(P3, P2, P1, 1));
    }
    for (; at < end; at++)
        sum = P1 * sum + term_at(array, term, at);
    return sum;
}

/* The hash of each four characters. */
static ALWAYS_INLINE __m128i hash_fours(__m128i bytes)
{
    return _mm_madd_epi16(_mm_maddubs_epi16(bytes, _mm_set1_epi16(P1 | 1 << 8)), _mm_set1_epi32(P2 | 1 << 16));
}

/* Zeros in front change nothing, so the odd characters come first, moved to the end of a vector. */
INTRINSIC(int32_t, latin1_hashCode, ref_t value)
{
    struct text text = text_of(value, LATIN1);
    size_t length = text.length, at = length ? (length - 1) % VECTOR_BYTES + 1 : 0;
    __m128i sources =
        _mm_sub_epi8(_mm_set1_epi8((char)at), _mm_setr_epi8(16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1));
    /* A new string has just been stored by words, and a wider load would wait for those to reach the cache. */
    __m128i first = _mm_unpacklo_epi64(_mm_loadu_si64(text.bytes), _mm_loadu_si64(text.bytes + VECTOR_BYTES / 2));
    __m128i lanes = hash_fours(_mm_shuffle_epi8(first, sources));
    for (; at < length; at += VECTOR_BYTES)
        lanes =
            _mm_add_epi32(_mm_mullo_epi32(lanes, _mm_set1_epi32(P8 * P8)), hash_fours(load_vector(text.bytes + at)));
    return weighted_sum(lanes, _mm_setr_epi32(P8 * P4, P8, P4, 1));
}

INTRINSIC(int32_t, utf16_hashCode, ref_t value) { return hash(0, value, CHAR, 0, array_length(value) / 2); }

/* A leaf cannot poll. A sum that happens to look like declining is merely computed again. */
static ALWAYS_INLINE uint32_t hash_in_slices(struct method *method, ref_t array, enum term term)
{
    if (!method)
        return INTRINSIC_DECLINED;
    uint32_t sum = 1;
    int32_t at = 0;
    for (; array_length(array) - at > SLICE_TERMS; at += SLICE_TERMS) {
        sum = hash(sum, array, term, at, at + SLICE_TERMS);
        POLL_KEEPING(&array);
    }
    return hash(sum, array, term, at, array_length(array));
}

#define ARRAY_HASH(Type, term)                                                                           \
    INTRINSIC(int32_t, arrays_hash##Type, ref_t array)                                                   \
    {                                                                                                    \
        if (!array)                                                                                      \
            return 0;                                                                                    \
        return likely(array_length(array) <= SLICE_TERMS) ? hash(1, array, term, 0, array_length(array)) \
                                                          : hash_in_slices(method, array, term);         \
    }
ARRAY_HASH(Byte, BYTE)
ARRAY_HASH(Char, CHAR)
ARRAY_HASH(Int, INT)
