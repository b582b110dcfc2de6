#include <jni.h>
#include <sys/platform/x86.h>

/* Whether the processor takes the upper halves of the AVX registers to be in use. False if it cannot say. */
JNIEXPORT jboolean JNICALL Java_jni_CleanVectorsTest_upperHalvesInUse(JNIEnv *env, jclass test)
{
    (void)env, (void)test;
    enum { AVX_STATE = 1 << 2 };
    if (!CPU_FEATURE_ACTIVE(XGETBV_ECX_1) || !CPU_FEATURE_ACTIVE(AVX))
        return JNI_FALSE;
    unsigned now, when_clean;
    __asm__ volatile("xgetbv" : "=a"(now) : "c"(1) : "rdx");
    __asm__ volatile("vzeroupper; xgetbv" : "=a"(when_clean) : "c"(1) : "rdx");
    return (now & ~when_clean & AVX_STATE) != 0;
}
