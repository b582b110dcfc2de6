/* The invocation API's three entry points, and the order in which the rooms start. */
#include "gc/heap.h"
#include "interp/interp.h"
#include "jit/jit.h"
#include "runtime/base/containers.h"
#include "runtime/base/flag_table.h"
#include "runtime/base/log.h"
#include "runtime/base/os.h"
#include "runtime/boot/agents.h"
#include "runtime/boot/java_phases.h"
#include "runtime/boot/options.h"
#include "runtime/boot/properties.h"
#include "runtime/boot/shutdown.h"
#include "runtime/inspect/crash_report.h"
#include "runtime/inspect/inspect.h"
#include "runtime/jdk/inference_verifier.h"
#include "runtime/jdk/intrinsic.h"
#include "runtime/jdk/java_vm.h"
#include "runtime/jdk/signals.h"
#include "runtime/link/java_string.h"
#include "runtime/link/jdk_image.h"
#include "runtime/link/load.h"
#include "runtime/model/entry.h"
#include "runtime/thread/lifecycle.h"
#include "runtime/thread/main_stack.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

enum vm_state { VM_ABSENT, VM_STARTING, VM_CREATED, VM_DESTROYED };
static uint32_t state;

static void raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < limit.rlim_max)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

/* A log or the worker's socket would otherwise get a closed stream's number, and with it the program's output. Writing
 * to the stand-in fails, as it did before. */
static void hold_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
}

/* The launcher would fail to read the main class, and then to say why. */
static void require_free_descriptor(void)
{
    int spare = open("/", O_PATH | O_CLOEXEC);
    if (spare < 0)
        vm_fail_to_start("Could not leave the program a descriptor: %m");
    close(spare);
}

static enum snapshot_stage map_memory(void)
{
    if (!entry_stubs_init() || !metaspace_init())
        vm_fail_to_start("Could not reserve the addresses of metaspace: %m");
    const char *failure = heap_init();
    if (failure)
        vm_fail_to_start("%s", failure);
    return snapshot_map();
}

static void destroy(struct thread *self)
{
    vm_destroy(self);
    store_release(&state, VM_DESTROYED);
}

/* All that needs no Java code. */
static struct thread *start_rooms(enum snapshot_stage mapped)
{
    threads_init();
    jni_init();
    java_vm_hooks.destroy = destroy;
    signals_init();
    struct thread *self = thread_attach();
    if (!self)
        vm_fail_to_start("Could not allocate the stacks of the main thread");
    interp_init();
    intrinsics_init();
    inference_verifier_install();
    string_table_init();
    for (ptrdiff_t i = 0; i < arrlen(options.module_patches); i++)
        boot_path_patch(options.module_patches[i]);
    if (options.boot_path_suffix)
        boot_path_append(options.boot_path_suffix);
    agents_load(self);
    unloading_init();
    if (!mapped)
        classes_boot(self);
    if (!flags.SaveSnapshot)
        jit_init(property_get("sun.java.command"));
    log_info(LOG_STARTUPTIME, "Rooms started at %.3f ms", (double)os_uptime_nanos() / NANOS_PER_MILLI);
    return self;
}

JNIEXPORT jint JNI_CreateJavaVM(JavaVM **vm, void **env, void *untyped_arguments)
{
    const JavaVMInitArgs *arguments = untyped_arguments;
    if (arguments->version == JNI_VERSION_1_1 || !jni_version_is_supported(arguments->version))
        return JNI_EVERSION;
    if (!compare_and_swap(&state, VM_ABSENT, VM_STARTING))
        return load_acquire(&state) == VM_DESTROYED ? JNI_ERR : JNI_EEXIST;
    os_init();
    hold_closed_streams();
    if (!options_parse(arguments)) {
        store_release(&state, VM_ABSENT);
        return JNI_EINVAL;
    }

    crash_report_init();
    raise_descriptor_limit();
    jdk_image_reserve_descriptor();
    enum snapshot_stage mapped = map_memory();
    struct thread *self = start_rooms(mapped);
    if (flags.PrintCommandLineFlags)
        flags_print_changed(stdout);
    if (flags.PrintFlagsFinal)
        flags_print_all(stdout);
    fflush(stdout);

    store_release(&state, VM_CREATED);
    if (!java_phases_run(self, mapped) || !signals_start(self, inspect_on_quit))
        vm_fail_with_exception(self);
    inspect_start(self);
    if (!agents_start(self))
        vm_fail_with_exception(self);
    require_free_descriptor();
    log_info(LOG_STARTUPTIME, "VM created at %.3f ms", (double)os_uptime_nanos() / NANOS_PER_MILLI);

    if (property_get("sun.java.launcher"))
        main_stack_create(self);
    *vm = &java_vm;
    *env = jni_env(self);
    thread_enter_safe(self);
    return JNI_OK;
}

JNIEXPORT jint JNI_GetCreatedJavaVMs(JavaVM **vms, jsize capacity, jsize *count)
{
    bool created = load_acquire(&state) == VM_CREATED;
    if (created && capacity > 0)
        vms[0] = &java_vm;
    if (count)
        *count = created;
    return JNI_OK;
}

/* The launcher asks with JNI 1.1's arguments, for the size of the main thread's stack. */
JNIEXPORT jint JNI_GetDefaultJavaVMInitArgs(void *untyped_arguments)
{
    struct {
        jint version;
        char **properties;
        jint check_source, native_stack_size, java_stack_size;
    } *arguments = untyped_arguments;
    if (arguments->version != JNI_VERSION_1_1)
        return jni_version_is_supported(arguments->version) ? JNI_OK : JNI_ERR;
    arguments->version = JNI_VERSION_1_2;
    arguments->java_stack_size = (jint)thread_scaled_stack_bytes(flags.ThreadStackSize * KB);
    return JNI_ERR;
}
