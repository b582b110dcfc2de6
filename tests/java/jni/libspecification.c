/* The native half of SpecificationTest. */
#include <jni.h>
#include <sched.h>
#include <xmmintrin.h>

#define NATIVE(type, name, ...) \
    JNIEXPORT type Java_jni_SpecificationTest_##name(JNIEnv *env, __attribute__((unused)) jclass test, ##__VA_ARGS__)
#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)

NATIVE(jclass, define, jstring name, jobject loader, jbyteArray array, jint length)
{
    char text[64];
    if (name)
        JNI(GetStringUTFRegion, name, 0, JNI(GetStringLength, name), text);
    jbyte *bytes = array ? JNI(GetByteArrayElements, array, NULL) : NULL;
    jclass defined = JNI(DefineClass, name ? text : NULL, loader, bytes, length);
    if (array)
        JNI(ReleaseByteArrayElements, array, bytes, JNI_ABORT);
    return defined;
}

NATIVE(jobject, allocate, jclass type) { return JNI(AllocObject, type); }

static jweak watched;

NATIVE(void, watch, jobject object)
{
    JNI(DeleteWeakGlobalRef, watched);
    watched = JNI(NewWeakGlobalRef, object);
}

NATIVE(jboolean, watchedIsGone) { return JNI(IsSameObject, watched, NULL); }

NATIVE(jthrowable, spinUntilThrown, jboolean only_checks)
{
    JNI(SetStaticBooleanField, test, JNI(GetStaticFieldID, test, "spinning", "Z"), JNI_TRUE);
    while (only_checks ? !JNI(ExceptionCheck) : !JNI(ExceptionOccurred))
        sched_yield();
    jthrowable exception = JNI(ExceptionOccurred);
    JNI(ExceptionClear);
    return exception;
}

NATIVE(void, throwWhileFlushing, jclass type)
{
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    JNI(ThrowNew, type, NULL);
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_OFF);
}
