#include "runtime/model/thread.h"

#include "runtime/model/frame.h"
#include "runtime/model/handle.h"
#include "runtime/model/safepoint.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define HANDLE_AREA_BYTES (64 * MB)
/* Past the interpreter's limit, for the frames that compiled code hands over without a check. */
#define INTERP_RESERVE_BYTES (8 * MB)
#define MOST_EXTRA_STACK_BYTES (256 * MB)
/* How much of each area stays backed while it waits for another thread. */
#define WARM_BYTES (8 * KB)

enum { STACK_SCALE = 4, MOST_SPARE_AREAS = 16 };

__thread struct thread *current_thread __attribute__((tls_model("initial-exec")));

static struct thread *first_thread;

/* Ended threads: those that kept their areas, and those that did not. */
static pthread_mutex_t spares_mutex = PTHREAD_MUTEX_INITIALIZER;
static struct thread *spares_with_areas, *bare_spares;
static unsigned spare_area_count;

size_t thread_scaled_stack_bytes(size_t asked_bytes)
{
    size_t extra_bytes = MOST_EXTRA_STACK_BYTES;
    if (asked_bytes < extra_bytes / (STACK_SCALE - 1))
        extra_bytes = asked_bytes * (STACK_SCALE - 1);
    return align_up(asked_bytes + extra_bytes, PAGE_BYTES);
}

/* One lazily backed mapping holds the handles, then the interpreter's stack, then the lock stack. */
static size_t interp_area_bytes(size_t stack_bytes)
{
    return thread_scaled_stack_bytes(stack_bytes) + INTERP_RESERVE_BYTES;
}

static size_t areas_bytes(size_t stack_bytes) { return HANDLE_AREA_BYTES + 2 * interp_area_bytes(stack_bytes); }

static struct thread *take_spare(size_t stack_bytes)
{
    pthread_mutex_lock(&spares_mutex);
    struct thread **link = &spares_with_areas;
    while (*link && (*link)->stack_bytes != stack_bytes)
        link = &(*link)->next;
    if (*link)
        spare_area_count--;
    else
        link = &bare_spares;
    struct thread *spare = *link;
    if (spare)
        *link = spare->next;
    pthread_mutex_unlock(&spares_mutex);
    return spare;
}

static void keep_spare(struct thread *thread, struct thread **list)
{
    pthread_mutex_lock(&spares_mutex);
    thread->next = *list;
    *list = thread;
    pthread_mutex_unlock(&spares_mutex);
}

struct thread *thread_new(size_t stack_bytes)
{
    static uint32_t last_id;

    struct thread *thread = take_spare(stack_bytes);
    if (!thread)
        thread = checked_calloc(1, sizeof *thread);
    char *areas = (char *)thread->handle_base;
    if (!areas)
        areas = mmap(NULL, areas_bytes(stack_bytes), PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (areas == MAP_FAILED) {
        keep_spare(thread, &bare_spares);
        return NULL;
    }

    *thread = (struct thread){.state = THREAD_SAFE, .stack_bytes = stack_bytes};
    char *interp_area = areas + HANDLE_AREA_BYTES, *lock_area = interp_area + interp_area_bytes(stack_bytes);
    thread->handle_base = thread->handle_top = thread->locals.floor = (ref_t *)areas;
    thread->handle_end = (ref_t *)interp_area;
    thread->interp_base = thread->interp_top = (union value *)interp_area;
    thread->interp_limit = thread->true_interp_limit = (uintptr_t)lock_area - INTERP_RESERVE_BYTES;
    thread->lock_base = thread->lock_top = (struct lock_entry *)lock_area + 1;
    thread->lock_end = (struct lock_entry *)(areas + areas_bytes(stack_bytes));
    while (!thread->id)
        thread->id = __atomic_add_fetch(&last_id, 1, __ATOMIC_RELAXED);
    thread->hash_seed = thread->id * 0x9E3779B9U;
    if (safepoint_stress_hook)
        thread_request_attention(thread, ATTENTION_STRESS);
    return thread;
}

static void trim_area(void *start, size_t size_bytes)
{
    madvise((char *)start + WARM_BYTES, size_bytes - WARM_BYTES, MADV_DONTNEED);
}

void thread_free(struct thread *thread)
{
    free(thread->jit_scratch);
    pthread_mutex_lock(&spares_mutex);
    bool keep_areas = spare_area_count < MOST_SPARE_AREAS;
    spare_area_count += keep_areas;
    pthread_mutex_unlock(&spares_mutex);

    if (keep_areas) {
        trim_area(thread->handle_base, HANDLE_AREA_BYTES);
        trim_area(thread->interp_base, interp_area_bytes(thread->stack_bytes));
        trim_area(thread->lock_base - 1, interp_area_bytes(thread->stack_bytes));
    } else {
        munmap(thread->handle_base, areas_bytes(thread->stack_bytes));
        thread->handle_base = NULL;
    }
    keep_spare(thread, keep_areas ? &spares_with_areas : &bare_spares);
}

void threads_add_locked(struct thread *thread)
{
    thread->previous = NULL;
    thread->next = first_thread;
    if (first_thread)
        first_thread->previous = thread;
    first_thread = thread;
}

void threads_remove_locked(struct thread *thread)
{
    *(thread->previous ? &thread->previous->next : &first_thread) = thread->next;
    if (thread->next)
        thread->next->previous = thread->previous;
}

struct thread *threads_first(void) { return first_thread; }

void thread_visit_roots(struct thread *thread, struct ref_visitor *visitor)
{
    visitor->visit(visitor, &thread->object);
    visitor->visit(visitor, &thread->exception);
    visitor->visit(visitor, &thread->stop_exception);
    visitor->visit(visitor, &thread->blocking.monitor);
    for (ref_t *handle = thread->handle_base; handle < thread->handle_top; handle++)
        if (*handle >= HANDLE_MARK_LIMIT)
            visitor->visit(visitor, handle);
    for (struct lock_entry *entry = thread->lock_base; entry < thread->lock_top; entry++)
        visitor->visit(visitor, &entry->object);
    for (struct frame *frame = thread->top_frame; frame; frame = frame->caller) {
        const struct frame_operations *operations = &frame_operations[frame->site & FRAME_KIND_MASK];
        if (operations->visit_roots)
            operations->visit_roots(frame, visitor);
    }
}
