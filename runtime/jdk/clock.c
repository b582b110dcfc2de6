/* The clocks of System and java.time. */
#include "runtime/jdk/intrinsic.h"

#include <jni.h>
#include <time.h>

enum { NANOS_PER_SECOND = 1000000000, NANOS_PER_MILLI = 1000000, MILLIS_PER_SECOND = 1000 };

static struct timespec wall_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now;
}

static int64_t wall_clock_millis(void)
{
    struct timespec now = wall_clock();
    return now.tv_sec * MILLIS_PER_SECOND + now.tv_nsec / NANOS_PER_MILLI;
}

INTRINSIC(int64_t, system_currentTimeMillis) { return wall_clock_millis(); }
INTRINSIC(int64_t, system_nanoTime) { return monotonic_nanos(); }

JNIEXPORT jlong JVM_CurrentTimeMillis(UNUSED JNIEnv *env, UNUSED jclass ignored) { return wall_clock_millis(); }
JNIEXPORT jlong JVM_NanoTime(UNUSED JNIEnv *env, UNUSED jclass ignored) { return monotonic_nanos(); }

/* -1 tells the caller to pick an offset nearer to now. */
JNIEXPORT jlong JVM_GetNanoTimeAdjustment(UNUSED JNIEnv *env, UNUSED jclass ignored, jlong offset_seconds)
{
    const int64_t farthest_seconds = INT64_C(1) << 32;
    struct timespec now = wall_clock();
    int64_t seconds = now.tv_sec - offset_seconds;
    if (seconds >= farthest_seconds || seconds <= -farthest_seconds)
        return -1;
    return seconds * NANOS_PER_SECOND + now.tv_nsec;
}
