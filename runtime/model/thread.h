/* runtime/model/thread.h: one thread's state. Its address is also its JNIEnv, and compiled code keeps it in r15. */
#pragma once

#include "runtime/model/object.h"
#include "runtime/model/tlab.h"

#include <pthread.h>

enum thread_state {
    THREAD_RUNNING, /* in Java or VM code: may touch the heap, and must poll */
    THREAD_SAFE,    /* in native code or blocked: touches no object, so a safepoint need not wait for it */
};

/* The bits of a thread's poll word. */
enum attention {
    ATTENTION_SAFEPOINT = 1 << 0,
    ATTENTION_HANDSHAKE = 1 << 1,
    ATTENTION_STRESS = 1 << 2, /* never cleared; see safepoint_stress_hook */
    ATTENTION_SUSPEND = 1 << 3,
    ATTENTION_STOP = 1 << 4, /* stop_exception is to be thrown */
    ATTENTION_MAPPING_FAULT = 1 << 5,
};

/* How often a thread has been held up in one way and, while contention is monitored, for how long. */
struct delay_record {
    int64_t count, nanos;
    int64_t since_nanos; /* 0 unless a timed delay is going on */
};

/* Belongs to runtime/thread. */
struct thread_blocking {
    uint32_t permit; /* the event of park and unpark */
    uint32_t wakeup; /* the event of monitors and sleep */
    ref_t monitor;   /* that it is entering or waiting on, and so does not hold, whatever its lock stack says */
    uint32_t queue;
    low_t initializing; /* the class whose initialiser, in another thread, it waits for */
    struct thread *next_queued, *previous_queued;
    struct delay_record blocked, waited;
};

enum { LOCAL_HOLES = 32 };

/* Belongs to runtime/jdk. */
struct jni_locals {
    ref_t *floor; /* the first handle of the innermost local frame */
    uint32_t hole_count;
    uint32_t holes[LOCAL_HOLES]; /* a ring of indexes of handles that were deleted */
};

struct lock_entry {
    ref_t object;
    uint32_t frees; /* whether its exit changes the header: not if that is reserved, or a lower entry holds it too */
};

struct thread {
    const struct JNINativeInterface_ *jni;
    struct tlab tlab;
    struct frame *top_frame;

    /* A request for this thread's attention sets poll, raises stack_limit to the top and lowers interp_limit to 0, so
     * a method's entry needs one test for both overflow and safepoints. */
    uintptr_t stack_limit;  /* the C stack pointer must stay above this */
    uintptr_t interp_limit; /* interpreter frames must end below this */
    uint32_t poll;          /* enum attention */
    ref_t exception;        /* pending, or 0 */
    ref_t object;           /* its java.lang.Thread; 0 for the VM's own threads */
    uint32_t state;         /* enum thread_state */

    /* Every monitor that it holds: those from JNI's MonitorEnter, and then its frames', oldest first. */
    struct lock_entry *lock_top, *lock_end, *lock_base;
    uint32_t jni_lock_count;
    uint32_t reservation;      /* the state, with AGE_MASK set, of the objects that it has reserved; or 0 */
    uint32_t unreserved_locks; /* that it could have reserved, had it had a token */
    /* These belong to jit. Warm code counts its calls and iterations down here, and traps below zero. */
    int32_t warm_turns_left;
    bool has_countdown;
    /* Local handles. */
    ref_t *handle_top, *handle_end, *handle_base;
    /* The interpreter's stack grows upward. interp_top is the first free slot whenever other code runs. */
    union value *interp_top, *interp_base;

    uint32_t id; /* never 0 */
    uint32_t hash_seed;
    uint32_t critical_depth; /* belongs to gc */
    uint32_t throw_depth;    /* belongs to runtime/link */
    void *jit_scratch;       /* belongs to jit; freed with free() */
    struct thread *next, *previous;

    /* What stack_limit and interp_limit are when nobody wants attention. */
    uintptr_t true_stack_limit, true_interp_limit;
    ref_t stop_exception;
    bool daemon;
    bool stressing;
    bool wants_mutex;             /* it is in one of the waits of safepoint.c after which it holds one */
    pthread_mutex_t *outer_mutex; /* the last that it locked safely while it held no other */
    int32_t os_id;                /* 0 until it has begun to run */
    const char *internal_name;
    void (*body)(struct thread *self, void *argument);
    void *body_argument;
    size_t stack_bytes; /* as the program asked, before scaling */
    struct thread_blocking blocking;
    struct jni_locals locals;
};

extern __thread struct thread *current_thread __attribute__((tls_model("initial-exec")));

/* Stacks are this much larger than -Xss says, so that any mix of tiers recurses as deep as on HotSpot. Only the part
 * in use is backed by memory. */
size_t thread_scaled_stack_bytes(size_t asked_bytes);

/* A THREAD_SAFE thread with its handle area, lock stack and interpreter stack, in no list; NULL without memory.
 * The memory of a struct thread is only ever reused for another, so signalling a stale one is a spurious wake-up. */
struct thread *thread_new(size_t stack_bytes);
void thread_free(struct thread *thread);

/* The caller has locked the list; see safepoint.h. */
void threads_add_locked(struct thread *thread);
void threads_remove_locked(struct thread *thread);

/* The head of the list of all threads. Walk it only while the world is stopped or the list is locked. */
struct thread *threads_first(void);

/* The thread's own references: its object, exception, handles, locks and frames. It is stopped, or is the caller. */
void thread_visit_roots(struct thread *thread, struct ref_visitor *visitor);
