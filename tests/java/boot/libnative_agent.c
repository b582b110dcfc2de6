/* An agent that says when it is called, and fails if its arguments are "fail". With "hook" it sees each class. */
#include <jvmti.h>
#include <stdio.h>
#include <string.h>

static void on_class_file(__attribute__((unused)) jvmtiEnv *tools, JNIEnv *env,
                          __attribute__((unused)) jclass redefined, __attribute__((unused)) jobject loader,
                          const char *name, ...)
{
    (*env)->DeleteLocalRef(env, (*env)->NewStringUTF(env, name));
    for (int i = 0; i < 4; i++)
        (*env)->NewStringUTF(env, name);
    dprintf(1, "saw %s\n", name);
}

static jint announce(const char *event, JavaVM *vm, const char *arguments)
{
    jvmtiEnv *tools;
    jvmtiPhase phase;
    if ((*vm)->GetEnv(vm, (void **)&tools, JVMTI_VERSION_1_1) != JNI_OK || (*tools)->GetPhase(tools, &phase))
        return JNI_ERR;
    jvmtiEventCallbacks callbacks = {.ClassFileLoadHook = (jvmtiEventClassFileLoadHook)(void *)on_class_file};
    if (arguments && strcmp(arguments, "hook") == 0 &&
        ((*tools)->SetEventCallbacks(tools, &callbacks, sizeof callbacks) ||
         (*tools)->SetEventNotificationMode(tools, JVMTI_ENABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, NULL)))
        return JNI_ERR;
    dprintf(1, "%s %s %s\n", event, arguments ? arguments : "(none)", phase == JVMTI_PHASE_LIVE ? "live" : "not live");
    return arguments && strcmp(arguments, "fail") == 0 ? 7 : JNI_OK;
}

JNIEXPORT jint Agent_OnLoad(JavaVM *vm, char *options, __attribute__((unused)) void *reserved)
{
    return announce("load", vm, options);
}

JNIEXPORT jint Agent_OnAttach(JavaVM *vm, char *options, __attribute__((unused)) void *reserved)
{
    return announce("attach", vm, options);
}

JNIEXPORT void Agent_OnUnload(__attribute__((unused)) JavaVM *vm) { dprintf(1, "unload\n"); }
