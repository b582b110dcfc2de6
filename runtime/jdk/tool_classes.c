/* runtime/jdk/tool_classes.c: the JVMTI functions that ask about classes and extend the places where they are found. */
#include "runtime/base/containers.h"
#include "runtime/base/jar.h"
#include "runtime/base/text.h"
#include "runtime/jdk/tool_environment.h"
#include "runtime/link/call.h"
#include "runtime/link/java_string.h"
#include "runtime/link/load.h"
#include "runtime/link/module.h"
#include "runtime/link/throw.h"
#include "runtime/model/class_file.h"

struct klass *tool_class(jclass mirror)
{
    return jni_ref(mirror) && object_class(jni_ref(mirror)) == classes.Class ? jni_class(mirror) : NULL;
}

/* The checks of a function that takes a class loader. The agent's reference keeps *found alive. */
static jvmtiError find_loader(jobject loader, const struct loader **found)
{
    jvmtiError error = tool_check_live();
    if (error)
        return error;
    VM_ENTRY(jni_env(current_thread));
    ref_t object = jni_ref(loader);
    *found = !object || class_is_subtype(object_class(object), classes.ClassLoader) ? loader_for(object) : NULL;
    return *found ? JVMTI_ERROR_NONE : JVMTI_ERROR_ILLEGAL_ARGUMENT;
}

/* Takes an stb_ds array, and gives the agent memory that it can Deallocate. */
static jvmtiError answer_classes(jclass *found, jint *count, jclass **mirrors)
{
    *count = (jint)arrlen(found);
    *mirrors = checked_calloc(arrlenu(found) + 1, sizeof(jclass));
    if (found)
        memcpy(*mirrors, found, arrlenu(found) * sizeof(jclass));
    arrfree(found);
    return JVMTI_ERROR_NONE;
}

jvmtiError tool_get_loaded_classes(UNUSED jvmtiEnv *env, jint *count, jclass **mirrors)
{
    jvmtiError error = count && mirrors ? tool_check_live() : JVMTI_ERROR_NULL_POINTER;
    if (error)
        return error;
    VM_ENTRY(jni_env(current_thread));
    jclass *found = NULL;
    for (const struct klass *klass = classes_first(); klass; klass = klass->next_loaded)
        if (!class_is_primitive(klass))
            arrput(found, jni_mirror(self, klass));
    return answer_classes(found, count, mirrors);
}

static void add_with_arrays(struct thread *self, jclass **found, const struct klass *klass)
{
    for (; klass; klass = load_acquire(&klass->array))
        arrput(*found, jni_mirror(self, klass));
}

jvmtiError tool_get_class_loader_classes(UNUSED jvmtiEnv *env, jobject loader, jint *count, jclass **mirrors)
{
    const struct loader *namespace;
    jvmtiError error = count && mirrors ? find_loader(loader, &namespace) : JVMTI_ERROR_NULL_POINTER;
    if (error)
        return error;
    VM_ENTRY(jni_env(current_thread));
    jclass *found = NULL;
    uint32_t cursor = 0;
    for (const struct klass *klass; (klass = meta_map_next(&namespace->classes, &cursor));)
        if (!class_is_array(klass))
            add_with_arrays(self, &found, klass);
    for (const char *type = "ZBCSIJFD"; *type; type++)
        add_with_arrays(self, &found, primitive_class(*type)->array);
    return answer_classes(found, count, mirrors);
}

static char *class_signature(const struct klass *klass)
{
    if (class_is_primitive(klass))
        return checked_format("%c", klass->primitive_type);
    char *signature = checked_format(class_is_array(klass) ? "%s" : "L%s;", klass->name->text);
    if (class_innermost_element(klass)->hidden)
        *strrchr(signature, '+') = '.';
    return signature;
}

