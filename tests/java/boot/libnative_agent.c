/* An agent that says when it is called, and fails if its arguments are "fail". */
#include <jvmti.h>
#include <stdio.h>
#include <string.h>

static jint announce(const char *event, JavaVM *vm, const char *arguments)
{
    jvmtiEnv *tools;
    jvmtiPhase phase;
    if ((*vm)->GetEnv(vm, (void **)&tools, JVMTI_VERSION_1_1) != JNI_OK || (*tools)->GetPhase(tools, &phase))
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
