/* How classes enclose and permit one another: inner classes, nests and sealed classes. */
#include "runtime/base/containers.h"
#include "runtime/jdk/class_attribute.h"
#include "runtime/jdk/jdk_object.h"
#include "runtime/jdk/reflect.h"
#include "runtime/link/access.h"
#include "runtime/link/allocate.h"
#include "runtime/link/java_string.h"
#include "runtime/link/resolve.h"
#include "runtime/link/throw.h"

/* A row of InnerClasses. An index is 0 where the class is local, or anonymous. */
struct inner_class {
    uint16_t inner, outer, name, access;
};

static const uint8_t *inner_classes(const struct klass *klass) { return class_attribute(klass, "InnerClasses"); }

static struct inner_class inner_class_at(const uint8_t *table, size_t position)
{
    const uint8_t *row = table + 2 + 8 * position;
    return (struct inner_class){read_u16(row), read_u16(row + 2), read_u16(row + 4), read_u16(row + 6)};
}

/* Tells without loading anything. A hidden class has another name than its pool gives it. */
static bool entry_names(const struct klass *owner, unsigned index, const struct klass *klass)
{
    return index && (index == owner->this_index ? owner == klass : pool_text(owner->pool, index) == klass->name);
}

/* The row that describes the class itself; its inner is 0 if there is none. */
static struct inner_class own_row(const struct klass *klass)
{
    const uint8_t *table = inner_classes(klass);
    for (unsigned i = 0; i < index_list_count(table); i++)
        if (entry_names(klass, inner_class_at(table, i).inner, klass))
            return inner_class_at(table, i);
    return (struct inner_class){0};
}

static uint16_t compute_modifiers(const struct klass *klass)
{
    enum {
        VISIBILITY = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED,
        MODIFIERS = VISIBILITY | ACC_STATIC | ACC_FINAL | ACC_INTERFACE | ACC_ABSTRACT | ACC_SYNTHETIC |
                    ACC_ANNOTATION | ACC_ENUM,
    };
    if (class_is_primitive(klass))
        return ACC_PUBLIC | ACC_ABSTRACT | ACC_FINAL;
    if (class_is_array(klass))
        return (class_modifiers(klass->element) & VISIBILITY) | ACC_ABSTRACT | ACC_FINAL;
    struct inner_class row = own_row(klass);
    uint16_t modifiers = (row.inner ? row.access : klass->access) & MODIFIERS;
    return modifiers & ACC_INTERFACE ? modifiers | ACC_ABSTRACT : modifiers;
}

uint16_t class_modifiers(struct klass *klass)
{
    /* No class has this flag, so it can mark the answer as known. */
    enum { KNOWN = ACC_MODULE };
    if (unlikely(!klass->modifiers))
        klass->modifiers = compute_modifiers(klass) | KNOWN;
    return klass->modifiers & (uint16_t)~KNOWN;
}

/* Both classes must say that inner is a member of outer. */
static bool check_is_member(struct thread *self, const struct klass *outer, const struct klass *inner)
{
    const uint8_t *table = inner_classes(outer);
    for (unsigned i = 0; i < index_list_count(table); i++) {
        struct inner_class row = inner_class_at(table, i);
        if (!entry_names(outer, row.outer, outer) || !entry_names(outer, row.inner, inner))
            continue;
        const struct klass *resolved = resolve_class(self, outer->pool, row.inner);
        if (!resolved || resolved == inner)
            return resolved != NULL;
    }
    AUTO_FREE char *outer_name = class_external_name(outer);
    AUTO_FREE char *inner_name = class_external_name(inner);
    return throw_new(self, EXC_INCOMPATIBLE_CLASS_CHANGE, "%s and %s disagree on InnerClasses attribute", outer_name,
                     inner_name);
}

/* Takes over an stb_ds array. */
static jobjectArray finish_list(struct thread *self, struct klass **list)
{
    ref_t array = self->exception ? 0 : mirror_array_new(self, list, arrlenu(list));
    arrfree(list);
    return jni_local(self, array);
}

JNIEXPORT jobjectArray JVM_GetDeclaredClasses(JNIEnv *env, jclass mirror)
{
    VM_ENTRY(env);
    const struct klass *klass = jni_class(mirror);
    const uint8_t *table = inner_classes(klass);
    struct klass **members = NULL;
    for (unsigned i = 0; i < index_list_count(table) && !self->exception; i++) {
        struct inner_class row = inner_class_at(table, i);
        if (row.inner && entry_names(klass, row.outer, klass))
            arrput(members, resolve_class(self, klass->pool, row.inner));
    }
    return finish_list(self, members);
}

