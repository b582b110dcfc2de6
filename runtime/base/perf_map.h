/* runtime/base/perf_map.h: naming generated code for Linux's perf. Thread-safe. */
#pragma once

#include "runtime/base/base.h"

/* Adds a line to /tmp/perf-PID.map. */
void perf_map_add(const void *code, size_t size_bytes, const char *format, ...) PRINTF_LIKE(3);
