/* jit/gcc/batch.h: compiling several jobs in one libgccjit context, which spreads its fixed cost.
 * This runs in a child of the worker that then exits, so it frees nothing and any failure is fatal. */
#pragma once

#include "jit/channel.h"

/* What GCC is told for this order. Orders can share a batch if they get the same pointer. */
const char *batch_options(const struct order *order);

/* Of this process and of the children that it has waited for. */
uint64_t cpu_micros(void);

/* All have the same options. Returns a stream with a MESSAGE_BODY for each, whose id is its
 * index; an stb_ds array. */
uint8_t *batch_compile(const struct order *orders, size_t count);
