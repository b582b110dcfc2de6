#include "jit/code/loss.h"

#include "jit/cache/cache.h"
#include "jit/cache/progress.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/base/os.h"
#include "runtime/link/saved_class.h"

#include <sys/param.h>

enum {
    NANOS_PER_MICRO = 1000,
    /* What a call or an iteration is taken to cost in the interpreter. A loss is counted and never timed, so a busy
     * machine does not change it. */
    TURN_NANOS = 20,
    /* While a program learns, a worker is worth this share of the run. */
    START_SHARE = 32,
    START_LEAST_MICROS = 4 * 1000,
    START_MOST_MICROS = 30 * 1000,
    /* A program with no folder gets one for its note if it comes this near to starting a worker. */
    NOTABLE_MICROS = START_LEAST_MICROS / 2,
    /* The allowance is a multiple of the last run's loss. It keeps a share of the one before, in case that run was a
     * lucky one. */
    ALLOWANCE_FACTOR = 2,
    ALLOWANCE_DECAY = 3,
    /* Whatever its allowance, no run loses more than this before it starts a worker. */
    MOST_TOLERATED_MICROS = 1000 * 1000,
    EXCUSED_RUNS = 2,
};

static uint64_t total_heat, peak_heat, outgrown_heat;

void loss_add_heat(uint32_t heat, bool had_body)
{
    outgrown_heat += had_body ? heat : 0;
    total_heat += heat;
    peak_heat = MAX(peak_heat, total_heat);
}

void loss_forgive_heat(uint32_t heat) { total_heat -= MIN(total_heat, heat); }

static double heat_micros(uint64_t heat)
{
    return (double)heat * (double)flags.CompileThreshold * TURN_NANOS / NANOS_PER_MICRO;
}

static double lost_micros(void)
{
    return heat_micros(peak_heat) + (double)load_relaxed(&unsaved_nanos) / NANOS_PER_MICRO;
}

static double start_micros(void)
{
    int64_t share_micros = os_uptime_nanos() / NANOS_PER_MICRO / START_SHARE;
    return (double)MIN(MAX(share_micros, START_LEAST_MICROS), START_MOST_MICROS);
}

/* Read once, when it first matters. */
static struct progress progress_so_far(void)
{
    static struct progress progress;
    static bool is_read;
    if (!is_read)
        progress = progress_read(cache_open_note(PROGRESS_NOTE, false));
    is_read = true;
    return progress;
}

static double excused_micros(void)
{
    return progress_so_far().unlucky_runs < EXCUSED_RUNS ? heat_micros(outgrown_heat) : 0;
}

static bool has_changed(void)
{
    bool is_damaged = cache_counted(CACHE_DAMAGED) || (progress_so_far().had_packs && !cache_has_own_packs());
    return is_damaged || lost_micros() - excused_micros() > progress_so_far().allowance_micros;
}

static bool is_settled(void)
{
    return progress_so_far().learnt_runs >= LEARNING_RUNS && !has_changed() && lost_micros() <= MOST_TOLERATED_MICROS;
}

bool loss_is_worth_a_worker(void) { return heat_micros(total_heat) >= start_micros() && !is_settled(); }

static uint32_t next_allowance_micros(void)
{
    uint32_t kept = MIN(progress_so_far().allowance_micros, MOST_TOLERATED_MICROS) / ALLOWANCE_DECAY;
    return (uint32_t)MIN(MAX(ALLOWANCE_FACTOR * lost_micros(), kept) + start_micros(), UINT32_MAX);
}

bool loss_review(void)
{
    struct progress before = progress_so_far();
    log_info(LOG_CODECACHE, "Lost %.1f ms of an allowance of %.1f, after learning from %u runs: %s",
             lost_micros() / 1000, before.allowance_micros / 1000.0, before.learnt_runs,
             is_settled() ? "settled" : "learning");
    if (is_settled()) {
        struct progress after = before;
        after.unlucky_runs = lost_micros() > before.allowance_micros ? before.unlucky_runs + 1 : 0;
        if (after.unlucky_runs != before.unlucky_runs)
            progress_write(cache_open_note(PROGRESS_NOTE, false), after);
        return false;
    }
    progress_write(cache_open_note(PROGRESS_NOTE, lost_micros() >= NOTABLE_MICROS),
                   (struct progress){.learnt_runs = has_changed() ? 0 : before.learnt_runs,
                                     .allowance_micros = next_allowance_micros(),
                                     .had_packs = cache_has_own_packs()});
    return true;
}

void loss_count_run(void) { progress_count_run(cache_open_note(PROGRESS_NOTE, false)); }
