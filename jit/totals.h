/* jit/totals.h: the compiler's running totals, for management beans and counters.
 * They are written under the JIT's lock. Any thread may read them, at the risk of a name that is half written. */
#pragma once

#include "runtime/model/method.h"

enum { TOTALS_NAME_BYTES = 160 };

struct compilation_total {
    int64_t count;
    /* Of the latest. */
    char method[TOTALS_NAME_BYTES]; /* "java/lang/String indexOf" */
    uint32_t bytecode_bytes;
    bool is_loop;
};

struct jit_totals {
    size_t code_used_bytes, code_committed_bytes;
    int64_t compile_nanos;
    struct compilation_total installed, refused;
    int64_t broken_count;
};

extern struct jit_totals jit_totals;

void compilation_total_add(struct compilation_total *total, const struct code *code, bool is_loop);
