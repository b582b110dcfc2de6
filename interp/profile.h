/* interp/profile.h: what the interpreter has seen a method do. Any THREAD_RUNNING thread may ask; nothing collects.
 * Counts are racy and stop growing once a record is full, but a first occurrence is always recorded: after an exit
 * from compiled code has been interpreted, its path no longer counts as untaken. */
#pragma once

#include "runtime/model/klass.h"

bool profile_has_run(const struct code *code);
uint64_t profile_calls(const struct code *code);
uint64_t profile_loop_iterations(const struct code *code);
/* Interpreted callers look for a new entry only when the count of calls is reported. */
void profile_report_at_next_call(const struct code *code);
/* The same, for code that is about to be interpreted for the first time. */
void profile_report_at_first_call(struct code *code);

struct branch_profile {
    uint32_t taken, not_taken;
};

/* For a conditional branch. */
struct branch_profile profile_branch(const struct code *code, uint32_t bci);

/* For a switch: the count of one case, in the bytecode's order, with the default last. */
uint32_t profile_switch(const struct code *code, uint32_t bci, uint32_t case_index);

enum { PROFILE_TYPES = 8 };

struct type_profile {
    struct klass *classes[PROFILE_TYPES]; /* NULL where unused */
    uint32_t counts[PROFILE_TYPES];
    uint32_t others; /* of classes that did not fit */
    bool saw_null;
};

/* The receivers of a dispatched call, or the operands of a checkcast, an instanceof or an aastore. */
struct type_profile profile_types(const struct code *code, uint32_t bci);

/* Whether an exception was thrown by, or passed through, the bytecode at bci. */
bool profile_threw(const struct code *code, uint32_t bci);
/* Whether this row of the exception table has caught one. */
bool profile_caught(const struct code *code, unsigned handler_index);
