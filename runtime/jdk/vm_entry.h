/* runtime/jdk/vm_entry.h: the way from native code into the VM, for JNI functions, JVM_* and our own natives.
 * Our own natives are exported under their JNI names and found like any library's. */
#pragma once

#include "runtime/model/handle.h"
#include "runtime/model/safepoint.h"
#include "runtime/model/well_known.h"

#include <jni.h>

static inline struct thread *vm_enter(JNIEnv *env)
{
    thread_leave_safe((struct thread *)env);
    return (struct thread *)env;
}

static inline void vm_leave(struct thread **self) { thread_enter_safe(*self); }

/* Declares self, and is THREAD_RUNNING until the enclosing block ends. */
#define VM_ENTRY(env) struct thread *self __attribute__((cleanup(vm_leave), unused)) = vm_enter(env)

static inline JNIEnv *jni_env(struct thread *self) { return (JNIEnv *)self; }
static inline ref_t jni_ref(jobject object) { return handle_get((handle_t)object); }
static inline struct klass *jni_class(jclass mirror) { return mirror_class(jni_ref(mirror)); }

/* A local reference; NULL for null. */
static inline jobject jni_local(struct thread *self, ref_t object)
{
    return object ? (jobject)handle_new(self, object) : NULL;
}
static inline jclass jni_mirror(struct thread *self, const struct klass *klass)
{
    return klass ? jni_local(self, klass->mirror) : NULL;
}

/* A jmethodID is a struct method, and a jfieldID a struct field. The slot of a reflected member is its index in its
 * class's fields, or for class_method_at(). */
