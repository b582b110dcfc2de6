/* JNI's exceptions. */
#include "runtime/jdk/jni_functions.h"
#include "runtime/link/call.h"
#include "runtime/link/java_string.h"
#include "runtime/thread/attention.h"

#include <stdio.h>
#include <stdlib.h>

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

void jni_install_exceptions(jni_table *table)
{
    table->Throw = throw_object;
    table->ThrowNew = throw_with_message;
    table->ExceptionCheck = exception_check;
    table->ExceptionOccurred = exception_occurred;
    table->ExceptionClear = exception_clear;
    table->ExceptionDescribe = exception_describe;
    table->FatalError = fatal_error;
}
