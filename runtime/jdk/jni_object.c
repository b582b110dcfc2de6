/* JNI's objects, exceptions, monitors and direct buffers. */
#include "runtime/jdk/jdk_object.h"
#include "runtime/jdk/jni_functions.h"
#include "runtime/link/allocate.h"
#include "runtime/link/call.h"
#include "runtime/link/java_string.h"
#include "runtime/link/throw.h"
#include "runtime/thread/attention.h"
#include "runtime/thread/monitor.h"

#include <stdio.h>
#include <stdlib.h>

ref_t jni_allocate(struct thread *self, struct klass *klass)
{
    if (klass == classes.Class)
        return throw_naming_class(self, "java/lang/IllegalAccessException", klass);
    if ((klass->access & (ACC_ABSTRACT | ACC_INTERFACE)) || class_is_array(klass) || class_is_primitive(klass))
        return throw_naming_class(self, EXC_INSTANTIATION, klass);
    return object_new(self, klass);
}

static jobject allocate_object(JNIEnv *env, jclass mirror)
{
    VM_ENTRY_TO_JAVA(env);
    return jni_result(self, jni_allocate(self, jni_class(mirror)));
}

static jclass get_object_class(JNIEnv *env, jobject object)
{
    VM_ENTRY(env);
    return jni_result(self, object_class(jni_ref(object))->mirror);
}

static jboolean is_instance_of(JNIEnv *env, jobject object, jclass mirror)
{
    VM_ENTRY(env);
    const struct klass *klass = jni_class(mirror);
    return !jni_ref(object) || (!class_is_primitive(klass) && class_is_subtype(object_class(jni_ref(object)), klass));
}

static jint throw_object(JNIEnv *env, jthrowable exception)
{
    VM_ENTRY(env);
    self->exception = jni_ref(exception);
    return JNI_OK;
}

/* If the exception cannot be made, the reason is what is pending. */
static jint throw_with_message(JNIEnv *env, jclass mirror, const char *message)
{
    VM_ENTRY_TO_JAVA(env);
    ref_t string = message ? string_new(self, message) : 0;
    if (self->exception)
        return JNI_OK;
    ref_t exception =
        call_new(self, jni_class(mirror), message ? "(Ljava/lang/String;)V" : "()V", ARGUMENTS({.ref = string}));
    if (!self->exception)
        self->exception = exception;
    return JNI_OK;
}

/* Thread.stop reaches native code here. A collection never turns a reference into 0 or back, so the usual case need
 * not wait for one. */
static jboolean exception_check(JNIEnv *env)
{
    struct thread *thread = (struct thread *)env;
    if (likely(!(load_acquire(&thread->poll) & ATTENTION_STOP)))
        return load_relaxed(&thread->exception) != 0;
    VM_ENTRY(env);
    return !thread_attend(self) || self->exception;
}

static jthrowable exception_occurred(JNIEnv *env)
{
    if (!exception_check(env))
        return NULL;
    VM_ENTRY(env);
    return jni_result(self, self->exception);
}

static void exception_clear(JNIEnv *env)
{
    VM_ENTRY(env);
    self->exception = 0;
}

static void exception_describe(JNIEnv *env)
{
    VM_ENTRY(env);
    bool silent = !self->exception || exception_is(self, "java/lang/ThreadDeath");
    ref_t exception = exception_take(self);
    if (silent)
        return;
    AUTO_FREE char *name = self->object ? string_to_utf8(field_ref(self->object, offsets.Thread_name)) : NULL;
    fprintf(stderr, "Exception in thread \"%s\" ", name ? name : "");
    call_virtual(self, "printStackTrace", "()V", ARGUMENTS({.ref = exception}));
    if (self->exception) {
        AUTO_FREE char *class_name = class_external_name(object_class(exception_take(self)));
        fprintf(stderr, "\nException: %s thrown while printing a stack trace\n", class_name);
    }
}

/* The crash report shows the Java frames. */
static void fatal_error(UNUSED JNIEnv *env, const char *message)
{
    printf("FATAL ERROR in native method: %s\n", message);
    fflush(stdout);
    abort();
}

static jint enter_monitor(JNIEnv *env, jobject object)
{
    VM_ENTRY(env);
    if (!jni_ref(object)) {
        throw_null_pointer(self);
        return JNI_ERR;
    }
    monitor_enter_jni(self, jni_ref(object));
    return JNI_OK;
}

static jint exit_monitor(JNIEnv *env, jobject object)
{
    VM_ENTRY(env);
    bool left = jni_ref(object) ? monitor_exit_jni(self, jni_ref(object)) : throw_null_pointer(self);
    return left ? JNI_OK : JNI_ERR;
}

static jobject new_direct_buffer(JNIEnv *env, void *address, jlong capacity)
{
    VM_ENTRY_TO_JAVA(env);
    struct klass *klass = JDK_CLASS(self, "java/nio/DirectByteBuffer");
    if (!klass)
        return NULL;
    return jni_result(self,
                      call_new(self, klass, "(JI)V", ARGUMENTS({.bits = (uintptr_t)address}, {.i = (jint)capacity})));
}

/* No buffer is direct until the interface is loaded. */
static bool is_direct_buffer(jobject buffer)
{
    const struct klass *direct = class_find_loaded(boot_loader, SYMBOL("sun/nio/ch/DirectBuffer"));
    return direct && jni_ref(buffer) && class_is_subtype(object_class(jni_ref(buffer)), direct);
}

static void *get_buffer_address(JNIEnv *env, jobject buffer)
{
    VM_ENTRY(env);
    if (!is_direct_buffer(buffer))
        return NULL;
    return FIELD(void *, jni_ref(buffer), JDK_OFFSET(object_class(jni_ref(buffer)), "address"));
}

static jlong get_buffer_capacity(JNIEnv *env, jobject buffer)
{
    VM_ENTRY(env);
    if (!is_direct_buffer(buffer))
        return -1;
    return FIELD(jint, jni_ref(buffer), JDK_OFFSET(object_class(jni_ref(buffer)), "capacity"));
}

void jni_install_objects(jni_table *table)
{
    table->AllocObject = allocate_object;
    table->GetObjectClass = get_object_class;
    table->IsInstanceOf = is_instance_of;
    table->Throw = throw_object;
    table->ThrowNew = throw_with_message;
    table->ExceptionCheck = exception_check;
    table->ExceptionOccurred = exception_occurred;
    table->ExceptionClear = exception_clear;
    table->ExceptionDescribe = exception_describe;
    table->FatalError = fatal_error;
    table->MonitorEnter = enter_monitor;
    table->MonitorExit = exit_monitor;
    table->NewDirectByteBuffer = new_direct_buffer;
    table->GetDirectBufferAddress = get_buffer_address;
    table->GetDirectBufferCapacity = get_buffer_capacity;
}
