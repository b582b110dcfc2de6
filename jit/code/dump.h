/* jit/code/dump.h: showing the code cache: logs as things happen, and dumps on request. */
#pragma once

#include "jit/code/policy.h"
#include "runtime/base/flags.h"

#include <stdio.h>

/* For any THREAD_RUNNING thread; nothing collects. They work under -Xint too. */

/* An array with an object for each body whose method's name contains filter, which may be NULL:
 *
 *     id, name, tier, origin, state, size, compile_ms    always
 *     loop_bci                                           for a loop body
 *     inlined, facts                                     arrays of strings
 *     exits                                              an array of {reason, method, bci, count}
 *     views                                              {bytecode, assembly}, and {ir, inlining, c} for a body that
 *                                                        was compiled in this run while dump_is_planned()
 *
 * If dump_is_planned() it includes the bodies that have been replaced or broken. The caller releases it. */
json_t *jit_describe(const char *filter);

/* Writes index.txt, index.json and a file for each body. False, with errno set, if it cannot. */
MUST_CHECK bool jit_dump(const char *folder, const char *filter);

/* Says in words why each method whose name contains filter is or is not compiled. */
void jit_explain(FILE *out, const char *filter);

void jit_print_code_cache(FILE *out);
void jit_print_code_list(FILE *out);

/* Whether something at exit wants every body of the run, with all its views. */
static inline bool dump_is_planned(void) { return flags.DumpCodeCache || flags.HtmlReport; }

/* The caller holds the JIT's lock. */
void dump_note_arrival(const struct body *body);
void dump_note_departure(const struct body *body, const char *why);
void dump_note_refusal(const struct target *target, const char *why);
void dump_note_exit(const struct body *body, struct activation at, unsigned reason);
