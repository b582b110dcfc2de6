/* -Xcheck:jni: a JNI table that checks each call and then passes it on. Its reports are HotSpot's, on standard output.
 *
 * A function's rule has a letter for each argument after the JNIEnv:
 *
 *     -  anything                r  a reference or null      o  an object           s  a String
 *     c  a class                 t  a class of Throwable     e  a Throwable         n  a class's name
 *     a  an array                p  one of primitives        y  one of the function's type
 *     l  a local reference       g  a global one             w  a weak one          b  the copy of an array's elements
 *     f  an instance field       F  a static one             m  an instance method  M  a static one
 *
 * A field or a method must belong to the first argument, and a field must be of the function's type. */
#include "runtime/base/text.h"
#include "runtime/jdk/inspect_hooks.h"
#include "runtime/jdk/jni_functions.h"
#include "runtime/model/frame.h"

#include <stdlib.h>

enum rule_trait {
    CLEANS_UP = 1 << 0,       /* may be called with an exception pending */
    SEES_EXCEPTION = 1 << 1,  /* asks whether one is */
    RUNS_JAVA = 1 << 2,       /* its result does not show an exception, so the caller must ask */
    ENTERS_CRITICAL = 1 << 3, /* these two may be called inside a critical region */
    LEAVES_CRITICAL = 1 << 4,
    COPIES_ELEMENTS = 1 << 5,
};

