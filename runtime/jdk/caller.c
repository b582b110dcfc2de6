/* Who is calling: caller-sensitive methods, the security manager and access-control contexts. */
#include "runtime/base/assembly.h"
#include "runtime/base/containers.h"
#include "runtime/jdk/intrinsic.h"
#include "runtime/jdk/jdk_object.h"
#include "runtime/link/allocate.h"
#include "runtime/link/throw.h"

static bool extends_boot_class(const struct klass *klass, const struct symbol *name)
{
    for (; klass; klass = klass->super)
        if (klass->name == name && klass->loader == boot_loader)
            return true;
    return false;
}

static bool is_method_accessor(const struct klass *klass)
{
    return extends_boot_class(klass, SYMBOL("jdk/internal/reflect/MethodAccessorImpl"));
}

/* The frames of Method.invoke and of method handles act for whoever called them. */
static bool only_forwards(const struct method *method)
{
    return (method->traits & METHOD_LAMBDA_FORM) || is_method_accessor(method->holder) ||
           (method->holder == classes.Method && method->name == SYMBOL("invoke"));
}

/* The class on whose behalf the walk's current method runs, or NULL. */
static const struct klass *find_caller(struct stack_walk *walk)
{
    while (stack_walk_next(walk))
        if (!only_forwards(walk->at.method))
            return walk->at.method->holder;
    return NULL;
}

/* The innermost activation is that of getCallerClass. */
static ref_t caller_class(struct thread *self)
{
    struct stack_walk walk = stack_walk_start(self);
    for (int depth = 0; depth <= 1; depth++)
        if (!stack_walk_next(&walk))
            return 0;
    if (!(walk.at.method->traits & METHOD_CALLER_SENSITIVE))
        return throw_new(self, EXC_INTERNAL, "CallerSensitive annotation expected at frame 1");
    const struct klass *caller = find_caller(&walk);
    return caller ? caller->mirror : 0;
}

JNIEXPORT jclass JVM_GetCallerClass(JNIEnv *env)
{
    VM_ENTRY(env);
    return jni_local(self, caller_class(self));
}

INTRINSIC(ref_t, reflection_getCallerClass)
{
    INTRINSIC_FRAME(method);
    return caller_class(current_thread);
}

JNIEXPORT jobjectArray JVM_GetClassContext(JNIEnv *env)
{
    VM_ENTRY(env);
    struct klass **callers = NULL;
    for (struct stack_walk walk = stack_walk_start(self); stack_walk_next(&walk);)
        if (!(walk.at.method->access & ACC_NATIVE) && !only_forwards(walk.at.method))
            arrput(callers, walk.at.method->holder);
    ref_t context = mirror_array_new(self, callers, arrlenu(callers));
    arrfree(callers);
    return jni_local(self, context);
}

JNIEXPORT jobject JVM_LatestUserDefinedLoader(JNIEnv *env)
{
    VM_ENTRY(env);
    for (struct stack_walk walk = stack_walk_start(self); stack_walk_next(&walk);) {
        const struct klass *holder = walk.at.method->holder;
        if (!holder->loader->privileged && !holder->magic_accessor)
            return jni_local(self, holder->loader->object);
    }
    return NULL;
}

/* AccessController.executePrivileged runs in C, so that a walk finds its context whatever tier called it. Its bytecode
 * runs only where the compiler has inlined it, having seen that there is none. */
struct privileged_frame {
    struct frame frame;
    handle_t context;
};

static ref_t run_action(struct thread *self, struct klass *interface, ref_t action)
{
    struct method *run = class_dispatch(object_class(action), interface->methods)
                             ?: method_select(self, object_class(action), interface->methods);
    return run ? (ref_t)call_with_thread(run, (void *)(uintptr_t)action, low_address(load_acquire(&run->entry)), self)
               : 0;
}

