/* The natives of java.lang.invoke.MethodHandleNatives: linking a MemberName to the VM's field or method. */
#include "runtime/jdk/method_handles.h"

#include "gc/barrier.h"
#include "jit/jit.h"
#include "runtime/base/text.h"
#include "runtime/jdk/reflect.h"
#include "runtime/jdk/vm_entry.h"
#include "runtime/link/access.h"
#include "runtime/link/allocate.h"
#include "runtime/link/constraints.h"
#include "runtime/link/initialize.h"
#include "runtime/link/java_string.h"
#include "runtime/link/load.h"
#include "runtime/link/member_link.h"
#include "runtime/link/members.h"
#include "runtime/link/throw.h"

#include <stdio.h>

#define NATIVE(name) Java_java_lang_invoke_MethodHandleNatives_##name

/* MemberName.flags, above the access flags. */
enum {
    IS_METHOD = 0x10000,
    IS_CONSTRUCTOR = 0x20000,
    IS_FIELD = 0x40000,
    CALLER_SENSITIVE = 0x100000,
    TRUSTED_FINAL = 0x200000,
    KIND_SHIFT = 24,
    KIND_MASK = 15,
};

static void bind_member(ref_t member_name, const struct klass *klass, const void *target, unsigned member_flags,
                        enum reference_kind kind)
{
    field_set_ref(member_name, offsets.MemberName_clazz, klass->mirror);
    FIELD(uint32_t, member_name, offsets.MemberName_flags) = member_flags | kind << KIND_SHIFT;
    FIELD(low_t, member_name, offsets.MemberName_vm_target) = low_from(target);
}

static void bind_field(ref_t member_name, const struct field *field, bool setter)
{
    enum reference_kind kind =
        field_is_static(field) ? (setter ? REF_PUT_STATIC : REF_GET_STATIC) : (setter ? REF_PUT_FIELD : REF_GET_FIELD);
    bind_member(member_name, field->holder, field,
                field->access | IS_FIELD | (field_is_trusted_final(field) ? TRUSTED_FINAL : 0), kind);
}

static void bind_method(ref_t member_name, const struct klass *named, const struct call_target *target)
{
    const struct method *method = target->method;
    const struct klass *klass = method->holder;
    enum reference_kind kind = method_is_static(method) ? REF_INVOKE_STATIC
                               : target->dispatched     ? REF_INVOKE_VIRTUAL
                                                        : REF_INVOKE_SPECIAL;
    if (target->dispatched && class_is_interface(klass)) {
        /* A method that a class inherits from an interface is, to Java, that class's own. */
        if (class_is_interface(named))
            kind = REF_INVOKE_INTERFACE;
        else
            klass = named;
    }
    unsigned member_flags = method->access | (method->name == SYMBOL("<init>") ? IS_CONSTRUCTOR : IS_METHOD);
    bind_member(member_name, klass, method,
                member_flags | (method->traits & METHOD_CALLER_SENSITIVE ? CALLER_SENSITIVE : 0), kind);
}

void member_name_set_method(ref_t member_name, struct method *method)
{
    bind_method(member_name, method->holder,
                &(struct call_target){.method = method, .dispatched = method_is_dispatched(method)});
}

JNIEXPORT void NATIVE(registerNatives)(JNIEnv *env UNUSED, jclass natives UNUSED) {}

JNIEXPORT void NATIVE(init)(JNIEnv *env, jclass natives UNUSED, jobject member_name, jobject reflected)
{
    VM_ENTRY(env);
    if (object_class(jni_ref(reflected)) == classes.Field) {
        bind_field(jni_ref(member_name), reflected_field(jni_ref(reflected)), false);
        return;
    }
    struct method *method = reflected_method(jni_ref(reflected));
    if (method_is_polymorphic_invoker(method) || !class_link(self, method->holder))
        return;
    member_name_set_method(jni_ref(member_name), method);
}

