/* runtime/jdk/management/memory.h: memory pools and their managers, and the beans that stand for them.
 * Whatever takes self may collect, and gives 0 or false with an exception pending. */
#pragma once

#include "gc/statistics.h"
#include "runtime/jdk/vm_entry.h"

/* A pool is an enum heap_pool or one of these. */
enum { POOL_METASPACE = POOL_COUNT, POOL_CODE, ALL_POOL_COUNT };

struct pool_usage pool_usage_now(unsigned pool);

/* What the pool held as that collection began or ended. */
struct pool_usage pool_usage_around(unsigned pool, const struct collection *collection, bool after);

bool collector_manages(enum heap_collector collector, unsigned pool);
const char *collector_name(enum heap_collector collector);

MUST_CHECK bool pool_of_bean(struct thread *self, jobject bean, unsigned *pool);
MUST_CHECK bool collector_of_bean(struct thread *self, jobject bean, enum heap_collector *collector);
ref_t collector_bean(struct thread *self, enum heap_collector collector);

MUST_CHECK bool pool_reset_peak(struct thread *self, jobject bean);

/* A MemoryUsage. */
ref_t usage_object(struct thread *self, struct pool_usage usage);

/* Fills a MemoryUsage[] with every pool's usage. */
MUST_CHECK bool usages_fill(struct thread *self, handle_t array, const struct collection *collection, bool after);
