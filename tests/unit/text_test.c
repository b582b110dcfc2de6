#include "tests/unit/unit.h"

#include "runtime/base/text.h"

static void sizes_take_units_and_refuse_the_rest(UNUSED void **state)
{
    static const struct {
        const char *text;
        uint64_t size;
    } good[] = {{"0", 0}, {"010", 10}, {"3k", 3 * KB}, {"0x10M", 16 * MB}, {"2T", 2048 * GB}};
    uint64_t size;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_true(text_to_size(good[i].text, &size));
        assert_int_equal(size, good[i].size);
    }
    static const char *const bad[] = {"", "k", "-1", " 1", "1kb", "1.5g", "18446744073709551616", "16777216t"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(text_to_size(bad[i], &size));
}

static void words_lose_their_quotes(UNUSED void **state)
{
    char text[] = " one\t-D'a b'=\"it's\" '' ", *cursor = text;
    assert_string_equal(text_next_word(&cursor), "one");
    assert_string_equal(text_next_word(&cursor), "-Da b=it's");
    assert_string_equal(text_next_word(&cursor), "");
    assert_null(text_next_word(&cursor));
    assert_non_null(cursor);

    char unmatched[] = "'open";
    cursor = unmatched;
    assert_null(text_next_word(&cursor));
    assert_null(cursor);
}

static void only_whole_words_are_included(UNUSED void **state)
{
    assert_true(words_include("cpuset cpu", "cpu"));
    assert_false(words_include("cpuset cpuacct", "cpu"));
    assert_false(words_include("a b", "a b"));
    assert_false(words_include("a b", ""));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(sizes_take_units_and_refuse_the_rest),
                                       cmocka_unit_test(words_lose_their_quotes),
                                       cmocka_unit_test(only_whole_words_are_included)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
