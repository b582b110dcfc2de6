/* Field, Method, Constructor, Parameter and RecordComponent objects. No constructor of theirs is run. */
#include "runtime/jdk/reflect.h"

#include "runtime/jdk/class_attribute.h"
#include "runtime/jdk/jdk_object.h"
#include "runtime/link/access.h"
#include "runtime/link/allocate.h"
#include "runtime/link/initialize.h"
#include "runtime/link/java_string.h"
#include "runtime/link/resolve.h"
#include "runtime/link/throw.h"
#include "runtime/model/descriptor.h"

/* These fill the handle called object, whose class is called type. */
#define SET(name, result) object_set_result(self, object, JDK_OFFSET(type, name), result)
#define SET_INT(name, value) (FIELD(int32_t, *object, JDK_OFFSET(type, name)) = (int32_t)(value))

static struct klass *descriptor_class(struct thread *self, const struct klass *user, const char *descriptor)
{
    struct klass *klass = class_load_descriptor(self, user->loader, descriptor);
    return klass && class_check_package_access(self, user, user->loader, klass) ? klass : NULL;
}

static ref_t descriptor_mirror(struct thread *self, const struct klass *user, const char *descriptor)
{
    const struct klass *klass = descriptor_class(self, user, descriptor);
    return klass ? klass->mirror : 0;
}

static ref_t parameter_types(struct thread *self, const struct method *method)
{
    struct klass *types[UINT8_MAX];
    size_t count = 0;
    for (const char *at = method->descriptor->text + 1; *at != ')'; at = descriptor_skip(at))
        if (!(types[count++] = descriptor_class(self, method->holder, at)))
            return 0;
    return mirror_array_new(self, types, count);
}

static ref_t exception_types(struct thread *self, const struct method *method)
{
    HANDLE_SCOPE(self);
    struct constant_pool *pool = method->holder->pool;
    const uint8_t *list = attribute_find(pool, method->attributes, "Exceptions").bytes;
    int32_t count = (int32_t)index_list_count(list);
    handle_t types = handle_new(self, array_new_of(self, classes.Class, count));
    for (int32_t i = 0; *types && i < count; i++) {
        const struct klass *thrown = resolve_class(self, pool, index_list_at(list, i));
        if (!thrown)
            return 0;
        array_set_ref(*types, i, thrown->mirror);
    }
    return *types;
}

static unsigned method_slot(const struct method *method)
{
    const struct klass *holder = method->holder;
    if (method >= holder->methods && method < holder->methods + holder->method_count)
        return (unsigned)(method - holder->methods);
    unsigned slot = holder->method_count;
    while (class_method_at(holder, slot) != method)
        slot++;
    return slot;
}

/* Method and Constructor declare the same fields at different offsets, which each expansion looks up for itself. */
#define FILL_EXECUTABLE(method)                                                                        \
    (SET_INT("slot", method_slot(method)), SET_INT("modifiers", (method)->access),                     \
     SET("clazz", holder->mirror) && SET("parameterTypes", parameter_types(self, method)) &&           \
         SET("exceptionTypes", exception_types(self, method)) &&                                       \
         SET("signature", attribute_signature(self, holder, (method)->attributes)) &&                  \
         SET("annotations", attribute_annotations(self, holder, (method)->attributes, ANNOTATIONS)) && \
         SET("parameterAnnotations",                                                                   \
             attribute_annotations(self, holder, (method)->attributes, PARAMETER_ANNOTATIONS)))

static bool is_constructor(const struct method *method) { return method->name == SYMBOL("<init>"); }

ref_t reflect_method(struct thread *self, struct method *method)
{
    HANDLE_SCOPE(self);
    const struct klass *holder = method->holder;
    struct klass *type = is_constructor(method) ? classes.Constructor : classes.Method;
    handle_t object = handle_new(self, object_new(self, type));
    if (!*object)
        return 0;
    if (is_constructor(method))
        return FILL_EXECUTABLE(method) ? *object : 0;
    bool filled =
        FILL_EXECUTABLE(method) && SET("name", string_intern_symbol(self, method->name)) &&
        SET("returnType", descriptor_mirror(self, holder, descriptor_result(method->descriptor->text))) &&
        SET("annotationDefault", attribute_annotations(self, holder, method->attributes, "AnnotationDefault"));
    return filled ? *object : 0;
}

