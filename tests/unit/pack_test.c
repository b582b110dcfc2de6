#include "jit/cache/pack.h"

#include "jit/cache/folder.h"
#include "jit/channel.h"
#include "runtime/base/containers.h"
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER "program" FOLDER_MARK "0123456789abcdef"

enum { SEED = 7, BODY_KEY = 12 | RECORD_BODY, PROFILE_KEY = 12 | RECORD_PROFILE };

static char root_path[32];
static int root, folder;

static int make_cache(UNUSED void **state)
{
    memcpy(root_path, "/tmp/dewar-pack-XXXXXX", sizeof "/tmp/dewar-pack-XXXXXX");
    root = cache_root_open(mkdtemp(root_path), false);
    folder = cache_folder_open(root, FOLDER, true);
    return folder < 0;
}

static int remove_cache(UNUSED void **state)
{
    cache_trim(root, 0);
    cache_folder_remove(root, FOLDER);
    close(folder);
    close(root);
    return rmdir(root_path);
}

static uint64_t add_bounded(uint64_t key, const char *text, bool thorough, uint64_t max_bytes)
{
    struct record record = {key, record_checksum(SEED, key, text, strlen(text) + 1), NULL};
    bytes_append(&record.bytes, text, strlen(text) + 1);
    assert_true(packs_add(folder, SEED, &record, 1, thorough, max_bytes));
    arrfree(record.bytes);
    return record.checksum;
}

static uint64_t add(uint64_t key, const char *text) { return add_bounded(key, text, false, GB); }

/* The key's sound records, newest first and joined. */
static const char *found(uint64_t key, uint64_t seed)
{
    static char joined[256];
    char *end = joined;
    *end = '\0';
    struct pack *packs = packs_open(folder, seed, &(uint32_t){0});
    for (struct pack_search search = {.packs = packs, .key = key}; pack_search_next(&search);) {
        AUTO_FREE char *text = pack_read(search.pack, search.entry);
        end = stpcpy(end, text ? text : "");
    }
    packs_close(packs);
    return joined;
}

static size_t pack_count(void)
{
    char **names = cache_names(folder, PACK_SUFFIX);
    size_t count = arrlenu(names);
    cache_names_free(names);
    return count;
}

static void keeps_the_newest_variants(UNUSED void **state)
{
    for (char name[] = "a"; *name <= 'f'; ++*name) {
        add(BODY_KEY, name);
        add(PROFILE_KEY, name);
    }
    assert_string_equal(found(BODY_KEY, SEED), "fedc");
    assert_string_equal(found(PROFILE_KEY, SEED), "f");
    assert_string_equal(found(BODY_KEY, SEED + 1), "");
}

static void superseding_reaches_older_packs(UNUSED void **state)
{
    uint64_t old = add(BODY_KEY, "old");
    for (uint64_t key = 100; key < 200; key += 2)
        add_bounded(key, "filler", true, GB);
    assert_true(packs_add(folder, SEED, &(struct record){BODY_KEY, old, NULL}, 1, false, GB));
    add(BODY_KEY, "new");
    assert_int_equal(pack_count(), 2);
    assert_string_equal(found(BODY_KEY, SEED), "new");
    add_bounded(PROFILE_KEY, "x", true, GB);
    assert_int_equal(pack_count(), 1);
    assert_string_equal(found(BODY_KEY, SEED), "new");
}

static void packs_stay_few_and_bounded(UNUSED void **state)
{
    for (uint64_t key = 0; key < 1000; key += 2)
        add(key, "record");
    assert_in_range(pack_count(), 1, 9);
    assert_string_equal(found(0, SEED), "record");
    add_bounded(PROFILE_KEY, "last", true, KB);
    assert_string_equal(found(PROFILE_KEY, SEED), "last");
    assert_string_equal(found(998, SEED), "record");
    assert_string_equal(found(0, SEED), "");
}

static void every_key_is_found_and_no_other(UNUSED void **state)
{
    enum { COUNT = 3000 };
    static struct record records[COUNT];
    uint8_t *bytes = NULL;
    arrput(bytes, 0);
    for (unsigned i = 0; i < COUNT; i++) {
        uint64_t key = i < 2 ? -(uint64_t)i : record_checksum(SEED, i, "", 0) & ~(uint64_t)1;
        records[i] = (struct record){key, record_checksum(SEED, key, bytes, 1), bytes};
    }
    assert_true(packs_add(folder, SEED, records, COUNT, true, GB));
    struct pack *packs = packs_open(folder, SEED, &(uint32_t){0});
    for (unsigned i = 0; i < COUNT; i++) {
        assert_true(pack_search_next(&(struct pack_search){.packs = packs, .key = records[i].key}));
        assert_false(pack_search_next(&(struct pack_search){.packs = packs, .key = records[i].key ^ 1}));
    }
    packs_close(packs);
    arrfree(bytes);
}

static void any_damage_is_a_miss(UNUSED void **state)
{
    add(BODY_KEY, "the body");
    char **names = cache_names(folder, PACK_SUFFIX);
    int file = openat(folder, names[0], O_RDWR);
    uint8_t bytes[256];
    ssize_t size_bytes = read(file, bytes, sizeof bytes);
    for (ssize_t bit = 0; bit < size_bytes * 8; bit++) {
        assert_int_equal(pwrite(file, &(uint8_t){bytes[bit / 8] ^ (uint8_t)(1 << bit % 8)}, 1, bit / 8), 1);
        assert_string_equal(found(BODY_KEY, SEED), "");
        assert_int_equal(pwrite(file, &bytes[bit / 8], 1, bit / 8), 1);
    }
    assert_string_equal(found(BODY_KEY, SEED), "the body");
    while (size_bytes--) {
        assert_int_equal(ftruncate(file, size_bytes), 0);
        assert_string_equal(found(BODY_KEY, SEED), "");
    }
    close(file);
    cache_names_free(names);
    add(BODY_KEY, "healed");
    assert_int_equal(pack_count(), 1);
    assert_string_equal(found(BODY_KEY, SEED), "healed");
}

static void what_others_can_write_is_not_opened(UNUSED void **state)
{
    add(BODY_KEY, "body");
    char **names = cache_names(folder, PACK_SUFFIX);
    assert_int_equal(fchmodat(folder, names[0], 0664, 0), 0);
    cache_names_free(names);
    assert_string_equal(found(BODY_KEY, SEED), "");
    assert_int_equal(fchmod(folder, 0702), 0);
    assert_int_equal(cache_folder_open(root, FOLDER, false), -1);
    assert_int_equal(fchmod(root, 01777), 0);
    assert_int_equal(cache_root_open(root_path, false), -1);
}

int main(void)
{
#define TEST(function) cmocka_unit_test_setup_teardown(function, make_cache, remove_cache)
    const struct CMUnitTest tests[] = {TEST(keeps_the_newest_variants),  TEST(superseding_reaches_older_packs),
                                       TEST(packs_stay_few_and_bounded), TEST(every_key_is_found_and_no_other),
                                       TEST(any_damage_is_a_miss),       TEST(what_others_can_write_is_not_opened)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
