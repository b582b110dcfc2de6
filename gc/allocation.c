#include "gc/allocation.h"

#include "gc/spaces.h"
#include "gc/statistics.h"
#include "runtime/base/flags.h"

enum {
    LEAST_TLAB_BYTES = 2 << 10,
    MOST_TLAB_BYTES = 512 << 10,
    REFILLS_PER_COLLECTION = 50,
    TLAB_GROWTH_FRACTION = 16, /* of what the thread has allocated since the last collection */
    TLAB_EDEN_FRACTION = 16,
    WASTE_PER_MISS_BYTES = 32,
};

static uint64_t exited_threads_bytes;

bool allocation_is_young(struct allocation allocation)
{
    return !allocation.old && allocation.size_bytes <= space_capacity_bytes(&spaces.eden) / 2;
}

char *allocate_shared(struct allocation allocation)
{
    size_t size_bytes = allocation.size_bytes;
    if (allocation_is_young(allocation))
        return space_claim(&spaces.eden, spaces.eden.end, size_bytes, &size_bytes);
    return space_claim(&spaces.old, spaces.old.end, size_bytes, &size_bytes);
}

static void retire(struct tlab *tlab)
{
    tlab->taken_bytes -= tlab_free_bytes(tlab);
    tlab->top = tlab->end = NULL;
    tlab->misses = 0;
}

static size_t next_buffer_bytes(const struct tlab *tlab)
{
    size_t size_bytes = tlab->refill_bytes ? tlab->refill_bytes : flags.TLABSize;
    size_bytes = MAX(size_bytes, (tlab->taken_bytes - tlab->taken_at_collection) / TLAB_GROWTH_FRACTION);
    size_bytes = MIN(MAX(size_bytes, LEAST_TLAB_BYTES), MAX(MOST_TLAB_BYTES, flags.TLABSize));
    return align_up(MIN(size_bytes, space_capacity_bytes(&spaces.eden) / TLAB_EDEN_FRACTION), OBJECT_ALIGNMENT);
}

char *tlab_allocate_slowly(struct tlab *tlab, size_t size_bytes)
{
    struct allocation allocation = {.size_bytes = size_bytes};
    size_t buffer_bytes = next_buffer_bytes(tlab);
    /* Each miss raises the limit, so a thread that only makes large objects does get a new buffer in the end. */
    size_t waste_limit =
        buffer_bytes / (size_t)flags.TLABRefillWasteFraction + (size_t)tlab->misses * WASTE_PER_MISS_BYTES;
    if (!flags.UseTLAB || !allocation_is_young(allocation) || tlab_free_bytes(tlab) > waste_limit) {
        char *memory = allocate_shared(allocation);
        tlab->taken_bytes += memory ? size_bytes : 0;
        tlab->misses++;
        return memory;
    }
    retire(tlab);
    buffer_bytes += size_bytes;
    char *memory = space_claim(&spaces.eden, spaces.eden.end, size_bytes, &buffer_bytes);
    if (!memory)
        return NULL;
    tlab->taken_bytes += buffer_bytes;
    tlab->top = memory + size_bytes;
    tlab->end = memory + buffer_bytes;
    return memory;
}

void tlab_retire_for_collection(struct tlab *tlab)
{
    retire(tlab);
    size_t share_bytes = (tlab->taken_bytes - tlab->taken_at_collection) / REFILLS_PER_COLLECTION;
    tlab->refill_bytes = (uint32_t)MIN((tlab->refill_bytes + share_bytes) / 2, MOST_TLAB_BYTES);
    tlab->taken_at_collection = tlab->taken_bytes;
}

static ref_t initialize(char *memory, const struct klass *klass, size_t zeroed_bytes)
{
    memset(memory, 0, zeroed_bytes);
    ((union object_header *)memory)->klass = low_from(klass);
    return ref_from(memory);
}

static NOINLINE ref_t allocate_slowly(struct thread *self, const struct klass *klass, struct allocation allocation)
{
    heap_stress_point(self);
    size_t size_bytes = allocation.size_bytes;
    char *memory = allocation.old ? NULL : tlab_allocate_slowly(&self->tlab, size_bytes);
    if (!memory) {
        memory = allocate_by_collecting(self, allocation);
        if (!memory)
            return 0;
        self->tlab.taken_bytes += size_bytes;
    }
    if (ref_is_young(ref_from(memory)))
        return initialize(memory, klass, size_bytes);
    old_record(memory, size_bytes);
    /* Memory that was never used is zero, and a large array costs only the pages that the program touches. */
    uintptr_t touched_end = MAX(spaces.old.touched_end, (uintptr_t)memory);
    return initialize(memory, klass, MIN(size_bytes, touched_end - (uintptr_t)memory));
}

ref_t heap_allocate(struct thread *self, struct klass *klass, size_t size_bytes)
{
    bool pretenured = flags.PretenureSizeThreshold && size_bytes >= flags.PretenureSizeThreshold;
    char *memory = pretenured ? NULL : tlab_try_alloc(&self->tlab, size_bytes);
    if (likely(memory))
        return initialize(memory, klass, size_bytes);
    return allocate_slowly(self, klass, (struct allocation){size_bytes, pretenured});
}

ref_t tlab_try_new_matrix(struct tlab *tlab, const struct klass *klass, int32_t row_count, int32_t row_length)
{
    const struct klass *row_class = klass->element;
    size_t size_bytes, own_bytes = array_size_bytes(klass->element_shift, row_count);
    if (flags.PretenureSizeThreshold ||
        __builtin_mul_overflow(array_size_bytes(row_class->element_shift, row_length), row_count, &size_bytes) ||
        __builtin_add_overflow(size_bytes, own_bytes, &size_bytes) || size_bytes > tlab_free_bytes(tlab))
        return 0;
    memset(tlab->top, 0, size_bytes);
    ref_t matrix = tlab_try_new_array(tlab, klass, klass->element_shift, row_count);
    for (int32_t row = 0; row < row_count; row++)
        ARRAY_DATA(ref_t, matrix)[row] = tlab_try_new_array(tlab, row_class, row_class->element_shift, row_length);
    return matrix;
}

ref_t heap_allocate_old(struct thread *self, struct klass *klass, size_t size_bytes)
{
    return allocate_slowly(self, klass, (struct allocation){size_bytes, true});
}

void heap_thread_exit(struct thread *self)
{
    /* A thread that lived briefly often has the last buffer in Eden. */
    if (self->tlab.top)
        AO_compare_and_swap_release(&spaces.eden.top, (AO_t)self->tlab.end, (AO_t)self->tlab.top);
    retire(&self->tlab);
    __atomic_add_fetch(&exited_threads_bytes, self->tlab.taken_bytes, __ATOMIC_RELAXED);
    self->tlab = (struct tlab){0};
}

uint64_t heap_thread_allocated_bytes(const struct thread *thread)
{
    /* A reader that races with a refill may see the ends of different buffers. */
    uint64_t taken_bytes = load_relaxed(&thread->tlab.taken_bytes);
    size_t rest_bytes = (uintptr_t)load_relaxed(&thread->tlab.end) - (uintptr_t)load_relaxed(&thread->tlab.top);
    return rest_bytes <= MIN(taken_bytes, MAX(MOST_TLAB_BYTES, flags.TLABSize)) ? taken_bytes - rest_bytes
                                                                                : taken_bytes;
}

uint64_t heap_exited_threads_allocated_bytes(void) { return load_relaxed(&exited_threads_bytes); }
