/* Who is calling: caller-sensitive methods, the security manager and access-control contexts. */
#include "runtime/base/containers.h"
#include "runtime/jdk/intrinsic.h"
#include "runtime/jdk/jdk_object.h"
#include "runtime/link/allocate.h"
#include "runtime/link/call.h"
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

JNIEXPORT jclass JVM_GetCallerClass(JNIEnv *env)
{
    VM_ENTRY(env);
    struct stack_walk walk = stack_walk_start(self);
    for (int depth = 0; stack_walk_next(&walk); depth++) {
        const struct method *method = walk.at.method;
        if (depth >= 2 && !only_forwards(method))
            return jni_mirror(self, method->holder);
        if (depth == 1 && !(method->traits & METHOD_CALLER_SENSITIVE)) {
            throw_new(self, EXC_INTERNAL, "CallerSensitive annotation expected at frame %d", depth);
            break;
        }
    }
    return NULL;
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

/* AccessController.executePrivileged runs in C, so that a walk finds its arguments whatever tier called it. */
struct privileged_frame {
    struct frame frame;
    handle_t context, caller;
};

static ref_t run_action(struct thread *self, struct klass *interface, ref_t action)
{
    struct method *run = method_select(self, object_class(action), &interface->methods[0]);
    return run ? call_method(self, run, ARGUMENTS({.ref = action})).ref : 0;
}

/* Both kinds of action have only the method run(). */
static struct klass *action_interface(struct thread *self, const struct method *method)
{
    return method->intrinsic == INTRINSIC_access_executePrivileged
               ? JDK_CLASS(self, "java/security/PrivilegedAction")
               : JDK_CLASS(self, "java/security/PrivilegedExceptionAction");
}

static ref_t run_privileged(struct method *method, ref_t action, ref_t context, ref_t caller)
{
    struct thread *self = current_thread;
    HANDLE_SCOPE(self);
    handle_t kept = handle_new(self, action);
    struct privileged_frame frame = {.context = handle_new(self, context), .caller = handle_new(self, caller)};
    frame_push_native(self, &frame.frame, method);
    struct klass *interface = action_interface(self, method);
    ref_t result = !interface ? 0 : *kept ? run_action(self, interface, *kept) : throw_null_pointer(self);
    frame_pop(self, &frame.frame);
    return result;
}

INTRINSIC(ref_t, access_executePrivileged, ref_t action, ref_t context, ref_t caller)
{
    return run_privileged(method, action, context, caller);
}

INTRINSIC(ref_t, access_executePrivilegedThrowing, ref_t action, ref_t context, ref_t caller)
{
    return run_privileged(method, action, context, caller);
}

static const struct privileged_frame *privileged_frame_at(const struct stack_walk *walk)
{
    unsigned intrinsic = walk->at.method->intrinsic;
    if (intrinsic != INTRINSIC_access_executePrivileged && intrinsic != INTRINSIC_access_executePrivilegedThrowing)
        return NULL;
    return (const struct privileged_frame *)walk->frame;
}

static ref_t protection_domain(ref_t mirror) { return mirror ? field_ref(mirror, offsets.Class_protection_domain) : 0; }

/* Stores the domains of the callers in the array, unless that is 0, and counts them. The walk ends at the innermost
 * privileged frame, if there is one. */
static int32_t collect_domains(const struct thread *self, ref_t array, const struct privileged_frame **privileged)
{
    int32_t count = 0;
    ref_t previous = 0;
    *privileged = NULL;
    for (struct stack_walk walk = stack_walk_start(self); !*privileged && stack_walk_next(&walk);) {
        *privileged = privileged_frame_at(&walk);
        ref_t domain = protection_domain(*privileged ? *(*privileged)->caller : walk.at.method->holder->mirror);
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
    const struct privileged_frame *privileged;
    int32_t count = collect_domains(self, 0, &privileged);
    if (count == 0 && privileged && !*privileged->context)
        return NULL;

    handle_t domains = handle_new(self, 0);
    if (count > 0) {
        struct klass *domain_class = JDK_CLASS(self, "java/security/ProtectionDomain");
        *domains = domain_class ? array_new_of(self, domain_class, count) : 0;
        if (!*domains)
            return NULL;
        collect_domains(self, *domains, &privileged);
    }
    struct klass *type = JDK_CLASS(self, "java/security/AccessControlContext");
    ref_t context = type ? object_new(self, type) : 0;
    if (!context)
        return NULL;
    field_set_ref(context, JDK_OFFSET(type, "context"), *domains);
    field_set_ref(context, JDK_OFFSET(type, "privilegedContext"), privileged ? *privileged->context : 0);
    FIELD(bool, context, JDK_OFFSET(type, "isPrivileged")) = privileged != NULL;
    FIELD(bool, context, JDK_OFFSET(type, "isAuthorized")) = true;
    return jni_local(self, context);
}

JNIEXPORT jobject JVM_GetInheritedAccessControlContext(JNIEnv *env, UNUSED jclass controller)
{
    VM_ENTRY(env);
    return jni_local(self, field_ref(self->object, offsets.Thread_inheritedAccessControlContext));
}
