/* JNI's method IDs and its many ways to call one. */
#include "runtime/jdk/jni_functions.h"
#include "runtime/jdk/reflect.h"
#include "runtime/link/call.h"
#include "runtime/link/initialize.h"
#include "runtime/link/members.h"
#include "runtime/link/throw.h"
#include "runtime/model/descriptor.h"
#include "runtime/thread/main_stack.h"

static jmethodID find_method(JNIEnv *env, jclass mirror, const char *name, const char *descriptor, bool is_static)
{
    VM_ENTRY_TO_JAVA(env);
    struct klass *klass = jni_class(mirror);
    name = name ? name : "<init>";
    if (class_is_primitive(klass) || !jni_symbol(name) || !jni_symbol(descriptor)) {
        throw_new(self, EXC_NO_SUCH_METHOD, "%s", name);
        return NULL;
    }
    if (!class_initialize(self, klass))
        return NULL;
    struct method *method = name[0] == '<' ? class_declared_method(klass, jni_symbol(name), jni_symbol(descriptor))
                                           : class_find_method(klass, jni_symbol(name), jni_symbol(descriptor));
    if (method && method_is_static(method) == is_static)
        return (jmethodID)method;
    bool array = class_is_array(klass);
    throw_new(self, EXC_NO_SUCH_METHOD, "%s%s%s%s.%s%s", is_static ? "static " : "", array ? "" : "L",
              klass->name->text, array ? "" : ";", name, descriptor);
    return NULL;
}

static jmethodID get_method_id(JNIEnv *env, jclass mirror, const char *name, const char *descriptor)
{
    return find_method(env, mirror, name, descriptor, false);
}

static jmethodID get_static_method_id(JNIEnv *env, jclass mirror, const char *name, const char *descriptor)
{
    return find_method(env, mirror, name, descriptor, true);
}

enum call_kind { CALL_VIRTUAL, CALL_NONVIRTUAL, CALL_STATIC, CALL_CONSTRUCTOR };

/* One of the two is set. */
struct passed_arguments {
    const jvalue *array;
    va_list *list;
};

static union value next_argument(struct passed_arguments *passed, char type)
{
    union value raw;
    if (!passed->list)
        memcpy(&raw, passed->array++, sizeof raw);
    else if (type == 'F')
        raw = (union value){.f = (float)va_arg(*passed->list, double)};
    else if (type == 'D')
        raw.d = va_arg(*passed->list, double);
    else
        raw.bits = va_arg(*passed->list, uint64_t);
    return value_from_jni(type, raw);
}

struct relocated_call {
    struct method *method;
    const union value *arguments;
    union value result;
};

static void run_relocated(struct thread *self, void *argument)
{
    struct relocated_call *call = argument;
    call->result = call_method(self, call->method, call->arguments);
}

static union value invoke(struct thread *self, struct method *method, ref_t receiver, struct passed_arguments passed)
{
    union value arguments[method->argument_count + 1], *next = arguments;
    if (!method_is_static(method))
        (next++)->bits = receiver;
    for (const char *at = method->descriptor->text + 1; *at != ')'; at = descriptor_skip(at))
        *next++ = next_argument(&passed, descriptor_type(at));
    if (likely(!main_stack_is_waiting(self)))
        return call_method(self, method, arguments);
    struct relocated_call call = {method, arguments, {0}};
    main_stack_run(self, run_relocated, &call);
    return call.result;
}

static ref_t construct(struct thread *self, struct klass *klass, struct method *method, struct passed_arguments passed)
{
    HANDLE_SCOPE(self);
    handle_t object = handle_new(self, reflect_allocate(self, klass));
    if (*object)
        invoke(self, method, *object, passed);
    return self->exception ? 0 : *object;
}