/* clang-format off */
#define CALL_FORMS(X, name, arguments, traits) X(name##V, arguments, 0, traits) X(name##A, arguments, 0, traits)
#define CALL_RULES(X, Name) \
    CALL_FORMS(X, Call##Name##Method, "om", RUNS_JAVA) \
    CALL_FORMS(X, CallStatic##Name##Method, "cM", RUNS_JAVA) \
    CALL_FORMS(X, CallNonvirtual##Name##Method, "ocm", RUNS_JAVA)
#define FIELD_RULES(X, Name, letter, value) \
    X(Get##Name##Field, "of", letter, 0)       X(Set##Name##Field, "of" value, letter, 0) \
    X(GetStatic##Name##Field, "cF", letter, 0) X(SetStatic##Name##Field, "cF" value, letter, 0)
#define PRIMITIVE_RULES(Name, type, letter) \
    CALL_RULES(RULE, Name) FIELD_RULES(RULE, Name, letter, "") RULE(New##Name##Array, "", 0, 0) \
    RULE(Get##Name##ArrayRegion, "y", letter, 0) RULE(Get##Name##ArrayElements, "y", letter, COPIES_ELEMENTS) \
    RULE(Set##Name##ArrayRegion, "y", letter, 0) RULE(Release##Name##ArrayElements, "yb", letter, CLEANS_UP)

/* Expands RULE(function, arguments, type, traits) for each function that has no variable arguments. */
#define RULES \
    JNI_PRIMITIVES(PRIMITIVE_RULES) \
    CALL_RULES(RULE, Object) CALL_RULES(RULE, Void) CALL_FORMS(RULE, NewObject, "cm", 0) \
    FIELD_RULES(RULE, Object, 'L', "r") \
    RULE(GetVersion, "", 0, 0)                         RULE(GetJavaVM, "", 0, 0) \
    RULE(DefineClass, "nr", 0, 0)                      RULE(FindClass, "n", 0, 0) \
    RULE(GetSuperclass, "c", 0, 0)                     RULE(IsAssignableFrom, "cc", 0, 0) \
    RULE(GetModule, "r", 0, 0)                         RULE(AllocObject, "c", 0, 0) \
    RULE(FromReflectedMethod, "o", 0, 0)               RULE(ToReflectedMethod, "c", 0, 0) \
    RULE(FromReflectedField, "o", 0, 0)                RULE(ToReflectedField, "c", 0, 0) \
    RULE(GetMethodID, "c", 0, 0)                       RULE(GetStaticMethodID, "c", 0, 0) \
    RULE(GetFieldID, "c", 0, 0)                        RULE(GetStaticFieldID, "c", 0, 0) \
    RULE(RegisterNatives, "c", 0, 0)                   RULE(UnregisterNatives, "c", 0, 0) \
    RULE(GetObjectClass, "o", 0, 0)                    RULE(IsInstanceOf, "rc", 0, 0) \
    RULE(Throw, "e", 0, 0)                             RULE(ThrowNew, "t", 0, 0) \
    RULE(ExceptionOccurred, "", 0, CLEANS_UP | SEES_EXCEPTION) \
    RULE(ExceptionCheck, "", 0, CLEANS_UP | SEES_EXCEPTION) \
    RULE(ExceptionClear, "", 0, CLEANS_UP | SEES_EXCEPTION) \
    RULE(ExceptionDescribe, "", 0, CLEANS_UP)          RULE(IsSameObject, "rr", 0, CLEANS_UP) \
    RULE(PushLocalFrame, "", 0, CLEANS_UP)             RULE(PopLocalFrame, "r", 0, CLEANS_UP) \
    RULE(EnsureLocalCapacity, "", 0, 0)                RULE(GetObjectRefType, "r", 0, 0) \
    RULE(NewLocalRef, "r", 0, 0)                       RULE(DeleteLocalRef, "l", 0, CLEANS_UP) \
    RULE(NewGlobalRef, "r", 0, 0)                      RULE(DeleteGlobalRef, "g", 0, CLEANS_UP) \
    RULE(NewWeakGlobalRef, "r", 0, 0)                  RULE(DeleteWeakGlobalRef, "w", 0, CLEANS_UP) \
    RULE(MonitorEnter, "o", 0, 0)                      RULE(MonitorExit, "o", 0, CLEANS_UP) \
    RULE(NewString, "", 0, 0)                          RULE(NewStringUTF, "", 0, 0) \
    RULE(GetStringLength, "s", 0, 0)                   RULE(GetStringUTFLength, "s", 0, 0) \
    RULE(GetStringRegion, "s", 0, 0)                   RULE(GetStringUTFRegion, "s", 0, 0) \
    RULE(GetStringChars, "s", 0, 0)                    RULE(ReleaseStringChars, "s", 0, CLEANS_UP) \
    RULE(GetStringUTFChars, "s", 0, 0)                 RULE(ReleaseStringUTFChars, "s", 0, CLEANS_UP) \
    RULE(GetStringCritical, "s", 0, ENTERS_CRITICAL)   RULE(ReleaseStringCritical, "s", 0, CLEANS_UP | LEAVES_CRITICAL) \
    RULE(GetPrimitiveArrayCritical, "p", 0, ENTERS_CRITICAL) \
    RULE(ReleasePrimitiveArrayCritical, "p", 0, CLEANS_UP | LEAVES_CRITICAL) \
    RULE(GetArrayLength, "a", 0, 0)                    RULE(NewObjectArray, "-cr", 0, 0) \
    RULE(GetObjectArrayElement, "y", 'L', 0)           RULE(SetObjectArrayElement, "y-r", 'L', 0) \
    RULE(NewDirectByteBuffer, "", 0, 0)                RULE(GetDirectBufferAddress, "r", 0, 0) \
    RULE(GetDirectBufferCapacity, "r", 0, 0)

/* Holds no pointer, so that the rules cost nothing at start-up. */
struct rule {
    char name[32], arguments[4], type;
    uint8_t traits;
    uint8_t slot; /* in the JNI table */
};

#define RULE(name, arguments, type, traits) RULE_##name,
enum { NO_RULE, RULES };
#undef RULE

#define RULE(name, arguments, type, traits) \
    [RULE_##name] = {#name, arguments, type, traits, offsetof(jni_table, name) / sizeof(void *)},
static const struct rule rules[] = {RULES};
#undef RULE
/* clang-format on */

/* Follows each copy of an array's elements. */
static const char guard[] = "end of the copy";

static const jni_table *unchecked;
static __thread uint32_t critical_depth;

/* Reporting. */

static void report(const struct thread *self, const char *severity, const char *message)
{
    printf("%s in native method: %s\n", severity, message);
    for (struct stack_walk walk = self ? stack_walk_start(self) : (struct stack_walk){0};
         inspect_hooks.print_activation && stack_walk_next(&walk);) {
        fputs("\tat ", stdout);
        inspect_hooks.print_activation(stdout, walk.at);
        putchar('\n');
    }
    fflush(stdout);
}

static void require(bool condition, const char *complaint)
{
    if (condition)
        return;
    report(current_thread, "FATAL ERROR", complaint);
    abort();
}

/* Arguments. */

static ref_t checked_reference(const struct thread *self, jobject reference)
{
    const ref_t *handle = (const ref_t *)reference;
    require(!handle || handle_kind(handle) != HANDLE_LOCAL ||
                (jni_is_local(self, handle) && *handle >= HANDLE_MARK_LIMIT),
            "Bad global or local ref passed to JNI");
    return jni_ref(reference);
}

static const struct klass *checked_class_of(const struct thread *self, jobject reference, const char *if_null)
{
    ref_t object = checked_reference(self, reference);
    require(object, if_null);
    return object_class(object);
}

static const struct klass *checked_mirror(const struct thread *self, jclass mirror)
{
    require(checked_class_of(self, mirror, "JNI received a null class") == classes.Class,
            "JNI received a class argument that is not a class");
    return jni_class(mirror);
}

static void check_array(const struct thread *self, jarray array, char letter, char type)
{
    const struct klass *klass = checked_class_of(self, array, "Non-array passed to JNI array operations");
    require(class_is_array(klass), "Non-array passed to JNI array operations");
    char actual = klass->element->primitive_type;
    if (type == 'L')
        require(!actual, "Object array expected but not received for JNI array operation");
    else if (letter != 'a')
        require(actual, "Primitive type array expected but not received for JNI array operation");
    require(letter != 'y' || type == 'L' || actual == type, "Array element type mismatch in JNI");
}

static void check_field(const struct field *field, const struct klass *owner, bool is_static, char type)
{
    require(field, "Wrong field ID passed to JNI");
    require(field_is_static(field) == is_static,
            is_static ? "Non-static field ID passed to JNI" : "Static field ID passed to JNI");
    require(class_is_subtype(owner, field->holder),
            is_static ? "Wrong static field ID passed to JNI" : "Wrong field ID passed to JNI");
    require(field->type == type, is_static ? "Field type (static) mismatch in JNI get/set field operations"
                                           : "Field type (instance) mismatch in JNI get/set field operations");
}

static void check_kind(const struct thread *self, jobject reference, enum handle_kind kind, const char *complaint)
{
    checked_reference(self, reference);
    require(!reference || handle_kind((const ref_t *)reference) == kind, complaint);
}

static void check_copy(const struct rule *rule, jarray array, const char *copy, jint mode)
{
    const char *fault = !copy                                                        ? "elements vector NULL"
                        : memcmp(copy + jni_array_bytes(array), guard, sizeof guard) ? "failed bounds check"
                        : mode != 0 && mode != JNI_COMMIT && mode != JNI_ABORT       ? "Unrecognized array release mode"
                                                                                     : NULL;
    if (fault)
        require(false, checked_format("%s: %s", rule->name, fault));
}

static void check_class_name(const struct thread *self, const char *name)
{
    if (!name || name[0] != 'L' || name[strlen(name) - 1] != ';')
        return;
    AUTO_FREE char *message = checked_format("JNI FindClass received class descriptor \"%s\". JNI FindClass requires "
                                             "class names in internal format (no \"L\" or \";\")",
                                             name);
    report(self, "WARNING", message);
}

static void check_arguments(const struct thread *self, const struct rule *rule, void *const *arguments)
{
    const struct klass *owner = NULL;
    for (const char *letter = rule->arguments; *letter; letter++) {
        void *argument = arguments[letter - rule->arguments];
        const struct klass *klass = NULL;
        switch (*letter) {
        case 'r': checked_reference(self, argument); break;
        case 'o': klass = checked_class_of(self, argument, "Null object passed to JNI"); break;
        case 'c': klass = checked_mirror(self, argument); break;
        case 's':
            require(checked_class_of(self, argument, "JNI string operation received a non-string") == classes.String,
                    "JNI string operation received a non-string");
            break;
        case 't':
        case 'e':
            klass = *letter == 't' ? checked_mirror(self, argument)
                                   : checked_class_of(self, argument, "Null object passed to JNI");
            require(class_is_subtype(klass, classes.Throwable),
                    "JNI Throw or ThrowNew received a class argument that is not a Throwable or Throwable subclass");
            break;
        case 'n': check_class_name(self, argument); break;
        case 'a':
        case 'p':
        case 'y': check_array(self, argument, *letter, rule->type); break;
        case 'b': check_copy(rule, arguments[0], argument, (jint)(intptr_t)arguments[2]); break;
        case 'l': check_kind(self, argument, HANDLE_LOCAL, "Invalid local JNI handle passed to DeleteLocalRef"); break;
        case 'g':
            check_kind(self, argument, HANDLE_GLOBAL, "Invalid global JNI handle passed to DeleteGlobalRef");
            break;
        case 'w':
            check_kind(self, argument, HANDLE_WEAK, "Invalid weak global JNI handle passed to DeleteWeakGlobalRef");
            break;
        case 'f':
        case 'F': check_field(argument, owner, *letter == 'F', rule->type); break;
        case 'm':
        case 'M': {
            const struct method *method = argument;
            require(method && method_is_static(method) == (*letter == 'M') && class_is_subtype(owner, method->holder),
                    "Wrong object class or methodID passed to JNI call");
            break;
        }
        default: break;
        }
        owner = owner ?: klass;
    }
}

/* The state of the thread. */

/* The rule of the call whose exception the native code has yet to ask about. A native method's frame holds its own,
 * since returning to Java is as good as asking. */
static uint32_t *unasked_call(struct thread *self)
{
    static __thread uint32_t outside_native_methods;
    struct frame *frame = self->top_frame;
    return frame && (frame->site & FRAME_KIND_MASK) == FRAME_NATIVE ? &frame->data : &outside_native_methods;
}

static void check_state(struct thread *self, const struct rule *rule)
{
    if (critical_depth && !(rule->traits & (ENTERS_CRITICAL | LEAVES_CRITICAL))) {
        puts("Warning: Calling other JNI functions in the scope of Get/ReleasePrimitiveArrayCritical or "
             "Get/ReleaseStringCritical");
        fflush(stdout);
    }
    if (rule->traits & ENTERS_CRITICAL)
        critical_depth++;
    else if (rule->traits & LEAVES_CRITICAL && critical_depth)
        critical_depth--;

    uint32_t *unasked = unasked_call(self);
    if (rule->traits & SEES_EXCEPTION)
        *unasked = NO_RULE;
    if (rule->traits & CLEANS_UP)
        return;
    if (self->exception)
        report(self, "WARNING", "JNI call made with exception pending");
    if (*unasked) {
        AUTO_FREE char *message =
            checked_format("JNI call made without checking exceptions when required to from %s", rules[*unasked].name);
        report(self, "WARNING", message);
        *unasked = NO_RULE;
    }
}

/* Passing calls on. No JNI function has more than four integer arguments after the JNIEnv, or more than one floating
 * one, so one type serves for all. */

typedef struct both_results (*jni_function)(JNIEnv *, void *, void *, void *, void *, double);

static void check_call(JNIEnv *env, const struct rule *rule, void *const *arguments)
{
    if (!current_thread)
        require(false, "Using JNIEnv in non-Java thread");
    VM_ENTRY(jni_env(current_thread));
    require(env == jni_env(self), "Using JNIEnv in the wrong thread");
    check_state(self, rule);
    check_arguments(self, rule, arguments);
}

static uint64_t add_guard(JNIEnv *env, jarray array, char *copy)
{
    VM_ENTRY(env);
    copy = checked_realloc(copy, jni_array_bytes(array) + sizeof guard);
    memcpy(copy + jni_array_bytes(array), guard, sizeof guard);
    return (uintptr_t)copy;
}

static NOINLINE struct both_results pass_on(JNIEnv *env, void *a, void *b, void *c, void *d, double floating,
                                            uint32_t index)
{
    const struct rule *rule = &rules[index];
    check_call(env, rule, (void *[]){a, b, c, d});
    struct both_results results = ((const jni_function *)unchecked)[rule->slot](env, a, b, c, d, floating);
    if (rule->traits & RUNS_JAVA)
        *unasked_call((struct thread *)env) = index;
    if (rule->traits & COPIES_ELEMENTS && results.integer)
        results.integer = add_guard(env, a, (char *)results.integer);
    return results;
}

#define RULE(name, ...)                                                                                         \
    static struct both_results checked_##name(JNIEnv *env, void *a, void *b, void *c, void *d, double floating) \
    {                                                                                                           \
        return pass_on(env, a, b, c, d, floating, RULE_##name);                                                 \
    }
RULES
#undef RULE

/* The last arguments are the parameters between the JNIEnv and the method ID; passed names them and the list. */
#define DEFINE_VARIADIC(name, passed, ...)                                             \
    static struct both_results checked_##name(JNIEnv *env, __VA_ARGS__, void *id, ...) \
    {                                                                                  \
        va_list list;                                                                  \
        va_start(list, id);                                                            \
        struct both_results results = checked_##name##V passed;                        \
        va_end(list);                                                                  \
        return results;                                                                \
    }
#define DEFINE_VARIADIC_CALLS(Name, ...)                                                      \
    DEFINE_VARIADIC(Call##Name##Method, (env, object, id, list, NULL, 0), void *object)       \
    DEFINE_VARIADIC(CallStatic##Name##Method, (env, mirror, id, list, NULL, 0), void *mirror) \
    DEFINE_VARIADIC(CallNonvirtual##Name##Method, (env, object, mirror, id, list, 0), void *object, void *mirror)
JNI_PRIMITIVES(DEFINE_VARIADIC_CALLS)
DEFINE_VARIADIC_CALLS(Object)
DEFINE_VARIADIC_CALLS(Void)
DEFINE_VARIADIC(NewObject, (env, mirror, id, list, NULL, 0), void *mirror)

#define RULE(name, ...) table.name = (void *)checked_##name;
#define INSTALL_VARIADIC_CALLS(Name, ...) \
    RULE(Call##Name##Method) RULE(CallStatic##Name##Method) RULE(CallNonvirtual##Name##Method)

const jni_table *jni_checking(const jni_table *functions)
{
    static jni_table table;
    unchecked = functions;
    table = *functions;
    RULES
    JNI_PRIMITIVES(INSTALL_VARIADIC_CALLS)
    INSTALL_VARIADIC_CALLS(Object)
    INSTALL_VARIADIC_CALLS(Void)
    RULE(NewObject)
    return &table;
}
