#include "tests/unit/unit.h"

#include "runtime/thread/patience.h"

/* Counts the spins among so many waits, each of which would end as given. */
static unsigned count_spins(struct spin_history *history, unsigned waits, bool signalled, int64_t spent_nanos)
{
    unsigned spins = 0;
    while (waits--) {
        if (spin_is_due(history)) {
            spin_note_outcome(history, signalled, spent_nanos);
            spins++;
        }
    }
    return spins;
}

static void a_thread_that_is_signalled_in_time_always_spins(UNUSED void **state)
{
    assert_int_equal(count_spins(&(struct spin_history){0}, 100, true, SPIN_NANOS), 100);
}

static void failures_make_spins_rare_but_never_end_them(UNUSED void **state)
{
    struct spin_history history = {0};
    assert_int_equal(count_spins(&history, 2 + 4 + 8 + 16 + 32 + 64, false, SPIN_NANOS), 6);
    assert_int_equal(count_spins(&history, 100 * 64, false, SPIN_NANOS), 100);
    assert_int_equal(count_spins(&history, 10, true, SPIN_NANOS), 10);
}

static void a_lost_time_slice_counts_even_if_the_signal_came(UNUSED void **state)
{
    struct spin_history history = {0};
    assert_int_equal(count_spins(&history, 1 + SKIPS_AFTER_LATENESS, true, LATE_NANOS + 1), 1);
    assert_true(spin_is_due(&history));
}

static void a_crowded_monitor_is_left_alone_for_longer_but_still_looked_at(UNUSED void **state)
{
    assert_in_range(first_backoff_turns(0), 2 * first_backoff_turns(CROWDED_NANOS), LAST_BACKOFF_TURNS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thread_that_is_signalled_in_time_always_spins),
        cmocka_unit_test(failures_make_spins_rare_but_never_end_them),
        cmocka_unit_test(a_lost_time_slice_counts_even_if_the_signal_came),
        cmocka_unit_test(a_crowded_monitor_is_left_alone_for_longer_but_still_looked_at),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
