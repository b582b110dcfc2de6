/* jit/code/loss.h: the time that this run has lost for want of the cache, and whether that is worth a worker.
 *
 * A program learns for LEARNING_RUNS runs, in which a small loss is enough. After that it is settled: it starts no
 * worker and saves nothing unless a run loses more than its allowance, which is well above what the last of those runs
 * lost. So races and timing cannot keep a cache growing. A run that exceeds the allowance has changed, or is far
 * longer, and the program learns again; so it does if its cache is damaged.
 *
 * A hash seed or a race can send one run down paths that its cached bodies lack. What that costs does not count
 * against the allowance, unless it happens run after run. The caller holds the JIT's lock. */
#pragma once

#include "runtime/base/base.h"

/* Heat is in units of CompileThreshold. `had_body`: the code was compiled, but this run needs more of it. */
void loss_add_heat(uint32_t heat, bool had_body);
void loss_forgive_heat(uint32_t heat);

bool loss_is_worth_a_worker(void);

/* Once, at exit: notes this run's loss for the next. False if the program is settled, so that nothing is to be
 * saved. */
bool loss_review(void);

/* The run has left nothing for a worker, which would otherwise count it. */
void loss_count_run(void);
