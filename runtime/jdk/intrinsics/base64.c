/* The loops of java.util.Base64, sixteen digits at a time. */
#include "runtime/jdk/intrinsics/kernel.h"

#include <nmmintrin.h>
#include <sys/param.h>

enum { STEP_BYTES = 12, STEP_DIGITS = 16 };

static char digit_62(bool for_url) { return for_url ? '-' : '+'; }
static char digit_63(bool for_url) { return for_url ? '_' : '/'; }

/* The 16 digits for the first 12 of these bytes. */
static __m128i base64_digits(__m128i bytes, bool for_url)
{
    /* Each 32-bit lane gets one group's bytes, placed so that two multiplications move its four sextets apart. */
    __m128i groups = _mm_shuffle_epi8(bytes, _mm_setr_epi8(1, 0, 2, 1, 4, 3, 5, 4, 7, 6, 8, 7, 10, 9, 11, 10));
    __m128i even = _mm_mulhi_epu16(groups & _mm_set1_epi32(0x0FC0FC00), _mm_set1_epi32(0x04000040));
    __m128i odd = _mm_mullo_epi16(groups & _mm_set1_epi32(0x003F03F0), _mm_set1_epi32(0x01000010));
    __m128i sextets = even | odd;
    /* 0 for capitals, 1 for small letters, and one more for each sextet after those. */
    __m128i ranges =
        _mm_sub_epi8(_mm_subs_epu8(sextets, _mm_set1_epi8(51)), _mm_cmpgt_epi8(sextets, _mm_set1_epi8(25)));
    const char decimal = '0' - 52;
    __m128i shifts =
        _mm_setr_epi8('A', 'a' - 26, decimal, decimal, decimal, decimal, decimal, decimal, decimal, decimal, decimal,
                      decimal, (char)(digit_62(for_url) - 62), (char)(digit_63(for_url) - 63), 0, 0);
    return _mm_add_epi8(sextets, _mm_shuffle_epi8(shifts, ranges));
}

static ALWAYS_INLINE void encode(const char *bytes, int32_t left, char *digits, bool for_url)
{
    for (; left >= (int32_t)sizeof(__m128i); left -= STEP_BYTES, bytes += STEP_BYTES, digits += STEP_DIGITS)
        _mm_storeu_si128((void *)digits, base64_digits(_mm_loadu_si128((const void *)bytes), for_url));
    for (; left > 0; left -= 3, bytes += 3, digits += 4) {
        __m128i group = _mm_setr_epi8(bytes[0], bytes[1], bytes[2], 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
        _mm_storeu_si32(digits, base64_digits(group, for_url));
    }
}

INTRINSIC(void, base64_encodeBlock, ref_t encoder, ref_t from, int32_t begin, int32_t end, ref_t to, int32_t to_index,
          int32_t for_url)
{
    int32_t left = end - begin;
    if (unlikely(left % 3 || !array_has(from, begin, left) || !array_has(to, to_index, left / 3 * 4))) {
        BYTECODE(encoder, from, begin, end, to, to_index, for_url);
        return;
    }
    enum { SLICE_GROUPS = SLICE_BYTES / 3 };
    for (; unlikely(end - begin > 3 * SLICE_GROUPS); begin += 3 * SLICE_GROUPS, to_index += 4 * SLICE_GROUPS) {
        encode(ARRAY_DATA(char, from) + begin, 3 * SLICE_GROUPS, ARRAY_DATA(char, to) + to_index, for_url);
        POLL_KEEPING(&from, &to);
    }
    encode(ARRAY_DATA(char, from) + begin, end - begin, ARRAY_DATA(char, to) + to_index, for_url);
}

/* In each byte that is one of the count digits from first on, its value plus one; elsewhere 0. */
static __m128i values_in_range(__m128i digits, char first, char count, char first_value)
{
    __m128i ranks = _mm_sub_epi8(digits, _mm_set1_epi8(first));
    __m128i inside = _mm_cmpeq_epi8(ranks, _mm_min_epu8(ranks, _mm_set1_epi8((char)(count - 1))));
    return inside & _mm_add_epi8(ranks, _mm_set1_epi8((char)(first_value + 1)));
}

/* Decodes the whole groups before the first character that is no digit, and counts their bytes. */
static ALWAYS_INLINE int32_t decode_step(__m128i digits, bool for_url, char *bytes)
{
    __m128i values = values_in_range(digits, 'A', 26, 0) | values_in_range(digits, 'a', 26, 26) |
                     values_in_range(digits, '0', 10, 52) | values_in_range(digits, digit_62(for_url), 1, 62) |
                     values_in_range(digits, digit_63(for_url), 1, 63);
    __m128i sextets = _mm_sub_epi8(values, _mm_set1_epi8(1));
    __m128i pairs = _mm_maddubs_epi16(sextets, _mm_set1_epi16(0x0140));
    __m128i groups = _mm_madd_epi16(pairs, _mm_set1_epi32(0x00011000));
    __m128i packed = _mm_shuffle_epi8(groups, _mm_setr_epi8(2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, 0, 0, 0, 0));
    int strangers = _mm_movemask_epi8(sextets);
    if (likely(!strangers)) {
        memcpy(bytes, &packed, STEP_BYTES);
        return STEP_BYTES;
    }
    int32_t count = __builtin_ctz(strangers) / 4 * 3;
    memcpy(bytes, &packed, count);
    return count;
}

/* The caller sized the output by the digits that it counted, so it may be short of what the whole range could give.
 * It comes back, after a poll, for whatever is left. */
INTRINSIC(int32_t, base64_decodeBlock, ref_t decoder, ref_t from, int32_t begin, int32_t end, ref_t to,
          int32_t to_index, int32_t for_url, int32_t for_mime)
{
    if (unlikely(!array_has(from, begin, end - begin) || !array_has(to, to_index, 0)))
        return BYTECODE(decoder, from, begin, end, to, to_index, for_url, for_mime).i;
    const char *digits = ARRAY_DATA(char, from) + begin;
    char *bytes = ARRAY_DATA(char, to) + to_index;
    int32_t left = MIN(MIN(end - begin, SLICE_BYTES) / 4, (array_length(to) - to_index) / 3) * 4;
    int32_t done = 0;
    for (int32_t step = STEP_BYTES; step == STEP_BYTES && left > 0; left -= STEP_DIGITS, digits += STEP_DIGITS) {
        char last[STEP_DIGITS] = {0};
        step = decode_step(_mm_loadu_si128(left >= STEP_DIGITS ? (const void *)digits : memcpy(last, digits, left)),
                           for_url, bytes + done);
        done += step;
    }
    return done;
}
