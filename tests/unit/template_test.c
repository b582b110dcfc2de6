#include "interp/operation.h"
#include "interp/template.h"
#include "tests/unit/unit.h"

static bool calls_c(enum operation operation)
{
    return (operation >= DO_FREM && operation <= DO_DREM_K) || operation == DO_RET;
}

/* An operation without a template still runs, only slowly, so nothing else would notice one that lost it. */
static void every_quick_operation_has_a_template(UNUSED void **state)
{
    for (enum operation operation = DO_MOVE; operation < OPERATION_COUNT; operation++)
        if (!templates[operation][VARIANT_PLAIN].piece_count && !calls_c(operation))
            fail_msg("operation %d has no template", operation);
    for (enum operation operation = DO_CALL_STATIC_0; operation <= DO_CALL_POLYMORPHIC_4; operation++)
        assert_int_not_equal(templates[operation][VARIANT_TO_ENTRY].piece_count, 0);
}

static void no_two_operations_share_a_handler(UNUSED void **state)
{
    for (enum operation one = 0; one < OPERATION_COUNT; one++)
        for (enum operation other = 0; other < one; other++)
            assert_int_not_equal(handler_of(one), handler_of(other));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_quick_operation_has_a_template),
        cmocka_unit_test(no_two_operations_share_a_handler),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
