/* Creates the VM as an embedding program does, and prints what each call gave. */
#include <jni.h>
#include <stdio.h>

static void on_exit_hook(jint status) { dprintf(1, "exit hook %d\n", status); }

static jint on_print(FILE *file, const char *format, va_list arguments)
{
    return file == stderr ? vdprintf(1, format, arguments) : -1;
}

static jint create(JNIEnv **env, jint version, char *option, jboolean ignore_unknown)
{
    JavaVM *vm;
    JavaVMOption options[] = {{option, NULL}, {"exit", on_exit_hook}, {"vfprintf", on_print}};
    return JNI_CreateJavaVM(&vm, (void **)env, &(JavaVMInitArgs){version, 3, options, ignore_unknown});
}

static jsize created_count(void)
{
    JavaVM *vm;
    jsize count = -1;
    JNI_GetCreatedJavaVMs(&vm, 1, &count);
    return count;
}

int main(void)
{
    JNIEnv *env;
    dprintf(1, "old version %d\n", create(&env, JNI_VERSION_1_1, "-Xint", JNI_FALSE));
    dprintf(1, "unknown option %d\n", create(&env, JNI_VERSION_10, "-Xnosuch", JNI_FALSE));
    dprintf(1, "VMs %d\n", created_count());
    dprintf(1, "ignored option %d\n", create(&env, JNI_VERSION_10, "-Xnosuch", JNI_TRUE));
    dprintf(1, "VMs %d\n", created_count());
    dprintf(1, "second VM %d\n", create(&(JNIEnv *){NULL}, JNI_VERSION_10, "-Xint", JNI_FALSE));
    jclass system = (*env)->FindClass(env, "java/lang/System");
    (*env)->CallStaticVoidMethod(env, system, (*env)->GetStaticMethodID(env, system, "exit", "(I)V"), 42);
    return 0;
}
