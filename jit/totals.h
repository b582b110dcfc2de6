/* jit/totals.h: the compiler's running totals, for management beans and counters. Any thread may read them. */
#pragma once

#include "runtime/base/base.h"

struct jit_totals {
    size_t code_used_bytes, code_committed_bytes;
    int64_t compile_nanos;
};

extern struct jit_totals jit_totals;
