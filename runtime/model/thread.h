/* runtime/model/thread.h: one thread's state. Its address is also its JNIEnv, and compiled code keeps it in r15. */
#pragma once

#include "runtime/model/object.h"
#include "runtime/model/tlab.h"

enum thread_state {
    THREAD_RUNNING, /* in Java or VM code: may touch the heap, and must poll */
    THREAD_SAFE,    /* in native code or blocked: touches no object, so a safepoint need not wait for it */
};

struct lock_entry {
    ref_t object;
    uint32_t recursive; /* non-zero if an entry lower in the stack holds the same object */
};

struct thread {
    const struct JNINativeInterface_ *jni;
    struct tlab tlab;
    struct frame *top_frame;

    /* A request for this thread's attention sets poll, raises stack_limit to the top and lowers interp_limit to 0, so
     * a method's entry needs one test for both overflow and safepoints. */
    uintptr_t stack_limit;  /* the C stack pointer must stay above this */
    uintptr_t interp_limit; /* interpreter frames must end below this */
    uint32_t poll;
    ref_t exception; /* pending, or 0 */
    ref_t object;    /* its java.lang.Thread; 0 for the VM's own threads */
    uint32_t state;  /* enum thread_state */

    /* Every monitor that it holds, oldest first. */
    struct lock_entry *lock_top, *lock_end, *lock_base;
    /* Local handles. */
    ref_t *handle_top, *handle_end, *handle_base;
    /* The interpreter's stack grows upward. interp_top is the first free slot whenever other code runs. */
    union value *interp_top, *interp_base;

    uint32_t id; /* never 0 */
    uint32_t hash_seed;
    uint32_t critical_depth; /* belongs to gc */
    uint32_t throw_depth;    /* belongs to runtime/link */
    void *jit_scratch;       /* belongs to jit; freed with free() */
    struct thread *next;
};

extern __thread struct thread *current_thread __attribute__((tls_model("initial-exec")));

/* The head of the list of all threads. Walk it only while the world is stopped or the list is locked. */
struct thread *threads_first(void);

/* The thread's own references: its object, exception, handles, locks and frames. It is stopped, or is the caller. */
void thread_visit_roots(struct thread *thread, struct ref_visitor *visitor);
