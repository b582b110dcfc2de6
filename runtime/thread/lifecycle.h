/* runtime/thread/lifecycle.h: how threads join and leave the VM. Each Java thread is one pthread. */
#pragma once

#include "runtime/model/handle.h"

/* Below stack_limit: for native methods, the VM's own code and throwing StackOverflowError. */
#define NATIVE_RESERVE_BYTES (96 * KB)

/* Once, after the flags are parsed and heap_init() has run, before the first thread_attach(). */
void threads_init(void);

/* Makes the calling OS thread a struct thread with no Java object, and current_thread. It needs no class. The result
 * is THREAD_RUNNING, or NULL if there is no memory for its stacks. */
struct thread *thread_attach(void);

/* Makes the groups "system" and "main" and the Thread "main", once String, System and Class are initialised. It
 * initialises ThreadGroup and Thread. False means that an exception is pending, here and below. */
MUST_CHECK bool thread_create_main_object(struct thread *self);

/* Gives an attached thread its Thread. With a NULL name it is "Thread-N"; with a NULL group it joins "main". */
MUST_CHECK bool thread_create_object(struct thread *self, const char *name, handle_t group, bool daemon);

/* Ends the calling thread as far as the VM goes: reports a pending exception as uncaught, runs Thread.exit(), releases
 * its monitors, wakes joiners and frees self. The caller is THREAD_RUNNING and has no Java frame. */
void thread_detach(struct thread *self);

/* Thread.start0. */
MUST_CHECK bool thread_start(struct thread *self, handle_t object);

/* For the start-up snapshot. The VM that is saved starts no Java thread; the one that resumes it takes over the main
 * thread's object and starts the others. */
void threads_defer_starts(void);
void thread_save_main(struct thread *self);
void thread_adopt_saved_main(struct thread *self);
MUST_CHECK bool threads_start_deferred(struct thread *self);

/* Runs THREAD_RUNNING, so it brackets whatever blocks with thread_enter_safe() and thread_leave_safe(). */
typedef void (*thread_body)(struct thread *self, void *argument);

/* Starts a daemon that has no Java object, so Java never sees it and it must run no Java code. Any thread may call;
 * nothing collects. False, with errno set, if the system refuses. */
MUST_CHECK bool thread_start_internal(const char *name, thread_body body, void *argument);

/* Starts a daemon of the group "system" that may run Java code. */
MUST_CHECK bool thread_start_service(struct thread *self, const char *name, thread_body body, void *argument);

/* Returns once no other Java thread is alive but daemons. */
void threads_await_non_daemons(struct thread *self);

/* Of the threads that Java sees. They change under threads_lock(). */
struct thread_counts {
    int64_t live, daemons, peak, started;
};
extern struct thread_counts thread_counts;

/* Names the calling OS thread, for tools such as top. Never collects. */
void thread_set_native_name(ref_t name);

/* The processor time that a thread has used, or -1. The list is locked, or the thread is the caller. */
int64_t thread_cpu_nanos(const struct thread *thread, bool user_only);

/* What every thread's JNIEnv points to. Set before the first thread attaches. */
extern const struct JNINativeInterface_ *thread_jni_functions;
