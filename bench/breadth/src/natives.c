#include <jni.h>
#include <pthread.h>

#define NATIVE(result, name, ...)                                                                                   \
    JNIEXPORT result Java_Natives_##name(__attribute__((unused)) JNIEnv *env, __attribute__((unused)) jobject self, \
                                         ##__VA_ARGS__)

NATIVE(jint, add, jint one, jint other) { return one + other; }

NATIVE(jdouble, mix, jint a, jlong b, jdouble c, jobject d, jfloat e, jint f, jbyteArray g, jint h)
{
    return a + (double)b + c + !d + e + f + !g + h;
}

NATIVE(jint, locked, jint value) { return value; }
NATIVE(jobject, same, jobject object) { return object; }

NATIVE(jint, callStatic, jint turns)
{
    jmethodID twice = (*env)->GetStaticMethodID(env, self, "twice", "(I)I");
    jint sum = 0;
    for (jint i = 0; i < turns; i++)
        sum += (*env)->CallStaticIntMethod(env, self, twice, i);
    return sum;
}

NATIVE(jint, callVirtual, jint turns)
{
    jmethodID plus = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, self), "plus", "(ILjava/lang/Object;)I");
    jint sum = 0;
    for (jint i = 0; i < turns && !(*env)->ExceptionCheck(env); i++)
        sum += (*env)->CallIntMethod(env, self, plus, i, self);
    return sum;
}

NATIVE(jint, bumpField, jint turns)
{
    jfieldID count = (*env)->GetFieldID(env, (*env)->GetObjectClass(env, self), "count", "I");
    for (jint i = 0; i < turns; i++)
        (*env)->SetIntField(env, self, count, (*env)->GetIntField(env, self, count) ^ i);
    return (*env)->GetIntField(env, self, count);
}

NATIVE(jint, construct, jint turns)
{
    jmethodID constructor = (*env)->GetMethodID(env, self, "<init>", "()V");
    for (jint i = 0; i < turns; i++)
        (*env)->DeleteLocalRef(env, (*env)->NewObject(env, self, constructor));
    return turns;
}

NATIVE(jint, lookUp)
{
    return (*env)->GetMethodID(env, (*env)->FindClass(env, "java/lang/String"), "repeat", "(I)Ljava/lang/String;") != 0;
}

NATIVE(jint, holdGlobals, jobject object, jint turns)
{
    jobject held[turns];
    for (jint i = 0; i < turns; i++)
        held[i] = (*env)->NewGlobalRef(env, object);
    for (jint i = 0; i < turns; i++)
        (*env)->DeleteGlobalRef(env, held[i]);
    return turns;
}

NATIVE(jint, readRegion, jbyteArray array)
{
    jbyte bytes[16];
    (*env)->GetByteArrayRegion(env, array, 0, sizeof bytes, bytes);
    return bytes[0] + (*env)->GetArrayLength(env, array);
}

NATIVE(jint, readElements, jbyteArray array)
{
    jbyte *bytes = (*env)->GetByteArrayElements(env, array, 0), first = bytes[0];
    (*env)->ReleaseByteArrayElements(env, array, bytes, 0);
    return first;
}

NATIVE(jint, readCritical, jbyteArray array)
{
    jbyte *bytes = (*env)->GetPrimitiveArrayCritical(env, array, 0), first = bytes[0];
    (*env)->ReleasePrimitiveArrayCritical(env, array, bytes, 0);
    return first;
}

NATIVE(jint, readBuffer, jobject buffer) { return *(jbyte *)(*env)->GetDirectBufferAddress(env, buffer); }

NATIVE(jstring, copyString, jstring text)
{
    const char *bytes = (*env)->GetStringUTFChars(env, text, 0);
    jstring copy = (*env)->NewStringUTF(env, bytes);
    (*env)->ReleaseStringUTFChars(env, text, bytes);
    return copy;
}

NATIVE(void, fail) { (*env)->ThrowNew(env, (*env)->FindClass(env, "java/lang/IllegalStateException"), "from C"); }

NATIVE(jint, countElements, jobjectArray array)
{
    jint count = 0;
    for (jint i = (*env)->GetArrayLength(env, array); i-- > 0;) {
        jobject element = (*env)->GetObjectArrayElement(env, array, i);
        count += element != 0;
        (*env)->DeleteLocalRef(env, element);
    }
    return count;
}

struct visits {
    JavaVM *vm;
    jclass host;
    jint turns, sum;
};

static void *visit(void *argument)
{
    struct visits *visits = argument;
    for (jint i = 0; i < visits->turns; i++) {
        JNIEnv *env;
        (*visits->vm)->AttachCurrentThread(visits->vm, (void **)&env, 0);
        visits->sum += Java_Natives_callStatic(env, visits->host, 2);
        (*visits->vm)->DetachCurrentThread(visits->vm);
    }
    return 0;
}

NATIVE(jint, attachAndCall, jint turns)
{
    struct visits visits = {.host = (*env)->NewGlobalRef(env, self), .turns = turns};
    (*env)->GetJavaVM(env, &visits.vm);
    pthread_t thread;
    pthread_create(&thread, 0, visit, &visits);
    pthread_join(thread, 0);
    (*env)->DeleteGlobalRef(env, visits.host);
    return visits.sum;
}

JNIEXPORT double weigh(int count, double weight) { return count * weight; }
JNIEXPORT int apply(int (*function)(int), int value) { return function(value); }
