/* The JVM_* calls that define and find classes. */
#include "runtime/base/text.h"
#include "runtime/jdk/vm_entry.h"
#include "runtime/link/access.h"
#include "runtime/link/initialize.h"
#include "runtime/link/java_string.h"
#include "runtime/link/load.h"
#include "runtime/link/registry.h"
#include "runtime/link/throw.h"

JNIEXPORT jclass JVM_DefineClassWithSource(JNIEnv *env, const char *name, jobject loader, const jbyte *bytes,
                                           jsize length, jobject protection_domain, const char *source)
{
    VM_ENTRY(env);
    struct class_definition definition = {.loader = loader_for(jni_ref(loader)),
                                          .name = name,
                                          .bytes = (const uint8_t *)bytes,
                                          .size_bytes = (size_t)length,
                                          .source = source,
                                          .protection_domain = (handle_t)protection_domain};
    return jni_mirror(self, class_define(self, &definition));
}

JNIEXPORT jclass JVM_LookupDefineClass(JNIEnv *env, jclass lookup, const char *name, const jbyte *bytes, jsize length,
                                       jobject protection_domain, jboolean initialize, int options, jobject class_data)
{
    enum { NESTMATE_CLASS = 1, HIDDEN_CLASS = 2, STRONG_LOADER_LINK = 4, ACCESS_VM_ANNOTATIONS = 8 };
    VM_ENTRY(env);
    struct klass *lookup_class = jni_class(lookup);
    struct klass *nest_host = options & NESTMATE_CLASS ? class_nest_host(self, lookup_class) : NULL;
    if (self->exception)
        return NULL;
    AUTO_FREE char *source = class_external_name(nest_host ? nest_host : lookup_class);
    struct class_definition definition = {.loader = lookup_class->loader,
                                          .name = name,
                                          .bytes = (const uint8_t *)bytes,
                                          .size_bytes = (size_t)length,
                                          .source = source,
                                          .protection_domain = (handle_t)protection_domain,
                                          .hidden = options & HIDDEN_CLASS,
                                          .strong = options & STRONG_LOADER_LINK,
                                          .privileged = options & ACCESS_VM_ANNOTATIONS,
                                          .nest_host = nest_host,
                                          .class_data = (handle_t)class_data};
    struct klass *klass = class_define(self, &definition);
    if (!klass)
        return NULL;
    /* The loader keeps alive any other host. */
    if (nest_host && nest_host->hidden && !class_add_reference(self, klass, handle_new(self, nest_host->mirror)))
        return NULL;
    if (!class_same_package(lookup_class, klass)) {
        throw_new(self, EXC_ILLEGAL_ARGUMENT, "Lookup class and defined class are in different packages");
        return NULL;
    }
    return (initialize ? class_initialize(self, klass) : class_link(self, klass)) ? jni_mirror(self, klass) : NULL;
}

JNIEXPORT jclass JVM_FindClassFromBootLoader(JNIEnv *env, const char *name)
{
    VM_ENTRY(env);
    return name ? jni_mirror(self, class_try_load(self, boot_loader, name, strlen(name))) : NULL;
}

JNIEXPORT jclass JVM_FindClassFromCaller(JNIEnv *env, const char *name, jboolean initialize, jobject loader,
                                         jclass caller)
{
    VM_ENTRY(env);
    if (!class_name_check_length(self, name, EXC_CLASS_NOT_FOUND))
        return NULL;
    struct klass *klass = class_try_load(self, loader_for(jni_ref(loader)), name, strlen(name));
    if (!klass && !self->exception)
        throw_new(self, EXC_CLASS_NOT_FOUND, "%s", name);
    if (!klass || (caller && !class_check_package_access(self, jni_class(caller), loader_for(jni_ref(loader)), klass)))
        return NULL;
    return !initialize || class_initialize(self, klass) ? jni_mirror(self, klass) : NULL;
}

JNIEXPORT jclass JVM_FindLoadedClass(JNIEnv *env, jobject class_loader, jstring name)
{
    VM_ENTRY(env);
    if (!name)
        return NULL;
    AUTO_FREE char *text = text_replace(string_to_utf8(jni_ref(name)), '.', '/');
    size_t length = strlen(text);
    const struct symbol *symbol = length <= SYMBOL_MAX_LENGTH ? symbol_find(text, length) : NULL;
    return jni_mirror(self, class_find_loaded(loader_for(jni_ref(class_loader)), symbol));
}

JNIEXPORT jclass JVM_FindPrimitiveClass(JNIEnv *env, const char *name)
{
    VM_ENTRY(env);
    for (const char *type = "ZBCSIJFDV"; *type; type++)
        if (!strcmp(name, primitive_type_name(*type)))
            return jni_mirror(self, primitive_class(*type));
    throw_new(self, EXC_CLASS_NOT_FOUND, "%s", name);
    return NULL;
}
