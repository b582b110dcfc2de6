/* runtime/inspect/perf_data.h: the counters that jps and jstat read.
 * A thread of its own makes their file a moment after start-up and keeps it fresh, so the shortest runs never pay. */
#pragma once

void perf_data_start(void);
