/* JNI's local, global and weak references.
 * A local frame is the handles from locals.floor up. One that PushLocalFrame made has a mark just below it, which gives
 * the floor before. A deleted local is 0; it is popped if it is on top, and otherwise remembered for reuse. */
#include "runtime/jdk/jni_functions.h"

/* HotSpot's limit, which programs may probe. */
enum { MOST_PROMISED_LOCALS = 65536 };

static ref_t *take_hole(struct thread *self)
{
    struct jni_locals *locals = &self->locals;
    while (locals->hole_count) {
        ref_t *hole = self->handle_base + locals->holes[(locals->hole_count - 1) % LOCAL_HOLES];
        if (hole < locals->floor)
            break;
        locals->hole_count--;
        if (hole < self->handle_top && !*hole)
            return hole;
    }
    return NULL;
}

jobject jni_result(struct thread *self, ref_t object)
{
    ref_t *hole = object ? take_hole(self) : NULL;
    if (!hole)
        return jni_local(self, object);
    *hole = object;
    return (jobject)hole;
}

static void delete_local(JNIEnv *env, jobject reference)
{
    VM_ENTRY(env);
    ref_t *handle = (ref_t *)reference;
    struct jni_locals *locals = &self->locals;
    if (!jni_is_local(self, handle))
        return;
    *handle = 0;
    while (self->handle_top > locals->floor && !self->handle_top[-1])
        self->handle_top--;
    if (handle < locals->floor || handle >= self->handle_top)
        return;
    if (locals->hole_count == 2 * LOCAL_HOLES)
        locals->hole_count = LOCAL_HOLES;
    locals->holes[locals->hole_count++ % LOCAL_HOLES] = (uint32_t)(handle - self->handle_base);
}

static jobject new_local(JNIEnv *env, jobject reference)
{
    VM_ENTRY(env);
    return jni_result(self, jni_ref(reference));
}

static jint ensure_capacity(UNUSED JNIEnv *env, jint capacity)
{
    return capacity >= 0 && capacity <= MOST_PROMISED_LOCALS ? JNI_OK : JNI_ERR;
}

static jint push_frame(JNIEnv *env, jint capacity)
{
    if (ensure_capacity(env, capacity) != JNI_OK)
        return JNI_ERR;
    VM_ENTRY(env);
    handle_new(self, (ref_t)(self->locals.floor - self->handle_base) + 1);
    self->locals.floor = self->handle_top;
    return JNI_OK;
}

static jobject pop_frame(JNIEnv *env, jobject result)
{
    VM_ENTRY(env);
    ref_t object = jni_ref(result), *floor = self->locals.floor;
    if (floor > self->handle_base && floor[-1] && floor[-1] < HANDLE_MARK_LIMIT) {
        self->locals.floor = self->handle_base + floor[-1] - 1;
        self->handle_top = floor - 1;
    }
    return jni_result(self, object);
}

static jobject new_global(JNIEnv *env, jobject reference)
{
    VM_ENTRY(env);
    return jni_ref(reference) ? (jobject)handle_new_global(jni_ref(reference)) : NULL;
}

static jweak new_weak(JNIEnv *env, jobject reference)
{
    VM_ENTRY(env);
    return jni_ref(reference) ? (jweak)handle_new_weak(jni_ref(reference)) : NULL;
}

static void delete_global_or_weak(JNIEnv *env, jobject reference)
{
    VM_ENTRY(env);
    handle_free((handle_t)reference);
}

static jboolean is_same_object(JNIEnv *env, jobject one, jobject other)
{
    VM_ENTRY(env);
    return jni_ref(one) == jni_ref(other);
}

static jobjectRefType reference_type(JNIEnv *env, jobject reference)
{
    VM_ENTRY(env);
    switch (handle_kind((handle_t)reference)) {
    case HANDLE_GLOBAL: return JNIGlobalRefType;
    case HANDLE_WEAK: return JNIWeakGlobalRefType;
    default: return jni_is_local(self, (handle_t)reference) ? JNILocalRefType : JNIInvalidRefType;
    }
}

void jni_install_references(jni_table *table)
{
    table->NewLocalRef = new_local;
    table->DeleteLocalRef = delete_local;
    table->EnsureLocalCapacity = ensure_capacity;
    table->PushLocalFrame = push_frame;
    table->PopLocalFrame = pop_frame;
    table->NewGlobalRef = new_global;
    table->DeleteGlobalRef = delete_global_or_weak;
    table->NewWeakGlobalRef = new_weak;
    table->DeleteWeakGlobalRef = delete_global_or_weak;
    table->IsSameObject = is_same_object;
    table->GetObjectRefType = reference_type;
}
