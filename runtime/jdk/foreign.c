/* jdk.incubator.foreign's CLinker. In general Java places the arguments in a struct foreign_call, so one routine each
 * way serves every signature. If they and the result all travel in registers, it passes primitives instead: each is for
 * the next register of its kind. */
#include "runtime/base/assembly.h"
#include "runtime/jdk/intrinsic.h"
#include "runtime/jdk/java_vm.h"
#include "runtime/jdk/jdk_object.h"
#include "runtime/jdk/jni_functions.h"
#include "runtime/jdk/native_binding.h"
#include "runtime/link/call.h"
#include "runtime/link/java_string.h"
#include "runtime/link/sites/assembler.h"
#include "runtime/link/throw.h"
#include "runtime/model/value.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define ABI(result, name, ...) \
    JNIEXPORT result Java_jdk_internal_foreign_abi_##name(UNUSED JNIEnv *env, UNUSED jclass owner, ##__VA_ARGS__)

ABI(void, ProgrammableInvoker_registerNatives) {}
ABI(void, ProgrammableUpcallHandler_registerNatives) {}
ABI(void, UpcallStubs_registerNatives) {}
JNIEXPORT void Java_jdk_internal_invoke_NativeEntryPoint_registerNatives(UNUSED JNIEnv *env, UNUSED jclass owner) {}

/* That of a method with a primitive for each register, and one for the function's address. */
struct short_descriptor {
    char text[sizeof "(JJJJJJJJDDDDDDDD)D"];
};

static struct short_descriptor descriptor_of(ref_t method_handle)
{
    ref_t type = field_ref(method_handle, offsets.MethodHandle_type);
    ref_t parameters = field_ref(type, offsets.MethodType_ptypes);
    struct short_descriptor descriptor = {"("};
    assert((size_t)array_length(parameters) + sizeof "()V" <= sizeof descriptor.text);
    char *end = descriptor.text + 1;
    for (int32_t i = 0; i < array_length(parameters); i++)
        *end++ = mirror_class(ARRAY_DATA(ref_t, parameters)[i])->primitive_type;
    *end++ = ')';
    *end = mirror_class(field_ref(type, offsets.MethodType_rtype))->primitive_type;
    return descriptor;
}

/* The JNI function for every signature: it drops the first arguments, and passes on all that there may be. */
static struct both_results forward_call(UNUSED JNIEnv *env, UNUSED jclass owner,
                                        struct both_results (*function)(uint64_t, ...), uint64_t a, uint64_t b,
                                        uint64_t c, uint64_t d, uint64_t e, uint64_t f, double s, double t, double u,
                                        double v, double w, double x, double y, double z)
{
    return function(a, b, c, d, e, f, s, t, u, v, w, x, y, z);
}

/* The call becomes that of a native method with the same signature, which compiled code makes in line. */
INTRINSIC(ref_t, nativeHandle_make, UNUSED ref_t entry_point, ref_t general)
{
    struct thread *self = current_thread;
    HANDLE_SCOPE(self);
    handle_t type = handle_new(self, field_ref(general, offsets.MethodHandle_type));
    struct assembler assembler;
    assembler_start(&assembler, checked_format("java/lang/invoke/Downcall"));
    assemble_native_method(&assembler, "call", descriptor_of(general).text);
    struct klass *holder = assembler_define(self, &assembler, (struct class_definition){.loader = boot_loader});
    assembler_end(&assembler);
    ref_t name = holder ? string_intern_symbol(self, holder->methods->name) : 0;
    if (!name)
        return 0;
    native_bind(holder->methods, forward_call);
    return call_static(self, classes.MethodHandleNatives, "linkMethodHandleConstant",
                       "(Ljava/lang/Class;ILjava/lang/Class;" STRING_TYPE OBJECT_TYPE
                       ")Ljava/lang/invoke/MethodHandle;",
                       ARGUMENTS({.ref = holder->mirror}, {.i = REF_INVOKE_STATIC}, {.ref = holder->mirror},
                                 {.ref = name}, {.ref = *type}))
        .ref;
}

JNIEXPORT jlong Java_jdk_internal_invoke_NativeEntryPoint_vmStorageToVMReg(UNUSED JNIEnv *env, UNUSED jclass owner,
                                                                           UNUSED jint type, jint index)
{
    return index;
}

ABI(jboolean, ProgrammableUpcallHandler_supportsOptimizedUpcalls) { return JNI_TRUE; }

static bool check_layout(struct thread *self, ref_t layout)
{
    return FIELD(size_t, layout, JDK_OFFSET(object_class(layout), "size")) == sizeof(struct foreign_call) ||
           throw_new(self, EXC_UNSUPPORTED_OPERATION, "Dewar supports only the System V calling convention");
}

