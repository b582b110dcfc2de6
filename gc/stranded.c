#include "gc/stranded.h"

#include "gc/spaces.h"

#include <pthread.h>
#include <sys/mman.h>

enum { WORD_BITS = 64 };

/* A bit for each word of the young generation, set where a stranded object starts. NULL while there is none. */
static uint64_t *starts;
static pthread_mutex_t starts_lock = PTHREAD_MUTEX_INITIALIZER;

static size_t starts_bytes(void) { return (spaces.young_end - spaces.young_start) / WORD_BITS * sizeof *starts; }

static uint64_t *starts_word(ref_t object) { return &starts[(object - spaces.young_start) / WORD_BITS]; }

bool strand(ref_t object, union object_header header)
{
    union object_header stranded = {.klass = header.klass | STRANDED_BIT, .state = header.state};
    if (!compare_and_swap(&object_header(object)->word, header.word, stranded.word))
        return false;
    if (!load_acquire(&starts)) {
        pthread_mutex_lock(&starts_lock);
        if (!starts)
            store_release(&starts, table_map(starts_bytes()));
        pthread_mutex_unlock(&starts_lock);
    }
    __atomic_fetch_or(starts_word(object), (uint64_t)1 << object % WORD_BITS, __ATOMIC_RELAXED);
    return true;
}

static void restore_in(const struct space *space)
{
    for (ref_t first = ref_from((void *)space->start); first < ref_from((void *)space->top); first += WORD_BITS)
        for (uint64_t bits = *starts_word(first); bits; bits &= bits - 1)
            object_header(first + (ref_t)__builtin_ctzll(bits))->klass ^= STRANDED_BIT;
}

bool stranded_restore_all(void)
{
    if (!starts)
        return false;
    restore_in(&spaces.survivor);
    restore_in(&spaces.eden);
    munmap(starts, starts_bytes());
    starts = NULL;
    return true;
}