JNIEXPORT jclass JVM_GetDeclaringClass(JNIEnv *env, jclass mirror)
{
    VM_ENTRY(env);
    const struct klass *klass = jni_class(mirror);
    struct inner_class row = own_row(klass);
    const struct klass *outer = row.outer ? resolve_class(self, klass->pool, row.outer) : NULL;
    return outer && check_is_member(self, outer, klass) ? jni_mirror(self, outer) : NULL;
}

JNIEXPORT jstring JVM_GetSimpleBinaryName(JNIEnv *env, jclass mirror)
{
    VM_ENTRY(env);
    const struct klass *klass = jni_class(mirror);
    struct inner_class row = own_row(klass);
    return row.name ? jni_local(self, string_intern_symbol(self, pool_utf8(klass->pool, row.name))) : NULL;
}

/* The enclosing class, then the method's name and descriptor if there is one. */
JNIEXPORT jobjectArray JVM_GetEnclosingMethodInfo(JNIEnv *env, jclass mirror)
{
    VM_ENTRY(env);
    const struct klass *klass = jni_class(mirror);
    const uint8_t *attribute = class_attribute(klass, "EnclosingMethod");
    struct constant_pool *pool = klass->pool;
    const struct klass *outer = attribute ? resolve_class(self, pool, read_u16(attribute)) : NULL;
    handle_t info = handle_new(self, outer ? array_new(self, classes.object_array, 3) : 0);
    if (!*info)
        return NULL;
    array_set_ref(*info, 0, outer->mirror);
    unsigned method = read_u16(attribute + 2);
    if (method &&
        array_set_result(self, info, 1, string_intern_symbol(self, pool_utf8(pool, pool_first(pool, method)))))
        array_set_result(self, info, 2, string_intern_symbol(self, pool_utf8(pool, pool_second(pool, method))));
    return (jobjectArray)info;
}

static struct klass *nest_host(struct thread *self, struct klass *klass)
{
    return klass->pool ? class_nest_host(self, klass) : klass;
}

JNIEXPORT jclass JVM_GetNestHost(JNIEnv *env, jclass mirror)
{
    VM_ENTRY(env);
    return jni_mirror(self, nest_host(self, jni_class(mirror)));
}

JNIEXPORT jboolean JVM_AreNestMates(JNIEnv *env, jclass one, jclass other)
{
    VM_ENTRY(env);
    const struct klass *host = nest_host(self, jni_class(one));
    return host && host == nest_host(self, jni_class(other));
}

/* A listed class that cannot be had is left out. Only a VirtualMachineError stays pending. */
static struct klass *resolve_listed(struct thread *self, const struct klass *owner, unsigned index)
{
    struct klass *klass = resolve_class(self, owner->pool, index);
    if (!klass && !exception_is(self, "java/lang/VirtualMachineError"))
        exception_take(self);
    return klass && !class_is_array(klass) ? klass : NULL;
}

JNIEXPORT jobjectArray JVM_GetNestMembers(JNIEnv *env, jclass mirror)
{
    VM_ENTRY(env);
    struct klass *host = nest_host(self, jni_class(mirror));
    if (!host)
        return NULL;
    struct klass **members = NULL;
    arrput(members, host);
    const uint8_t *list = class_attribute(host, "NestMembers");
    for (unsigned i = 0; i < index_list_count(list) && !self->exception; i++) {
        struct klass *member = resolve_listed(self, host, index_list_at(list, i));
        if (member && class_nest_host(self, member) == host)
            arrput(members, member);
    }
    return finish_list(self, members);
}

JNIEXPORT jobjectArray JVM_GetPermittedSubclasses(JNIEnv *env, jclass mirror)
{
    VM_ENTRY(env);
    const struct klass *klass = jni_class(mirror);
    const uint8_t *list = class_attribute(klass, "PermittedSubclasses");
    if (!list)
        return NULL;
    struct klass **permitted = NULL;
    for (unsigned i = 0; i < index_list_count(list) && !self->exception; i++) {
        struct klass *subclass = resolve_listed(self, klass, index_list_at(list, i));
        if (subclass)
            arrput(permitted, subclass);
    }
    return finish_list(self, permitted);
}
