/* The native half of JniTest. */
#include <jni.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <xmmintrin.h>

#define NATIVE(type, name, ...)                                                 \
    JNIEXPORT type Java_jni_JniTest_##name(__attribute__((unused)) JNIEnv *env, \
                                           __attribute__((unused)) jobject subject, ##__VA_ARGS__)
#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)
#define EXPECT(condition) ((condition) ? (void)0 : JNI(FatalError, #condition))

static jclass test_class;

/* FindClass here must use the loader of the class that is loading the library. */
JNIEXPORT jint JNI_OnLoad(JavaVM *vm, __attribute__((unused)) void *reserved)
{
    JNIEnv *env = NULL;
    (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8);
    test_class = JNI(NewGlobalRef, JNI(FindClass, "jni/JniTest"));
    return JNI_VERSION_1_8;
}

NATIVE(jdouble, mixed, jbyte b, jfloat f, jchar c, jdouble d, jshort s, jlong j, jboolean z, jintArray array)
{
    return b + (double)f + c + d + s + (double)j + z + JNI(GetArrayLength, array);
}

NATIVE(jdouble, crowded, jint a, jdouble b, jlong c, jfloat d, jint e, jdouble f, jint g, jfloat h, jint i, jdouble j,
       jint k, jdouble l, jint m, jdouble n, jint o, jfloat p, jintArray q, jfloat r)
{
    double values[] = {a, b, (double)c, d, e, f, g, h, i, j, k, l, m, n, o, p, JNI(GetArrayLength, q), r}, sum = 0;
    for (size_t index = 0; index < sizeof values / sizeof *values; index++)
        sum = sum * 2 + values[index];
    return sum;
}

/* These leave bits above the declared result, as a C compiler may. */
NATIVE(jint, narrowByte, jint bits) { return bits; }
NATIVE(jint, narrowChar, jint bits) { return bits; }
NATIVE(jint, narrowBoolean, jint bits) { return bits; }

NATIVE(jint, overloaded__I, jint value) { return value + 1; }
NATIVE(jint, overloaded___3Ljava_lang_String_2, jobjectArray values) { return JNI(GetArrayLength, values); }
NATIVE(jint, under_1scored_00024_000e9) { return 3; }

static jint answer(void) { return 42; }

NATIVE(void, register, jstring name)
{
    const char *text = JNI(GetStringUTFChars, name, NULL);
    JNI(RegisterNatives, subject, (&(JNINativeMethod){(char *)text, "()I", answer}), 1);
    JNI(ReleaseStringUTFChars, name, text);
}

NATIVE(void, unregister) { JNI(UnregisterNatives, subject); }

NATIVE(jboolean, holdsItself)
{
    jclass thread = JNI(FindClass, "java/lang/Thread");
    jmethodID holds_lock = JNI(GetStaticMethodID, thread, "holdsLock", "(Ljava/lang/Object;)Z");
    jboolean held = JNI(CallStaticBooleanMethod, thread, holds_lock, subject);
    return held;
}

NATIVE(jobjectArray, callEveryWay)
{
    jmethodID id = JNI(GetMethodID, test_class, "describe", "(ZBCSIJFDLjava/lang/Object;)Ljava/lang/String;");
    jstring text = JNI(NewStringUTF, "text");
    jvalue values[] = {{.z = 1},        {.b = -2},   {.c = 65535}, {.s = -4},  {.i = 5},
                       {.j = 1L << 40}, {.f = 1.5F}, {.d = 2.25},  {.l = text}};
    jobjectArray results =
        JNI(NewObjectArray, 3, JNI(GetObjectClass, text), JNI(CallObjectMethodA, subject, id, values));
    JNI(SetObjectArrayElement, results, 1, JNI(CallNonvirtualObjectMethodA, subject, test_class, id, values));
    JNI(SetObjectArrayElement, results, 2,
        JNI(CallNonvirtualObjectMethod, subject, test_class, id, 1, -2, 65535, -4, 5, 1L << 40, 1.5F, 2.25, text));
    EXPECT(JNI(CallStaticFloatMethod, test_class, JNI(GetStaticMethodID, test_class, "half", "(F)F"), 3.0F) == 1.5F);
    return results;
}

