/* jit/code/dump.h: showing the code cache: logs as things happen, and dumps on request. */
#pragma once

#include "jit/code/policy.h"
#include "runtime/base/flags.h"

#include <jansson.h>
#include <stdio.h>

/* For any THREAD_RUNNING thread. They work under -Xint too, and those that take self let others collect meanwhile. */

/* Gives take a description (jit/show/show.h) of each body whose method's name contains filter, which may be NULL. If
 * dump_is_planned() that includes the bodies that have been replaced or broken. take runs THREAD_SAFE. */
void jit_describe(struct thread *self, const char *filter, void (*take)(json_t *body, void *context), void *context);

/* Writes index.txt, index.json and a file for each body. False, with errno set, if it cannot. */
MUST_CHECK bool jit_dump(struct thread *self, const char *folder, const char *filter);

/* Says in words why each method whose name contains filter is or is not compiled. */
void jit_explain(FILE *out, const char *filter);

void jit_print_code_cache(FILE *out);
void jit_print_code_list(FILE *out);

/* Whether something at exit wants every body of the run, with all its views. */
static inline bool dump_is_planned(void) { return flags.DumpCodeCache || flags.HtmlReport; }

/* The caller holds the JIT's lock. */
void dump_note_arrival(const struct body *body);
void dump_note_departure(const struct body *body, const char *why);
/* A fresh body cannot be opened, since what it assumed changed while it was compiled. */
void dump_note_obstacle(const struct body *body);
void dump_note_refusal(const struct target *target, const char *why);
void dump_note_exit(const struct body *body, struct activation at, unsigned reason);
