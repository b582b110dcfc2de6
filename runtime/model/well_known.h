/* runtime/model/well_known.h: the classes and fields of the JDK that the VM itself reads.
 * Boot loads them all, without initialising them, before any Java code runs. Fields are found by name. */
#pragma once

#include "runtime/model/klass.h"

/* clang-format off */
#define WELL_KNOWN_CLASSES(X) \
    X(Object, "java/lang/Object") \
    X(Class, "java/lang/Class") \
    X(String, "java/lang/String") \
    X(Cloneable, "java/lang/Cloneable") \
    X(Serializable, "java/io/Serializable") \
    X(ClassLoader, "java/lang/ClassLoader") \
    X(Module, "java/lang/Module") \
    X(System, "java/lang/System") \
    X(Thread, "java/lang/Thread") \
    X(ThreadGroup, "java/lang/ThreadGroup") \
    X(Throwable, "java/lang/Throwable") \
    X(Error, "java/lang/Error") \
    X(LinkageError, "java/lang/LinkageError") \
    X(StackTraceElement, "java/lang/StackTraceElement") \
    X(Record, "java/lang/Record") \
    X(Reference, "java/lang/ref/Reference") \
    X(SoftReference, "java/lang/ref/SoftReference") \
    X(Finalizer, "java/lang/ref/Finalizer") \
    X(AccessibleObject, "java/lang/reflect/AccessibleObject") \
    X(Field, "java/lang/reflect/Field") \
    X(Method, "java/lang/reflect/Method") \
    X(Constructor, "java/lang/reflect/Constructor") \
    X(MethodHandle, "java/lang/invoke/MethodHandle") \
    X(VarHandle, "java/lang/invoke/VarHandle") \
    X(MethodType, "java/lang/invoke/MethodType") \
    X(LambdaForm, "java/lang/invoke/LambdaForm") \
    X(MemberName, "java/lang/invoke/MemberName") \
    X(CallSite, "java/lang/invoke/CallSite") \
    X(MethodHandleNatives, "java/lang/invoke/MethodHandleNatives")

/* Declared fields; the offset is offsets.Class_field. */
#define WELL_KNOWN_FIELDS(X) \
    X(String, value) X(String, coder) X(String, hash) \
    X(Class, classLoader) X(Class, module) X(Class, componentType) X(Class, classData) X(Class, name) \
    X(Class, classRedefinedCount) \
    X(ClassLoader, parent) X(ClassLoader, name) X(ClassLoader, nameAndId) X(ClassLoader, unnamedModule) \
    X(ClassLoader, parallelLockMap) \
    X(System, security) X(Module, name) X(Module, loader) \
    X(Thread, name) X(Thread, priority) X(Thread, daemon) X(Thread, interrupted) X(Thread, eetop) X(Thread, group) \
    X(Thread, stackSize) X(Thread, tid) X(Thread, threadStatus) X(Thread, parkBlocker) X(Thread, stillborn) \
    X(Thread, contextClassLoader) X(Thread, inheritedAccessControlContext) \
    X(Throwable, backtrace) X(Throwable, detailMessage) X(Throwable, cause) X(Throwable, stackTrace) X(Throwable, depth) \
    X(StackTraceElement, declaringClassObject) X(StackTraceElement, classLoaderName) X(StackTraceElement, moduleName) \
    X(StackTraceElement, moduleVersion) X(StackTraceElement, declaringClass) X(StackTraceElement, methodName) \
    X(StackTraceElement, fileName) X(StackTraceElement, lineNumber) \
    X(Reference, referent) X(Reference, queue) X(Reference, next) X(Reference, discovered) \
    X(SoftReference, timestamp) X(SoftReference, clock) \
    X(Field, clazz) X(Field, slot) X(Method, clazz) X(Method, slot) X(Constructor, clazz) X(Constructor, slot) \
    X(MethodHandle, type) X(MethodHandle, form) X(LambdaForm, vmentry) X(MethodType, rtype) X(MethodType, ptypes) \
    X(MemberName, clazz) X(MemberName, name) X(MemberName, type) X(MemberName, flags) \
    X(CallSite, target)

/* Fields that the VM adds. An "I" that names metaspace is a low_t. */
#define INJECTED_FIELDS(X) \
    X(Class, klass, "I") \
    X(Class, size_bytes, "I")       /* of the whole mirror */ \
    X(Class, static_ref_count, "I") /* static references come first, at java.lang.Class's instance_bytes */ \
    X(Class, references, "Ljava/lang/Object;") /* an Object[]; see class_reference() */ \
    X(Class, array_mirror, "Ljava/lang/Object;")   /* so that an array class lives as long as its element */ \
    X(Class, older_in_loader, "Ljava/lang/Object;") /* with newest_class: so that a class lives as long as its loader */ \
    X(ClassLoader, newest_class, "Ljava/lang/Object;") \
    X(Class, protection_domain, "Ljava/lang/Object;") \
    X(Class, signers, "Ljava/lang/Object;") \
    X(ClassLoader, vm_loader, "I") \
    X(ClassLoader, dependencies, "Ljava/lang/Object;") /* a chain of the objects that must live as long as it does */ \
    X(Module, vm_module, "I") \
    X(MemberName, vm_target, "I") /* a struct method or a struct field; stable once set */
/* clang-format on */

struct well_known_classes {
#define AS_CLASS(id, name) struct klass *id;
    WELL_KNOWN_CLASSES(AS_CLASS)
#undef AS_CLASS
    struct klass *object_array;
    struct klass *primitives[26]; /* by type letter, from 'A' */
};

struct well_known_offsets {
#define AS_OFFSET(klass, field) uint32_t klass##_##field;
#define AS_INJECTED_OFFSET(klass, field, descriptor) AS_OFFSET(klass, field)
    WELL_KNOWN_FIELDS(AS_OFFSET)
    INJECTED_FIELDS(AS_INJECTED_OFFSET)
#undef AS_INJECTED_OFFSET
#undef AS_OFFSET
};

extern struct well_known_classes classes;
extern struct well_known_offsets offsets;

/* type is one of ZBCSIJFDV. Its ->array is always there, but for void's. */
static inline struct klass *primitive_class(char type) { return classes.primitives[type - 'A']; }

static inline struct klass *mirror_class(ref_t mirror)
{
    return low_address(FIELD(low_t, mirror, offsets.Class_klass));
}

/* An object that resolution left with this class: a string, a method type, a call site's appendix. */
static inline ref_t class_reference(const struct klass *klass, uint32_t index)
{
    return ARRAY_DATA(ref_t, field_ref(klass->mirror, offsets.Class_references))[index];
}

static inline struct method *member_name_method(ref_t member_name)
{
    return low_address(FIELD(low_t, member_name, offsets.MemberName_vm_target));
}

/* What invokeBasic calls. */
static inline struct method *method_handle_entry(ref_t method_handle)
{
    return member_name_method(
        field_ref(field_ref(method_handle, offsets.MethodHandle_form), offsets.LambdaForm_vmentry));
}

/* klass is passed apart because a collector may have overwritten the header. */
static inline size_t object_size_bytes(ref_t object, const struct klass *klass)
{
    if (likely(klass->kind < KIND_MIRROR))
        return klass->instance_bytes;
    if (klass->kind == KIND_MIRROR)
        return FIELD(uint32_t, object, offsets.Class_size_bytes);
    return array_size_bytes(klass->element_shift, array_length(object));
}
