/* The JVM_* functions that answer from the options and the machine, or end the VM. */
#include "runtime/base/containers.h"
#include "runtime/base/flag_table.h"
#include "runtime/base/jdk_library.h"
#include "runtime/base/os.h"
#include "runtime/base/text.h"
#include "runtime/boot/assertions.h"
#include "runtime/boot/options.h"
#include "runtime/boot/properties.h"
#include "runtime/boot/shutdown.h"
#include "runtime/jdk/vm_entry.h"

static jstring new_platform_string(JNIEnv *env, const char *text)
{
    const char *at = text;
    while ((signed char)*at > 0)
        at++;
    if (!*at)
        return (*env)->NewStringUTF(env, text);
    jstring (*decode)(JNIEnv *, const char *) = jdk_library_function("java", "JNU_NewStringPlatform");
    return decode(env, text);
}

static jobjectArray new_platform_strings(JNIEnv *env, char *const *texts, size_t count)
{
    jclass string_class;
    {
        VM_ENTRY(env);
        string_class = jni_mirror(self, classes.String);
    }
    jobjectArray array = (*env)->NewObjectArray(env, (jsize)count, string_class, NULL);
    for (size_t i = 0; array && i < count; i++) {
        jstring string = new_platform_string(env, texts[i]);
        if (!string)
            return NULL;
        (*env)->SetObjectArrayElement(env, array, (jsize)i, string);
        (*env)->DeleteLocalRef(env, string);
    }
    return array;
}

JNIEXPORT jobjectArray JVM_GetProperties(JNIEnv *env)
{
    return new_platform_strings(env, (char **)properties, 2 * arrlenu(properties));
}

JNIEXPORT jobjectArray JVM_GetVmArguments(JNIEnv *env)
{
    return new_platform_strings(env, options.arguments, arrlenu(options.arguments));
}

JNIEXPORT jobject JVM_InitAgentProperties(JNIEnv *env, jobject agent_properties)
{
    AUTO_FREE char *arguments = options_joined();
    char *texts[] = {"sun.java.command", (char *)property_get("sun.java.command") ?: "",
                     "sun.jvm.args",     arguments,
                     "sun.jvm.flags",    ""};
    jobjectArray strings = new_platform_strings(env, texts, COUNT_OF(texts));
    if (!strings)
        return NULL;
    jmethodID put = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, agent_properties), "put",
                                        "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;");
    for (jsize i = 0; i < (jsize)COUNT_OF(texts) && !(*env)->ExceptionCheck(env); i += 2)
        (*env)->CallObjectMethod(env, agent_properties, put, (*env)->GetObjectArrayElement(env, strings, i),
                                 (*env)->GetObjectArrayElement(env, strings, i + 1));
    return agent_properties;
}

JNIEXPORT jstring JVM_GetTemporaryDirectory(JNIEnv *env) { return (*env)->NewStringUTF(env, OS_TEMPORARY_DIRECTORY); }

/* Libraries ask in their inner loops, so like HotSpot this asks the kernel only every so often. */
JNIEXPORT jint JVM_ActiveProcessorCount(void)
{
    enum { FRESH_NANOS = 20 * 1000 * 1000 };
    static int64_t stale_at_nanos;
    static jint count;
    int64_t now_nanos = monotonic_nanos();
    if (now_nanos >= load_acquire(&stale_at_nanos)) {
        store_relaxed(&count, (jint)os_processor_count());
        store_release(&stale_at_nanos, now_nanos + FRESH_NANOS);
    }
    return load_relaxed(&count);
}

JNIEXPORT jboolean JVM_IsUseContainerSupport(void) { return flags.UseContainerSupport; }

JNIEXPORT jboolean JVM_DesiredAssertionStatus(JNIEnv *env, UNUSED jclass caller, jclass mirror)
{
    VM_ENTRY(env);
    const struct klass *klass = jni_class(mirror);
    return klass->pool && assertions_are_enabled(klass->name->text, !klass->loader->object);
}

/* Fills in the names and the settings of one kind of directive. */
static bool list_directives(JNIEnv *env, jobject result, bool packages, const char *names_field,
                            const char *enabled_field)
{
    AUTO_FREE char **names = checked_calloc(arrlenu(assertion_directives), sizeof *names);
    AUTO_FREE jboolean *enabled = checked_calloc(arrlenu(assertion_directives), sizeof *enabled);
    jsize count = 0;
    for (ptrdiff_t i = 0; i < arrlen(assertion_directives); i++) {
        if (assertion_directives[i].is_package == packages) {
            names[count] = assertion_directives[i].name;
            enabled[count++] = assertion_directives[i].enabled;
        }
    }
    jobjectArray name_array = new_platform_strings(env, names, count);
    jbooleanArray enabled_array = name_array ? (*env)->NewBooleanArray(env, count) : NULL;
    if (!enabled_array)
        return false;
    (*env)->SetBooleanArrayRegion(env, enabled_array, 0, count, enabled);
    jclass type = (*env)->GetObjectClass(env, result);
    (*env)->SetObjectField(env, result, (*env)->GetFieldID(env, type, names_field, "[Ljava/lang/String;"), name_array);
    (*env)->SetObjectField(env, result, (*env)->GetFieldID(env, type, enabled_field, "[Z"), enabled_array);
    return true;
}

JNIEXPORT jobject JVM_AssertionStatusDirectives(JNIEnv *env, UNUSED jclass caller)
{
    jclass type = (*env)->FindClass(env, "java/lang/AssertionStatusDirectives");
    jobject result = type ? (*env)->AllocObject(env, type) : NULL;
    if (!result || !list_directives(env, result, false, "classes", "classEnabled") ||
        !list_directives(env, result, true, "packages", "packageEnabled"))
        return NULL;
    (*env)->SetBooleanField(env, result, (*env)->GetFieldID(env, type, "deflt", "Z"), assertions_default(false));
    return result;
}

/* HotSpot links a method here for its archive of classes. Dewar has nothing to do before the hooks run. */
JNIEXPORT void JVM_BeforeHalt(void) {}

JNIEXPORT void JVM_Halt(jint status) { vm_halt(vm_enter(jni_env(current_thread)), status); }
