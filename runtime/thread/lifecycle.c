#include "runtime/thread/lifecycle.h"

#include "gc/heap.h"
#include "runtime/base/flags.h"
#include "runtime/base/os.h"
#include "runtime/link/allocate.h"
#include "runtime/link/call.h"
#include "runtime/link/initialize.h"
#include "runtime/link/java_string.h"
#include "runtime/link/members.h"
#include "runtime/link/throw.h"
#include "runtime/model/safepoint.h"
#include "runtime/thread/event.h"
#include "runtime/thread/mapping_fault.h"
#include "runtime/thread/monitor.h"
#include "runtime/thread/status.h"

#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

/* What pthreads takes from the top of a stack for thread-local storage, with room to spare. */
#define PTHREAD_OVERHEAD_BYTES (64 * KB)
#define DEFAULT_STACK_BYTES MB
#define LEAST_STACK_BYTES (64 * KB)
/* No machine has this much, so a request for more fails all the same, with no overflow in the sums. */
#define IMPOSSIBLE_STACK_BYTES ((size_t)1 << 56)

enum { NORMAL_PRIORITY = 5, SERVICE_PRIORITY = 9, NATIVE_NAME_BYTES = 15 };

struct thread_counts thread_counts;
const struct JNINativeInterface_ *thread_jni_functions;

static handle_t system_group SAVED, main_group SAVED, main_thread SAVED;

/* The JDK's own threads, in a VM that is to be saved. */
static bool defers_starts;
static handle_t deferred[8] SAVED;
static unsigned deferred_count SAVED;

/* A futex: the Java threads in the list that are not daemons. */
static uint32_t non_daemons;

void threads_init(void) { spinning_pays = os_processor_count() > 1; }

static size_t stack_bytes_for(int64_t asked_bytes)
{
    if (asked_bytes <= 0)
        asked_bytes = flags.ThreadStackSize > 0 ? flags.ThreadStackSize * (int64_t)KB : (int64_t)DEFAULT_STACK_BYTES;
    return MIN(MAX((size_t)asked_bytes, LEAST_STACK_BYTES), IMPOSSIBLE_STACK_BYTES);
}

/* The thread is in the list. */
static void begin_running(struct thread *self, uintptr_t stack_limit)
{
    current_thread = self;
    self->jni = thread_jni_functions;
    self->true_stack_limit = stack_limit;
    thread_restore_limits(self);
    store_release(&self->os_id, gettid());
    thread_leave_safe(self);
}

static void join_list(struct thread *self)
{
    threads_lock(NULL);
    threads_add_locked(self);
    threads_unlock();
}

/* Thread-local storage comes out of the stack, and a preloaded library may have any amount of it. */
static uintptr_t own_stack_limit(size_t most_bytes)
{
    pthread_attr_t attributes;
    void *bottom = NULL;
    size_t size_bytes = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &size_bytes);
        pthread_attr_destroy(&attributes);
    }
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    return MAX((uintptr_t)bottom + MIN(NATIVE_RESERVE_BYTES, size_bytes / 2), here - most_bytes);
}

struct thread *thread_attach(void)
{
    struct thread *self = thread_new(stack_bytes_for(0));
    if (self) {
        mapping_fault_unblock();
        join_list(self);
        begin_running(self, own_stack_limit(thread_scaled_stack_bytes(self->stack_bytes)));
    }
    return self;
}

static void become_visible_locked(struct thread *thread, ref_t object, bool daemon)
{
    thread->object = object;
    thread->daemon = daemon;
    store_release(&FIELD(struct thread *, object, offsets.Thread_eetop), thread);
    non_daemons += !daemon;
    thread_counts.daemons += daemon;
    thread_counts.started++;
    thread_counts.live++;
    thread_counts.peak = MAX(thread_counts.peak, thread_counts.live);
}

static void become_invisible_locked(struct thread *thread, enum thread_status status)
{
    thread_counts.live--;
    thread_counts.daemons -= thread->daemon;
    thread_set_status(thread, status);
    store_release(&FIELD(struct thread *, thread->object, offsets.Thread_eetop), NULL);
}

/* Frees the thread. */
static void leave_list_and_unlock(struct thread *leaver)
{
    threads_remove_locked(leaver);
    if (leaver->object && !leaver->daemon && --non_daemons <= 1)
        futex_wake_all(&non_daemons);
    threads_unlock();
    thread_free(leaver);
}

static void construct(struct thread *self, handle_t object, handle_t group, handle_t name)
{
    const struct symbol *descriptor = name ? SYMBOL("(Ljava/lang/ThreadGroup;Ljava/lang/String;)V")
                                           : SYMBOL("(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V");
    call_method(self, class_declared_method(classes.Thread, SYMBOL("<init>"), descriptor),
                ARGUMENTS({.ref = *object}, {.ref = *group}, {.ref = handle_get(name)}));
}

