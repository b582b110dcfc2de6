/* A handler only counts its signal; the dispatcher thread runs the Java code. */
#include "runtime/jdk/signals.h"

#include "runtime/base/flags.h"
#include "runtime/jdk/jdk_object.h"
#include "runtime/link/call.h"
#include "runtime/link/throw.h"
#include "runtime/thread/event.h"
#include "runtime/thread/lifecycle.h"

#include <signal.h>
#include <stdlib.h>

/* How jdk.internal.misc.Signal names a handler that is written in Java, and a refusal. */
#define JAVA_HANDLER ((sighandler_t)2)
#define REFUSED SIG_ERR

static uint32_t pending[NSIG];
static uint32_t arrival; /* an event */
static void (*quit_action)(struct thread *self);

static void count_signal(int number)
{
    int saved_errno = errno;
    __atomic_fetch_add(&pending[number], 1, __ATOMIC_SEQ_CST);
    event_signal(&arrival);
    errno = saved_errno;
}

/* Not SIG_IGN, which child processes would inherit. */
static void drop_signal(UNUSED int number) {}

static sighandler_t install(int number, sighandler_t handler)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART}, old;
    sigfillset(&action.sa_mask);
    return sigaction(number, &action, &old) == 0 ? old.sa_handler : REFUSED;
}

static bool is_shutdown_signal(int number) { return number == SIGHUP || number == SIGINT || number == SIGTERM; }

static sighandler_t current_handler(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 ? action.sa_handler : SIG_DFL;
}

/* As under nohup, which Java must not undo. */
static bool is_ignored(int number) { return current_handler(number) == SIG_IGN; }

/* Any handler lets the system call fail, so a program that embeds the VM keeps its own. */
static void disarm(int number)
{
    if (current_handler(number) == SIG_DFL || is_ignored(number))
        install(number, drop_signal);
}

void signals_init(void)
{
    disarm(SIGPIPE);
    disarm(SIGXFSZ);
    if (flags.ReduceSignalUsage)
        return;
    install(SIGQUIT, count_signal);
    sigset_t wanted;
    sigemptyset(&wanted);
    for (int number = 1; number <= SIGTERM; number++)
        if (number == SIGQUIT || is_shutdown_signal(number))
            sigaddset(&wanted, number);
    pthread_sigmask(SIG_UNBLOCK, &wanted, NULL);
}

static void dispatch(struct thread *self, int number)
{
    if (number == SIGQUIT) {
        if (quit_action)
            quit_action(self);
    } else {
        struct klass *klass = JDK_CLASS(self, "jdk/internal/misc/Signal");
        if (klass)
            call_static(self, klass, "dispatch", "(I)V", ARGUMENTS({.i = number}));
    }
    if (self->exception) {
        AUTO_FREE char *name = class_external_name(object_class(exception_take(self)));
        warning("Exception %s occurred dispatching signal %d to handler", name, number);
    }
}

static void run_dispatcher(struct thread *self, UNUSED void *argument)
{
    for (;;) {
        event_await(self, &arrival, NO_DEADLINE);
        for (int number = 1; number < NSIG; number++)
            for (uint32_t count = __atomic_exchange_n(&pending[number], 0, __ATOMIC_SEQ_CST); count > 0; count--)
                dispatch(self, number);
    }
}

bool signals_start(struct thread *self, void (*on_quit)(struct thread *self))
{
    quit_action = on_quit;
    return thread_start_service(self, "Signal Dispatcher", run_dispatcher, NULL);
}

JNIEXPORT jint JVM_FindSignal(const char *name)
{
    static const struct {
        const char *name;
        int number;
    } aliases[] = {{"IO", SIGIO}, {"CLD", SIGCLD}};

    for (int number = 1; number < NSIG; number++)
        if (sigabbrev_np(number) && strcmp(name, sigabbrev_np(number)) == 0)
            return number;
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (strcmp(name, aliases[i].name) == 0)
            return aliases[i].number;
    return -1;
}

JNIEXPORT sighandler_t JVM_RegisterSignal(jint number, sighandler_t handler)
{
    if (number == SIGFPE || number == SIGILL || number == SIGSEGV || number == SIGQUIT)
        return REFUSED;
    if (is_shutdown_signal(number) && flags.ReduceSignalUsage)
        return REFUSED;
    if (is_shutdown_signal(number) && is_ignored(number))
        return SIG_IGN;
    sighandler_t old = install(number, handler == JAVA_HANDLER ? count_signal : handler);
    return old == count_signal ? JAVA_HANDLER : old;
}

JNIEXPORT jboolean JVM_RaiseSignal(jint number)
{
    if (flags.ReduceSignalUsage ? is_shutdown_signal(number) || number == SIGQUIT
                                : is_shutdown_signal(number) && is_ignored(number))
        return JNI_FALSE;
    raise(number);
    return JNI_TRUE;
}