JNIEXPORT void NATIVE(expand)(JNIEnv *env, jclass natives UNUSED, jobject member_name)
{
    VM_ENTRY(env);
    const void *target = member_name_method(jni_ref(member_name));
    if (!target) {
        throw_new(self, EXC_INTERNAL, "nothing to expand");
        return;
    }
    bool is_field = FIELD(uint32_t, jni_ref(member_name), offsets.MemberName_flags) & IS_FIELD;
    const struct field *field = target;
    const struct method *method = target;
    const struct symbol *name = is_field ? field->name : method->name,
                        *descriptor = is_field ? field->descriptor : method->descriptor;
    if (!field_ref(jni_ref(member_name), offsets.MemberName_clazz))
        field_set_ref(jni_ref(member_name), offsets.MemberName_clazz,
                      (is_field ? field->holder : method->holder)->mirror);
    const struct {
        uint32_t offset;
        const struct symbol *text;
    } parts[] = {{offsets.MemberName_name, name}, {offsets.MemberName_type, descriptor}};
    for (size_t i = 0; i < COUNT_OF(parts) && !self->exception; i++)
        if (!field_ref(jni_ref(member_name), parts[i].offset)) {
            ref_t string = string_intern_symbol(self, parts[i].text);
            field_set_ref(jni_ref(member_name), parts[i].offset, string);
        }
}

static void print_descriptor(FILE *out, ref_t type)
{
    if (object_class(type) == classes.MethodType) {
        ref_t parameters = field_ref(type, offsets.MethodType_ptypes);
        fputc('(', out);
        for (int32_t i = 0; i < array_length(parameters); i++)
            print_descriptor(out, ARRAY_DATA(ref_t, parameters)[i]);
        fputc(')', out);
        type = field_ref(type, offsets.MethodType_rtype);
    }
    const struct klass *klass = mirror_class(type);
    if (class_is_primitive(klass))
        fputc(klass->primitive_type, out);
    else
        fprintf(out, class_is_array(klass) ? "%s" : "L%s;", klass->name->text);
}

/* type is a descriptor, a Class or a MethodType. The caller frees the result. */
static char *descriptor_of(ref_t type)
{
    if (object_class(type) == classes.String)
        return string_to_utf8(type);
    struct text_stream text;
    FILE *out = text_stream_open(&text);
    print_descriptor(out, type);
    return text_stream_close(&text);
}

static bool link_member(struct thread *self, const struct member_request *request, jobject member_name)
{
    uint32_t member_flags = FIELD(uint32_t, jni_ref(member_name), offsets.MemberName_flags);
    enum reference_kind kind = member_flags >> KIND_SHIFT & KIND_MASK;
    if (member_flags & IS_FIELD) {
        /* Lookup checks access to fields itself. */
        const struct field *field = class_find_field(request->named, request->name, request->descriptor);
        if (!field)
            return throw_new(self, EXC_NO_SUCH_FIELD, "%s", request->name->text);
        if (request->from && !request->skip_constraints &&
            !constraints_impose(self, request->from, field->holder, field->name, field->descriptor))
            return false;
        bind_field(jni_ref(member_name), field, kind == REF_PUT_FIELD || kind == REF_PUT_STATIC);
        return true;
    }
    if ((kind == REF_INVOKE_VIRTUAL || kind == REF_INVOKE_INTERFACE) &&
        !check_named_kind(self, request->named, kind == REF_INVOKE_INTERFACE))
        return false;
    struct method *method = link_method(self, request);
    if (method && (method_is_polymorphic_invoker(method) ||
                   (method->name->text[0] == '<') != ((member_flags & IS_CONSTRUCTOR) != 0)))
        return throw_new(self, EXC_NO_SUCH_METHOD, "method resolution failed");
    struct call_target target;
    if (!method || !link_invoke(self, request, kind, method, &target))
        return false;
    bind_method(jni_ref(member_name), request->named, &target);
    return true;
}

static bool resolve_member(struct thread *self, jobject member_name, struct klass *caller, bool skip_constraints)
{
    ref_t object = jni_ref(member_name);
    ref_t mirror = field_ref(object, offsets.MemberName_clazz),
          name_string = field_ref(object, offsets.MemberName_name);
    ref_t type = field_ref(object, offsets.MemberName_type);
    if (!mirror || !name_string || !type)
        return throw_new(self, EXC_ILLEGAL_ARGUMENT, "nothing to resolve");
    struct klass *named = mirror_class(mirror);
    AUTO_FREE char *name = string_to_utf8(name_string);
    AUTO_FREE char *descriptor = descriptor_of(type);
    if (strlen(name) > SYMBOL_MAX_LENGTH || strlen(descriptor) > SYMBOL_MAX_LENGTH)
        return throw_new(self, *descriptor == '(' ? EXC_NO_SUCH_METHOD : EXC_NO_SUCH_FIELD, "the name is too long");
    if (!class_link(self, named))
        return false;
    struct member_request request = {caller, named, symbol_acquire(name, strlen(name)),
                                     symbol_acquire(descriptor, strlen(descriptor)), skip_constraints};
    bool linked = link_member(self, &request, member_name);
    symbol_release(request.name);
    symbol_release(request.descriptor);
    return linked;
}