static bool add_to_group(struct thread *self, handle_t object)
{
    call_virtual(self, "add", "(Ljava/lang/Thread;)V",
                 ARGUMENTS({.ref = field_ref(*object, offsets.Thread_group)}, {.ref = *object}));
    return !self->exception;
}

/* Thread's constructor copies from the current thread, so the object is that before it is constructed. */
static bool adopt_new_object(struct thread *self, const char *name, handle_t group, bool daemon)
{
    HANDLE_SCOPE(self);
    handle_t name_string = name ? handle_new(self, string_new(self, name)) : NULL;
    handle_t object = handle_new(self, self->exception ? 0 : object_new(self, classes.Thread));
    if (!*object)
        return false;
    FIELD(int32_t, *object, offsets.Thread_priority) = NORMAL_PRIORITY;
    self->object = *object;
    construct(self, object, group, name_string);
    if (self->exception) {
        self->object = 0;
        return false;
    }
    FIELD(bool, *object, offsets.Thread_daemon) = daemon;
    threads_lock(self);
    become_visible_locked(self, *object, daemon);
    thread_set_status(self, STATUS_RUNNABLE);
    threads_unlock();
    return true;
}

bool thread_create_main_object(struct thread *self)
{
    system_group = handle_new_global(call_new(self, classes.ThreadGroup, "()V", NULL));
    ref_t name = self->exception ? 0 : string_new(self, "main");
    if (!name)
        return false;
    main_group = handle_new_global(call_new(self, classes.ThreadGroup,
                                            "(Ljava/lang/Void;Ljava/lang/ThreadGroup;Ljava/lang/String;)V",
                                            ARGUMENTS({.ref = 0}, {.ref = *system_group}, {.ref = name})));
    /* System.initPhase1 adds it to its group. */
    return !self->exception && adopt_new_object(self, "main", main_group, false);
}

bool thread_create_object(struct thread *self, const char *name, handle_t group, bool daemon)
{
    return adopt_new_object(self, name, handle_get(group) ? group : main_group, daemon) &&
           add_to_group(self, &self->object);
}

static void report_uncaught_exception(struct thread *self)
{
    ref_t exception = exception_take(self);
    if (!field_ref(self->object, offsets.Thread_group))
        return;
    call_method(
        self,
        class_declared_method(classes.Thread, SYMBOL("dispatchUncaughtException"), SYMBOL("(Ljava/lang/Throwable;)V")),
        ARGUMENTS({.ref = self->object}, {.ref = exception}));
    if (self->exception) {
        AUTO_FREE char *class_name = class_external_name(object_class(exception_take(self)));
        AUTO_FREE char *thread_name = string_to_utf8(field_ref(self->object, offsets.Thread_name));
        fprintf(stderr, "\nException: %s thrown from the UncaughtExceptionHandler in thread \"%s\"\n", class_name,
                thread_name);
    }
}

static void end_java_thread(struct thread *self)
{
    if (self->exception)
        report_uncaught_exception(self);
    /* Thread.stop may cut exit() short, and the group must still forget the thread. */
    for (int attempt = 0; attempt < 3 && field_ref(self->object, offsets.Thread_group); attempt++) {
        call_method(self, class_declared_method(classes.Thread, SYMBOL("exit"), SYMBOL("()V")),
                    ARGUMENTS({.ref = self->object}));
        self->exception = 0;
    }
    monitor_enter(self, self->object);
    threads_lock(self);
    become_invisible_locked(self, STATUS_TERMINATED);
    threads_unlock();
    if (!monitor_notify(self, self->object, true))
        fatal("an ending thread lost its own monitor");
}

void thread_detach(struct thread *self)
{
    if (self->object)
        end_java_thread(self);
    while (self->lock_top > self->lock_base && monitor_exit(self, self->lock_top[-1].object)) {
    }
    threads_lock(self);
    heap_thread_exit(self);
    current_thread = NULL;
    leave_list_and_unlock(self);
}

static void set_native_name(const char *name)
{
    char shortened[NATIVE_NAME_BYTES + 1];
    snprintf(shortened, sizeof shortened, "%.*s", NATIVE_NAME_BYTES, name);
    pthread_setname_np(pthread_self(), shortened);
}

void thread_set_native_name(ref_t name)
{
    char text[3 * NATIVE_NAME_BYTES + 1];
    string_write_utf8(name, 0, MIN(string_length(name), NATIVE_NAME_BYTES), text);
    set_native_name(text);
}

static void *run_pthread(void *argument)
{
    struct thread *self = argument;
    fesetmode(FE_DFL_MODE); /* it has its creator's, which native code may have changed */
    if (self->internal_name) {
        set_native_name(self->internal_name);
        join_list(self);
    }
    begin_running(self, own_stack_limit(thread_scaled_stack_bytes(self->stack_bytes)));
    if (self->object)
        thread_set_native_name(field_ref(self->object, offsets.Thread_name));
    self->body(self, self->body_argument);
    thread_detach(self);
    return NULL;
}

