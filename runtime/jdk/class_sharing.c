/* HotSpot's class-data sharing, which the class library asks about: there is never an archive to read or write. */
#include "runtime/jdk/vm_entry.h"
#include "runtime/link/throw.h"

JNIEXPORT jboolean JVM_IsCDSDumpingEnabled(UNUSED JNIEnv *env) { return JNI_FALSE; }
JNIEXPORT jboolean JVM_IsSharingEnabled(UNUSED JNIEnv *env) { return JNI_FALSE; }
JNIEXPORT jboolean JVM_IsDumpingClassList(UNUSED JNIEnv *env) { return JNI_FALSE; }
JNIEXPORT jlong JVM_GetRandomSeedForDumping(void) { return 0; }
JNIEXPORT void JVM_InitializeFromArchive(UNUSED JNIEnv *env, UNUSED jclass mirror) {}

/* The class library makes the other calls only after one of the answers above was yes, or when asked to dump. */
static void refuse(JNIEnv *env)
{
    VM_ENTRY(env);
    throw_new(self, EXC_UNSUPPORTED_OPERATION, "Dewar does not support class data sharing archives");
}

JNIEXPORT void JVM_DefineArchivedModules(JNIEnv *env, ...) { refuse(env); }
JNIEXPORT void JVM_LogLambdaFormInvoker(JNIEnv *env, ...) { refuse(env); }
JNIEXPORT void JVM_DumpClassListToFile(JNIEnv *env, ...) { refuse(env); }
JNIEXPORT void JVM_DumpDynamicArchive(JNIEnv *env, ...) { refuse(env); }
JNIEXPORT void JVM_RegisterLambdaProxyClassForArchiving(JNIEnv *env, ...) { refuse(env); }

JNIEXPORT jclass JVM_LookupLambdaProxyClassFromArchive(UNUSED JNIEnv *env, ...) { return NULL; }