NATIVE(void, touchFields)
{
    jclass child = JNI(GetObjectClass, subject);
    EXPECT(JNI(IsSameObject, JNI(GetSuperclass, child), test_class) && JNI(IsAssignableFrom, child, test_class));
    JNI(SetBooleanField, subject, JNI(GetFieldID, child, "flag", "Z"), JNI_TRUE);
    JNI(SetDoubleField, subject, JNI(GetFieldID, child, "ratio", "D"), 0.75);
    JNI(SetObjectField, subject, JNI(GetFieldID, child, "next", "Ljava/lang/Object;"), subject);
    jfieldID total = JNI(GetStaticFieldID, child, "total", "J");
    JNI(SetStaticLongField, child, total, JNI(GetStaticLongField, child, total) + 1);
}

NATIVE(jobject, make, jclass type, jboolean construct)
{
    return construct ? JNI(NewObject, type, JNI(GetMethodID, type, "<init>", "(I)V"), 10) : JNI(AllocObject, type);
}

NATIVE(void, lookUp, jchar kind, jstring name, jstring descriptor)
{
    char name_text[64], descriptor_text[64];
    JNI(GetStringUTFRegion, name, 0, JNI(GetStringLength, name), name_text);
    JNI(GetStringUTFRegion, descriptor, 0, JNI(GetStringLength, descriptor), descriptor_text);
    if (kind == 'M')
        JNI(GetMethodID, subject, name_text, descriptor_text);
    else if (kind == 'F')
        JNI(GetFieldID, subject, name_text, descriptor_text);
    else
        JNI(FindClass, name_text);
}

NATIVE(jintArray, editArray, jintArray array)
{
    jint *elements = JNI(GetIntArrayElements, array, NULL), tail[2];
    elements[0] = 10;
    JNI(ReleaseIntArrayElements, array, elements, JNI_COMMIT);
    elements[1] = 20;
    JNI(ReleaseIntArrayElements, array, elements, JNI_ABORT);
    JNI(GetIntArrayRegion, array, 1, 2, tail);
    jintArray result = JNI(NewIntArray, 2);
    JNI(SetIntArrayRegion, result, 0, 2, tail);
    return result;
}

NATIVE(void, region, jintArray array, jint start, jint count)
{
    jint buffer[4];
    JNI(GetIntArrayRegion, array, start, count, buffer);
}

NATIVE(void, store, jobjectArray array, jint index, jobject value) { JNI(SetObjectArrayElement, array, index, value); }

NATIVE(jlong, sumCritically, jbyteArray array)
{
    jsize length = JNI(GetArrayLength, array);
    jbyte *outer = JNI(GetPrimitiveArrayCritical, array, NULL);
    jlong sum = 0;
    for (jsize i = 0; i < length; i++)
        sum += outer[i];
    jbyte *inner = JNI(GetPrimitiveArrayCritical, array, NULL);
    EXPECT(inner == outer);
    JNI(ReleasePrimitiveArrayCritical, array, inner, 0);
    JNI(ReleasePrimitiveArrayCritical, array, outer, 0);
    return sum;
}

NATIVE(jobjectArray, copyString, jstring text)
{
    const char *utf8 = JNI(GetStringUTFChars, text, NULL);
    EXPECT(utf8[JNI(GetStringUTFLength, text)] == 0);
    jobjectArray copies = JNI(NewObjectArray, 2, JNI(GetObjectClass, text), JNI(NewStringUTF, utf8));
    JNI(ReleaseStringUTFChars, text, utf8);
    jsize length = JNI(GetStringLength, text);
    const jchar *units = JNI(GetStringChars, text, NULL);
    JNI(SetObjectArrayElement, copies, 1, JNI(NewString, units, length));
    const jchar *critical = JNI(GetStringCritical, text, NULL);
    bool same = !memcmp(critical, units, length * sizeof *units);
    JNI(ReleaseStringCritical, text, critical);
    EXPECT(same);
    JNI(ReleaseStringChars, text, units);
    return copies;
}