static bool create_pthread(struct thread *thread, thread_body body, void *argument)
{
    thread->body = body;
    thread->body_argument = argument;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    size_t size_bytes = thread_scaled_stack_bytes(thread->stack_bytes) + NATIVE_RESERVE_BYTES + PTHREAD_OVERHEAD_BYTES;
    int error = pthread_attr_setstacksize(&attributes, size_bytes);
    pthread_t pthread;
    if (!error)
        error = pthread_create(&pthread, &attributes, run_pthread, thread);
    pthread_attr_destroy(&attributes);
    errno = error;
    return !error;
}

bool thread_start_internal(const char *name, thread_body body, void *argument)
{
    struct thread *thread = thread_new(DEFAULT_STACK_BYTES);
    if (!thread)
        return false;
    thread->internal_name = name;
    thread->daemon = true;
    if (create_pthread(thread, body, argument))
        return true;
    thread_free(thread);
    return false;
}

static bool start_java_thread(struct thread *self, handle_t object, thread_body body, void *argument)
{
    struct thread *thread = thread_new(stack_bytes_for(FIELD(int64_t, *object, offsets.Thread_stackSize)));
    if (thread) {
        threads_lock(self);
        threads_add_locked(thread);
        become_visible_locked(thread, *object, FIELD(bool, *object, offsets.Thread_daemon));
        thread_set_status(thread, STATUS_RUNNABLE);
        threads_unlock();

        thread_enter_safe(self);
        bool created = create_pthread(thread, body, argument);
        thread_leave_safe(self);
        if (created)
            return true;

        threads_lock(self);
        become_invisible_locked(thread, STATUS_NEW);
        thread_counts.started--;
        leave_list_and_unlock(thread);
    }
    return throw_new(self, EXC_OUT_OF_MEMORY,
                     "unable to create native thread: possibly out of memory or process/resource limits reached");
}

static void call_run(struct thread *self, UNUSED void *argument)
{
    if (!FIELD(bool, self->object, offsets.Thread_stillborn))
        call_virtual(self, "run", "()V", ARGUMENTS({.ref = self->object}));
}

bool thread_start(struct thread *self, handle_t object)
{
    if (thread_of(*object))
        return throw_plain(self, "java/lang/IllegalThreadStateException");
    if (!defers_starts)
        return start_java_thread(self, object, call_run, NULL);
    if (deferred_count == COUNT_OF(deferred))
        fatal("too many threads for a snapshot");
    deferred[deferred_count++] = handle_new_global(*object);
    return true;
}

void threads_defer_starts(void) { defers_starts = true; }

void thread_save_main(struct thread *self) { main_thread = handle_new_global(self->object); }

void thread_adopt_saved_main(struct thread *self)
{
    threads_lock(self);
    become_visible_locked(self, *main_thread, false);
    threads_unlock();
    handle_free(main_thread);
}

bool threads_start_deferred(struct thread *self)
{
    for (unsigned i = 0; i < deferred_count; i++) {
        if (!thread_start(self, deferred[i]))
            return false;
        handle_free(deferred[i]);
    }
    return true;
}

bool thread_start_service(struct thread *self, const char *name, thread_body body, void *argument)
{
    HANDLE_SCOPE(self);
    handle_t name_string = handle_new(self, string_new(self, name));
    handle_t object = handle_new(self, *name_string ? object_new(self, classes.Thread) : 0);
    if (!*object)
        return false;
    construct(self, object, system_group, name_string);
    if (self->exception)
        return false;
    FIELD(bool, *object, offsets.Thread_daemon) = true;
    FIELD(int32_t, *object, offsets.Thread_priority) = SERVICE_PRIORITY;
    /* It outlives whichever application happened to start it. */
    FIELD(ref_t, *object, offsets.Thread_contextClassLoader) = 0;
    return add_to_group(self, object) && start_java_thread(self, object, body, argument);
}

void threads_await_non_daemons(struct thread *self)
{
    uint32_t own = self->object && !self->daemon;
    thread_enter_safe(self);
    for (uint32_t count; (count = load_acquire(&non_daemons)) > own;)
        futex_wait(&non_daemons, count, NO_DEADLINE);
    thread_leave_safe(self);
}

int64_t thread_cpu_nanos(const struct thread *thread, bool user_only)
{
    if (!load_acquire(&thread->os_id))
        return 0;
    /* Linux's clock for a thread id, which unlike a pthread_t is safe to use if the thread died without detaching. */
    enum { PER_THREAD = 4, USER_TIME = 1, ALL_TIME = 2 };
    return clock_nanos(~thread->os_id * 8 | PER_THREAD | (user_only ? USER_TIME : ALL_TIME));
}
