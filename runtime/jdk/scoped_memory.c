/* What the incubating memory-access and vector modules need of the VM. */
#include "runtime/jdk/vm_entry.h"
#include "runtime/model/descriptor.h"
#include "runtime/model/frame.h"

JNIEXPORT void Java_jdk_internal_misc_ScopedMemoryAccess_registerNatives(UNUSED JNIEnv *env, UNUSED jclass ignored) {}

struct scope_search {
    struct ref_visitor visitor;
    ref_t scope;
    bool found;
};

static void match_scope(struct ref_visitor *visitor, ref_t *slot) /* NOLINT(readability-non-const-parameter) */
{
    struct scope_search *search = (struct scope_search *)visitor;
    search->found |= *slot == search->scope;
}

/* A @Scoped method has tested that its scope is open, keeps it reachable, and calls only a few frames deep. */
static bool is_accessing(const struct thread *thread, ref_t scope)
{
    enum { DEEPEST_ACCESS = 10 };
    struct scope_search search = {{match_scope}, scope, false};
    struct stack_walk walk = stack_walk_start(thread);
    for (int depth = 0; depth < DEEPEST_ACCESS && stack_walk_next(&walk); depth++)
        if (walk.at.method->traits & METHOD_SCOPED)
            frame_operations[walk.frame->site & FRAME_KIND_MASK].visit_roots((struct frame *)walk.frame,
                                                                             &search.visitor);
    return search.found;
}

/* The scope is already marked as closing. False if some thread got past its test before that. */
JNIEXPORT jboolean Java_jdk_internal_misc_ScopedMemoryAccess_closeScope0(JNIEnv *env, UNUSED jobject access,
                                                                         jobject scope, UNUSED jobject error)
{
    VM_ENTRY(env);
    bool in_use = false;
    world_stop(self);
    for (const struct thread *thread = threads_first(); thread && !in_use; thread = thread->next)
        in_use = is_accessing(thread, jni_ref(scope));
    world_resume(self);
    return !in_use;
}

JNIEXPORT jint Java_jdk_internal_vm_vector_VectorSupport_registerNatives(UNUSED JNIEnv *env, UNUSED jclass ignored)
{
    return 0;
}

JNIEXPORT jint Java_jdk_internal_vm_vector_VectorSupport_getMaxLaneCount(JNIEnv *env, UNUSED jclass ignored,
                                                                         jclass element)
{
    enum { SSE_BYTES = 16, AVX_BYTES = 32 };
    VM_ENTRY(env);
    const struct klass *klass = jni_class(element);
    if (!class_is_primitive(klass))
        return -1;
    return (__builtin_cpu_supports("avx2") ? AVX_BYTES : SSE_BYTES) >> type_shift(klass->primitive_type);
}
