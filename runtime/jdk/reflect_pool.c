/* jdk.internal.reflect.ConstantPool, through which annotations are parsed. It stands for a pool by its class. */
#include "runtime/jdk/class_attribute.h"
#include "runtime/jdk/jdk_object.h"
#include "runtime/jdk/reflect.h"
#include "runtime/link/allocate.h"
#include "runtime/link/java_string.h"
#include "runtime/link/resolve.h"
#include "runtime/link/throw.h"

#define TAG(name) (1U << CONSTANT_##name)
#define METHOD_TAGS (TAG(METHODREF) | TAG(INTERFACE_METHODREF))
#define MEMBER_TAGS (METHOD_TAGS | TAG(FIELDREF))
#define ANY_TAG UINT32_MAX

bool pool_check_entry(struct thread *self, const struct constant_pool *pool, int64_t index, uint32_t tags)
{
    if (index <= 0 || index >= pool->count)
        return throw_new(self, EXC_ILLEGAL_ARGUMENT, "Constant pool index out of bounds");
    return (tags >> pool->tags[index] & 1) ||
           throw_new(self, EXC_ILLEGAL_ARGUMENT, "Wrong type at constant pool index");
}

JNIEXPORT jobject JVM_GetClassConstantPool(JNIEnv *env, jclass mirror)
{
    VM_ENTRY(env);
    struct klass *type = jni_class(mirror)->pool ? JDK_CLASS(self, "jdk/internal/reflect/ConstantPool") : NULL;
    ref_t object = type ? object_new(self, type) : 0;
    if (object)
        field_set_ref(object, JDK_OFFSET(type, "constantPoolOop"), jni_ref(mirror));
    return jni_local(self, object);
}

JNIEXPORT jint JVM_ConstantPoolGetSize(JNIEnv *env, UNUSED jobject object, jclass mirror)
{
    VM_ENTRY(env);
    return (jint)jni_class(mirror)->pool->count;
}

static struct klass *class_at(struct thread *self, struct constant_pool *pool, unsigned index, bool load)
{
    return load ? resolve_class(self, pool, index) : peek_class(pool, index);
}

static ref_t method_at(struct thread *self, struct constant_pool *pool, unsigned index, bool load)
{
    const struct klass *klass = class_at(self, pool, pool_first(pool, index), load);
    if (!klass)
        return 0;
    struct method *method =
        class_declared_method(klass, pool_member_name(pool, index), pool_member_descriptor(pool, index));
    return method ? reflect_method(self, method)
                  : throw_new(self, "java/lang/RuntimeException", "Unable to look up method in target class");
}

static ref_t field_at(struct thread *self, struct constant_pool *pool, unsigned index, bool load)
{
    const struct klass *klass = class_at(self, pool, pool_first(pool, index), load);
    if (!klass)
        return 0;
    struct field *field = class_find_field(klass, pool_member_name(pool, index), pool_member_descriptor(pool, index));
    return field ? reflect_field(self, field)
                 : throw_new(self, "java/lang/RuntimeException", "Unable to look up field in target class");
}

/* A String[]: a class's name unless that is NULL, then the two parts of a NameAndType. */
static jobjectArray names_at(struct thread *self, const struct constant_pool *pool, const struct symbol *class_name,
                             unsigned name_and_type)
{
    const struct symbol *names[] = {class_name, pool_utf8(pool, pool_first(pool, name_and_type)),
                                    pool_utf8(pool, pool_second(pool, name_and_type))};
    int32_t skipped = class_name ? 0 : 1;
    int32_t count = (int32_t)COUNT_OF(names) - skipped;
    handle_t array = handle_new(self, array_new_of(self, classes.String, count));
    for (int32_t i = 0; i < count && !self->exception; i++)
        array_set_result(self, array, i, string_intern_symbol(self, names[skipped + i]));
    return (jobjectArray)array;
}

#define POOL_QUERY(result, name, tags, answer)                                                                \
    JNIEXPORT result JVM_ConstantPoolGet##name(JNIEnv *env, UNUSED jobject object, jclass mirror, jint index) \
    {                                                                                                         \
        VM_ENTRY(env);                                                                                        \
        struct constant_pool *pool = jni_class(mirror)->pool;                                                 \
        return pool_check_entry(self, pool, index, tags) ? (answer) : (result)0;                              \
    }

POOL_QUERY(jbyte, TagAt, ANY_TAG, (jbyte)pool->tags[index])
POOL_QUERY(jint, IntAt, TAG(INTEGER), (jint)pool->entries[index])
POOL_QUERY(jlong, LongAt, TAG(LONG), (jlong)pool_wide(pool, index))
POOL_QUERY(jfloat, FloatAt, TAG(FLOAT), (union value){.bits = pool->entries[index]}.f)
POOL_QUERY(jdouble, DoubleAt, TAG(DOUBLE), (union value){.bits = pool_wide(pool, index)}.d)
POOL_QUERY(jstring, StringAt, TAG(STRING), jni_local(self, string_intern_symbol(self, pool_text(pool, index))))
POOL_QUERY(jstring, UTF8At, TAG(UTF8),
           jni_local(self, string_from_utf8(self, pool_utf8(pool, index)->text, pool_utf8(pool, index)->length)))
POOL_QUERY(jclass, ClassAt, TAG(CLASS), jni_mirror(self, class_at(self, pool, index, true)))
POOL_QUERY(jclass, ClassAtIfLoaded, TAG(CLASS), jni_mirror(self, class_at(self, pool, index, false)))
POOL_QUERY(jobject, MethodAt, METHOD_TAGS, jni_local(self, method_at(self, pool, index, true)))
POOL_QUERY(jobject, MethodAtIfLoaded, METHOD_TAGS, jni_local(self, method_at(self, pool, index, false)))
POOL_QUERY(jobject, FieldAt, TAG(FIELDREF), jni_local(self, field_at(self, pool, index, true)))
POOL_QUERY(jobject, FieldAtIfLoaded, TAG(FIELDREF), jni_local(self, field_at(self, pool, index, false)))
POOL_QUERY(jint, ClassRefIndexAt, MEMBER_TAGS, (jint)pool_first(pool, index))
POOL_QUERY(jint, NameAndTypeRefIndexAt, MEMBER_TAGS | TAG(INVOKE_DYNAMIC), (jint)pool_second(pool, index))
POOL_QUERY(jobjectArray, NameAndTypeRefInfoAt, TAG(NAME_AND_TYPE), names_at(self, pool, NULL, index))
POOL_QUERY(jobjectArray, MemberRefInfoAt, MEMBER_TAGS,
           names_at(self, pool, pool_text(pool, pool_first(pool, index)), pool_second(pool, index)))
