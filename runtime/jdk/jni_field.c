/* JNI's field IDs, reads and writes. */
#include "gc/barrier.h"
#include "runtime/jdk/jni_functions.h"
#include "runtime/link/initialize.h"
#include "runtime/link/members.h"
#include "runtime/link/throw.h"

#include <stdlib.h>

/* A field of the other kind hides none that is inherited. */
static struct field *find_field(const struct klass *klass, const char *name, const char *descriptor, bool is_static)
{
    struct field *field = class_find_field(klass, jni_symbol(name), jni_symbol(descriptor));
    while (field && field_is_static(field) != is_static) {
        klass = klass->super;
        field = klass ? class_find_field(klass, field->name, field->descriptor) : NULL;
    }
    return field;
}

static jfieldID get_field_id(JNIEnv *env, jclass mirror, const char *name, const char *descriptor)
{
    VM_ENTRY_TO_JAVA(env);
    struct klass *klass = jni_class(mirror);
    if (!class_initialize(self, klass))
        return NULL;
    struct field *field = find_field(klass, name, descriptor, false);
    if (!field) {
        AUTO_FREE char *class_name = class_external_name(klass);
        throw_new(self, EXC_NO_SUCH_FIELD, "%s.%s %s", class_name, name, descriptor);
    }
    return (jfieldID)field;
}

static jfieldID get_static_field_id(JNIEnv *env, jclass mirror, const char *name, const char *descriptor)
{
    VM_ENTRY_TO_JAVA(env);
    if (!class_initialize(self, jni_class(mirror)))
        return NULL;
    struct field *field = find_field(jni_class(mirror), name, descriptor, true);
    if (!field)
        throw_new(self, EXC_NO_SUCH_FIELD, "%s", name);
    return (jfieldID)field;
}

/* A static field is read through any class, so the static functions are these same ones. */
static void *field_address(jobject object, jfieldID id)
{
    const struct field *field = (const struct field *)id;
    return ref_address(field_is_static(field) ? field->holder->mirror : jni_ref(object)) + field->offset;
}

static void order_store(jfieldID id)
{
    if (((const struct field *)id)->access & ACC_VOLATILE)
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

static jobject get_Object(JNIEnv *env, jobject object, jfieldID id)
{
    VM_ENTRY(env);
    return jni_result(self, load_acquire((ref_t *)field_address(object, id)));
}

static void set_Object(JNIEnv *env, jobject object, jfieldID id, jobject value)
{
    VM_ENTRY(env);
    ref_store(field_address(object, id), jni_ref(value));
    order_store(id);
}

#define DEFINE_ACCESSORS(Name, type, letter)                                     \
    static type get_##Name(JNIEnv *env, jobject object, jfieldID id)             \
    {                                                                            \
        VM_ENTRY(env);                                                           \
        return *(volatile type *)field_address(object, id);                      \
    }                                                                            \
    static void set_##Name(JNIEnv *env, jobject object, jfieldID id, type value) \
    {                                                                            \
        VM_ENTRY(env);                                                           \
        *(volatile type *)field_address(object, id) = value;                     \
        order_store(id);                                                         \
    }
JNI_PRIMITIVES(DEFINE_ACCESSORS)

/* Java's booleans are 0 or 1. */
static void set_normalised_boolean(JNIEnv *env, jobject object, jfieldID id, jboolean value)
{
    set_Boolean(env, object, id, value & 1);
}

#define INSTALL_ACCESSORS(Name, ...)                                      \
    table->Get##Name##Field = table->GetStatic##Name##Field = get_##Name; \
    table->Set##Name##Field = table->SetStatic##Name##Field = set_##Name;

void jni_install_fields(jni_table *table)
{
    table->GetFieldID = get_field_id;
    table->GetStaticFieldID = get_static_field_id;
    JNI_PRIMITIVES(INSTALL_ACCESSORS)
    INSTALL_ACCESSORS(Object)
    table->SetBooleanField = table->SetStaticBooleanField = set_normalised_boolean;
}
