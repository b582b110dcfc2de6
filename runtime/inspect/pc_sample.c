#include "runtime/inspect/pc_sample.h"

#include "runtime/model/safepoint.h"

#include <signal.h>
#include <unistd.h>

/* The JDK has no use for this signal, and by default it is ignored. */
enum { SAMPLE_SIGNAL = SIGURG, MOST_ANSWERS = 256 };

/* A handler that comes late may add to the next round's, which does no harm. */
static struct answer {
    const struct thread *thread;
    const void *pc;
} answers[MOST_ANSWERS];
static unsigned answer_count;

static void answer(UNUSED int number, UNUSED siginfo_t *info, void *context)
{
    unsigned index = __atomic_fetch_add(&answer_count, 1, __ATOMIC_RELAXED);
    if (index < MOST_ANSWERS)
        answers[index] =
            (struct answer){current_thread, (const void *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP]};
}

/* A program that handles the signal itself keeps it, and is sampled at its polls alone. */
static bool owns_signal(void)
{
    struct sigaction present, ours = {.sa_sigaction = answer, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(SAMPLE_SIGNAL, NULL, &present);
    return present.sa_sigaction == answer || (present.sa_handler == SIG_DFL && !sigaction(SAMPLE_SIGNAL, &ours, NULL));
}

void pc_sample_and_stop_world(struct thread *self)
{
    store_relaxed(&answer_count, 0);
    if (owns_signal()) {
        threads_lock(self);
        for (const struct thread *thread = threads_first(); thread; thread = thread->next)
            if (thread != self && thread->object && load_relaxed(&thread->state) == THREAD_RUNNING)
                tgkill(getpid(), thread->os_id, SAMPLE_SIGNAL);
        threads_unlock();
    }
    world_stop(self);
}

const void *pc_sampled(const struct thread *thread)
{
    for (unsigned i = 0; i < load_relaxed(&answer_count) && i < MOST_ANSWERS; i++)
        if (answers[i].thread == thread)
            return answers[i].pc;
    return NULL;
}