NATIVE(void, checkReferences)
{
    EXPECT(JNI(PushLocalFrame, 4) == JNI_OK);
    jobject doomed = JNI(NewIntArray, 1), held = JNI(NewIntArray, 2);
    jweak weak_doomed = JNI(NewWeakGlobalRef, doomed), weak_held = JNI(NewWeakGlobalRef, held);
    jobject global = JNI(NewGlobalRef, held);
    jobject survivor = JNI(PopLocalFrame, JNI(NewIntArray, 3));
    EXPECT(JNI(GetObjectRefType, survivor) == JNILocalRefType);
    EXPECT(JNI(GetObjectRefType, global) == JNIGlobalRefType);
    EXPECT(JNI(GetObjectRefType, weak_held) == JNIWeakGlobalRefType);
    EXPECT(JNI(GetObjectRefType, NULL) == JNIInvalidRefType);

    jmethodID collect = JNI(GetStaticMethodID, subject, "collect", "()V");
    JNI(PushLocalFrame, 0);
    JNI(CallStaticVoidMethod, subject, collect);
    JNI(PopLocalFrame, NULL);
    EXPECT(JNI(IsSameObject, weak_doomed, NULL) && !JNI(NewLocalRef, weak_doomed));
    EXPECT(JNI(IsSameObject, weak_held, global) && JNI(GetArrayLength, survivor) == 3);
    JNI(DeleteGlobalRef, global);
    JNI(CallStaticVoidMethod, subject, collect);
    EXPECT(JNI(IsSameObject, weak_held, NULL));
    JNI(DeleteWeakGlobalRef, weak_held);
    JNI(DeleteWeakGlobalRef, weak_doomed);
    JNI(DeleteGlobalRef, NULL);
    EXPECT(JNI(EnsureLocalCapacity, -1) != JNI_OK);
}

/* Deletes each reference only after making the next. Gives how many times the reference was a new one. */
NATIVE(jint, walk, jobject first, jint steps)
{
    jfieldID next_id = JNI(GetFieldID, subject, "next", "Ljava/lang/Object;");
    jobject at = JNI(NewLocalRef, first);
    uintptr_t highest = 0;
    jint fresh = 0;
    for (jint i = 0; i < steps; i++) {
        jobject next = JNI(GetObjectField, at, next_id);
        JNI(DeleteLocalRef, at);
        at = next;
        if ((uintptr_t)at > highest) {
            highest = (uintptr_t)at;
            fresh++;
        }
    }
    EXPECT(JNI(IsSameObject, at, first));
    return fresh;
}

NATIVE(void, fail, jclass type, jstring message)
{
    const char *text = message ? JNI(GetStringUTFChars, message, NULL) : NULL;
    JNI(ThrowNew, type, text);
    if (message)
        JNI(ReleaseStringUTFChars, message, text);
    jthrowable exception = JNI(ExceptionOccurred);
    JNI(ExceptionClear);
    EXPECT(!JNI(ExceptionCheck) && JNI(IsInstanceOf, exception, type));
    JNI(Throw, exception);
}

/* As audio code does, and any program that is linked with -ffast-math. */
NATIVE(jfloat, halveWhileFlushing, jfloat value)
{
    jmethodID half = JNI(GetStaticMethodID, test_class, "half", "(F)F");
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    jfloat result = JNI(CallStaticFloatMethod, test_class, half, value);
    EXPECT(_MM_GET_FLUSH_ZERO_MODE() == _MM_FLUSH_ZERO_ON);
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_OFF);
    return result;
}

NATIVE(jstring, emptyString, jint length) { return JNI(NewString, NULL, length); }

/* As libraries do that clean up after they have thrown. */
NATIVE(void, failThenCall, jobject list, jclass uninitialized)
{
    JNI(ThrowNew, JNI(FindClass, "java/lang/Error"), "first");
    jmethodID add = JNI(GetMethodID, JNI(FindClass, "java/util/List"), "add", "(Ljava/lang/Object;)Z");
    jfieldID word = JNI(GetStaticFieldID, uninitialized, "word", "Ljava/lang/String;");
    EXPECT(JNI(CallBooleanMethod, list, add, JNI(GetStaticObjectField, uninitialized, word)));
}

NATIVE(jint, monitor, jobject lock, jboolean enter) { return enter ? JNI(MonitorEnter, lock) : JNI(MonitorExit, lock); }

NATIVE(jobject, wrapMemory)
{
    static char memory[] = "JNI";
    jobject buffer = JNI(NewDirectByteBuffer, memory, 3);
    EXPECT(JNI(GetDirectBufferAddress, buffer) == memory);
    return buffer;
}

NATIVE(jlong, capacity, jobject buffer) { return JNI(GetDirectBufferCapacity, buffer); }

NATIVE(jobject, reflectBack, jobject member, jboolean field)
{
    return field ? JNI(ToReflectedField, subject, JNI(FromReflectedField, member), JNI_TRUE)
                 : JNI(ToReflectedMethod, subject, JNI(FromReflectedMethod, member), JNI_TRUE);
}
