/* GMP has no way to report a failed allocation, so ours jumps out of it. The allocation functions belong to the whole
 * process, and a JNI library may use GMP too: its calls go to the functions that were there before. */
#include "runtime/jdk/intrinsics/gmp_memory.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <sys/param.h>

struct allocation {
    struct allocation *older;
    max_align_t bytes[];
};

static __thread struct allocation *newest __attribute__((tls_model("initial-exec")));
static __thread jmp_buf *escape __attribute__((tls_model("initial-exec"))); /* NULL outside gmp_try() */

static void *(*other_allocate)(size_t size_bytes);
static void *(*other_reallocate)(void *bytes, size_t old_size_bytes, size_t size_bytes);
static void (*other_free)(void *bytes, size_t size_bytes);

static void *allocate(size_t size_bytes)
{
    if (!escape)
        return other_allocate(size_bytes);
    struct allocation *allocation = malloc(sizeof *allocation + size_bytes);
    if (!allocation)
        longjmp(*escape, 1);
    allocation->older = newest;
    newest = allocation;
    return allocation->bytes;
}

static void free_at(struct allocation **link)
{
    struct allocation *allocation = *link;
    *link = allocation->older;
    free(allocation);
}

static void release(void *bytes, size_t size_bytes)
{
    struct allocation **link = &newest;
    while (*link && (*link)->bytes != bytes)
        link = &(*link)->older;
    if (*link)
        free_at(link);
    else
        other_free(bytes, size_bytes);
}

static void *reallocate(void *bytes, size_t old_size_bytes, size_t size_bytes)
{
    if (!escape)
        return other_reallocate(bytes, old_size_bytes, size_bytes);
    void *moved = memcpy(allocate(size_bytes), bytes, MIN(old_size_bytes, size_bytes));
    release(bytes, old_size_bytes);
    return moved;
}

static void install(void)
{
    GMP(mp_get_memory_functions)(&other_allocate, &other_reallocate, &other_free);
    GMP(mp_set_memory_functions)(allocate, reallocate, release);
}

bool gmp_try(gmp_operation *operation, void *result, const void *first, const void *second, const void *third)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
    struct allocation *const earlier = newest;
    jmp_buf failure;
    if (setjmp(failure)) {
        escape = NULL;
        while (newest != earlier)
            free_at(&newest);
        return false;
    }
    escape = &failure;
    operation(result, first, second, third);
    escape = NULL;
    return true;
}
