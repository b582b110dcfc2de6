/* runtime/model/intrinsics.h: the methods that the VM implements itself, without JNI.
 *
 * Linking sets method->intrinsic. A row's C function (in runtime/jdk) follows the calling convention of method.h and
 * becomes the method's entry; it runs THREAD_RUNNING with no frame of its own. The interpreter and the compiler may
 * expand a row in line instead of calling it. Where the function is the entry, the method's own bytecode is never
 * compiled or inlined; only that function may have it interpreted. */
#pragma once

#include "runtime/model/intrinsic_hints.h"
#include "runtime/model/intrinsic_kernels.h"
#include "runtime/model/method.h"

enum intrinsic_effect {
    INTRINSIC_PURE,   /* depends only on its arguments; never collects or throws */
    INTRINSIC_LEAF,   /* may read and write memory; never collects or throws */
    INTRINSIC_CALL,   /* like any call */
    INTRINSIC_HINT,   /* has no C function: the method's own bytecode or JNI function runs unless it is expanded */
    INTRINSIC_LINKER, /* signature polymorphic, with no entry: the caller finds the target and calls that */
    /* A HINT that has a C function all the same: a leaf for the usual case, which compiled callers try first. */
    INTRINSIC_SHORTCUT = INTRINSIC_HINT,
};

/* A function that declines has changed nothing that Java can see. It gives this, or null for an object, or NaN. */
enum { INTRINSIC_DECLINED = INT32_MIN };

#define UNSAFE_CLASS "jdk/internal/misc/Unsafe"
#define OBJECT_TYPE "Ljava/lang/Object;"
#define STRING_TYPE "Ljava/lang/String;"
#define PRIVILEGE_TYPES "Ljava/security/AccessControlContext;Ljava/lang/Class;"

