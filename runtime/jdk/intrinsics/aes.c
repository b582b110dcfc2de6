/* AES, its ECB, CBC and counter modes and GCM's hash, from Nettle. Other ciphers' modes are left to the bytecode. */
#include "runtime/jdk/intrinsics/kernel.h"
#include "runtime/jdk/jdk_object.h"

#include <nettle/aes.h>
#include <nettle/cbc.h>
#include <nettle/ctr.h>
#include <nettle/gcm.h>
#include <sys/param.h>

/* Each use finds the field of one class. */

struct aes {
    union {
        struct aes128_ctx bits128;
        struct aes192_ctx bits192;
        struct aes256_ctx bits256;
    } schedule;
    nettle_cipher_func *crypt;
    void (*cbc_encrypt_whole)(const void *schedule, uint8_t *chain, size_t size_bytes, uint8_t *to,
                              const uint8_t *from);
};

/* The class library clears its own copies of a key, so this one goes too. */
static void aes_clear(struct aes *aes) { explicit_bzero(aes, sizeof *aes); }
#define AES(name) struct aes name __attribute__((cleanup(aes_clear)))

/* cipher is any SymmetricCipher. False unless it is AES and has a key. */
static bool aes_load(struct aes *aes, ref_t cipher, bool decrypting)
{
    if (object_class(cipher)->name != SYMBOL("com/sun/crypto/provider/AESCrypt") || !MEMBER(cipher, "sessionK"))
        return false;
    ref_t words = ARRAY_DATA(ref_t, MEMBER(cipher, "sessionK"))[0];
    if (!words || (!decrypting && words != MEMBER(cipher, "K")))
        return false;
    size_t size_bytes = array_length(words) * sizeof(uint32_t);
    for (size_t i = 0; i < MIN(size_bytes, sizeof aes->schedule) / sizeof(uint32_t); i++)
        aes->schedule.bits256.keys[i] = __builtin_bswap32(ARRAY_DATA(uint32_t, words)[i]);

#define KEY_SIZE(bits)                                                                                               \
    case sizeof(struct aes##bits##_ctx):                                                                             \
        if (decrypting)                                                                                              \
            NETTLE(aes##bits##_invert_key)((void *)&aes->schedule, (void *)&aes->schedule);                          \
        aes->crypt = (nettle_cipher_func *)(decrypting ? NETTLE(aes##bits##_decrypt) : NETTLE(aes##bits##_encrypt)); \
        aes->cbc_encrypt_whole = (void *)NETTLE(cbc_aes##bits##_encrypt);                                            \
        return true;
    switch (size_bytes) {
        KEY_SIZE(128)
        KEY_SIZE(192)
        KEY_SIZE(256)
    default: return false;
    }
}

struct transfer {
    const uint8_t *from;
    uint8_t *to;
    size_t size_bytes;
};

static struct transfer transfer_at(ref_t from, int32_t from_index, int32_t count, ref_t to, int32_t to_index)
{
    return (struct transfer){ARRAY_DATA(uint8_t, from) + from_index, ARRAY_DATA(uint8_t, to) + to_index, count};
}

/* False if a range is bad, or if they overlap without being the same, which Nettle does not allow. */
static bool transfer_is_sound(ref_t from, int32_t from_index, int32_t count, ref_t to, int32_t to_index)
{
    return array_has(from, from_index, count) && array_has(to, to_index, count) &&
           (from != to || from_index == to_index || from_index + count <= to_index || to_index + count <= from_index);
}

#define ONE_BLOCK(id, decrypting)                                                                                    \
    INTRINSIC(void, id, ref_t cipher, ref_t from, int32_t from_index, ref_t to, int32_t to_index)                    \
    {                                                                                                                \
        AES(aes);                                                                                                    \
        if (transfer_is_sound(from, from_index, AES_BLOCK_SIZE, to, to_index) && aes_load(&aes, cipher, decrypting)) \
            aes.crypt(&aes.schedule, AES_BLOCK_SIZE, ARRAY_DATA(uint8_t, to) + to_index,                             \
                      ARRAY_DATA(uint8_t, from) + from_index);                                                       \
        else                                                                                                         \
            BYTECODE(cipher, from, from_index, to, to_index);                                                        \
    }
ONE_BLOCK(aes_encryptBlock, false)
ONE_BLOCK(aes_decryptBlock, true)

static void run_ecb(UNUSED ref_t mode, const struct aes *aes, struct transfer data)
{
    aes->crypt(&aes->schedule, data.size_bytes, data.to, data.from);
}

static uint8_t *chaining_block(ref_t mode) { return ARRAY_DATA(uint8_t, MEMBER(mode, "r")); }

static void run_cbc_encrypt(ref_t mode, const struct aes *aes, struct transfer data)
{
    aes->cbc_encrypt_whole(&aes->schedule, chaining_block(mode), data.size_bytes, data.to, data.from);
}

static void run_cbc_decrypt(ref_t mode, const struct aes *aes, struct transfer data)
{
    NETTLE(cbc_decrypt)
    (&aes->schedule, aes->crypt, AES_BLOCK_SIZE, chaining_block(mode), data.size_bytes, data.to, data.from);
}

/* Uses up the block of key stream that the last call left, and leaves one for the next. */
static void run_counter(ref_t mode, const struct aes *aes, struct transfer data)
{
    uint8_t *counter = ARRAY_DATA(uint8_t, MEMBER(mode, "counter"));
    uint8_t *stream = ARRAY_DATA(uint8_t, MEMBER(mode, "encryptedCounter"));
    uint32_t *used_field = &MEMBER_OF(uint32_t, mode, "used");
    uint32_t used = load_relaxed(used_field);
    __typeof__(ctr_crypt) *crypt = NETTLE(ctr_crypt);
    for (size_t at = 0; at < data.size_bytes;) {
        size_t whole_bytes = (data.size_bytes - at) / AES_BLOCK_SIZE * AES_BLOCK_SIZE;
        if (used < AES_BLOCK_SIZE) {
            data.to[at] = data.from[at] ^ stream[used++];
            at++;
        } else if (whole_bytes) {
            crypt(&aes->schedule, aes->crypt, AES_BLOCK_SIZE, counter, whole_bytes, data.to + at, data.from + at);
            at += whole_bytes;
        } else {
            crypt(&aes->schedule, aes->crypt, AES_BLOCK_SIZE, counter, AES_BLOCK_SIZE, stream,
                  (uint8_t[AES_BLOCK_SIZE]){0});
            used = 0;
        }
    }
    *used_field = used;
}

#define MODE(id, run, decrypting, unit_bytes)                                                                     \
    INTRINSIC(int32_t, id, ref_t mode, ref_t from, int32_t from_index, int32_t count, ref_t to, int32_t to_index) \
    {                                                                                                             \
        AES(aes);                                                                                                 \
        if (count % (unit_bytes) || !transfer_is_sound(from, from_index, count, to, to_index) ||                  \
            !aes_load(&aes, MEMBER(mode, "embeddedCipher"), decrypting))                                          \
            return BYTECODE(mode, from, from_index, count, to, to_index).i;                                       \
        for (int32_t done = 0;; done += SLICE_BYTES) {                                                            \
            run(mode, &aes,                                                                                       \
                transfer_at(from, from_index + done, MIN(count - done, SLICE_BYTES), to, to_index + done));       \
            if (likely(count - done <= SLICE_BYTES))                                                              \
                return count;                                                                                     \
            POLL_KEEPING(&mode, &from, &to);                                                                      \
        }                                                                                                         \
    }
MODE(ecb_encrypt, run_ecb, false, AES_BLOCK_SIZE)
MODE(ecb_decrypt, run_ecb, true, AES_BLOCK_SIZE)
MODE(chaining_encrypt, run_cbc_encrypt, false, AES_BLOCK_SIZE)
MODE(chaining_decrypt, run_cbc_decrypt, true, AES_BLOCK_SIZE)
MODE(counter_crypt, run_counter, false, 1)

/* Between a block's bytes and the two big-endian longs that the class library keeps it in. */
static void swap_longs(void *to, const void *from)
{
    uint64_t halves[2];
    memcpy(halves, from, sizeof halves);
    memcpy(to, (uint64_t[]){__builtin_bswap64(halves[0]), __builtin_bswap64(halves[1])}, sizeof halves);
}

/* Nettle derives the hash key by enciphering a block; this "cipher" gives the key that is already known. */
static void give_hash_key(const void *longs, UNUSED size_t size_bytes, uint8_t *to, UNUSED const uint8_t *from)
{
    swap_longs(to, longs);
}

INTRINSIC(void, ghash_processBlocks, ref_t data, int32_t at, int32_t blocks, ref_t state, ref_t hash_key)
{
    if (unlikely((uint32_t)blocks > INT32_MAX / GCM_BLOCK_SIZE || !array_has(data, at, blocks * GCM_BLOCK_SIZE) ||
                 !array_has(state, 0, 2) || !array_has(hash_key, 0, 2))) {
        BYTECODE(data, at, blocks, state, hash_key);
        return;
    }
    struct gcm_key key;
    struct gcm_ctx context = {0};
    NETTLE(gcm_set_key)(&key, ARRAY_DATA(uint64_t, hash_key), give_hash_key);
    swap_longs(&context.x, ARRAY_DATA(uint64_t, state));
    __typeof__(gcm_update) *update = NETTLE(gcm_update);
    int32_t end = at + blocks * GCM_BLOCK_SIZE;
    for (; unlikely(end - at > SLICE_BYTES); at += SLICE_BYTES) {
        update(&context, &key, SLICE_BYTES, ARRAY_DATA(uint8_t, data) + at);
        POLL_KEEPING(&data, &state);
    }
    update(&context, &key, end - at, ARRAY_DATA(uint8_t, data) + at);
    swap_longs(ARRAY_DATA(uint64_t, state), &context.x);
    explicit_bzero(&key, sizeof key);
}
