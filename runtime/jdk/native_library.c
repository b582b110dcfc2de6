/* The JVM_* calls that load libraries, and the locks that those use. */
#include "runtime/base/os.h"
#include "runtime/base/text.h"
#include "runtime/jdk/vm_entry.h"
#include "runtime/link/jdk_image.h"
#include "runtime/link/throw.h"

#include <dlfcn.h>
#include <stdlib.h>

JNIEXPORT void *JVM_LoadLibrary(const char *path, jboolean throw_on_failure)
{
    if (text_equals(basename(path), "libjimage.so"))
        jdk_image_open();
    void *library = os_open_library(path);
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
