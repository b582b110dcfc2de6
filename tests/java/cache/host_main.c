/* Runs cache.Work in a VM with the given options, and destroys the VM. Then says whether this process has a child, and
 * whether another process has one of its pipes open. */
#include <errno.h>
#include <jni.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* As on a busy machine. */
static void start_late(void) { usleep(300 * 1000); }

int main(int count, char **arguments)
{
    int ends[2];
    if (pipe(ends) || pthread_atfork(NULL, NULL, start_late))
        return 1;
    JavaVMOption options[count];
    for (int i = 1; i < count; i++)
        options[i - 1] = (JavaVMOption){arguments[i], NULL};
    JavaVM *vm;
    JNIEnv *env;
    if (JNI_CreateJavaVM(&vm, (void **)&env, &(JavaVMInitArgs){JNI_VERSION_10, count - 1, options, JNI_FALSE}))
        return 1;
    jclass work = (*env)->FindClass(env, "cache/Work");
    (*env)->CallStaticVoidMethod(env, work, (*env)->GetStaticMethodID(env, work, "main", "([Ljava/lang/String;)V"),
                                 NULL);
    if ((*vm)->DestroyJavaVM(vm))
        return 1;
    puts(waitpid(-1, NULL, WNOHANG | __WALL) < 0 && errno == ECHILD ? "no children" : "a child");
    close(ends[1]);
    puts(poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, 0) == 1 ? "the pipe is closed" : "the pipe is held");
    return 0;
}
