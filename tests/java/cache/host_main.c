/* Runs cache.Work in a VM with the given options, destroys the VM, and says whether this process has a child. */
#include <errno.h>
#include <jni.h>
#include <stdio.h>
#include <sys/wait.h>

int main(int count, char **arguments)
{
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
    return 0;
}
