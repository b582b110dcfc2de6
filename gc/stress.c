/* Nearly all points are a few that Java code reaches over and over, while a missing handle is on some path through the
 * VM that runs once. So besides every Nth point, each path collects the first times that it is taken. A path is known
 * by the innermost frame on the C stack, and by how far the stack has grown since. */
#include "gc/stress.h"

#include "runtime/base/flags.h"
#include "runtime/model/frame.h"

enum { FULL_INTERVAL = 32, FRAMES_SEARCHED = 64, PATH_BITS = 18 };

static uint32_t count_path(const struct thread *self)
{
    static uint32_t times_taken[1 << PATH_BITS];
    const struct frame *frame = self->top_frame;
    for (int searched = 0; frame && (frame->site & FRAME_KIND_MASK) == FRAME_INTERPRETED; searched++)
        frame = searched < FRAMES_SEARCHED ? frame->caller : NULL;
    uint64_t path = frame ? (uint64_t)frame->site << 32 ^ ((uintptr_t)frame - (uintptr_t)&frame) : 0;
    return __atomic_add_fetch(&times_taken[path * 0x9E3779B97F4A7C15U >> (64 - PATH_BITS)], 1, __ATOMIC_RELAXED);
}

bool stress_is_due(const struct thread *self, enum heap_collector *collector)
{
    static uint64_t points;
    uint64_t point = __atomic_add_fetch(&points, 1, __ATOMIC_RELAXED), interval = (uint64_t)flags.StressGC;
    uint32_t times = count_path(self);
    *collector = times == 2 || point % (interval * FULL_INTERVAL) == 0 ? COLLECTOR_FULL : COLLECTOR_YOUNG;
    return point % interval == 0 || times <= 4 || (times & (times - 1)) == 0;
}
