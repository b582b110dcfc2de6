/* jdk.incubator.foreign's CLinker. Java places the arguments in a struct foreign_call, so one routine each way serves
 * every signature. */
#include "runtime/base/assembly.h"
#include "runtime/jdk/intrinsic.h"
#include "runtime/jdk/java_vm.h"
#include "runtime/jdk/jdk_object.h"
#include "runtime/link/call.h"
#include "runtime/link/throw.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define ABI(result, name, ...) \
    JNIEXPORT result Java_jdk_internal_foreign_abi_##name(UNUSED JNIEnv *env, UNUSED jclass owner, ##__VA_ARGS__)

ABI(void, ProgrammableInvoker_registerNatives) {}
ABI(void, ProgrammableUpcallHandler_registerNatives) {}
ABI(void, UpcallStubs_registerNatives) {}
JNIEXPORT void Java_jdk_internal_invoke_NativeEntryPoint_registerNatives(UNUSED JNIEnv *env, UNUSED jclass owner) {}

/* An entry point describes a call for a compiler that makes it in line. Ours always takes the general handle. */
INTRINSIC(ref_t, nativeHandle_make, UNUSED ref_t entry_point, ref_t general) { return general; }

JNIEXPORT jlong Java_jdk_internal_invoke_NativeEntryPoint_vmStorageToVMReg(UNUSED JNIEnv *env, UNUSED jclass owner,
                                                                           UNUSED jint type, jint index)
{
    return index;
}

ABI(jboolean, ProgrammableUpcallHandler_supportsOptimizedUpcalls) { return JNI_FALSE; }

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
    } target;
};

static bool invoke_target(JNIEnv *env, const struct upcall_target *target, struct foreign_call *call)
{
    VM_ENTRY(env);
    struct klass *handler = JDK_CLASS(self, "jdk/internal/foreign/abi/ProgrammableUpcallHandler");
    if (handler)
        call_static(self, handler, "invoke", "(Ljava/lang/invoke/MethodHandle;J)V",
                    ARGUMENTS({.ref = *target->method_handle}, {.j = (intptr_t)call}));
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

ABI(jlong, ProgrammableUpcallHandler_allocateUpcallStub, jobject method_handle, UNUSED jobject abi, jobject layout)
{
    enum { AFTER_LEA = 7, AFTER_JUMP = 13 };
    VM_ENTRY(env);
    if (!check_layout(self, jni_ref(layout)))
        return 0;
    struct upcall_stub *stub = mmap(NULL, sizeof *stub, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stub == MAP_FAILED)
        return throw_out_of_memory(self, "no memory for an upcall stub");
    *stub = (struct upcall_stub){
        /* lea target(%rip), %r10; jmp *entry(%rip) */
        .code = {0x4C, 0x8D, 0x15, offsetof(struct upcall_stub, target) - AFTER_LEA, 0, 0, 0, 0xFF, 0x25,
                 offsetof(struct upcall_stub, entry) - AFTER_JUMP, 0, 0, 0},
        .entry = foreign_upcall,
        .target = {run_upcall, handle_new_global(jni_ref(method_handle))},
    };
    if (mprotect(stub, sizeof *stub, PROT_READ | PROT_EXEC) != 0)
        fatal("cannot make an upcall stub executable: %m");
    return (jlong)stub;
}

ABI(jboolean, UpcallStubs_freeUpcallStub0, struct upcall_stub *stub)
{
    VM_ENTRY(env);
    handle_free(stub->target.method_handle);
    return munmap(stub, sizeof *stub) == 0;
}
