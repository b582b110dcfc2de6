/* The loops of java.util.Base64, sixteen digits at a time. With AVX-512, wide steps of 64 go first. */
#include "runtime/jdk/intrinsics/kernel.h"

#include <immintrin.h>
#include <sys/param.h>
#include <sys/platform/x86.h>

enum { STEP_BYTES = 12, STEP_DIGITS = 16, WIDE_BYTES = 48, WIDE_DIGITS = 64 };

typedef uint8_t digits_t __attribute__((vector_size(STEP_DIGITS)));
typedef uint8_t wide_digits_t __attribute__((vector_size(WIDE_DIGITS)));
typedef uint32_t lanes_t __attribute__((vector_size(WIDE_DIGITS)));

#define WIDE __attribute__((target("avx512bw,avx512vbmi")))
#define WIDE_BYTES_MASK ((1ull << WIDE_BYTES) - 1)
#define LANE_NUMBERS ((lanes_t){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})

static bool has_wide_steps(void) { return CPU_FEATURE_ACTIVE(AVX512BW) && CPU_FEATURE_ACTIVE(AVX512_VBMI); }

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

static WIDE void encode_wide(const char *bytes, int32_t steps, char *digits, bool for_url)
{
    __m512i alphabet = _mm512_loadu_si512("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789..");
    alphabet = _mm512_mask_set1_epi8(alphabet, 1ull << 62, digit_62(for_url));
    alphabet = _mm512_mask_set1_epi8(alphabet, 1ull << 63, digit_63(for_url));
    /* Each 32-bit lane gets one group as a number, whose sextets start at bits 18, 12, 6 and 0. */
    __m512i places = (__m512i)(LANE_NUMBERS * 0x030303 + 0x000102);
    __m512i first_bits = _mm512_set1_epi64(0x20262C3200060C12);
    for (; steps > 0; steps--, bytes += WIDE_BYTES, digits += WIDE_DIGITS) {
        __m512i groups = _mm512_permutexvar_epi8(places, _mm512_maskz_loadu_epi8(WIDE_BYTES_MASK, bytes));
        __m512i sextets = _mm512_multishift_epi64_epi8(first_bits, groups);
        _mm512_storeu_si512(digits, _mm512_permutexvar_epi8(sextets, alphabet));
    }
}

static ALWAYS_INLINE void encode(const char *bytes, int32_t left, char *digits, bool for_url)
{
    if (left >= WIDE_BYTES && has_wide_steps()) {
        int32_t steps = left / WIDE_BYTES;
        encode_wide(bytes, steps, digits, for_url);
        left -= steps * WIDE_BYTES;
        bytes += steps * WIDE_BYTES;
        digits += steps * WIDE_DIGITS;
    }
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

/* Two multiplications join four sextets into a group, and a shuffle puts its three bytes in order. */
enum { SEXTET_WEIGHTS = 0x0140, PAIR_WEIGHTS = 0x00011000 };
#define BYTES_OF_GROUPS _mm_setr_epi8(2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, 0, 0, 0, 0)

/* These take digits of either width. */
#define IN_RANGE(digits, first, count) ((__typeof__(digits))((digits) - (uint8_t)(first) < (count)))
/* In each byte that is one of the count digits from first on, its value plus one; elsewhere 0. */
#define VALUES_IN_RANGE(digits, first, count, first_value) \
    (IN_RANGE(digits, first, count) & ((digits) + (uint8_t)((first_value) + 1 - (first))))
/* A character that is no digit gives 0xFF. */
#define SEXTETS(digits, for_url)                                                                 \
    ((VALUES_IN_RANGE(digits, 'A', 26, 0) | VALUES_IN_RANGE(digits, 'a', 26, 26) |               \
      VALUES_IN_RANGE(digits, '0', 10, 52) | VALUES_IN_RANGE(digits, digit_62(for_url), 1, 62) | \
      VALUES_IN_RANGE(digits, digit_63(for_url), 1, 63)) -                                       \
     1)

/* Counts the steps before the first that has a character that is no digit. */
static WIDE int32_t decode_wide(const char *digits, int32_t most_steps, char *bytes, bool for_url)
{
    wide_digits_t lower_ascii = (wide_digits_t)(LANE_NUMBERS * 0x04040404 + 0x03020100);
    __m512i lower_sextets = (__m512i)SEXTETS(lower_ascii, for_url);
    __m512i upper_sextets = (__m512i)SEXTETS(lower_ascii + WIDE_DIGITS, for_url);
    __m512i three_of_four = _mm512_broadcast_i32x4(BYTES_OF_GROUPS);
    __m512i without_gaps = _mm512_setr_epi32(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
    int32_t steps = 0;
    for (; steps < most_steps; steps++, digits += WIDE_DIGITS, bytes += WIDE_BYTES) {
        __m512i characters = _mm512_loadu_si512(digits);
        __m512i sextets = _mm512_permutex2var_epi8(lower_sextets, characters, upper_sextets);
        if (_mm512_movepi8_mask(sextets | characters))
            break;
        __m512i pairs = _mm512_maddubs_epi16(sextets, _mm512_set1_epi16(SEXTET_WEIGHTS));
        __m512i groups = _mm512_madd_epi16(pairs, _mm512_set1_epi32(PAIR_WEIGHTS));
        __m512i packed = _mm512_permutexvar_epi32(without_gaps, _mm512_shuffle_epi8(groups, three_of_four));
        _mm512_mask_storeu_epi8(bytes, WIDE_BYTES_MASK, packed);
    }
    return steps;
}

/* Decodes the whole groups before the first character that is no digit, and counts their bytes. */
static ALWAYS_INLINE int32_t decode_step(__m128i digits, bool for_url, char *bytes)
{
    __m128i sextets = (__m128i)SEXTETS((digits_t)digits, for_url);
    __m128i pairs = _mm_maddubs_epi16(sextets, _mm_set1_epi16(SEXTET_WEIGHTS));
    __m128i groups = _mm_madd_epi16(pairs, _mm_set1_epi32(PAIR_WEIGHTS));
    __m128i packed = _mm_shuffle_epi8(groups, BYTES_OF_GROUPS);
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
    if (left >= WIDE_DIGITS && has_wide_steps()) {
        int32_t steps = decode_wide(digits, left / WIDE_DIGITS, bytes, for_url);
        left -= steps * WIDE_DIGITS;
        digits += steps * WIDE_DIGITS;
        done = steps * WIDE_BYTES;
    }
    for (int32_t step = STEP_BYTES; step == STEP_BYTES && left > 0; left -= STEP_DIGITS, digits += STEP_DIGITS) {
        char last[STEP_DIGITS] = {0};
        step = decode_step(_mm_loadu_si128(left >= STEP_DIGITS ? (const void *)digits : memcpy(last, digits, left)),
                           for_url, bytes + done);
        done += step;
    }
    return done;
}