jvmtiError tool_get_class_signature(UNUSED jvmtiEnv *env, jclass mirror, char **signature, char **generic)
{
    jvmtiError error = tool_check_live();
    if (error)
        return error;
    VM_ENTRY(jni_env(current_thread));
    const struct klass *klass = tool_class(mirror);
    if (!klass)
        return JVMTI_ERROR_INVALID_CLASS;
    if (signature)
        *signature = class_signature(klass);
    const uint8_t *attribute = class_attribute(klass, "Signature");
    if (generic)
        *generic = attribute ? checked_strdup(pool_utf8(klass->pool, read_u16(attribute))->text) : NULL;
    return JVMTI_ERROR_NONE;
}

jvmtiError tool_get_named_module(UNUSED jvmtiEnv *env, jobject loader, const char *package_name, jobject *module)
{
    const struct loader *namespace;
    jvmtiError error = package_name && module ? find_loader(loader, &namespace) : JVMTI_ERROR_NULL_POINTER;
    if (error)
        return error;
    VM_ENTRY(jni_env(current_thread));
    const struct package *package = package_find(namespace, package_name, strlen(package_name));
    *module = package && package->module->name ? jni_local(self, package->module->object) : NULL;
    return JVMTI_ERROR_NONE;
}

jvmtiError tool_get_object_size(UNUSED jvmtiEnv *env, jobject object, jlong *size_bytes)
{
    jvmtiError error = size_bytes ? tool_check_live() : JVMTI_ERROR_NULL_POINTER;
    if (error)
        return error;
    VM_ENTRY(jni_env(current_thread));
    if (!jni_ref(object))
        return JVMTI_ERROR_INVALID_OBJECT;
    *size_bytes = (jlong)object_size_bytes(jni_ref(object), object_class(jni_ref(object)));
    return JVMTI_ERROR_NONE;
}

/* Once the VM runs, only a jar may be added. */
static jvmtiError check_late_addition(const char *path)
{
    jvmtiError error = tool_check_live();
    if (error)
        return error;
    struct jar *jar = jar_open(path);
    if (!jar)
        return JVMTI_ERROR_ILLEGAL_ARGUMENT;
    jar_close(jar);
    return JVMTI_ERROR_NONE;
}

jvmtiError tool_add_to_boot_search(UNUSED jvmtiEnv *env, const char *path)
{
    if (!path)
        return JVMTI_ERROR_NULL_POINTER;
    jvmtiError error = tool_phase == JVMTI_PHASE_ONLOAD ? JVMTI_ERROR_NONE : check_late_addition(path);
    if (error)
        return error;
    boot_path_append(path);
    return JVMTI_ERROR_NONE;
}

static jvmtiError append_to_system_loader(struct thread *self, const char *path)
{
    HANDLE_SCOPE(self);
    handle_t name = handle_new(self, string_new(self, path));
    ref_t loader =
        *name ? call_static(self, classes.ClassLoader, "getSystemClassLoader", "()Ljava/lang/ClassLoader;", NULL).ref
              : 0;
    if (!self->exception)
        call_virtual(self, "appendToClassPathForInstrumentation", "(Ljava/lang/String;)V",
                     ARGUMENTS({.ref = loader}, {.ref = *name}));
    bool unsupported = exception_is(self, EXC_NO_SUCH_METHOD);
    if (!exception_take(self))
        return JVMTI_ERROR_NONE;
    return unsupported ? JVMTI_ERROR_CLASS_LOADER_UNSUPPORTED : JVMTI_ERROR_INTERNAL;
}

jvmtiError tool_add_to_system_search(UNUSED jvmtiEnv *env, const char *path)
{
    if (!path)
        return JVMTI_ERROR_NULL_POINTER;
    if (tool_phase == JVMTI_PHASE_ONLOAD) {
        const char *old = tool_properties.get("java.class.path");
        AUTO_FREE char *joined = old && *old ? checked_format("%s:%s", old, path) : checked_strdup(path);
        tool_properties.set("java.class.path", joined);
        return JVMTI_ERROR_NONE;
    }
    jvmtiError error = check_late_addition(path);
    if (error)
        return error;
    VM_ENTRY(jni_env(current_thread));
    return append_to_system_loader(self, path);
}
