/* The native half of Misuse: one mistake a call, by name. */
#include <jni.h>
#include <string.h>

#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)
#define ON(name) if (strcmp(mistake, name) == 0)

static void misuse_state(JNIEnv *env, jobject subject, const char *mistake, jintArray numbers)
{
    jmethodID hash_code = JNI(GetMethodID, JNI(GetObjectClass, subject), "hashCode", "()I");
    ON("pending")
    {
        JNI(ThrowNew, JNI(FindClass, "java/lang/Error"), "pending");
        JNI(GetArrayLength, numbers);
        JNI(ExceptionClear);
    }
    ON("unasked")
    {
        JNI(CallIntMethod, subject, hash_code);
        JNI(GetArrayLength, numbers);
    }
    ON("critical")
    {
        void *elements = JNI(GetPrimitiveArrayCritical, numbers, NULL);
        JNI(GetArrayLength, numbers);
        JNI(ReleasePrimitiveArrayCritical, numbers, elements, 0);
    }
    ON("none")
    {
        JNI(CallIntMethod, subject, hash_code);
        JNI(ExceptionCheck);
        JNI(ReleaseIntArrayElements, numbers, JNI(GetIntArrayElements, numbers, NULL), 0);
        JNI(CallIntMethod, subject, hash_code);
    }
}

static void misuse_arguments(JNIEnv *env, jobject subject, const char *mistake, jintArray numbers)
{
    jclass type = JNI(GetObjectClass, subject);
    jfieldID count = JNI(GetFieldID, type, "count", "I");
    ON("deleted")
    {
        JNI(DeleteLocalRef, type);
        JNI(GetSuperclass, type);
    }
    ON("not-global") JNI(DeleteGlobalRef, subject);
    ON("not-class") JNI(GetSuperclass, subject);
    ON("not-string") JNI(GetStringLength, subject);
    ON("element-type") JNI(GetByteArrayElements, numbers, NULL);
    ON("field-type") JNI(GetLongField, subject, count);
    ON("not-static") JNI(GetStaticIntField, type, count);
    ON("receiver") JNI(CallVoidMethod, numbers, JNI(GetMethodID, type, "<init>", "()V"));
    ON("overrun")
    {
        jint *elements = JNI(GetIntArrayElements, numbers, NULL);
        elements[JNI(GetArrayLength, numbers)] = 0;
        JNI(ReleaseIntArrayElements, numbers, elements, 0);
    }
}

JNIEXPORT void Java_jni_Misuse_commit(JNIEnv *env, jobject subject, jstring name, jintArray numbers)
{
    const char *mistake = JNI(GetStringUTFChars, name, NULL);
    misuse_arguments(env, subject, mistake, numbers);
    misuse_state(env, subject, mistake, numbers);
    JNI(ReleaseStringUTFChars, name, mistake);
}