ref_t reflect_field(struct thread *self, struct field *field)
{
    HANDLE_SCOPE(self);
    const struct klass *holder = field->holder;
    struct klass *type = classes.Field;
    handle_t object = handle_new(self, object_new(self, type));
    if (!*object)
        return 0;
    SET_INT("slot", field - holder->fields);
    SET_INT("modifiers", field->access);
    FIELD(bool, *object, JDK_OFFSET(type, "trustedFinal")) = field_is_trusted_final(field);
    bool filled = SET("clazz", holder->mirror) && SET("name", string_intern_symbol(self, field->name)) &&
                  SET("type", descriptor_mirror(self, holder, field->descriptor->text)) &&
                  SET("signature", attribute_signature(self, holder, field->attributes)) &&
                  SET("annotations", attribute_annotations(self, holder, field->attributes, ANNOTATIONS));
    return filled ? *object : 0;
}

struct method *reflected_method(ref_t method_or_constructor)
{
    bool is_method = object_class(method_or_constructor) == classes.Method;
    ref_t mirror = field_ref(method_or_constructor, is_method ? offsets.Method_clazz : offsets.Constructor_clazz);
    int32_t slot = FIELD(int32_t, method_or_constructor, is_method ? offsets.Method_slot : offsets.Constructor_slot);
    return class_method_at(mirror_class(mirror), slot);
}

struct field *reflected_field(ref_t field)
{
    return &mirror_class(field_ref(field, offsets.Field_clazz))->fields[FIELD(int32_t, field, offsets.Field_slot)];
}

/* type is Field, Method or Constructor. */
static bool member_is_listed(const struct klass *klass, unsigned slot, const struct klass *type, bool public_only)
{
    if (type == classes.Field)
        return !klass->fields[slot].injected && (!public_only || klass->fields[slot].access & ACC_PUBLIC);
    const struct method *method = class_method_at(klass, slot);
    return (type == classes.Constructor ? is_constructor(method) : method->name->text[0] != '<') &&
           (!public_only || method->access & ACC_PUBLIC) && !(method->traits & METHOD_DELETED);
}

static jobjectArray declared_members(JNIEnv *env, jclass mirror, struct klass *type, bool public_only)
{
    VM_ENTRY(env);
    struct klass *klass = jni_class(mirror);
    if (klass->pool && !class_link(self, klass))
        return NULL;
    /* They are chosen before anything can poll, since an agent may delete one then. */
    bool fields = type == classes.Field;
    unsigned slots = fields ? klass->field_count : class_method_slots(klass);
    AUTO_FREE unsigned *listed = checked_calloc(slots + 1, sizeof *listed);
    int32_t count = 0;
    for (unsigned slot = 0; slot < slots; slot++)
        if (member_is_listed(klass, slot, type, public_only))
            listed[count++] = slot;

    handle_t members = handle_new(self, array_new_of(self, type, count));
    for (int32_t i = 0; i < count && !self->exception; i++)
        array_set_result(self, members, i,
                         fields ? reflect_field(self, &klass->fields[listed[i]])
                                : reflect_method(self, class_method_at(klass, listed[i])));
    return (jobjectArray)members;
}

JNIEXPORT jobjectArray JVM_GetClassDeclaredFields(JNIEnv *env, jclass mirror, jboolean public_only)
{
    return declared_members(env, mirror, classes.Field, public_only);
}

JNIEXPORT jobjectArray JVM_GetClassDeclaredMethods(JNIEnv *env, jclass mirror, jboolean public_only)
{
    return declared_members(env, mirror, classes.Method, public_only);
}

JNIEXPORT jobjectArray JVM_GetClassDeclaredConstructors(JNIEnv *env, jclass mirror, jboolean public_only)
{
    return declared_members(env, mirror, classes.Constructor, public_only);
}