JNIEXPORT jobject NATIVE(resolve)(JNIEnv *env, jclass natives UNUSED, jobject member_name, jclass caller,
                                  jint lookup_mode, jboolean speculative)
{
    enum { UNCONDITIONAL = 0x20 };
    VM_ENTRY(env);
    if (member_name_method(jni_ref(member_name)) ||
        resolve_member(self, member_name, caller ? jni_class(caller) : NULL, lookup_mode & UNCONDITIONAL))
        return member_name;
    if (speculative && exception_is(self, EXC_LINKAGE))
        self->exception = 0;
    return NULL;
}

static const struct field *member_field(jobject member_name)
{
    return (const struct field *)member_name_method(jni_ref(member_name));
}

JNIEXPORT jlong NATIVE(objectFieldOffset)(JNIEnv *env, jclass natives UNUSED, jobject member_name)
{
    VM_ENTRY(env);
    return member_field(member_name)->offset;
}

JNIEXPORT jlong NATIVE(staticFieldOffset)(JNIEnv *env, jclass natives, jobject member_name)
{
    return NATIVE(objectFieldOffset)(env, natives, member_name);
}

JNIEXPORT jobject NATIVE(staticFieldBase)(JNIEnv *env, jclass natives UNUSED, jobject member_name)
{
    VM_ENTRY(env);
    return jni_mirror(self, member_field(member_name)->holder);
}

/* {index, target}, which MemberName checks when system assertions are on. */
JNIEXPORT jobject NATIVE(getMemberVMInfo)(JNIEnv *env, jclass natives UNUSED, jobject member_name)
{
    VM_ENTRY(env);
    uint32_t member_flags = FIELD(uint32_t, jni_ref(member_name), offsets.MemberName_flags);
    enum reference_kind kind = member_flags >> KIND_SHIFT & KIND_MASK;
    int64_t index = member_flags & IS_FIELD ? (int64_t)member_field(member_name)->offset
                    : kind == REF_INVOKE_VIRTUAL || kind == REF_INVOKE_INTERFACE
                        ? member_name_method(jni_ref(member_name))->table_index
                        : -2;
    handle_t box = handle_new(self, box_new(self, 'J', (union value){.j = index}));
    ref_t info = *box ? array_new(self, classes.object_array, 2) : 0;
    if (info) {
        array_set_ref(info, 0, *box);
        array_set_ref(info, 1,
                      member_flags & IS_FIELD ? member_field(member_name)->holder->mirror : jni_ref(member_name));
    }
    return jni_local(self, info);
}

/* Java compares its constants with the ones that the VM names here, and we name none. */
JNIEXPORT jint NATIVE(getNamedCon)(JNIEnv *env UNUSED, jclass natives UNUSED, jint which UNUSED,
                                   jobjectArray name UNUSED)
{
    return 0;
}

JNIEXPORT void NATIVE(setCallSiteTargetVolatile)(JNIEnv *env, jclass natives UNUSED, jobject call_site, jobject target)
{
    VM_ENTRY(env);
    jit_set_call_site_target(self, (handle_t)call_site, (handle_t)target);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

JNIEXPORT void NATIVE(setCallSiteTargetNormal)(JNIEnv *env, jclass natives, jobject call_site, jobject target)
{
    NATIVE(setCallSiteTargetVolatile)(env, natives, call_site, target);
}

/* Compiled code's facts about a call site are dropped with that code, so a context holds nothing. */
JNIEXPORT void NATIVE(clearCallSiteContext)(JNIEnv *env UNUSED, jclass natives UNUSED, jobject context UNUSED) {}
