/* gc/stress.h: where StressGC collects. Private to gc. */
#pragma once

#include "gc/statistics.h"

/* Counts one point at which a collection may happen, and says whether one should, and which. */
bool stress_is_due(const struct thread *self, enum heap_collector *collector);
