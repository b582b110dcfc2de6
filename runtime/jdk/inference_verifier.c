/* runtime/jdk/inference_verifier.c: calling libverify, and the JVM_* functions through which it reads a class.
 * It checks an index's tag before it asks about the entry. Text is a symbol's own, so releasing it does nothing. */
#include "runtime/jdk/inference_verifier.h"

#include "runtime/base/jdk_library.h"
#include "runtime/jdk/class_attribute.h"
#include "runtime/jdk/local_frame.h"
#include "runtime/jdk/vm_entry.h"
#include "runtime/link/access.h"
#include "runtime/link/members.h"
#include "runtime/link/throw.h"
#include "runtime/link/verdict.h"
#include "runtime/link/verify.h"

enum { VERIFY_ERROR, VERIFIED, OUT_OF_MEMORY, FORMAT_ERROR };
enum { NOT_DECLARED = -1 };

/* The class being verified. A proposed redefinition shares its mirror with the class that it would replace. */
static __thread struct klass *subject;

static bool verify_by_inference(struct thread *self, struct klass *klass)
{
    static jboolean (*verify)(JNIEnv *, jclass, char *, jint, jint);
    if (!load_acquire(&verify))
        store_release(&verify, jdk_library_function("verify", "VerifyClassForMajorVersion"));

    LOCAL_FRAME(self);
    jclass mirror = jni_mirror(self, klass->pool->holder);
    char message[1024] = "";
    struct klass *outer = subject;
    subject = klass;
    thread_enter_safe(self);
    int outcome = verify(jni_env(self), mirror, message, sizeof message, klass->major_version);
    thread_leave_safe(self);
    subject = outer;

    if (self->exception || outcome == VERIFIED)
        return !self->exception;
    if (outcome == OUT_OF_MEMORY)
        return throw_out_of_memory(self, message);
    return throw_new(self, outcome == FORMAT_ERROR ? EXC_CLASS_FORMAT : EXC_VERIFY, "%s", message);
}

void inference_verifier_install(void) { class_verify_by_inference = verify_by_inference; }

static const struct klass *class_of(JNIEnv *env, jclass mirror)
{
    VM_ENTRY(env);
    const struct klass *klass = jni_class(mirror);
    return subject && subject->pool && subject->pool->holder == klass ? subject : klass;
}

static const struct constant_pool *pool_of(JNIEnv *env, jclass mirror) { return class_of(env, mirror)->pool; }

static const struct method *method_of(JNIEnv *env, jclass mirror, jint index)
{
    return &class_of(env, mirror)->methods[index];
}

static const struct code *code_of(JNIEnv *env, jclass mirror, jint index)
{
    static const struct code none;
    const struct code *code = method_of(env, mirror, index)->code;
    return code ? code : &none;
}

static const char *class_entry_name(const struct klass *klass, unsigned index)
{
    return (index == klass->this_index ? klass->name : pool_text(klass->pool, index))->text;
}

JNIEXPORT jclass JVM_FindClassFromClass(JNIEnv *env, const char *name, UNUSED jboolean initialize, jclass from)
{
    VM_ENTRY(env);
    struct klass *klass = jni_class(from);
    size_t length = strlen(name);
    if (length > SYMBOL_MAX_LENGTH) {
        throw_new(self, EXC_NO_CLASS_DEF, "%s", name);
        return NULL;
    }
    const struct symbol *symbol = symbol_acquire(name, length);
    if (symbol != klass->name)
        klass = class_load_for_verifier(self, klass, symbol);
    symbol_release(symbol);
    return jni_mirror(self, klass);
}

JNIEXPORT jboolean JVM_IsSameClassPackage(JNIEnv *env, jclass one, jclass other)
{
    return class_same_package(class_of(env, one), class_of(env, other));
}

JNIEXPORT void JVM_ReleaseUTF(UNUSED const char *text) {}

JNIEXPORT const char *JVM_GetClassNameUTF(JNIEnv *env, jclass mirror) { return class_of(env, mirror)->name->text; }

JNIEXPORT jint JVM_GetClassCPEntriesCount(JNIEnv *env, jclass mirror)
{
    const struct constant_pool *pool = pool_of(env, mirror);
    return pool ? (jint)pool->count : 0;
}

JNIEXPORT void JVM_GetClassCPTypes(JNIEnv *env, jclass mirror, unsigned char *tags)
{
    const struct constant_pool *pool = pool_of(env, mirror);
    if (pool)
        memcpy(tags, pool->tags, pool->count);
}

JNIEXPORT jint JVM_GetClassFieldsCount(JNIEnv *env, jclass mirror) { return class_of(env, mirror)->field_count; }
JNIEXPORT jint JVM_GetClassMethodsCount(JNIEnv *env, jclass mirror) { return class_of(env, mirror)->method_count; }

JNIEXPORT jint JVM_GetFieldIxModifiers(JNIEnv *env, jclass mirror, jint index)
{
    return class_of(env, mirror)->fields[index].access;
}

#define METHOD_QUERY(type, function, answer) \
    JNIEXPORT type function(JNIEnv *env, jclass mirror, jint index) { return answer; }

