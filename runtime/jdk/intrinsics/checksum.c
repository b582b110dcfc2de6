/* java.util.zip's checksums. Their callers have checked every range. */
#include "runtime/jdk/intrinsics/kernel.h"

#include <libdeflate.h>
#include <nmmintrin.h>
#include <zlib.h>

typedef uint32_t update_function(uint32_t sum, const uint8_t *bytes, int32_t count);

static uint32_t update_crc32(uint32_t sum, const uint8_t *bytes, int32_t count)
{
    return count ? LIBDEFLATE(libdeflate_crc32)(sum, bytes, count) : sum;
}

static uint32_t update_adler32(uint32_t sum, const uint8_t *bytes, int32_t count)
{
    return count ? LIBDEFLATE(libdeflate_adler32)(sum, bytes, count) : sum;
}

static uint32_t update_crc32c(uint32_t sum, const uint8_t *bytes, int32_t count)
{
    int32_t at = 0;
    for (uint64_t word; at <= count - (int32_t)sizeof word; at += (int32_t)sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        sum = (uint32_t)_mm_crc32_u64(sum, word);
    }
    for (; at < count; at++)
        sum = _mm_crc32_u8(sum, bytes[at]);
    return sum;
}

/* A leaf cannot poll. A sum that happens to look like declining is merely computed again. */
static NOINLINE uint32_t update_in_slices(struct method *method, update_function *update, uint32_t sum, ref_t base,
                                          int64_t offset, int32_t count)
{
    if (!method)
        return INTRINSIC_DECLINED;
    for (; count > SLICE_BYTES; count -= SLICE_BYTES, offset += SLICE_BYTES) {
        sum = update(sum, unsafe_address(base, offset), SLICE_BYTES);
        POLL_KEEPING(&base);
    }
    return update(sum, unsafe_address(base, offset), count);
}

/* The bytes are in a byte[] or at an address. count is an expression in from and extent. */
#define CHECKSUMS(id, update, count)                                                                             \
    INTRINSIC(int32_t, id##_updateBytes, int32_t sum, ref_t array, int32_t from, int32_t extent)                 \
    {                                                                                                            \
        return likely((count) <= SLICE_BYTES)                                                                    \
                   ? update(sum, ARRAY_DATA(uint8_t, array) + from, count)                                       \
                   : update_in_slices(method, update, sum, array, ARRAY_DATA_OFFSET + (int64_t)from, count);     \
    }                                                                                                            \
    INTRINSIC(int32_t, id##_updateBuffer, int32_t sum, int64_t address, int32_t from, int32_t extent)            \
    {                                                                                                            \
        return likely((count) <= SLICE_BYTES) ? update(sum, (const uint8_t *)address + from, count)              \
                                              : update_in_slices(method, update, sum, 0, address + from, count); \
    }

CHECKSUMS(crc32, update_crc32, extent)
CHECKSUMS(adler32, update_adler32, extent)
CHECKSUMS(crc32c, update_crc32c, extent - from)

INTRINSIC(int32_t, crc32_update, int32_t sum, int32_t byte)
{
    return (int32_t)crc32(sum, &(uint8_t){(uint8_t)byte}, 1);
}
