/* java.util.zip's checksums and Base64's encoder. Their callers have checked every range. */
#include "runtime/jdk/intrinsics/kernel.h"

#include <libdeflate.h>
#include <nmmintrin.h>
#include <zlib.h>

/* The base is a byte[] or an address. */
#define CHECKSUMS(id, update)                                                                         \
    INTRINSIC(int32_t, id##_updateBytes, int32_t sum, ref_t array, int32_t from, int32_t extent)      \
    {                                                                                                 \
        return update(sum, ARRAY_DATA(uint8_t, array), from, extent);                                 \
    }                                                                                                 \
    INTRINSIC(int32_t, id##_updateBuffer, int32_t sum, int64_t address, int32_t from, int32_t extent) \
    {                                                                                                 \
        return update(sum, (const uint8_t *)address, from, extent);                                   \
    }

static uint32_t update_crc32(uint32_t sum, const uint8_t *bytes, int32_t from, int32_t count)
{
    return count ? LIBDEFLATE(libdeflate_crc32)(sum, bytes + from, count) : sum;
}

static uint32_t update_adler32(uint32_t sum, const uint8_t *bytes, int32_t from, int32_t count)
{
    return count ? LIBDEFLATE(libdeflate_adler32)(sum, bytes + from, count) : sum;
}

static uint32_t update_crc32c(uint32_t sum, const uint8_t *bytes, int32_t from, int32_t end)
{
    for (uint64_t word; from <= end - (int32_t)sizeof word; from += (int32_t)sizeof word) {
        memcpy(&word, bytes + from, sizeof word);
        sum = (uint32_t)_mm_crc32_u64(sum, word);
    }
    for (; from < end; from++)
        sum = _mm_crc32_u8(sum, bytes[from]);
    return sum;
}

CHECKSUMS(crc32, update_crc32)
CHECKSUMS(adler32, update_adler32)
CHECKSUMS(crc32c, update_crc32c)

INTRINSIC(int32_t, crc32_update, int32_t sum, int32_t byte)
{
    return (int32_t)crc32(sum, &(uint8_t){(uint8_t)byte}, 1);
}

/* The 16 digits for the first 12 of these bytes. */
static __m128i base64_digits(__m128i bytes, char digit_62, char digit_63)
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
    __m128i shifts = _mm_setr_epi8('A', 'a' - 26, decimal, decimal, decimal, decimal, decimal, decimal, decimal,
                                   decimal, decimal, decimal, (char)(digit_62 - 62), (char)(digit_63 - 63), 0, 0);
    return _mm_add_epi8(sextets, _mm_shuffle_epi8(shifts, ranges));
}

INTRINSIC(void, base64_encodeBlock, ref_t encoder, ref_t from, int32_t begin, int32_t end, ref_t to, int32_t to_index,
          int32_t for_url)
{
    enum { STEP_BYTES = 12, STEP_DIGITS = 16 };
    int32_t left = end - begin;
    if (unlikely(left % 3 || !array_has(from, begin, left) || !array_has(to, to_index, left / 3 * 4))) {
        BYTECODE(encoder, from, begin, end, to, to_index, for_url);
        return;
    }
    const char *bytes = ARRAY_DATA(char, from) + begin;
    char *digits = ARRAY_DATA(char, to) + to_index;
    char digit_62 = for_url ? '-' : '+';
    char digit_63 = for_url ? '_' : '/';
    for (; left >= (int32_t)sizeof(__m128i); left -= STEP_BYTES, bytes += STEP_BYTES, digits += STEP_DIGITS)
        _mm_storeu_si128((void *)digits, base64_digits(_mm_loadu_si128((const void *)bytes), digit_62, digit_63));
    for (; left > 0; left -= 3, bytes += 3, digits += 4) {
        __m128i group = _mm_setr_epi8(bytes[0], bytes[1], bytes[2], 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
        _mm_storeu_si32(digits, base64_digits(group, digit_62, digit_63));
    }
}