/* row is a name's pool index, which nothing has checked yet, and then flags. */
static ref_t parameter_new(struct thread *self, struct klass *type, jobject executable, int32_t position,
                           const uint8_t *row)
{
    HANDLE_SCOPE(self);
    const struct constant_pool *pool = reflected_method(jni_ref(executable))->holder->pool;
    unsigned name = read_u16(row);
    if (name && !pool_check_entry(self, pool, name, 1U << CONSTANT_UTF8))
        return 0;
    handle_t object = handle_new(self, object_new(self, type));
    if (!*object)
        return 0;
    SET_INT("modifiers", read_u16(row + 2));
    SET_INT("index", position);
    bool filled = SET("executable", jni_ref(executable)) &&
                  SET("name", name ? string_intern_symbol(self, pool_utf8(pool, name)) : 0);
    return filled ? *object : 0;
}

JNIEXPORT jobjectArray JVM_GetMethodParameters(JNIEnv *env, jobject executable)
{
    VM_ENTRY(env);
    const struct method *method = reflected_method(jni_ref(executable));
    const uint8_t *table = attribute_find(method->holder->pool, method->attributes, "MethodParameters").bytes;
    struct klass *type = table ? JDK_CLASS(self, "java/lang/reflect/Parameter") : NULL;
    if (!type)
        return NULL;
    handle_t parameters = handle_new(self, array_new_of(self, type, table[0]));
    for (int32_t i = 0; i < table[0] && !self->exception; i++)
        array_set_result(self, parameters, i, parameter_new(self, type, executable, i, table + 1 + 4 * (size_t)i));
    return (jobjectArray)parameters;
}

bool class_is_record(const struct klass *klass)
{
    return klass->super == classes.Record && (klass->access & ACC_FINAL) && class_attribute(klass, "Record");
}

static ref_t component_accessor(struct thread *self, const struct klass *record, const struct symbol *name,
                                const struct symbol *descriptor)
{
    AUTO_FREE char *text = checked_format("()%s", descriptor->text);
    struct method *accessor = class_declared_method(record, name, symbol_find(text, strlen(text)));
    return accessor ? reflect_method(self, accessor) : 0;
}

static ref_t component_new(struct thread *self, struct klass *type, const struct klass *record, const uint8_t *row)
{
    HANDLE_SCOPE(self);
    const struct symbol *name = pool_utf8(record->pool, read_u16(row));
    const struct symbol *descriptor = pool_utf8(record->pool, read_u16(row + 2));
    const uint8_t *attributes = row + 4;
    handle_t object = handle_new(self, object_new(self, type));
    bool filled = *object && SET("clazz", record->mirror) && SET("name", string_intern_symbol(self, name)) &&
                  SET("type", descriptor_mirror(self, record, descriptor->text)) &&
                  SET("accessor", component_accessor(self, record, name, descriptor)) &&
                  SET("signature", attribute_signature(self, record, attributes)) &&
                  SET("annotations", attribute_annotations(self, record, attributes, ANNOTATIONS)) &&
                  SET("typeAnnotations", attribute_annotations(self, record, attributes, TYPE_ANNOTATIONS));
    return filled ? *object : 0;
}

JNIEXPORT jobjectArray JVM_GetRecordComponents(JNIEnv *env, jclass mirror)
{
    VM_ENTRY(env);
    const struct klass *record = jni_class(mirror);
    const uint8_t *table = class_attribute(record, "Record");
    struct klass *type = table ? JDK_CLASS(self, "java/lang/reflect/RecordComponent") : NULL;
    if (!type)
        return NULL;
    int32_t count = read_u16(table);
    handle_t components = handle_new(self, array_new_of(self, type, count));
    const uint8_t *row = table + 2;
    for (int32_t i = 0; i < count && !self->exception; i++, row = attributes_end(row + 4))
        array_set_result(self, components, i, component_new(self, type, record, row));
    return (jobjectArray)components;
}
