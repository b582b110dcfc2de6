/* java.util.zip's checksums. Their callers have checked every range. */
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
