/* A program that embeds the VM and has signal handlers of its own. Its arguments are when it sets them ("before" or
 * "after" creating the VM, or "once" for a handler that does not cure the fault), and the class path option. */
#include <jni.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define EXPECT(condition) ((condition) ? (void)0 : (fprintf(stderr, "not so: %s\n", #condition), exit(1)))

enum { PAGE_BYTES = 4096 };

static int file;
static volatile char *page;
static volatile sig_atomic_t faults, broken_pipes;

static void grow_file(__attribute__((unused)) int number, siginfo_t *info, __attribute__((unused)) void *context)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    if (info->si_addr != page || !sigismember(&blocked, SIGBUS) || !sigismember(&blocked, SIGUSR1) ||
        ftruncate(file, PAGE_BYTES))
        _exit(3);
    faults++;
}

static void do_nothing(__attribute__((unused)) int number) {}

static void count_broken_pipe(__attribute__((unused)) int number) { broken_pipes++; }

static void set_handlers(void)
{
    struct sigaction action = {.sa_sigaction = grow_file, .sa_flags = SA_SIGINFO};
    sigaddset(&action.sa_mask, SIGUSR1);
    sigaction(SIGBUS, &action, NULL);
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = count_broken_pipe}, NULL);
}

int main(int count, char **words)
{
    EXPECT(count == 3);
    if (!strcmp(words[1], "before"))
        set_handlers();
    if (!strcmp(words[1], "once"))
        sigaction(SIGBUS, &(struct sigaction){.sa_handler = do_nothing, .sa_flags = SA_RESETHAND}, NULL);
    JavaVMOption options[] = {{words[2], NULL}, {"-XX:-CreateCoredumpOnCrash", NULL}};
    JavaVM *vm = NULL;
    JNIEnv *env = NULL;
    EXPECT(JNI_CreateJavaVM(&vm, (void **)&env, &(JavaVMInitArgs){JNI_VERSION_10, 2, options, JNI_FALSE}) == JNI_OK);
    if (!strcmp(words[1], "after"))
        set_handlers();

    jclass test = (*env)->FindClass(env, "intrinsics/TruncatedMappingTest");
    (*env)->CallStaticVoidMethod(env, test, (*env)->GetStaticMethodID(env, test, "main", "([Ljava/lang/String;)V"),
                                 NULL);
    EXPECT(!(*env)->ExceptionCheck(env) && faults == 0);

    file = fileno(tmpfile());
    page = mmap(NULL, PAGE_BYTES, PROT_READ, MAP_SHARED, file, 0);
    EXPECT(*page == 0 && faults == 1);

    int ends[2];
    EXPECT(pipe(ends) == 0 && close(ends[0]) == 0 && write(ends[1], "x", 1) < 0 && broken_pipes == 1);
    return 0;
}