ABI(jlong, ProgrammableInvoker_generateAdapter, UNUSED jobject abi, jobject layout)
{
    VM_ENTRY(env);
    return check_layout(self, jni_ref(layout)) ? (jlong)foreign_downcall : 0;
}

ABI(void, ProgrammableInvoker_invokeNative, UNUSED jlong adapter, struct foreign_call *call) { foreign_downcall(call); }

/* Has a page to itself, whose address C code gets as a function pointer. */
struct upcall_stub {
    uint8_t code[16];
    const void *entry;
    struct upcall_target {
        void (*function)(const struct upcall_target *target, struct foreign_call *call);
        handle_t method_handle;
        struct short_descriptor descriptor; /* empty if the method handle takes the struct foreign_call */
    } target;
};

static void invoke_with_registers(struct thread *self, const struct upcall_target *target, struct foreign_call *call)
{
    union value arguments[sizeof target->descriptor.text], *next = arguments;
    (next++)->bits = *target->method_handle;
    unsigned integers = 0, floats = 0;
    for (const char *type = target->descriptor.text + 1; *type != ')'; type++)
        *next++ = *type == 'F' || *type == 'D' ? value_load(*type, call->vector[floats++])
                                               : value_load(*type, &call->general[integers++]);
    union value result = call_method(self, method_handle_entry(*target->method_handle), arguments);
    call->general_result[0] = result.bits;
    memcpy(call->vector_result[0], &result, sizeof result);
}

static void invoke_with_buffer(struct thread *self, const struct upcall_target *target, struct foreign_call *call)
{
    struct klass *handler = JDK_CLASS(self, "jdk/internal/foreign/abi/ProgrammableUpcallHandler");
    if (handler)
        call_static(self, handler, "invoke", "(Ljava/lang/invoke/MethodHandle;J)V",
                    ARGUMENTS({.ref = *target->method_handle}, {.j = (intptr_t)call}));
}

static bool invoke_target(JNIEnv *env, const struct upcall_target *target, struct foreign_call *call)
{
    VM_ENTRY_TO_JAVA(env);
    (target->descriptor.text[0] ? invoke_with_registers : invoke_with_buffer)(self, target, call);
    return !self->exception;
}

static void run_upcall(const struct upcall_target *target, struct foreign_call *call)
{
    bool stranger = !current_thread;
    JNIEnv *env;
    if (java_vm->AttachCurrentThreadAsDaemon(&java_vm, (void **)&env, NULL) != JNI_OK)
        fatal("cannot attach a thread for an upcall");
    if (!invoke_target(env, target, call)) {
        /* C has no way to take an exception. */
        fputs("Uncaught exception:\n", stderr);
        (*env)->ExceptionDescribe(env);
        _exit(1);
    }
    if (stranger)
        java_vm->DetachCurrentThread(&java_vm);
}

static jlong upcall_stub_new(struct thread *self, ref_t method_handle, struct short_descriptor descriptor)
{
    enum { AFTER_LEA = 7, AFTER_JUMP = 13 };
    struct upcall_stub *stub = mmap(NULL, sizeof *stub, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stub == MAP_FAILED)
        return throw_out_of_memory(self, "no memory for an upcall stub");
    *stub = (struct upcall_stub){
        /* lea target(%rip), %r10; jmp *entry(%rip) */
        .code = {0x4C, 0x8D, 0x15, offsetof(struct upcall_stub, target) - AFTER_LEA, 0, 0, 0, 0xFF, 0x25,
                 offsetof(struct upcall_stub, entry) - AFTER_JUMP, 0, 0, 0},
        .entry = foreign_upcall,
        .target = {run_upcall, handle_new_global(method_handle), descriptor},
    };
    if (mprotect(stub, sizeof *stub, PROT_READ | PROT_EXEC) != 0)
        fatal("cannot make an upcall stub executable: %m");
    return (jlong)stub;
}

ABI(jlong, ProgrammableUpcallHandler_allocateUpcallStub, jobject method_handle, UNUSED jobject abi, jobject layout)
{
    VM_ENTRY(env);
    return check_layout(self, jni_ref(layout))
               ? upcall_stub_new(self, jni_ref(method_handle), (struct short_descriptor){0})
               : 0;
}

ABI(jlong, ProgrammableUpcallHandler_allocateOptimizedUpcallStub, jobject method_handle, UNUSED jobject abi,
    UNUSED jobject registers)
{
    VM_ENTRY(env);
    return upcall_stub_new(self, jni_ref(method_handle), descriptor_of(jni_ref(method_handle)));
}

ABI(jboolean, UpcallStubs_freeUpcallStub0, struct upcall_stub *stub)
{
    VM_ENTRY(env);
    handle_free(stub->target.method_handle);
    return munmap(stub, sizeof *stub) == 0;
}
