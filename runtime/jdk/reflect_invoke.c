/* Method.invoke and Constructor.newInstance, until the class library generates an accessor for the member. */
#include "runtime/jdk/jdk_object.h"
#include "runtime/jdk/reflect.h"
#include "runtime/link/allocate.h"
#include "runtime/link/call.h"
#include "runtime/link/initialize.h"
#include "runtime/link/throw.h"

static bool throw_type_mismatch(struct thread *self)
{
    return throw_new(self, EXC_ILLEGAL_ARGUMENT, "argument type mismatch");
}

bool reflect_widen(struct thread *self, char from, char to, union value *value)
{
    if (from == to)
        return true;
    /* Each type widens to those after it here, and a char to what a short does. */
    static const char order[] = "BSIJFD";
    const char *narrow = from ? strchr(order, from == 'C' ? 'S' : from) : NULL;
    if (!narrow || !strchr(narrow + 1, to))
        return throw_type_mismatch(self);
    int64_t integer = from == 'J' ? value->j : value->i;
    if (to == 'J')
        value->j = integer;
    else if (to == 'F')
        value->f = (float)integer;
    else if (to == 'D')
        value->d = from == 'F' ? value->f : (double)integer;
    return true;
}

bool reflect_unbox(struct thread *self, ref_t box, char to, union value *value)
{
    return box ? reflect_widen(self, box_read(box, value), to, value) : throw_plain(self, EXC_ILLEGAL_ARGUMENT);
}

ref_t reflect_allocate(struct thread *self, struct klass *klass)
{
    if (class_is_primitive(klass))
        return throw_plain(self, EXC_INSTANTIATION);
    if (class_is_array(klass) || klass->access & (ACC_ABSTRACT | ACC_INTERFACE))
        return throw_naming_class(self, EXC_INSTANTIATION, klass);
    if (klass == classes.Class)
        return throw_naming_class(self, "java/lang/IllegalAccessException", klass);
    return object_new(self, klass);
}

/* Collects only if it fails. */
static bool convert_arguments(struct thread *self, ref_t types, ref_t given, union value *arguments)
{
    int32_t count = array_length(types);
    if ((given ? array_length(given) : 0) != count)
        return throw_new(self, EXC_ILLEGAL_ARGUMENT, "wrong number of arguments");
    for (int32_t i = 0; i < count; i++) {
        const struct klass *type = mirror_class(ARRAY_DATA(ref_t, types)[i]);
        ref_t argument = ARRAY_DATA(ref_t, given)[i];
        arguments[i].ref = argument;
        if (class_is_primitive(type)) {
            if (!reflect_unbox(self, argument, type->primitive_type, &arguments[i]))
                return false;
        } else if (argument && !class_is_subtype(object_class(argument), type)) {
            return throw_type_mismatch(self);
        }
    }
    return true;
}

static void wrap_target_exception(struct thread *self)
{
    handle_t target = handle_new(self, exception_take(self));
    struct klass *wrapper = JDK_CLASS(self, "java/lang/reflect/InvocationTargetException");
    ref_t wrapped = wrapper ? call_new(self, wrapper, "(Ljava/lang/Throwable;)V", ARGUMENTS({.ref = *target})) : 0;
    if (wrapped)
        self->exception = wrapped;
}

/* receiver is ignored for a static method. False means that an exception is pending. */
static bool invoke(struct thread *self, struct method *method, ref_t receiver, ref_t types, ref_t given,
                   union value *result)
{
    union value arguments[1 + method->argument_count];
    arguments[0].ref = receiver;
    if (!convert_arguments(self, types, given, arguments + 1))
        return false;
    *result = call_method(self, method, method_is_static(method) ? arguments + 1 : arguments);
    if (self->exception)
        wrap_target_exception(self);
    return !self->exception;
}

static struct method *select_target(struct thread *self, struct method *method, ref_t receiver)
{
    if (!receiver) {
        throw_null_pointer(self);
        return NULL;
    }
    if (!class_is_subtype(object_class(receiver), method->holder)) {
        throw_new(self, EXC_ILLEGAL_ARGUMENT, "object is not an instance of declaring class");
        return NULL;
    }
    struct method *target = method_select(self, object_class(receiver), method);
    if (!target)
        wrap_target_exception(self);
    return target;
}

JNIEXPORT jobject JVM_InvokeMethod(JNIEnv *env, jobject reflected, jobject receiver, jobjectArray arguments)
{
    VM_ENTRY(env);
    struct method *method = reflected_method(jni_ref(reflected));
    if (!class_initialize(self, method->holder))
        return NULL;
    struct method *target = method_is_static(method) ? method : select_target(self, method, jni_ref(receiver));
    if (!target)
        return NULL;
    ref_t types = field_ref(jni_ref(reflected), JDK_OFFSET(classes.Method, "parameterTypes"));
    union value result;
    if (!invoke(self, target, jni_ref(receiver), types, jni_ref(arguments), &result) || method->result_type == 'V')
        return NULL;
    return jni_local(self, method->result_type == 'L' ? result.ref : box_new(self, method->result_type, result));
}

JNIEXPORT jobject JVM_NewInstanceFromConstructor(JNIEnv *env, jobject reflected, jobjectArray arguments)
{
    VM_ENTRY(env);
    struct method *constructor = reflected_method(jni_ref(reflected));
    handle_t object = handle_new(self, reflect_allocate(self, constructor->holder));
    ref_t types = field_ref(jni_ref(reflected), JDK_OFFSET(classes.Constructor, "parameterTypes"));
    union value ignored;
    return *object && invoke(self, constructor, *object, types, jni_ref(arguments), &ignored) ? (jobject)object : NULL;
}
