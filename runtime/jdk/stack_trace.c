/* Stack traces as Java sees them: Throwable's, a StackFrame's and other threads'. */
#include "runtime/jdk/stack_trace.h"

#include "runtime/base/containers.h"
#include "runtime/jdk/jdk_object.h"
#include "runtime/link/allocate.h"
#include "runtime/link/backtrace.h"
#include "runtime/link/java_string.h"
#include "runtime/link/module.h"
#include "runtime/link/throw.h"
#include "runtime/thread/status.h"

enum { LINE_UNKNOWN = -1, LINE_NATIVE = -2 };

static int activation_line(struct activation activation)
{
    if (activation.code)
        return line_for_bci(activation.code, activation.bci);
    return activation.method->access & ACC_NATIVE ? LINE_NATIVE : LINE_UNKNOWN;
}

static bool set_text(struct thread *self, handle_t element, uint32_t offset, const struct symbol *text)
{
    return !text || object_set_result(self, element, offset, string_intern_symbol(self, text));
}

static bool element_fill(struct thread *self, handle_t element, struct activation activation)
{
    const struct klass *holder = activation.method->holder;
    const struct module *module = class_module(holder);
    FIELD(int32_t, *element, offsets.StackTraceElement_lineNumber) = activation_line(activation);
    field_set_ref(*element, offsets.StackTraceElement_declaringClassObject, holder->mirror);
    if (holder->loader->object)
        field_set_ref(*element, offsets.StackTraceElement_classLoaderName,
                      field_ref(holder->loader->object, offsets.ClassLoader_name));
    return object_set_result(self, element, offsets.StackTraceElement_declaringClass,
                             class_name_string(self, holder)) &&
           set_text(self, element, offsets.StackTraceElement_methodName, activation.method->name) &&
           set_text(self, element, offsets.StackTraceElement_fileName, holder->source_file) &&
           set_text(self, element, offsets.StackTraceElement_moduleName, module->name) &&
           set_text(self, element, offsets.StackTraceElement_moduleVersion, module->version);
}

ref_t stack_trace_element_new(struct thread *self, struct activation activation)
{
    HANDLE_SCOPE(self);
    handle_t element = handle_new(self, object_new(self, classes.StackTraceElement));
    return *element && element_fill(self, element, activation) ? *element : 0;
}

struct stack_snapshot stack_snapshot_take(const struct thread *thread, size_t max_depth)
{
    struct stack_snapshot snapshot = {0};
    const struct klass *last_kept = NULL;
    struct stack_walk walk = stack_walk_start(thread);
    while (arrlenu(snapshot.activations) < max_depth && stack_walk_next(&walk)) {
        arrput(snapshot.activations, walk.at);
        const struct klass *holder = walk.at.method->holder;
        if (holder->unloadable && holder != last_kept) {
            arrput(snapshot.mirrors, handle_new_global(holder->mirror));
            last_kept = holder;
        }
    }
    return snapshot;
}

ref_t stack_snapshot_elements(struct thread *self, const struct stack_snapshot *snapshot)
{
    HANDLE_SCOPE(self);
    int32_t depth = (int32_t)arrlen(snapshot->activations);
    handle_t elements = handle_new(self, array_new_of(self, classes.StackTraceElement, depth));
    for (int32_t i = 0; *elements && i < depth; i++)
        if (!array_set_result(self, elements, i, stack_trace_element_new(self, snapshot->activations[i])))
            return 0;
    return *elements;
}

void stack_snapshot_free(struct stack_snapshot *snapshot)
{
    for (size_t i = 0; i < arrlenu(snapshot->mirrors); i++)
        handle_free(snapshot->mirrors[i]);
    arrfree(snapshot->mirrors);
    arrfree(snapshot->activations);
}

JNIEXPORT void JVM_FillInStackTrace(JNIEnv *env, jobject throwable)
{
    VM_ENTRY(env);
    backtrace_fill(self, (handle_t)throwable);
}

JNIEXPORT void JVM_InitStackTraceElementArray(JNIEnv *env, jobjectArray elements, jobject throwable)
{
    VM_ENTRY(env);
    if (!jni_ref(elements) || !jni_ref(throwable)) {
        throw_null_pointer(self);
        return;
    }
    handle_t backtrace = handle_new(self, field_ref(jni_ref(throwable), offsets.Throwable_backtrace));
    int32_t depth = backtrace_depth(*backtrace);
    if (array_length(jni_ref(elements)) != depth) {
        throw_plain(self, EXC_INDEX);
        return;
    }
    handle_t element = handle_new(self, 0);
    for (int32_t i = 0; i < depth; i++) {
        *element = ARRAY_DATA(ref_t, jni_ref(elements))[i];
        if (!(*element ? element_fill(self, element, backtrace_at(*backtrace, i)) : throw_null_pointer(self)))
            return;
    }
}

JNIEXPORT void JVM_InitStackTraceElement(JNIEnv *env, jobject element, jobject frame_info)
{
    VM_ENTRY(env);
    ref_t info = jni_ref(frame_info);
    struct method *method = member_name_method(field_ref(info, JDK_OFFSET(object_class(info), "memberName")));
    uint32_t bci = FIELD(uint32_t, info, JDK_OFFSET(object_class(info), "bci"));
    element_fill(self, (handle_t)element, (struct activation){method, method->code, bci});
}

/* A thread that is not alive has no snapshot, and gets a null trace. */
JNIEXPORT jobjectArray JVM_DumpThreads(JNIEnv *env, UNUSED jclass thread_class, jobjectArray threads)
{
    VM_ENTRY(env);
    if (!jni_ref(threads)) {
        throw_null_pointer(self);
        return NULL;
    }
    int32_t count = array_length(jni_ref(threads));
    struct klass *trace_class = class_array_of(self, classes.StackTraceElement);
    handle_t traces = handle_new(self, trace_class ? array_new_of(self, trace_class, count) : 0);
    if (!*traces)
        return NULL;

    AUTO_FREE struct {
        bool alive;
        struct stack_snapshot stack;
    } *dumps = checked_calloc(count + 1, sizeof *dumps);
    world_stop(self);
    for (int32_t i = 0; i < count; i++) {
        ref_t object = ARRAY_DATA(ref_t, jni_ref(threads))[i];
        const struct thread *thread = object ? thread_of(object) : NULL;
        dumps[i].alive = thread != NULL;
        if (thread)
            dumps[i].stack = stack_snapshot_take(thread, SIZE_MAX);
    }
    world_resume(self);

    for (int32_t i = 0; i < count; i++) {
        if (dumps[i].alive && !self->exception)
            array_set_result(self, traces, i, stack_snapshot_elements(self, &dumps[i].stack));
        stack_snapshot_free(&dumps[i].stack);
    }
    return (jobjectArray)traces;
}