METHOD_QUERY(const char *, JVM_GetMethodIxNameUTF, method_of(env, mirror, index)->name->text)
METHOD_QUERY(const char *, JVM_GetMethodIxSignatureUTF, method_of(env, mirror, index)->descriptor->text)
METHOD_QUERY(jint, JVM_GetMethodIxModifiers, method_of(env, mirror, index)->access)
METHOD_QUERY(jint, JVM_GetMethodIxArgsSize, method_of(env, mirror, index)->argument_slots)
METHOD_QUERY(jboolean, JVM_IsConstructorIx, strcmp(method_of(env, mirror, index)->name->text, "<init>") == 0)
METHOD_QUERY(jint, JVM_GetMethodIxByteCodeLength, code_of(env, mirror, index)->length)
METHOD_QUERY(jint, JVM_GetMethodIxExceptionTableLength, code_of(env, mirror, index)->handler_count)
METHOD_QUERY(jint, JVM_GetMethodIxLocalsCount, code_of(env, mirror, index)->max_locals)
METHOD_QUERY(jint, JVM_GetMethodIxMaxStack, code_of(env, mirror, index)->max_stack)

/* Every method of a class is from its class file. */
JNIEXPORT jboolean JVM_IsVMGeneratedMethodIx(UNUSED JNIEnv *env, UNUSED jclass mirror, UNUSED jint index)
{
    return false;
}

JNIEXPORT void JVM_GetMethodIxByteCode(JNIEnv *env, jclass mirror, jint index, unsigned char *bytes)
{
    const struct code *code = code_of(env, mirror, index);
    if (code->length)
        memcpy(bytes, code->bytes, code->length);
}

/* The row is start, end, target and catch type. */
JNIEXPORT void JVM_GetMethodIxExceptionTableEntry(JNIEnv *env, jclass mirror, jint index, jint entry, jint row[4])
{
    struct exception_handler handler = code_handler(code_of(env, mirror, index), (size_t)entry);
    memcpy(row, (jint[]){handler.start, handler.end, handler.target, handler.catch_type}, 4 * sizeof *row);
}

static const uint8_t *declared_exceptions(JNIEnv *env, jclass mirror, jint index)
{
    return attribute_find(pool_of(env, mirror), method_of(env, mirror, index)->attributes, "Exceptions").bytes;
}

JNIEXPORT jint JVM_GetMethodIxExceptionsCount(JNIEnv *env, jclass mirror, jint index)
{
    return (jint)index_list_count(declared_exceptions(env, mirror, index));
}

JNIEXPORT void JVM_GetMethodIxExceptionIndexes(JNIEnv *env, jclass mirror, jint index, unsigned short *indexes)
{
    const uint8_t *list = declared_exceptions(env, mirror, index);
    for (size_t i = 0; i < index_list_count(list); i++)
        indexes[i] = (unsigned short)index_list_at(list, i);
}

JNIEXPORT const char *JVM_GetCPClassNameUTF(JNIEnv *env, jclass mirror, jint index)
{
    return class_entry_name(class_of(env, mirror), (unsigned)index);
}

JNIEXPORT const char *JVM_GetCPFieldClassNameUTF(JNIEnv *env, jclass mirror, jint index)
{
    const struct klass *klass = class_of(env, mirror);
    return class_entry_name(klass, pool_first(klass->pool, (unsigned)index));
}

JNIEXPORT const char *JVM_GetCPMethodClassNameUTF(JNIEnv *env, jclass mirror, jint index)
{
    return JVM_GetCPFieldClassNameUTF(env, mirror, index);
}

JNIEXPORT const char *JVM_GetCPMethodNameUTF(JNIEnv *env, jclass mirror, jint index)
{
    return pool_member_name(pool_of(env, mirror), (unsigned)index)->text;
}

JNIEXPORT const char *JVM_GetCPFieldSignatureUTF(JNIEnv *env, jclass mirror, jint index)
{
    return pool_member_descriptor(pool_of(env, mirror), (unsigned)index)->text;
}

JNIEXPORT const char *JVM_GetCPMethodSignatureUTF(JNIEnv *env, jclass mirror, jint index)
{
    return JVM_GetCPFieldSignatureUTF(env, mirror, index);
}

JNIEXPORT jint JVM_GetCPFieldModifiers(JNIEnv *env, jclass mirror, jint index, jclass holder)
{
    const struct constant_pool *pool = pool_of(env, mirror);
    const struct field *field = class_declared_field(class_of(env, holder), pool_member_name(pool, (unsigned)index),
                                                     pool_member_descriptor(pool, (unsigned)index));
    return field ? field->access : NOT_DECLARED;
}

JNIEXPORT jint JVM_GetCPMethodModifiers(JNIEnv *env, jclass mirror, jint index, jclass holder)
{
    const struct constant_pool *pool = pool_of(env, mirror);
    const struct method *method = class_declared_method(class_of(env, holder), pool_member_name(pool, (unsigned)index),
                                                        pool_member_descriptor(pool, (unsigned)index));
    return method ? method->access : NOT_DECLARED;
}
