/* The block functions of MD5, SHA-1, SHA-2 and SHA-3, from Nettle. The class library pads, and keeps the state. */
#include "runtime/jdk/intrinsics/kernel.h"
#include "runtime/jdk/jdk_object.h"

#include <nettle/md5.h>
#include <nettle/sha1.h>
#include <nettle/sha2.h>
#include <nettle/sha3.h>

/* Each use finds the field of one family of digests. */
#define STATE(type, digest) ARRAY_DATA(type, MEMBER(digest, "state"))

static int32_t block_bytes(ref_t digest) { return MEMBER_OF(int32_t, digest, "blockSize"); }

/* size_bytes is a whole number of blocks. */
typedef void compress_function(ref_t digest, const uint8_t *blocks, size_t size_bytes);

static void compress_md5(ref_t digest, const uint8_t *blocks, size_t size_bytes)
{
    for (size_t at = 0; at < size_bytes; at += MD5_BLOCK_SIZE)
        NETTLE(nettle_md5_compress)(STATE(uint32_t, digest), blocks + at);
}

static void compress_sha1(ref_t digest, const uint8_t *blocks, size_t size_bytes)
{
    for (size_t at = 0; at < size_bytes; at += SHA1_BLOCK_SIZE)
        NETTLE(nettle_sha1_compress)(STATE(uint32_t, digest), blocks + at);
}

#define COMPRESS_SHA2(bits)                                                                \
    static void compress_sha##bits(ref_t digest, const uint8_t *blocks, size_t size_bytes) \
    {                                                                                      \
        void *state = STATE(char, digest);                                                 \
        struct sha##bits##_ctx context = {0};                                              \
        memcpy(context.state, state, sizeof context.state);                                \
        NETTLE(sha##bits##_update)(&context, size_bytes, blocks);                          \
        memcpy(state, context.state, sizeof context.state);                                \
    }
COMPRESS_SHA2(256)
COMPRESS_SHA2(512)

static void compress_sha3(ref_t digest, const uint8_t *blocks, size_t size_bytes)
{
    struct sha3_state *state = STATE(struct sha3_state, digest);
    size_t step = block_bytes(digest);
    for (size_t at = 0; at < size_bytes; at += step) {
        for (uint64_t lane = 0, word; lane < step / sizeof word; lane++) {
            memcpy(&word, blocks + at + lane * sizeof word, sizeof word);
            state->a[lane] ^= word;
        }
        NETTLE(sha3_permute)(state);
    }
}

#define ONE_BLOCK(name)                                                                    \
    INTRINSIC(void, digest_##name, ref_t digest, ref_t bytes, int32_t at)                  \
    {                                                                                      \
        if (likely(array_has(bytes, at, block_bytes(digest))))                             \
            compress_##name(digest, ARRAY_DATA(uint8_t, bytes) + at, block_bytes(digest)); \
        else                                                                               \
            BYTECODE(digest, bytes, at);                                                   \
    }
ONE_BLOCK(md5)
ONE_BLOCK(sha1)
ONE_BLOCK(sha256)
ONE_BLOCK(sha512)
ONE_BLOCK(sha3)

static compress_function *function_for(const struct klass *klass)
{
    const struct symbol *name = SYMBOL("implCompress0");
    const struct method *one_block = class_find_method(klass, name, SYMBOL("([BI)V"));
    switch (one_block ? one_block->intrinsic : INTRINSIC_NONE) {
    case INTRINSIC_digest_md5: return compress_md5;
    case INTRINSIC_digest_sha1: return compress_sha1;
    case INTRINSIC_digest_sha256: return compress_sha256;
    case INTRINSIC_digest_sha512: return compress_sha512;
    case INTRINSIC_digest_sha3: return compress_sha3;
    default: return NULL;
    }
}

/* Takes the blocks that start from at to last_start, and returns the index after them. */
INTRINSIC(int32_t, digest_blocks, ref_t digest, ref_t bytes, int32_t at, int32_t last_start)
{
    compress_function *compress = function_for(object_class(digest));
    int32_t step = block_bytes(digest);
    int32_t size_bytes = (last_start - at) / step * step + step;
    if (unlikely(!compress || last_start < at || !array_has(bytes, at, size_bytes)))
        return BYTECODE(digest, bytes, at, last_start).i;
    while (unlikely(size_bytes > SLICE_BYTES)) {
        int32_t slice_bytes = SLICE_BYTES / step * step;
        compress(digest, ARRAY_DATA(uint8_t, bytes) + at, slice_bytes);
        at += slice_bytes;
        size_bytes -= slice_bytes;
        POLL_KEEPING(&digest, &bytes);
    }
    compress(digest, ARRAY_DATA(uint8_t, bytes) + at, size_bytes);
    return at + size_bytes;
}
