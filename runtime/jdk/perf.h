/* runtime/jdk/perf.h: the counters that Java code makes through jdk.internal.perf.Perf. They are never freed. */
#pragma once

#include "runtime/base/base.h"

/* In metaspace, so they stay valid for the buffers of a restored heap. */
struct java_counter {
    struct java_counter *next; /* load with acquire */
    const char *name;
    uint32_t vector_bytes; /* 0 for a long */
    uint8_t unit, variability;
    int64_t value[];
};

/* The oldest, or NULL. Any thread may follow the list. */
const struct java_counter *java_counters_first(void);
