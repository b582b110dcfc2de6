/* java.lang.StackWalker. A walk lives in the C frame of its first call, which calls back into Java; later batches
 * find it by that address, the anchor. The class library keeps other threads and finished walks from asking. */
#include "runtime/jdk/jdk_object.h"
#include "runtime/jdk/live_frame.h"
#include "runtime/jdk/method_handles.h"
#include "runtime/link/call.h"
#include "runtime/link/throw.h"
#include "runtime/model/frame.h"

/* From StackStreamFactory. */
enum walk_mode {
    FILL_CLASS_REFS_ONLY = 0x2,
    GET_CALLER_CLASS = 0x4,
    SHOW_HIDDEN_FRAMES = 0x20,
    FILL_LIVE_STACK_FRAMES = 0x100,
};

struct anchor {
    struct stack_walk walk;
    bool more; /* walk.at has not been handed out yet */
};

static void advance(struct anchor *anchor) { anchor->more = stack_walk_next(&anchor->walk); }

static void frame_info_fill(ref_t info, const struct activation *at)
{
    member_name_set_method(field_ref(info, JDK_OFFSET(object_class(info), "memberName")), at->method);
    FIELD(uint32_t, info, JDK_OFFSET(object_class(info), "bci")) = at->code ? at->bci : 0;
}

static bool throw_caller_sensitive(struct thread *self, const struct method *method)
{
    AUTO_FREE char *holder = class_external_name(method->holder);
    return throw_new(self, EXC_UNSUPPORTED_OPERATION,
                     "StackWalker::getCallerClass called from @CallerSensitive %s.%s%s method", holder,
                     method->name->text, method->descriptor->text);
}

/* Returns the index after the last frame that it stored. May collect and throw. */
static int32_t fill_batch(struct thread *self, struct anchor *anchor, int64_t mode, jobjectArray frames, int32_t start,
                          int32_t count)
{
    if (!jni_ref(frames) || start < 0 || count < 0 || array_length(jni_ref(frames)) - start < count)
        return throw_new(self, EXC_ILLEGAL_ARGUMENT, "not enough space in buffers");
    bool show_hidden = (mode & SHOW_HIDDEN_FRAMES) && !(mode & GET_CALLER_CLASS);
    int32_t end = start;
    for (; anchor->more && end < start + count; advance(anchor)) {
        const struct method *method = anchor->walk.at.method;
        if ((method->traits & METHOD_HIDDEN) && !show_hidden)
            continue;
        if ((mode & GET_CALLER_CLASS) && end == start && (method->traits & METHOD_CALLER_SENSITIVE))
            return throw_caller_sensitive(self, method);
        if (mode & FILL_CLASS_REFS_ONLY) {
            array_set_ref(jni_ref(frames), end++, method->holder->mirror);
            continue;
        }
        ref_t info = ARRAY_DATA(ref_t, jni_ref(frames))[end++];
        frame_info_fill(info, &anchor->walk.at);
        if ((mode & FILL_LIVE_STACK_FRAMES) && !live_frame_fill(self, handle_new(self, info), &anchor->walk))
            break;
    }
    return end;
}

static bool is_walker_class(const struct klass *klass)
{
    const struct symbol *base = SYMBOL("java/lang/StackStreamFactory$AbstractStackWalker");
    return klass->name == SYMBOL("java/lang/StackWalker") || klass->name == base ||
           (klass->super && klass->super->name == base);
}

JNIEXPORT jobject JVM_CallStackWalk(JNIEnv *env, jobject walker, jlong mode, jint skip, jint count, jint start,
                                    jobjectArray frames)
{
    VM_ENTRY(env);
    struct anchor anchor = {.walk = stack_walk_start(self)};
    do
        advance(&anchor);
    while (anchor.more && is_walker_class(anchor.walk.at.method->holder));
    for (jint skipped = 0; skipped < skip && anchor.more; skipped++)
        advance(&anchor);

    int32_t end = fill_batch(self, &anchor, mode, frames, start, count);
    if (self->exception)
        return NULL;
    union value result = call_virtual(self, "doStackWalk", "(JIIII)Ljava/lang/Object;",
                                      ARGUMENTS({.ref = jni_ref(walker)}, {.j = (intptr_t)&anchor}, {.i = skip},
                                                {.i = count}, {.i = start}, {.i = end}));
    return self->exception ? NULL : jni_local(self, result.ref);
}

JNIEXPORT jint JVM_MoreStackWalk(JNIEnv *env, UNUSED jobject walker, jlong mode, jlong anchor, jint count, jint start,
                                 jobjectArray frames)
{
    VM_ENTRY(env);
    return fill_batch(self, (struct anchor *)anchor, mode, frames, start, count);
}
