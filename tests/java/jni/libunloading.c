/* A library that SpecificationTest loads in a class loader that it then lets go. */
#include <jni.h>

JNIEXPORT void JNI_OnUnload(JavaVM *vm, __attribute__((unused)) void *reserved)
{
    JNIEnv *env = NULL;
    (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8);
    jclass test = (*env)->FindClass(env, "jni/SpecificationTest");
    if (!test)
        (*env)->FatalError(env, "FindClass did not use the system class loader");
    (*env)->SetStaticBooleanField(env, test, (*env)->GetStaticFieldID(env, test, "unloaded", "Z"), JNI_TRUE);
}
