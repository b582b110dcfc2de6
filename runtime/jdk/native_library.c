#include "runtime/jdk/native_library.h"

#include "runtime/base/os.h"
#include "runtime/jdk/vm_entry.h"
#include "runtime/link/throw.h"

#include <dlfcn.h>
#include <stdlib.h>

void *jdk_library_open(const char *name)
{
    AUTO_FREE char *path = checked_format("%s/lib/lib%s.so", os_java_home(), name);
    void *library = dlopen(path, RTLD_LAZY);
    if (!library)
        fatal("unable to load native library: %s", dlerror());
    return library;
}

void *jdk_library_function(const char *name, const char *function)
{
    void *address = dlsym(jdk_library_open(name), function);
    if (!address)
        fatal("the JDK's lib%s.so has no %s", name, function);
    return address;
}

JNIEXPORT void *JVM_LoadLibrary(const char *path, jboolean throw_on_failure)
{
    void *library = dlopen(path, RTLD_LAZY);
    if (!library && throw_on_failure) {
        VM_ENTRY(jni_env(current_thread));
        throw_new(self, EXC_UNSATISFIED_LINK, "%s: %s", path, dlerror());
    }
    return library;
}

JNIEXPORT void JVM_UnloadLibrary(void *library) { dlclose(library); }

JNIEXPORT void *JVM_FindLibraryEntry(void *library, const char *name) { return dlsym(library, name); }

/* Raw monitors are used only from native code, which a safepoint does not wait for. */
JNIEXPORT void *JVM_RawMonitorCreate(void)
{
    pthread_mutex_t *mutex = checked_calloc(1, sizeof(pthread_mutex_t));
    pthread_mutex_init(mutex, NULL);
    return mutex;
}

JNIEXPORT void JVM_RawMonitorDestroy(void *monitor)
{
    pthread_mutex_destroy(monitor);
    free(monitor);
}

JNIEXPORT jint JVM_RawMonitorEnter(void *monitor) { return pthread_mutex_lock(monitor); }

JNIEXPORT void JVM_RawMonitorExit(void *monitor) { pthread_mutex_unlock(monitor); }
