/* jit/ir/exit_history.h: speculations that failed, so that no later body makes them again.
 * A record is keyed by code_identity(), so it outlives unloading and may be saved. Thread-safe; never polls. */
#pragma once

#include "runtime/model/method.h"

/* What the VM does about an exit of each kind, once it has been taken often:
 *   RECOMPILE  record it here, and ask for a new body
 *   REBIND     ask the facts of the closed group again; ask for a new body if they are broken
 *   NOTHING    a new body would exit here too */
/* clang-format off */
#define EXIT_REASONS(X) \
    X(UNREACHED,   RECOMPILE, "a path that had not run") \
    X(UNRESOLVED,  RECOMPILE, "a name that was not resolved, or a class that was not initialised") \
    X(NULL_CHECK,  RECOMPILE, "a null reference") \
    X(RANGE_CHECK, RECOMPILE, "an index out of bounds") \
    X(CAST,        RECOMPILE, "a failed cast or array store") \
    X(DIVISION,    RECOMPILE, "a division by zero") \
    X(TYPE,        RECOMPILE, "a class that the profile had not seen") \
    X(SAW_NULL,    RECOMPILE, "a null that the profile had not seen") \
    X(FINAL,       RECOMPILE, "a final field that was changed after its constructor") \
    X(EXCEPTION,   RECOMPILE, "a handler that had not been entered") \
    X(HOISTED,     RECOMPILE, "a check that was moved out of its loop") \
    X(HOISTED_AGAIN, RECOMPILE, "the same, once more") \
    X(PREDICATE,   RECOMPILE, "a loop that may run out of bounds") \
    X(PREDICATE_ARM, RECOMPILE, "the same, on a path that not every iteration takes") \
    X(OVERLAP,     RECOMPILE, "a loop that may write an element which was read in advance") \
    X(AHEAD,       RECOMPILE, "an inner loop that cannot work ahead for its outer loop") \
    X(EARLY,       RECOMPILE, "a check that was made before the branch that leads to it") \
    X(ARRAY_TYPE,  RECOMPILE, "a store into an array of a narrower type than declared") \
    X(INTRINSIC,   RECOMPILE, "arguments that the expanded intrinsic does not handle") \
    X(CLOSED,      REBIND,    "a fact that does not hold, or not yet") \
    X(ALWAYS,      NOTHING,   "an operation that is left to the interpreter")
/* clang-format on */

enum exit_reason {
#define AS_ENUM(name, ...) EXIT_##name,
    EXIT_REASONS(AS_ENUM)
#undef AS_ENUM
        EXIT_REASON_COUNT
};

/* Whether the interpreter throws when it redoes the bytecode. */
static inline bool exit_is_failed_check(enum exit_reason reason)
{
    return reason >= EXIT_NULL_CHECK && reason <= EXIT_DIVISION;
}

enum exit_action { EXIT_ACTION_RECOMPILE, EXIT_ACTION_REBIND, EXIT_ACTION_NOTHING };

struct exit_reason_info {
    const char *name, *meaning;
    enum exit_action action;
};
extern const struct exit_reason_info exit_reason_info[EXIT_REASON_COUNT];

/* code and bci are those of the exit's innermost frame. */
void exit_history_record(const struct code *code, uint32_t bci, enum exit_reason reason);
bool exit_history_has(const struct code *code, uint32_t bci, enum exit_reason reason);
/* At how many bytecodes of this code. */
unsigned exit_history_count(const struct code *code, enum exit_reason reason);
