/* The natives of Runtime's memory methods, String.intern() and java.lang.ref. */
#include "gc/statistics.h"
#include "runtime/base/flags.h"
#include "runtime/base/os.h"
#include "runtime/jdk/vm_entry.h"
#include "runtime/link/java_string.h"

JNIEXPORT void JVM_GC(void)
{
    VM_ENTRY(jni_env(current_thread));
    if (!flags.DisableExplicitGC)
        heap_collect(self, GC_SYSTEM);
}

JNIEXPORT jlong JVM_TotalMemory(void)
{
    VM_ENTRY(jni_env(current_thread));
    return (jlong)heap_committed_bytes();
}

JNIEXPORT jlong JVM_FreeMemory(void)
{
    VM_ENTRY(jni_env(current_thread));
    struct pool_usage usage = heap_usage();
    return (jlong)(usage.committed_bytes - usage.used_bytes);
}

JNIEXPORT jlong JVM_MaxMemory(void) { return (jlong)heap_max_bytes(); }

/* Milliseconds since a collection last looked at every object. */
JNIEXPORT jlong JVM_MaxObjectInspectionAge(void)
{
    return (os_uptime_nanos() - load_relaxed(&collector_statistics[COLLECTOR_FULL].last.end_nanos)) / NANOS_PER_MILLI;
}

JNIEXPORT jstring JVM_InternString(JNIEnv *env, jstring string)
{
    VM_ENTRY(env);
    return string ? jni_local(self, string_intern(self, jni_ref(string))) : NULL;
}

JNIEXPORT jobject JVM_GetAndClearReferencePendingList(JNIEnv *env)
{
    VM_ENTRY(env);
    return jni_local(self, references_take_pending());
}

JNIEXPORT jboolean JVM_HasReferencePendingList(JNIEnv *env)
{
    VM_ENTRY(env);
    return references_are_pending();
}

JNIEXPORT void JVM_WaitForReferencePendingList(JNIEnv *env)
{
    VM_ENTRY(env);
    references_await_pending(self);
}

JNIEXPORT jboolean JVM_ReferenceRefersTo(JNIEnv *env, jobject reference, jobject object)
{
    VM_ENTRY(env);
    return field_ref(jni_ref(reference), offsets.Reference_referent) == jni_ref(object);
}

/* No collection runs beside Java code, so reading a referent never keeps it alive, whatever the strength. */
JNIEXPORT jboolean JVM_PhantomReferenceRefersTo(JNIEnv *env, jobject reference, jobject object)
{
    return JVM_ReferenceRefersTo(env, reference, object);
}

JNIEXPORT void JVM_ReferenceClear(JNIEnv *env, jobject reference)
{
    VM_ENTRY(env);
    FIELD(ref_t, jni_ref(reference), offsets.Reference_referent) = 0;
}