/* clang-format off */
#define UNSAFE_ACCESSES(X, Type, descriptor) \
    X(unsafe_get##Type, UNSAFE_CLASS, "get" #Type, "(" OBJECT_TYPE "J)" descriptor, LEAF) \
    X(unsafe_put##Type, UNSAFE_CLASS, "put" #Type, "(" OBJECT_TYPE "J" descriptor ")V", LEAF) \
    X(unsafe_get##Type##Volatile, UNSAFE_CLASS, "get" #Type "Volatile", "(" OBJECT_TYPE "J)" descriptor, LEAF) \
    X(unsafe_put##Type##Volatile, UNSAFE_CLASS, "put" #Type "Volatile", "(" OBJECT_TYPE "J" descriptor ")V", LEAF)
#define UNSAFE_ATOMICS(X, Type, descriptor) \
    X(unsafe_compareAndSet##Type, UNSAFE_CLASS, "compareAndSet" #Type, "(" OBJECT_TYPE "J" descriptor descriptor ")Z", LEAF) \
    X(unsafe_compareAndExchange##Type, UNSAFE_CLASS, "compareAndExchange" #Type, "(" OBJECT_TYPE "J" descriptor descriptor ")" descriptor, LEAF)

/*    id, class, name, descriptor, effect */
#define INTRINSICS(X) \
    X(invokeBasic, "java/lang/invoke/MethodHandle", "invokeBasic", "", LINKER) \
    X(linkToStatic, "java/lang/invoke/MethodHandle", "linkToStatic", "", LINKER) \
    X(linkToSpecial, "java/lang/invoke/MethodHandle", "linkToSpecial", "", LINKER) \
    X(linkToVirtual, "java/lang/invoke/MethodHandle", "linkToVirtual", "", LINKER) \
    X(linkToInterface, "java/lang/invoke/MethodHandle", "linkToInterface", "", LINKER) \
    X(object_getClass, "java/lang/Object", "getClass", "()Ljava/lang/Class;", LEAF) \
    X(object_hashCode, "java/lang/Object", "hashCode", "()I", LEAF) \
    X(object_clone, "java/lang/Object", "clone", "()" OBJECT_TYPE, CALL) \
    X(object_notify, "java/lang/Object", "notify", "()V", CALL) \
    X(object_notifyAll, "java/lang/Object", "notifyAll", "()V", CALL) \
    X(system_identityHashCode, "java/lang/System", "identityHashCode", "(" OBJECT_TYPE ")I", LEAF) \
    X(system_arraycopy, "java/lang/System", "arraycopy", "(" OBJECT_TYPE "I" OBJECT_TYPE "II)V", CALL) \
    X(system_nanoTime, "java/lang/System", "nanoTime", "()J", LEAF) \
    X(system_currentTimeMillis, "java/lang/System", "currentTimeMillis", "()J", LEAF) \
    X(thread_currentThread, "java/lang/Thread", "currentThread", "()Ljava/lang/Thread;", LEAF) \
    X(thread_holdsLock, "java/lang/Thread", "holdsLock", "(" OBJECT_TYPE ")Z", CALL) \
    X(instrumentation_getObjectSize, "sun/instrument/InstrumentationImpl", "getObjectSize0", "(J" OBJECT_TYPE ")J", LEAF) \
    X(class_isInstance, "java/lang/Class", "isInstance", "(" OBJECT_TYPE ")Z", LEAF) \
    X(class_isAssignableFrom, "java/lang/Class", "isAssignableFrom", "(Ljava/lang/Class;)Z", CALL) \
    X(class_isArray, "java/lang/Class", "isArray", "()Z", LEAF) \
    X(class_isPrimitive, "java/lang/Class", "isPrimitive", "()Z", LEAF) \
    X(class_isInterface, "java/lang/Class", "isInterface", "()Z", LEAF) \
    X(class_getSuperclass, "java/lang/Class", "getSuperclass", "()Ljava/lang/Class;", LEAF) \
    X(class_isHidden, "java/lang/Class", "isHidden", "()Z", LEAF) \
    X(class_getModifiers, "java/lang/Class", "getModifiers", "()I", LEAF) \
    X(array_newArray, "java/lang/reflect/Array", "newArray", "(Ljava/lang/Class;I)" OBJECT_TYPE, CALL) \
    X(array_getLength, "java/lang/reflect/Array", "getLength", "(" OBJECT_TYPE ")I", CALL) \
    X(reflection_getCallerClass, "jdk/internal/reflect/Reflection", "getCallerClass", "()Ljava/lang/Class;", CALL) \
    X(reflection_getClassAccessFlags, "jdk/internal/reflect/Reflection", "getClassAccessFlags", "(Ljava/lang/Class;)I", LEAF) \
    X(access_executePrivileged, "java/security/AccessController", "executePrivileged", "(Ljava/security/PrivilegedAction;" PRIVILEGE_TYPES ")" OBJECT_TYPE, CALL) \
    X(access_executePrivilegedThrowing, "java/security/AccessController", "executePrivileged", "(Ljava/security/PrivilegedExceptionAction;" PRIVILEGE_TYPES ")" OBJECT_TYPE, CALL) \
    X(nativeHandle_make, "java/lang/invoke/NativeMethodHandle", "make", "(Ljdk/internal/invoke/NativeEntryPoint;Ljava/lang/invoke/MethodHandle;)Ljava/lang/invoke/MethodHandle;", CALL) \
    X(reference_get, "java/lang/ref/Reference", "get", "()" OBJECT_TYPE, HINT) \
    X(reference_refersTo, "java/lang/ref/Reference", "refersTo0", "(" OBJECT_TYPE ")Z", LEAF) \
    X(reference_reachabilityFence, "java/lang/ref/Reference", "reachabilityFence", "(" OBJECT_TYPE ")V", HINT) \
    X(float_toRawBits, "java/lang/Float", "floatToRawIntBits", "(F)I", PURE) \
    X(float_fromBits, "java/lang/Float", "intBitsToFloat", "(I)F", PURE) \
    X(double_toRawBits, "java/lang/Double", "doubleToRawLongBits", "(D)J", PURE) \
    X(double_fromBits, "java/lang/Double", "longBitsToDouble", "(J)D", PURE) \
    X(math_sqrt, "java/lang/Math", "sqrt", "(D)D", PURE) \
    X(strictMath_sqrt, "java/lang/StrictMath", "sqrt", "(D)D", PURE) \
    UNSAFE_ACCESSES(X, Boolean, "Z") UNSAFE_ACCESSES(X, Byte, "B") UNSAFE_ACCESSES(X, Char, "C") \
    UNSAFE_ACCESSES(X, Short, "S") UNSAFE_ACCESSES(X, Int, "I") UNSAFE_ACCESSES(X, Long, "J") \
    UNSAFE_ACCESSES(X, Float, "F") UNSAFE_ACCESSES(X, Double, "D") UNSAFE_ACCESSES(X, Reference, OBJECT_TYPE) \
    UNSAFE_ATOMICS(X, Int, "I") UNSAFE_ATOMICS(X, Long, "J") UNSAFE_ATOMICS(X, Reference, OBJECT_TYPE) \
    X(unsafe_loadFence, UNSAFE_CLASS, "loadFence", "()V", LEAF) \
    X(unsafe_storeFence, UNSAFE_CLASS, "storeFence", "()V", LEAF) \
    X(unsafe_fullFence, UNSAFE_CLASS, "fullFence", "()V", LEAF) \
    X(unsafe_unpark, UNSAFE_CLASS, "unpark", "(" OBJECT_TYPE ")V", LEAF) \
    X(unsafe_copyMemory, UNSAFE_CLASS, "copyMemory0", "(" OBJECT_TYPE "J" OBJECT_TYPE "JJ)V", LEAF) \
    X(unsafe_setMemory, UNSAFE_CLASS, "setMemory0", "(" OBJECT_TYPE "JJB)V", LEAF) \
    X(unsafe_allocateInstance, UNSAFE_CLASS, "allocateInstance", "(Ljava/lang/Class;)" OBJECT_TYPE, CALL) \
    INTRINSIC_KERNELS(X) INTRINSIC_HINTS(X)
/* clang-format on */

enum intrinsic {
    INTRINSIC_NONE,
#define AS_ENUM(id, ...) INTRINSIC_##id,
    INTRINSICS(AS_ENUM)
#undef AS_ENUM
        INTRINSIC_COUNT
};

enum intrinsic_effect intrinsic_effect(enum intrinsic intrinsic);

/* The one exception to the rule above: the compiler inlines AccessController.executePrivileged if it has no context. */
static inline bool intrinsic_runs_privileged(enum intrinsic intrinsic)
{
    return intrinsic == INTRINSIC_access_executePrivileged || intrinsic == INTRINSIC_access_executePrivilegedThrowing;
}

/* Whether the row is only there for speed: a kernel or a hint. */
static inline bool intrinsic_is_optional(enum intrinsic intrinsic)
{
    return intrinsic > INTRINSIC_unsafe_allocateInstance;
}

/* Whether some method with this one's name and descriptor has a row's C function for its entry. */
bool intrinsic_may_implement(const struct method *method);

/* Sets the intrinsic and the first entry of every method of a newly loaded class. */
void methods_choose_entries(struct klass *klass);

/* The entry that a method has when it is not compiled. */
low_t method_base_entry(const struct method *method);
