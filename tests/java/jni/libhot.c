/* The native half of HotCallTest. */
#include <jni.h>
#include <stdint.h>

#define NATIVE(type, name, ...)                                                     \
    JNIEXPORT type Java_jni_HotCallTest_##name(__attribute__((unused)) JNIEnv *env, \
                                               __attribute__((unused)) jobject subject, ##__VA_ARGS__)
#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)

/* Both kinds of argument overflow onto the stack. */
NATIVE(jdouble, crowded, jbyte a, jfloat b, jchar c, jdouble d, jshort e, jfloat f, jlong g, jdouble h, jboolean i,
       jfloat j, jintArray k, jdouble l, jobject m, jfloat n, jdouble o, jfloat p, jdouble q)
{
    double values[] = {a, b, c, d, e, f, (double)g, h, i, j, JNI(GetArrayLength, k), l, !m, n, o, p, q}, sum = 0;
    for (size_t index = 0; index < sizeof values / sizeof *values; index++)
        sum = sum * 2 + values[index];
    return sum;
}

/* These leave bits above the declared result, as a C compiler may. */
NATIVE(jlong, narrowBoolean, jlong bits) { return bits; }
NATIVE(jlong, narrowByte, jlong bits) { return bits; }
NATIVE(jlong, narrowChar, jlong bits) { return bits; }
NATIVE(jlong, narrowShort, jlong bits) { return bits; }
NATIVE(jlong, narrowInt, jlong bits) { return bits; }

NATIVE(jfloat, half, jfloat value) { return value / 2; }
NATIVE(jobject, ownClass) { return subject; }

NATIVE(jobject, runThenGive, jobject action, jobject result)
{
    JNI(CallVoidMethod, action, JNI(GetMethodID, JNI(GetObjectClass, action), "run", "()V"));
    return JNI(ExceptionCheck) ? (jobject)1 : result;
}

/* Where its first local reference goes, having made a mess of the others. */
NATIVE(jlong, firstLocal, jobject argument)
{
    jobject first = JNI(NewLocalRef, argument);
    JNI(DeleteLocalRef, argument);
    JNI(PushLocalFrame, 1);
    JNI(NewLocalRef, subject);
    return (intptr_t)first;
}

NATIVE(void, runLocked, jobject action, jboolean unlocks)
{
    if (unlocks)
        JNI(MonitorExit, subject);
    JNI(DeleteLocalRef, subject);
    Java_jni_HotCallTest_runThenGive(env, NULL, action, NULL);
}

NATIVE(jint, version) { return 1; }
static jint second_version(void) { return 2; }

NATIVE(void, rebind) { JNI(RegisterNatives, subject, (&(JNINativeMethod){"version", "()I", second_version}), 1); }
NATIVE(void, unbind) { JNI(UnregisterNatives, subject); }