/* subject is the receiver, or the class to construct. */
static jvalue call(JNIEnv *env, enum call_kind kind, jobject subject, jmethodID id, struct passed_arguments passed)
{
    VM_ENTRY_TO_JAVA(env);
    struct method *method = (struct method *)id;
    if (kind == CALL_CONSTRUCTOR)
        return (jvalue){.l = jni_result(self, construct(self, jni_class(subject), method, passed))};
    if (kind == CALL_STATIC ? !class_initialize(self, method->holder) : !jni_ref(subject) && !throw_null_pointer(self))
        return (jvalue){.j = 0};
    if (kind == CALL_VIRTUAL && !(method = method_select(self, object_class(jni_ref(subject)), method)))
        return (jvalue){.j = 0};
    union value result = invoke(self, method, jni_ref(subject), passed);
    if (self->exception)
        return (jvalue){.j = 0};
    return method->result_type == 'L' ? (jvalue){.l = jni_result(self, result.ref)} : (jvalue){.j = result.j};
}

static jvalue call_with_list(JNIEnv *env, enum call_kind kind, jobject subject, jmethodID id, va_list list)
{
    va_list copy;
    va_copy(copy, list);
    jvalue result = call(env, kind, subject, id, (struct passed_arguments){.list = &copy});
    va_end(copy);
    return result;
}

/* The three forms of one function. The last arguments are its parameters between the JNIEnv and the method ID. */
#define DEFINE_FORMS(name, type, result, kind, subject, ...)                                    \
    static type name##A(JNIEnv *env, __VA_ARGS__, jmethodID id, const jvalue *array)            \
    {                                                                                           \
        jvalue value = call(env, kind, subject, id, (struct passed_arguments){.array = array}); \
        result;                                                                                 \
    }                                                                                           \
    static type name##V(JNIEnv *env, __VA_ARGS__, jmethodID id, va_list list)                   \
    {                                                                                           \
        jvalue value = call_with_list(env, kind, subject, id, list);                            \
        result;                                                                                 \
    }                                                                                           \
    static type name(JNIEnv *env, __VA_ARGS__, jmethodID id, ...)                               \
    {                                                                                           \
        va_list list;                                                                           \
        va_start(list, id);                                                                     \
        jvalue value = call_with_list(env, kind, subject, id, list);                            \
        va_end(list);                                                                           \
        result;                                                                                 \
    }

#define DEFINE_CALLS(Name, type, result)                                                              \
    DEFINE_FORMS(Call##Name##Method, type, result, CALL_VIRTUAL, object, jobject object)              \
    DEFINE_FORMS(CallStatic##Name##Method, type, result, CALL_STATIC, NULL, UNUSED jclass mirror)     \
    DEFINE_FORMS(CallNonvirtual##Name##Method, type, result, CALL_NONVIRTUAL, object, jobject object, \
                 UNUSED jclass mirror)

#define DEFINE_PRIMITIVE_CALLS(Name, type, letter) DEFINE_CALLS(Name, type, return *(type *)&value)

JNI_PRIMITIVES(DEFINE_PRIMITIVE_CALLS)
DEFINE_CALLS(Object, jobject, return value.l)
DEFINE_CALLS(Void, void, (void)value)
DEFINE_FORMS(NewObject, jobject, return value.l, CALL_CONSTRUCTOR, mirror, jclass mirror)

#define INSTALL_FORMS(name) table->name = name, table->name##A = name##A, table->name##V = name##V;
#define INSTALL_CALLS(Name, ...)            \
    INSTALL_FORMS(Call##Name##Method)       \
    INSTALL_FORMS(CallStatic##Name##Method) \
    INSTALL_FORMS(CallNonvirtual##Name##Method)

void jni_install_calls(jni_table *table)
{
    table->GetMethodID = get_method_id;
    table->GetStaticMethodID = get_static_method_id;
    JNI_PRIMITIVES(INSTALL_CALLS)
    INSTALL_CALLS(Object)
    INSTALL_CALLS(Void)
    INSTALL_FORMS(NewObject)
}
