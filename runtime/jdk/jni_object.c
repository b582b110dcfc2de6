/* What JNI does with any object, and with direct buffers. */
#include "runtime/jdk/jdk_object.h"
#include "runtime/jdk/jni_functions.h"
#include "runtime/jdk/reflect.h"
#include "runtime/link/call.h"
#include "runtime/thread/monitor.h"

static jobject allocate_object(JNIEnv *env, jclass mirror)
{
    VM_ENTRY_TO_JAVA(env);
    return jni_result(self, reflect_allocate(self, jni_class(mirror)));
}

static jclass get_object_class(JNIEnv *env, jobject object)
{
    VM_ENTRY(env);
    return jni_result(self, object_class(jni_ref(object))->mirror);
}

static jboolean is_instance_of(JNIEnv *env, jobject object, jclass mirror)
{
    VM_ENTRY(env);
    return !jni_ref(object) || class_is_assignable(object_class(jni_ref(object)), jni_class(mirror));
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
    table->MonitorEnter = enter_monitor;
    table->MonitorExit = exit_monitor;
    table->NewDirectByteBuffer = new_direct_buffer;
    table->GetDirectBufferAddress = get_buffer_address;
    table->GetDirectBufferCapacity = get_buffer_capacity;
}
