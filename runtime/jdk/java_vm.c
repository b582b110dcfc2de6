#include "runtime/jdk/java_vm.h"

#include "runtime/base/flags.h"
#include "runtime/jdk/jni_functions.h"
#include "runtime/jdk/native_binding.h"
#include "runtime/model/entry.h"
#include "runtime/thread/lifecycle.h"

enum { TOOL_INTERFACE_MASK = 0x70000000 };

struct java_vm_hooks java_vm_hooks;

static bool destroyed;

bool jni_version_is_supported(jint version)
{
    switch (version) {
    case JNI_VERSION_1_1:
    case JNI_VERSION_1_2:
    case JNI_VERSION_1_4:
    case JNI_VERSION_1_6:
    case JNI_VERSION_1_8:
    case JNI_VERSION_9:
    case JNI_VERSION_10: return true;
    default: return false;
    }
}

JNIEXPORT jboolean JVM_IsSupportedJNIVersion(jint version) { return jni_version_is_supported(version); }

static jint attach(void **env, const JavaVMAttachArgs *arguments, bool daemon)
{
    *env = NULL;
    if (load_acquire(&destroyed))
        return JNI_ERR;
    if (!current_thread) {
        struct thread *self = thread_attach();
        if (!self)
            return JNI_ENOMEM;
        bool described = arguments && jni_version_is_supported(arguments->version);
        if (!thread_create_object(self, described ? arguments->name : NULL,
                                  described ? (handle_t)arguments->group : NULL, daemon)) {
            self->exception = 0;
            thread_detach(self);
            return JNI_ERR;
        }
        thread_enter_safe(self);
    }
    *env = jni_env(current_thread);
    return JNI_OK;
}

static jint attach_thread(UNUSED JavaVM *vm, void **env, void *arguments) { return attach(env, arguments, false); }

static jint attach_daemon(UNUSED JavaVM *vm, void **env, void *arguments) { return attach(env, arguments, true); }

static jint detach_thread(UNUSED JavaVM *vm)
{
    struct thread *self = current_thread;
    if (load_acquire(&destroyed) || (self && self->top_frame))
        return JNI_ERR;
    if (self) {
        thread_leave_safe(self);
        thread_detach(self);
    }
    return JNI_OK;
}

static jint destroy_vm(UNUSED JavaVM *vm)
{
    void *env = NULL;
    jint status = attach(&env, &(JavaVMAttachArgs){.version = JNI_VERSION_10, .name = "DestroyJavaVM"}, false);
    if (status != JNI_OK)
        return status;
    struct thread *self = vm_enter(env);
    self->exception = 0;
    threads_await_non_daemons(self);
    java_vm_hooks.destroy(self);
    current_thread = NULL;
    store_release(&destroyed, true);
    return JNI_OK;
}

static jint get_env(UNUSED JavaVM *vm, void **env, jint version)
{
    *env = NULL;
    if ((version & TOOL_INTERFACE_MASK) && java_vm_hooks.get_tool_env)
        return java_vm_hooks.get_tool_env(env, version);
    if (!current_thread)
        return JNI_EDETACHED;
    if (!jni_version_is_supported(version))
        return JNI_EVERSION;
    *env = jni_env(current_thread);
    return JNI_OK;
}

JavaVM java_vm = &(const struct JNIInvokeInterface_){
    .DestroyJavaVM = destroy_vm,
    .AttachCurrentThread = attach_thread,
    .AttachCurrentThreadAsDaemon = attach_daemon,
    .DetachCurrentThread = detach_thread,
    .GetEnv = get_env,
};

static jint get_version(UNUSED JNIEnv *env) { return JNI_VERSION_10; }

static jint get_java_vm(UNUSED JNIEnv *env, JavaVM **vm)
{
    *vm = &java_vm;
    return JNI_OK;
}

void jni_init(void)
{
    static jni_table table = {.GetVersion = get_version, .GetJavaVM = get_java_vm};
    jni_install_arrays(&table);
    jni_install_calls(&table);
    jni_install_classes(&table);
    jni_install_exceptions(&table);
    jni_install_fields(&table);
    jni_install_objects(&table);
    jni_install_references(&table);
    jni_install_strings(&table);
    thread_jni_functions = flags.CheckJNICalls ? jni_checking(&table) : &table;

    native_bindings_init();
    entry_stub_bind(STUB_NATIVE, native_call);
}
