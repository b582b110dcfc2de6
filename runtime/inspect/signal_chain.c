#include "runtime/inspect/signal_chain.h"

#include <dlfcn.h>
#include <pthread.h>

static struct sigaction earlier;
static struct sigaction *other = &earlier;

/* libjsig takes the signals that are set between these two calls for the VM's, and from then on only records the
 * handlers that libraries set for them. */
void signal_chain_install(const struct sigaction *own)
{
    void (*begin)(void) = dlsym(RTLD_DEFAULT, "JVM_begin_signal_setting");
    void (*end)(void) = dlsym(RTLD_DEFAULT, "JVM_end_signal_setting");
    struct sigaction *(*recorded)(int) = dlsym(RTLD_DEFAULT, "JVM_get_signal_action");
    if (begin)
        begin();
    sigaction(SIGBUS, own, &earlier);
    if (begin) {
        end();
        other = recorded(SIGBUS) ?: other;
    }
}

bool signal_chain_pass_on(siginfo_t *info, void *context)
{
    struct sigaction action = *other;
    /* A fault cannot be ignored, but a signal that was sent can. */
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN)
        return action.sa_handler == SIG_IGN && info->si_code <= 0;
    if (action.sa_flags & SA_RESETHAND)
        other->sa_handler = SIG_DFL;
    if (!(action.sa_flags & SA_NODEFER))
        sigaddset(&action.sa_mask, SIGBUS);
    /* Returning from the VM's handler restores the mask. */
    pthread_sigmask(SIG_BLOCK, &action.sa_mask, NULL);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(SIGBUS, info, context);
    else
        action.sa_handler(SIGBUS);
    return true;
}
