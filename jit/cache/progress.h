/* jit/cache/progress.h: how far a program's cache has come, as a note in its folder. The VM and the worker share it.
 * It only steers, so it has no lock. A note that is missing or damaged reads as zeros, which is a new program's. */
#pragma once

#include "runtime/base/base.h"

#define PROGRESS_NOTE "progress"

enum { LEARNING_RUNS = 4 };

struct progress {
    uint32_t learnt_runs;      /* since the program last changed; at LEARNING_RUNS it is settled */
    uint32_t allowance_micros; /* a run that loses more than this for want of the cache is a changed one */
    uint32_t had_packs;        /* so that their loss is noticed, however little it costs */
    uint32_t unlucky_runs;     /* the latest settled ones in a row that lost more, and were excused */
};

/* These take the descriptor of the note, or -1, and close it. */
struct progress progress_read(int note);
void progress_write(int note, struct progress progress);
/* For whoever did the last of the compiling that a run asked for. */
void progress_count_run(int note);
