/* runtime/jdk/java_vm.h: the JavaVM of the invocation API, and the start of JNI. */
#pragma once

#include "runtime/jdk/vm_entry.h"

extern JavaVM java_vm;

/* Installed by higher rooms. */
struct java_vm_hooks {
    /* DestroyJavaVM's work, after it has attached the caller and waited for the other non-daemon threads: shutdown
     * hooks and the VM's end. It is called THREAD_RUNNING; self is not used afterwards. */
    void (*destroy)(struct thread *self);
    /* GetEnv for a version that is not JNI's, from a thread in native code. May be NULL. */
    jint (*get_tool_env)(void **env, jint version);
};
extern struct java_vm_hooks java_vm_hooks;

/* Installs the JNI table and STUB_NATIVE. After entry_stubs_init(), before the first thread_attach(). libjava is loaded
 * from os_java_home() when a native method first needs it. */
void jni_init(void);

bool jni_version_is_supported(jint version);
