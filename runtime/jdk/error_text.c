/* The reason in a FileSystemException. libnio's function of this name ignores its argument and describes errno, which
 * a collection or the compiler may have changed in the Java code that has run since the failure. */
#include "runtime/jdk/vm_entry.h"

#include <string.h>

JNIEXPORT jbyteArray Java_sun_nio_fs_UnixNativeDispatcher_strerror(JNIEnv *env, UNUSED jclass dispatcher, jint error)
{
    const char *text = strerror(error);
    jsize length = (jsize)strlen(text);
    jbyteArray bytes = (*env)->NewByteArray(env, length);
    if (bytes)
        (*env)->SetByteArrayRegion(env, bytes, 0, length, (const jbyte *)text);
    return bytes;
}
