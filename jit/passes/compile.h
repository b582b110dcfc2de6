/* jit/passes/compile.h: from a method's bytecode and profile to a job for the worker. */
#pragma once

#include "jit/ir/facts.h"
#include "jit/job.h"

/* What a failed speculation teaches is kept by exit_history.h, which the compiler consults by itself. */
struct compile_request {
    struct code *code;
    int32_t loop_bci; /* the loop header that a loop_body starts at, or -1 for the method's entry */
    enum job_tier tier;
    uint32_t newest_class; /* the load_number of the last class that the code can have met, or 0 if that is any */
    bool explain;          /* the notes are to have every view */
};

/* All of it is on the C heap and holds no address from the VM. */
struct compilation {
    const char *refusal; /* a static string that says why there is no job, or NULL */
    struct job *job;
    struct facts facts;
    struct binding *bindings; /* the values that the compiler saw; objects among them are stale after a poll */
    uint32_t bytecodes;       /* bytes compiled, inlined ones included */
    bool has_hot_loop;        /* worth GCC's vectoriser */
};

/* The caller is THREAD_RUNNING, and several may compile at once. Never polls, collects or throws. */
void compile_method(const struct compile_request *request, struct compilation *result);
void compilation_free(struct compilation *result);
