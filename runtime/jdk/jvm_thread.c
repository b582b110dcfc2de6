/* The natives of Thread, Object's wait and notify, and Unsafe's park. */
#include "gc/barrier.h"
#include "runtime/jdk/intrinsic.h"
#include "runtime/jdk/vm_entry.h"
#include "runtime/link/allocate.h"
#include "runtime/link/throw.h"
#include "runtime/thread/attention.h"
#include "runtime/thread/lifecycle.h"
#include "runtime/thread/monitor.h"
#include "runtime/thread/park.h"
#include "runtime/thread/status.h"

#include <sched.h>

/* A native method returns the same way whether or not it has thrown. */
static void ignore(UNUSED bool succeeded) {}

JNIEXPORT void JVM_StartThread(JNIEnv *env, jobject thread)
{
    VM_ENTRY(env);
    ignore(thread_start(self, (handle_t)thread));
}

JNIEXPORT jobject JVM_CurrentThread(JNIEnv *env, UNUSED jclass ignored)
{
    VM_ENTRY(env);
    return jni_local(self, self->object);
}

JNIEXPORT jboolean JVM_IsThreadAlive(JNIEnv *env, jobject thread)
{
    VM_ENTRY(env);
    return thread_of(jni_ref(thread)) != NULL;
}

JNIEXPORT void JVM_StopThread(JNIEnv *env, jobject thread, jobject exception)
{
    VM_ENTRY(env);
    if (jni_ref(exception))
        thread_stop(self, (handle_t)thread, (handle_t)exception);
    else
        throw_null_pointer(self);
}

JNIEXPORT void JVM_SuspendThread(JNIEnv *env, jobject thread)
{
    VM_ENTRY(env);
    thread_suspend(self, (handle_t)thread);
}

JNIEXPORT void JVM_ResumeThread(JNIEnv *env, jobject thread)
{
    VM_ENTRY(env);
    thread_resume(self, (handle_t)thread);
}

/* As on HotSpot, the system's scheduler is not told: only root could raise a priority again. */
JNIEXPORT void JVM_SetThreadPriority(JNIEnv *env, jobject thread, jint priority)
{
    VM_ENTRY(env);
    FIELD(jint, jni_ref(thread), offsets.Thread_priority) = priority;
}

/* A thread that attached itself keeps the name that its program gave it. */
JNIEXPORT void JVM_SetNativeThreadName(JNIEnv *env, jobject thread, jstring name)
{
    VM_ENTRY(env);
    if (jni_ref(thread) == self->object && self->body)
        thread_set_native_name(jni_ref(name));
}

JNIEXPORT void JVM_Yield(UNUSED JNIEnv *env, UNUSED jclass ignored) { sched_yield(); }

static bool check_timeout(struct thread *self, jlong millis)
{
    return millis >= 0 || throw_new(self, EXC_ILLEGAL_ARGUMENT, "timeout value is negative");
}

JNIEXPORT void JVM_Sleep(JNIEnv *env, UNUSED jclass ignored, jlong millis)
{
    VM_ENTRY(env);
    ignore(check_timeout(self, millis) && thread_sleep(self, millis));
}

JNIEXPORT void JVM_Interrupt(JNIEnv *env, jobject object)
{
    VM_ENTRY(env);
    struct thread *thread = thread_of(jni_ref(object));
    if (thread)
        thread_wake_for_interrupt(thread);
}

static bool holds_lock(struct thread *self, ref_t object)
{
    return object ? monitor_is_held(self, object) : throw_null_pointer(self);
}

JNIEXPORT jboolean JVM_HoldsLock(JNIEnv *env, UNUSED jclass ignored, jobject object)
{
    VM_ENTRY(env);
    return holds_lock(self, jni_ref(object));
}

INTRINSIC(int32_t, thread_holdsLock, ref_t object)
{
    INTRINSIC_FRAME(method);
    return holds_lock(current_thread, object);
}

JNIEXPORT jobjectArray JVM_GetAllThreads(JNIEnv *env, UNUSED jclass ignored)
{
    VM_ENTRY(env);
    threads_lock(self);
    handle_t newest = self->handle_top;
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        if (thread_is_visible(thread))
            handle_new(self, thread->object);
    int32_t count = (int32_t)(self->handle_top - newest);
    threads_unlock();

    ref_t array = array_new_of(self, classes.Thread, count);
    for (int32_t i = 0; array && i < count; i++)
        array_set_ref(array, count - 1 - i, newest[i]);
    self->handle_top = newest;
    return jni_local(self, array);
}

JNIEXPORT void Java_java_lang_Object_wait(JNIEnv *env, jobject object, jlong millis)
{
    VM_ENTRY(env);
    ignore(check_timeout(self, millis) && monitor_wait(self, jni_ref(object), millis));
}

static void notify(struct method *method, ref_t object, bool all)
{
    INTRINSIC_FRAME(method);
    ignore(monitor_notify(current_thread, object, all));
}

INTRINSIC(void, object_notify, ref_t object) { notify(method, object, false); }
INTRINSIC(void, object_notifyAll, ref_t object) { notify(method, object, true); }

/* time is in milliseconds since the epoch if absolute, and otherwise in nanoseconds from now, with 0 for never. */
JNIEXPORT void Java_jdk_internal_misc_Unsafe_park(JNIEnv *env, UNUSED jobject unsafe, jboolean absolute, jlong time)
{
    VM_ENTRY(env);
    if (time < 0)
        thread_park(self, (struct deadline){0});
    else if (absolute)
        thread_park(self, (struct deadline){nanos_after(0, time, NANOS_PER_MILLI), true});
    else
        thread_park(self, time ? deadline_in(time, 1) : NO_DEADLINE);
}

INTRINSIC(void, unsafe_unpark, UNUSED ref_t unsafe, ref_t object)
{
    struct thread *thread = object ? thread_of(object) : NULL;
    if (thread)
        thread_unpark(thread);
}
