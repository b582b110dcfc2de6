#include "jit/code/region.h"

#include "runtime/base/containers.h"
#include "tests/unit/unit.h"

enum { START = 0x10000, SIZE = 0x40000, BLOCKS = 200 };

static void blocks_never_overlap_and_all_come_back(UNUSED void **state)
{
    struct region region = {.start = START, .top = START, .end = START + SIZE};
    struct {
        char *start;
        size_t size_bytes;
    } blocks[BLOCKS] = {0};
    uint64_t seed = 1;
    for (int step = 0; step < 20000; step++) {
        size_t chosen = unit_random(&seed) % BLOCKS, alignment = (size_t)8 << unit_random(&seed) % 4;
        if (blocks[chosen].start)
            region_free(&region, blocks[chosen].start, blocks[chosen].size_bytes);
        blocks[chosen].size_bytes = 1 + unit_random(&seed) % 900;
        char *start = blocks[chosen].start = region_alloc(&region, blocks[chosen].size_bytes, alignment);
        assert_non_null(start);
        assert_int_equal((uintptr_t)start % alignment, 0);
        for (size_t other = 0; other < BLOCKS; other++)
            assert_true(other == chosen || !blocks[other].start ||
                        start + blocks[chosen].size_bytes <= blocks[other].start ||
                        blocks[other].start + blocks[other].size_bytes <= start);
    }
    for (size_t i = 0; i < BLOCKS; i++)
        region_free(&region, blocks[i].start, blocks[i].size_bytes);
    assert_int_equal(region.used_bytes, 0);
    assert_int_equal(region.top, START);
    assert_non_null(region_alloc(&region, SIZE, 8));
    assert_null(region_alloc(&region, 1, 8));
    arrfree(region.holes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(blocks_never_overlap_and_all_come_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
