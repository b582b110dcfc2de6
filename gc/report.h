/* gc/report.h: recording and logging collections. Private to gc. */
#pragma once

#include "gc/statistics.h"

/* Once the spaces have their first sizes. */
void report_heap_created(void);

/* Around each collection, while the world is stopped. */
void report_start(struct collection *collection, enum heap_collector collector, enum gc_cause cause);
void report_end(struct collection *collection);

/* The processor time that this thread has given the present collection. Unlike the pause, it leaves out waiting for a
 * processor, which a larger heap would not cure. */
int64_t collection_work_nanos(void);
