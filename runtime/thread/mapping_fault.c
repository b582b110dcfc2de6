#include "runtime/thread/mapping_fault.h"

#include "runtime/link/throw.h"
#include "runtime/model/safepoint.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

/* A long copy faults on page after page, so only the latest few stay replaced. */
enum { MOST_REPLACED = 8 };

static struct replaced_page {
    void *address;
    void *original; /* a second view of the file's page; MAP_FAILED for a private mapping, which keeps the zeros */
} replaced[MOST_REPLACED];
static unsigned next_replaced;
/* Its holder touches no mapped file, so the handler cannot interrupt it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void restore_locked(struct replaced_page *page)
{
    if (page->address && page->original != MAP_FAILED)
        mremap(page->original, PAGE_BYTES, PAGE_BYTES, MREMAP_MAYMOVE | MREMAP_FIXED, page->address);
    page->address = NULL;
}

static bool replace_locked(void *address)
{
    for (unsigned i = 0; i < MOST_REPLACED; i++)
        if (replaced[i].address == address)
            return true;
    struct replaced_page *page = &replaced[next_replaced++ % MOST_REPLACED];
    restore_locked(page);
    *page = (struct replaced_page){address, mremap(address, 0, PAGE_BYTES, MREMAP_MAYMOVE)};
    return mmap(address, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == address;
}

void mapping_fault_unblock(void)
{
    sigset_t fault;
    sigemptyset(&fault);
    sigaddset(&fault, SIGBUS);
    pthread_sigmask(SIG_UNBLOCK, &fault, NULL);
}

bool mapping_fault_absorb(const siginfo_t *info)
{
    struct thread *self = current_thread;
    uintptr_t address = (uintptr_t)info->si_addr;
    if (info->si_code != BUS_ADRERR || !self || self->state != THREAD_RUNNING || address < HEAP_END)
        return false;
    int interrupted_errno = errno;
    pthread_mutex_lock(&lock);
    bool absorbed = replace_locked((void *)(address - address % PAGE_BYTES));
    pthread_mutex_unlock(&lock);
    thread_request_attention(self, ATTENTION_MAPPING_FAULT);
    errno = interrupted_errno;
    return absorbed;
}

bool mapping_fault_throw(struct thread *self)
{
    thread_clear_attention(self, ATTENTION_MAPPING_FAULT);
    pthread_mutex_lock(&lock);
    for (unsigned i = 0; i < MOST_REPLACED; i++)
        restore_locked(&replaced[i]);
    pthread_mutex_unlock(&lock);
    return throw_new(self, EXC_INTERNAL, "a fault occurred in an unsafe memory access operation");
}
