/* The clocks of System and java.time. */
#include "runtime/jdk/intrinsic.h"

#include <jni.h>

static int64_t wall_clock_millis(void) { return clock_nanos(CLOCK_REALTIME) / NANOS_PER_MILLI; }

INTRINSIC(int64_t, system_currentTimeMillis) { return wall_clock_millis(); }
INTRINSIC(int64_t, system_nanoTime) { return monotonic_nanos(); }

JNIEXPORT jlong JVM_CurrentTimeMillis(UNUSED JNIEnv *env, UNUSED jclass ignored) { return wall_clock_millis(); }
JNIEXPORT jlong JVM_NanoTime(UNUSED JNIEnv *env, UNUSED jclass ignored) { return monotonic_nanos(); }

/* -1 tells the caller to pick an offset nearer to now. */
JNIEXPORT jlong JVM_GetNanoTimeAdjustment(UNUSED JNIEnv *env, UNUSED jclass ignored, jlong offset_seconds)
{
    const int64_t farthest_seconds = INT64_C(1) << 32;
    int64_t now = clock_nanos(CLOCK_REALTIME), seconds = now / NANOS_PER_SECOND - offset_seconds;
    if (seconds >= farthest_seconds || seconds <= -farthest_seconds)
        return -1;
    return seconds * NANOS_PER_SECOND + now % NANOS_PER_SECOND;
}
