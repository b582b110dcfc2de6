/* JNI's classes, reflected members and registered natives. */
#include "runtime/jdk/jdk_object.h"
#include "runtime/jdk/jni_functions.h"
#include "runtime/jdk/native_binding.h"
#include "runtime/jdk/reflect.h"
#include "runtime/link/call.h"
#include "runtime/link/initialize.h"
#include "runtime/link/load.h"
#include "runtime/link/members.h"
#include "runtime/link/throw.h"
#include "runtime/model/frame.h"

#include <stdlib.h>

static jclass define_class(JNIEnv *env, const char *name, jobject loader, const jbyte *bytes, jsize length)
{
    VM_ENTRY_TO_JAVA(env);
    struct class_definition definition = {.loader = loader_for(jni_ref(loader)),
                                          .name = name,
                                          .bytes = (const uint8_t *)bytes,
                                          .size_bytes = bytes && length > 0 ? (size_t)length : 0};
    return jni_mirror(self, class_define(self, &definition));
}

static struct loader *system_loader(void)
{
    const struct field *scl = class_find_field(classes.ClassLoader, SYMBOL("scl"), SYMBOL("Ljava/lang/ClassLoader;"));
    return loader_for(field_ref(classes.ClassLoader->mirror, scl->offset));
}

/* That of the native method's class, or of the class that is loading the library, or else the system's, as in
 * JNI_OnUnload. */
static struct loader *context_loader(struct thread *self)
{
    struct stack_walk walk = stack_walk_start(self);
    if (!stack_walk_next(&walk))
        return system_loader();
    struct klass *caller = walk.at.method->holder;
    if (caller->loader != boot_loader || caller->name != SYMBOL("jdk/internal/loader/NativeLibraries"))
        return caller->loader;
    ref_t mirror = call_static(self, caller, "getFromClass", "()Ljava/lang/Class;", NULL).ref;
    if (self->exception)
        return NULL;
    return mirror ? mirror_class(mirror)->loader : system_loader();
}

static struct klass *load_named(struct thread *self, const char *name)
{
    if (!name) {
        throw_new(self, EXC_NO_CLASS_DEF, "No class name given");
        return NULL;
    }
    if (!class_name_check_length(self, name, EXC_NO_CLASS_DEF))
        return NULL;
    size_t length = strlen(name);
    struct loader *loader = context_loader(self);
    if (!loader)
        return NULL;
    /* Libraries pass descriptors too, and HotSpot takes them. */
    bool descriptor = length > 2 && name[0] == 'L' && name[length - 1] == ';';
    const struct symbol *symbol = descriptor ? symbol_acquire(name + 1, length - 2) : symbol_acquire(name, length);
    struct klass *klass = class_load(self, loader, symbol);
    symbol_release(symbol);
    return klass;
}

static jclass find_class(JNIEnv *env, const char *name)
{
    VM_ENTRY_TO_JAVA(env);
    struct klass *klass = load_named(self, name);
    return klass && class_initialize(self, klass) ? jni_result(self, klass->mirror) : NULL;
}

static jclass get_superclass(JNIEnv *env, jclass mirror)
{
    VM_ENTRY(env);
    return jni_result(self, superclass_mirror(jni_class(mirror)));
}

static jboolean is_assignable_from(JNIEnv *env, jclass sub_mirror, jclass super_mirror)
{
    VM_ENTRY(env);
    return class_is_assignable(jni_class(sub_mirror), jni_class(super_mirror));
}

static jobject get_module(JNIEnv *env, jclass mirror)
{
    VM_ENTRY(env);
    if (!jni_ref(mirror))
        throw_new(self, EXC_NULL_POINTER, "class is null");
    else if (object_class(jni_ref(mirror)) != classes.Class)
        throw_new(self, EXC_ILLEGAL_ARGUMENT, "Invalid class");
    else
        return jni_result(self, field_ref(jni_ref(mirror), offsets.Class_module));
    return NULL;
}

static jmethodID from_reflected_method(JNIEnv *env, jobject reflected)
{
    VM_ENTRY_TO_JAVA(env);
    struct method *method = reflected_method(jni_ref(reflected));
    return class_initialize(self, method->holder) ? (jmethodID)method : NULL;
}

static jfieldID from_reflected_field(JNIEnv *env, jobject reflected)
{
    VM_ENTRY_TO_JAVA(env);
    struct field *field = reflected_field(jni_ref(reflected));
    return class_initialize(self, field->holder) ? (jfieldID)field : NULL;
}

static jobject to_reflected_method(JNIEnv *env, UNUSED jclass mirror, jmethodID id, UNUSED jboolean is_static)
{
    VM_ENTRY_TO_JAVA(env);
    return jni_result(self, reflect_method(self, (struct method *)id));
}

static jobject to_reflected_field(JNIEnv *env, UNUSED jclass mirror, jfieldID id, UNUSED jboolean is_static)
{
    VM_ENTRY_TO_JAVA(env);
    return jni_result(self, reflect_field(self, (struct field *)id));
}

static bool register_native(struct thread *self, const struct klass *klass, const JNINativeMethod *row)
{
    const struct symbol *name = jni_symbol(row->name), *descriptor = jni_symbol(row->signature);
    if (!name || !descriptor) {
        AUTO_FREE char *class_name = class_external_name(klass);
        return throw_new(self, EXC_NO_SUCH_METHOD, "Method %s.%s%s not found", class_name, row->name, row->signature);
    }
    struct method *named = class_find_method(klass, name, descriptor);
    struct method *method = !named || (named->access & ACC_NATIVE) ? named : native_behind_wrapper(named);
    if (!method) {
        AUTO_FREE char *text = descriptor->text[0] == '(' ? method_external_name(klass, name, descriptor) : NULL;
        return throw_new(self, EXC_NO_SUCH_METHOD, "Method '%s' %s", text ? text : row->name,
                         named ? "is not declared as native" : "name or signature does not match");
    }
    native_log_binding("Registering JNI", method, "");
    native_bind(method, row->fnPtr);
    return true;
}

static jint register_natives(JNIEnv *env, jclass mirror, const JNINativeMethod *rows, jint count)
{
    VM_ENTRY(env);
    for (jint i = 0; i < count; i++)
        if (!register_native(self, jni_class(mirror), &rows[i]))
            return JNI_ERR;
    return JNI_OK;
}

static jint unregister_natives(JNIEnv *env, jclass mirror)
{
    VM_ENTRY(env);
    const struct klass *klass = jni_class(mirror);
    for (unsigned slot = 0; slot < class_method_slots(klass); slot++)
        if (class_method_at(klass, slot)->native_binding)
            native_bind(class_method_at(klass, slot), NULL);
    return JNI_OK;
}

void jni_install_classes(jni_table *table)
{
    table->DefineClass = define_class;
    table->FindClass = find_class;
    table->GetSuperclass = get_superclass;
    table->IsAssignableFrom = is_assignable_from;
    table->GetModule = get_module;
    table->FromReflectedMethod = from_reflected_method;
    table->FromReflectedField = from_reflected_field;
    table->ToReflectedMethod = to_reflected_method;
    table->ToReflectedField = to_reflected_field;
    table->RegisterNatives = register_natives;
    table->UnregisterNatives = unregister_natives;
}