/* Both kinds of action have only the method run(). */
static struct klass *action_interface(struct thread *self, const struct method *method)
{
    return method->intrinsic == INTRINSIC_access_executePrivileged
               ? JDK_CLASS(self, "java/security/PrivilegedAction")
               : JDK_CLASS(self, "java/security/PrivilegedExceptionAction");
}

static ALWAYS_INLINE ref_t run_privileged(struct method *method, ref_t action, ref_t context)
{
    struct thread *self = current_thread;
    HANDLE_SCOPE(self);
    handle_t kept = handle_new(self, action);
    struct privileged_frame frame = {.context = handle_new(self, context)};
    frame_push_native(self, &frame.frame, method);
    struct klass *interface = action_interface(self, method);
    ref_t result = !interface ? 0 : *kept ? run_action(self, interface, *kept) : throw_null_pointer(self);
    frame_pop(self, &frame.frame);
    return result;
}

INTRINSIC(ref_t, access_executePrivileged, ref_t action, ref_t context, UNUSED ref_t caller)
{
    return run_privileged(method, action, context);
}

INTRINSIC(ref_t, access_executePrivilegedThrowing, ref_t action, ref_t context, UNUSED ref_t caller)
{
    return run_privileged(method, action, context);
}

/* The innermost call of doPrivileged. */
struct privilege {
    bool found;
    ref_t context;
};

/* Stores the domains of the callers in the array, unless that is 0, and counts them. The last is the caller of the
 * innermost doPrivileged, if there is one. */
static int32_t collect_domains(const struct thread *self, ref_t array, struct privilege *privilege)
{
    int32_t count = 0;
    ref_t previous = 0;
    *privilege = (struct privilege){0};
    for (struct stack_walk walk = stack_walk_start(self); !privilege->found && stack_walk_next(&walk);) {
        const struct klass *holder = walk.at.method->holder;
        if (intrinsic_runs_privileged(walk.at.method->intrinsic)) {
            *privilege =
                (struct privilege){true, walk.at.code ? 0 : *((const struct privileged_frame *)walk.frame)->context};
            holder = stack_walk_next(&walk) ? find_caller(&walk) : NULL;
        }
        ref_t domain = holder ? field_ref(holder->mirror, offsets.Class_protection_domain) : 0;
        if (!domain || domain == previous)
            continue;
        if (array)
            array_set_ref(array, count, domain);
        count++;
        previous = domain;
    }
    return count;
}

/* Null stands for nothing but system code, up to a privileged frame that adds no context. */
JNIEXPORT jobject JVM_GetStackAccessControlContext(JNIEnv *env, UNUSED jclass controller)
{
    VM_ENTRY(env);
    struct privilege privilege;
    int32_t count = collect_domains(self, 0, &privilege);
    if (count == 0 && privilege.found && !privilege.context)
        return NULL;

    handle_t domains = handle_new(self, 0), privileged_context = handle_new(self, privilege.context);
    if (count > 0) {
        struct klass *domain_class = JDK_CLASS(self, "java/security/ProtectionDomain");
        *domains = domain_class ? array_new_of(self, domain_class, count) : 0;
        if (!*domains)
            return NULL;
        collect_domains(self, *domains, &privilege);
    }
    struct klass *type = JDK_CLASS(self, "java/security/AccessControlContext");
    ref_t context = type ? object_new(self, type) : 0;
    if (!context)
        return NULL;
    field_set_ref(context, JDK_OFFSET(type, "context"), *domains);
    field_set_ref(context, JDK_OFFSET(type, "privilegedContext"), *privileged_context);
    FIELD(bool, context, JDK_OFFSET(type, "isPrivileged")) = privilege.found;
    FIELD(bool, context, JDK_OFFSET(type, "isAuthorized")) = true;
    return jni_local(self, context);
}

JNIEXPORT jobject JVM_GetInheritedAccessControlContext(JNIEnv *env, UNUSED jclass controller)
{
    VM_ENTRY(env);
    return jni_local(self, field_ref(self->object, offsets.Thread_inheritedAccessControlContext));
}
