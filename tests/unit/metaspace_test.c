#include "tests/unit/unit.h"

#include "runtime/model/meta_map.h"
#include "runtime/model/symbol.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>

static void assert_zero_then_fill(uint8_t *memory, size_t size_bytes)
{
    assert_int_equal((uintptr_t)memory % 8, 0);
    assert_true(!memory[0] && memcmp(memory, memory + 1, size_bytes - 1) == 0);
    memset(memory, 0xAB, size_bytes);
}

static void freed_memory_is_reused_and_zero(UNUSED void **state)
{
    uint64_t seed = 1;
    size_t used_before = metaspace_used_bytes();
    struct meta_arena *arenas[16] = {0};
    for (int round = 0; round < 3000; round++) {
        struct meta_arena **arena = &arenas[unit_random(&seed) % COUNT_OF(arenas)];
        if (*arena)
            meta_arena_free(*arena);
        *arena = meta_arena_new();
        for (uint64_t left = unit_random(&seed) % 20; left; left--) {
            size_t size_bytes = 1 + unit_random(&seed) % (1U << unit_random(&seed) % 18);
            assert_zero_then_fill(meta_alloc(*arena, size_bytes), size_bytes);
            void *block = meta_block_alloc(size_bytes);
            assert_zero_then_fill(block, size_bytes);
            meta_block_free(block, size_bytes);
        }
    }
    for (size_t i = 0; i < COUNT_OF(arenas); i++)
        meta_arena_free(arenas[i]);
    assert_int_equal(metaspace_used_bytes(), used_before);
    assert_true(metaspace_top() - METASPACE_START < 16 * MB);
}

static void freed_pages_are_given_back(UNUSED void **state)
{
    struct meta_arena *arena = meta_arena_new();
    uint8_t *memory = memset(meta_alloc(arena, MB), 1, MB);
    void *page = (void *)align_up((uintptr_t)memory + MB / 2, 4096);
    unsigned char resident = 0;
    assert_int_equal(mincore(page, 1, &resident), 0);
    assert_true(resident & 1);
    meta_arena_free(arena);
    assert_int_equal(mincore(page, 1, &resident), 0);
    assert_false(resident & 1);
}

static bool is_odd(const void *value) { return (uintptr_t)value & 1; }

static void map_agrees_with_an_array(UNUSED void **state)
{
    enum { KEYS = 500 };
    char *keys = meta_alloc(meta_arena_permanent(), KEYS);
    void *expected[KEYS] = {0};
    struct meta_map map = {0};
    uint64_t seed = 2;
    for (int step = 1; step <= 20000; step++) {
        size_t key = unit_random(&seed) % KEYS;
        assert_ptr_equal(meta_map_get(&map, keys + key), expected[key]);
        expected[key] = unit_random(&seed) % 3 ? keys + unit_random(&seed) % KEYS : NULL;
        if (expected[key])
            meta_map_put(&map, meta_arena_permanent(), keys + key, expected[key]);
        else
            meta_map_remove(&map, keys + key);
    }
    meta_map_remove_if(&map, is_odd);
    uint32_t count = 0;
    for (size_t key = 0; key < KEYS; key++) {
        assert_ptr_equal(meta_map_get(&map, keys + key), is_odd(expected[key]) ? NULL : expected[key]);
        count += expected[key] && !is_odd(expected[key]);
    }
    assert_int_equal(map.count, count);
    for (uint32_t cursor = 0; meta_map_next(&map, &cursor);)
        count--;
    assert_int_equal(count, 0);
}

static void symbols_live_while_held(UNUSED void **state)
{
    struct meta_arena *one = meta_arena_new(), *other = meta_arena_new();
    const struct symbol *shared = symbol_intern(one, "shared", 6);
    assert_ptr_equal(symbol_intern(other, "shared!", 6), shared);
    assert_string_equal(shared->text, "shared");
    assert_ptr_equal(symbol_intern(one, "kept", 4), symbol_permanent("kept"));
    meta_arena_free(one);
    assert_ptr_equal(symbol_find("shared", 6), shared);
    meta_arena_free(other);
    assert_null(symbol_find("shared", 6));

    const struct symbol *acquired = symbol_acquire("acquired", 8);
    for (size_t i = 0; i < symbols_count(); i++)
        symbol_release(symbol_acquire("released", 8));
    symbols_sweep();
    assert_null(symbol_find("released", 8));
    assert_ptr_equal(symbol_find("acquired", 8), acquired);
    assert_non_null(symbol_find("kept", 4));
}

enum { THREADS = 4, NAMES = 100000 };

/* Gives the arena, or NULL if a symbol went missing while the table grew. */
static void *intern_names(void *arena)
{
    for (int i = 0; i < NAMES; i++) {
        char name[16];
        size_t length = (size_t)snprintf(name, sizeof name, "name%d", i);
        if (symbol_intern(arena, name, length) != symbol_find(name, length) || !symbol_find("name0", 5))
            return NULL;
    }
    return arena;
}

static void threads_agree_on_symbols(UNUSED void **state)
{
    size_t count_before = symbols_count();
    pthread_t threads[THREADS];
    void *arenas[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, intern_names, meta_arena_new()), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], &arenas[i]);
    assert_int_equal(symbols_count(), count_before + NAMES);
    for (int i = 0; i < THREADS; i++) {
        assert_non_null(arenas[i]);
        meta_arena_free(arenas[i]);
    }
    assert_int_equal(symbols_count(), count_before);
}

static int set_up(UNUSED void **state) { return !metaspace_init(); }

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(freed_memory_is_reused_and_zero), cmocka_unit_test(freed_pages_are_given_back),
        cmocka_unit_test(map_agrees_with_an_array),        cmocka_unit_test(symbols_live_while_held),
        cmocka_unit_test(threads_agree_on_symbols),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
