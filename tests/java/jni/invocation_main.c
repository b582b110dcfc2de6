/* Uses the invocation API as an embedding program does. Its argument is the class path option. */
#include <jni.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition) ((condition) ? (void)0 : (fprintf(stderr, "not so: %s\n", #condition), exit(1)))

static JavaVM *vm;

static void call(JNIEnv *env, const char *name)
{
    jclass embedded = (*env)->FindClass(env, "jni/Embedded");
    EXPECT(embedded);
    (*env)->CallStaticVoidMethod(env, embedded, (*env)->GetStaticMethodID(env, embedded, name, "()V"));
}

static void *visit(void *unused)
{
    JNIEnv *env = NULL, *again = NULL;
    EXPECT((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_10) == JNI_EDETACHED);
    JavaVMAttachArgs arguments = {JNI_VERSION_10, "visitor", NULL};
    EXPECT((*vm)->AttachCurrentThread(vm, (void **)&env, &arguments) == JNI_OK);
    EXPECT((*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&again, NULL) == JNI_OK && again == env);
    EXPECT((*vm)->GetEnv(vm, (void **)&again, 0x7F0000) == JNI_EVERSION);
    call(env, "report");
    call(env, "recurse");
    jthrowable overflow = (*env)->ExceptionOccurred(env);
    (*env)->ExceptionClear(env);
    EXPECT(overflow && (*env)->IsInstanceOf(env, overflow, (*env)->FindClass(env, "java/lang/StackOverflowError")));
    call(env, "fail");
    EXPECT((*vm)->DetachCurrentThread(vm) == JNI_OK);

    EXPECT((*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&env, NULL) == JNI_OK);
    call(env, "report");
    EXPECT((*vm)->DetachCurrentThread(vm) == JNI_OK);
    return unused;
}

int main(int count, char **words)
{
    EXPECT(count == 2);
    JavaVMOption option = {words[1], NULL};
    JavaVMInitArgs arguments = {JNI_VERSION_10, 1, &option, JNI_FALSE};
    JNIEnv *env = NULL;
    EXPECT(JNI_CreateJavaVM(&vm, (void **)&env, &arguments) == JNI_OK);
    JavaVM *found = NULL;
    jsize created = 0;
    EXPECT(JNI_GetCreatedJavaVMs(&found, 1, &created) == JNI_OK && created == 1 && found == vm);
    call(env, "report");

    pthread_attr_t small_stack;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, (size_t)256 << 10);
    pthread_t visitor;
    EXPECT(pthread_create(&visitor, &small_stack, visit, NULL) == 0 && pthread_join(visitor, NULL) == 0);

    call(env, "outliveMain");
    EXPECT((*vm)->DetachCurrentThread(vm) == JNI_OK);
    EXPECT((*vm)->DestroyJavaVM(vm) == JNI_OK);
    EXPECT((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_10) == JNI_EDETACHED);
    EXPECT((*vm)->AttachCurrentThread(vm, (void **)&env, NULL) != JNI_OK);
    puts("destroyed");
    return 0;
}
