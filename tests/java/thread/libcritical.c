#include <jni.h>
#include <sched.h>

/* Sets the array's element to 1, and stays in a critical region until another thread has changed it. */
JNIEXPORT void Java_thread_SuspendTest_holdUpCollection(JNIEnv *env, __attribute__((unused)) jclass owner,
                                                        jintArray array)
{
    jint *flag = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
    __atomic_store_n(flag, 1, __ATOMIC_SEQ_CST);
    while (__atomic_load_n(flag, __ATOMIC_SEQ_CST) == 1)
        sched_yield();
    (*env)->ReleasePrimitiveArrayCritical(env, array, flag, 0);
}
