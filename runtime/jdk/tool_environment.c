/* runtime/jdk/tool_environment.c: JVMTI's environments, phases, capabilities and events, and its function table. */
#include "runtime/jdk/tool_environment.h"

#include "runtime/base/containers.h"
#include "runtime/base/os.h"
#include "runtime/jdk/edited_methods.h"
#include "runtime/jdk/java_vm.h"
#include "runtime/jdk/local_frame.h"
#include "runtime/jdk/native_binding.h"
#include "runtime/link/load.h"
#include "runtime/thread/status.h"

struct thread_storage {
    uint32_t key; /* the thread's id */
    const void *value;
};

jvmtiPhase tool_phase = JVMTI_PHASE_ONLOAD;
struct tool_properties tool_properties;

static struct tool_environment *environments;
/* Guards changes to the list and to each environment. Never held across a poll. */
static pthread_mutex_t environments_lock = PTHREAD_MUTEX_INITIALIZER;

static const jvmtiCapabilities potential = {
    .can_redefine_classes = 1,
    .can_redefine_any_class = 1,
    .can_retransform_classes = 1,
    .can_retransform_any_class = 1,
    .can_generate_all_class_hook_events = 1,
    .can_maintain_original_method_order = 1,
    .can_set_native_method_prefix = 1,
};

static jvmtiError not_implemented(const char *what)
{
    warning("Dewar does not implement JVMTI's %s", what);
    return JVMTI_ERROR_NOT_AVAILABLE;
}

jvmtiError tool_check_live(void)
{
    if (load_acquire(&tool_phase) != JVMTI_PHASE_LIVE && load_acquire(&tool_phase) != JVMTI_PHASE_START)
        return JVMTI_ERROR_WRONG_PHASE;
    return current_thread ? JVMTI_ERROR_NONE : JVMTI_ERROR_UNATTACHED_THREAD;
}

static uint64_t event_bit(jvmtiEvent event) { return 1UL << (event - JVMTI_MIN_EVENT_TYPE_VAL); }

struct tool_environment *tool_next_listener(const struct tool_environment *after, jvmtiEvent event)
{
    struct tool_environment *environment = load_acquire(after ? &after->next : &environments);
    while (environment && !(load_acquire(&environment->enabled_events) & event_bit(event)))
        environment = load_acquire(&environment->next);
    return environment;
}

static jvmtiError set_event_mode(jvmtiEnv *env, jvmtiEventMode mode, jvmtiEvent event, jthread thread, ...)
{
    if (event < JVMTI_MIN_EVENT_TYPE_VAL || event > JVMTI_MAX_EVENT_TYPE_VAL)
        return JVMTI_ERROR_INVALID_EVENT_TYPE;
    uint64_t *enabled = &tool_environment(env)->enabled_events;
    if (mode != JVMTI_ENABLE) {
        __atomic_fetch_and(enabled, thread ? UINT64_MAX : ~event_bit(event), __ATOMIC_RELEASE);
        return JVMTI_ERROR_NONE;
    }
    if (thread)
        return not_implemented("events for a single thread");
    if (event != JVMTI_EVENT_VM_START && event != JVMTI_EVENT_VM_INIT && event != JVMTI_EVENT_VM_DEATH &&
        event != JVMTI_EVENT_CLASS_FILE_LOAD_HOOK) {
        AUTO_FREE char *what = checked_format("event %d", (int)event);
        return not_implemented(what);
    }
    __atomic_fetch_or(enabled, event_bit(event), __ATOMIC_RELEASE);
    return JVMTI_ERROR_NONE;
}

static jvmtiError set_event_callbacks(jvmtiEnv *env, const jvmtiEventCallbacks *callbacks, jint size_bytes)
{
    if (size_bytes < 0)
        return JVMTI_ERROR_ILLEGAL_ARGUMENT;
    jvmtiEventCallbacks known = {0};
    if (callbacks)
        memcpy(&known, callbacks, (size_t)size_bytes < sizeof known ? (size_t)size_bytes : sizeof known);
    tool_environment(env)->callbacks = known;
    return JVMTI_ERROR_NONE;
}

static void send_vm_event(struct thread *self, jvmtiEvent event)
{
    for (struct tool_environment *listener = NULL; (listener = tool_next_listener(listener, event));) {
        LOCAL_FRAME(self);
        jvmtiEventCallbacks callbacks = listener->callbacks;
        jvmtiEventVMStart plain = event == JVMTI_EVENT_VM_START ? callbacks.VMStart : callbacks.VMDeath;
        jthread thread = jni_local(self, self->object);
        thread_enter_safe(self);
        if (event == JVMTI_EVENT_VM_INIT && callbacks.VMInit)
            callbacks.VMInit(&listener->functions, jni_env(self), thread);
        else if (event != JVMTI_EVENT_VM_INIT && plain)
            plain(&listener->functions, jni_env(self));
        thread_leave_safe(self);
        self->exception = 0;
    }
}

void jvmti_vm_init(struct thread *self)
{
    store_release(&tool_phase, JVMTI_PHASE_START);
    send_vm_event(self, JVMTI_EVENT_VM_START);
    store_release(&tool_phase, JVMTI_PHASE_LIVE);
    send_vm_event(self, JVMTI_EVENT_VM_INIT);
}

void jvmti_vm_death(struct thread *self)
{
    send_vm_event(self, JVMTI_EVENT_VM_DEATH);
    store_release(&tool_phase, JVMTI_PHASE_DEAD);
}

/* Stores a result where the agent asked for it. */
#define ANSWER(place, value) ((place) ? (*(place) = (value), JVMTI_ERROR_NONE) : JVMTI_ERROR_NULL_POINTER)

static jvmtiError get_potential_capabilities(UNUSED jvmtiEnv *env, jvmtiCapabilities *capabilities)
{
    return ANSWER(capabilities, potential);
}

static jvmtiError get_capabilities(jvmtiEnv *env, jvmtiCapabilities *capabilities)
{
    return ANSWER(capabilities, tool_environment(env)->capabilities);
}

union capability_bits {
    jvmtiCapabilities named;
    unsigned __int128 bits;
};

static unsigned __int128 bits_of(jvmtiCapabilities capabilities) { return (union capability_bits){capabilities}.bits; }

static jvmtiError change_capabilities(jvmtiEnv *env, unsigned __int128 added, unsigned __int128 removed)
{
    jvmtiCapabilities *held = &tool_environment(env)->capabilities;
    pthread_mutex_lock(&environments_lock);
    *held = (union capability_bits){.bits = (bits_of(*held) | added) & ~removed}.named;
    pthread_mutex_unlock(&environments_lock);
    return JVMTI_ERROR_NONE;
}

static jvmtiError add_capabilities(jvmtiEnv *env, const jvmtiCapabilities *wanted)
{
    if (!wanted)
        return JVMTI_ERROR_NULL_POINTER;
    if (bits_of(*wanted) & ~bits_of(potential))
        return not_implemented("capabilities, other than those that redefine and retransform classes");
    return change_capabilities(env, bits_of(*wanted), 0);
}

static jvmtiError relinquish_capabilities(jvmtiEnv *env, const jvmtiCapabilities *unwanted)
{
    return unwanted ? change_capabilities(env, 0, bits_of(*unwanted)) : JVMTI_ERROR_NULL_POINTER;
}

static jvmtiError allocate(UNUSED jvmtiEnv *env, jlong size_bytes, unsigned char **memory)
{
    if (!memory)
        return JVMTI_ERROR_NULL_POINTER;
    if (size_bytes < 0)
        return JVMTI_ERROR_ILLEGAL_ARGUMENT;
    *memory = size_bytes ? malloc((size_t)size_bytes) : NULL;
    return *memory || !size_bytes ? JVMTI_ERROR_NONE : JVMTI_ERROR_OUT_OF_MEMORY;
}

static jvmtiError deallocate(UNUSED jvmtiEnv *env, unsigned char *memory)
{
    free(memory);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_phase(UNUSED jvmtiEnv *env, jvmtiPhase *phase)
{
    return ANSWER(phase, load_acquire(&tool_phase));
}
static jvmtiError get_version(UNUSED jvmtiEnv *env, jint *version) { return ANSWER(version, JVMTI_VERSION); }
static jvmtiError get_time(UNUSED jvmtiEnv *env, jlong *nanos) { return ANSWER(nanos, monotonic_nanos()); }
static jvmtiError get_storage(jvmtiEnv *env, void **data) { return ANSWER(data, tool_environment(env)->storage); }

static jvmtiError get_processor_count(UNUSED jvmtiEnv *env, jint *count)
{
    return ANSWER(count, (jint)os_processor_count());
}

static jvmtiError set_storage(jvmtiEnv *env, const void *data)
{
    tool_environment(env)->storage = (void *)data;
    return JVMTI_ERROR_NONE;
}

/* A null thread is the caller. */
static jvmtiError find_thread_id(jthread thread, uint32_t *id)
{
    jvmtiError error = tool_check_live();
    if (error)
        return error;
    VM_ENTRY(jni_env(current_thread));
    ref_t object = jni_ref(thread);
    if (thread && !(object && class_is_subtype(object_class(object), classes.Thread)))
        return JVMTI_ERROR_INVALID_THREAD;
    const struct thread *found = thread ? thread_of(object) : self;
    *id = found ? found->id : 0;
    return found ? JVMTI_ERROR_NONE : JVMTI_ERROR_THREAD_NOT_ALIVE;
}

static jvmtiError get_thread_storage(jvmtiEnv *env, jthread thread, void **data)
{
    uint32_t id;
    jvmtiError error = data ? find_thread_id(thread, &id) : JVMTI_ERROR_NULL_POINTER;
    if (error)
        return error;
    pthread_mutex_lock(&environments_lock);
    *data = (void *)hmget(tool_environment(env)->thread_storage, id);
    pthread_mutex_unlock(&environments_lock);
    return JVMTI_ERROR_NONE;
}

static jvmtiError set_thread_storage(jvmtiEnv *env, jthread thread, const void *data)
{
    uint32_t id;
    jvmtiError error = find_thread_id(thread, &id);
    if (error)
        return error;
    pthread_mutex_lock(&environments_lock);
    if (data)
        hmput(tool_environment(env)->thread_storage, id, data);
    else
        (void)hmdel(tool_environment(env)->thread_storage, id);
    pthread_mutex_unlock(&environments_lock);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_property(UNUSED jvmtiEnv *env, const char *name, char **value)
{
    if (!name || !value)
        return JVMTI_ERROR_NULL_POINTER;
    const char *found = tool_properties.get(name);
    return found ? ANSWER(value, checked_strdup(found)) : JVMTI_ERROR_NOT_AVAILABLE;
}

static jvmtiError set_property(UNUSED jvmtiEnv *env, const char *name, const char *value)
{
    if (tool_phase != JVMTI_PHASE_ONLOAD)
        return JVMTI_ERROR_WRONG_PHASE;
    if (name && value)
        tool_properties.set(name, value);
    return name ? JVMTI_ERROR_NONE : JVMTI_ERROR_NULL_POINTER;
}

static jvmtiError set_prefixes(jvmtiEnv *env, jint count, char **prefixes)
{
    if (!tool_environment(env)->capabilities.can_set_native_method_prefix)
        return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
    if (count < 0)
        return JVMTI_ERROR_ILLEGAL_ARGUMENT;
    for (jint i = 0; i < count; i++)
        if (!prefixes || !prefixes[i])
            return JVMTI_ERROR_NULL_POINTER;
    char **copies = checked_calloc((size_t)count + 1, sizeof *copies);
    for (jint i = 0; i < count; i++)
        copies[i] = checked_strdup(prefixes[i]);
    store_release(&tool_environment(env)->prefixes, copies);
    return JVMTI_ERROR_NONE;
}

static jvmtiError set_prefix(jvmtiEnv *env, const char *prefix)
{
    return set_prefixes(env, prefix != NULL, (char **)&prefix);
}

static const char *nth_prefix(unsigned index)
{
    for (struct tool_environment *at = load_acquire(&environments); at; at = load_acquire(&at->next))
        for (char **prefix = load_acquire(&at->prefixes); prefix && *prefix; prefix++)
            if (index-- == 0)
                return *prefix;
    return NULL;
}

static jvmtiError dispose(jvmtiEnv *env)
{
    store_release(&tool_environment(env)->enabled_events, 0);
    store_release(&tool_environment(env)->prefixes, NULL);
    return relinquish_capabilities(env, &potential);
}

/* clang-format off */
#define MISSING_FUNCTIONS(X) \
    X(GetAllModules) X(GetAllThreads) X(SuspendThread) X(ResumeThread) X(StopThread) X(InterruptThread) \
    X(GetThreadInfo) X(GetOwnedMonitorInfo) X(GetCurrentContendedMonitor) X(RunAgentThread) X(GetTopThreadGroups) \
    X(GetThreadGroupInfo) X(GetThreadGroupChildren) X(GetFrameCount) X(GetThreadState) X(GetCurrentThread) \
    X(GetFrameLocation) X(NotifyFramePop) X(GetLocalObject) X(GetLocalInt) X(GetLocalLong) X(GetLocalFloat) \
    X(GetLocalDouble) X(SetLocalObject) X(SetLocalInt) X(SetLocalLong) X(SetLocalFloat) X(SetLocalDouble) \
    X(CreateRawMonitor) X(DestroyRawMonitor) X(RawMonitorEnter) X(RawMonitorExit) X(RawMonitorWait) \
    X(RawMonitorNotify) X(RawMonitorNotifyAll) X(SetBreakpoint) X(ClearBreakpoint) X(SetFieldAccessWatch) \
    X(ClearFieldAccessWatch) X(SetFieldModificationWatch) X(ClearFieldModificationWatch) X(GetClassStatus) \
    X(GetSourceFileName) X(GetClassModifiers) X(GetClassMethods) X(GetClassFields) X(GetImplementedInterfaces) \
    X(IsInterface) X(IsArrayClass) X(GetClassLoader) X(GetObjectHashCode) X(GetObjectMonitorUsage) X(GetFieldName) \
    X(GetFieldDeclaringClass) X(GetFieldModifiers) X(IsFieldSynthetic) X(GetMethodName) X(GetMethodDeclaringClass) \
    X(GetMethodModifiers) X(GetMaxLocals) X(GetArgumentsSize) X(GetLineNumberTable) X(GetMethodLocation) \
    X(GetLocalVariableTable) X(GetBytecodes) X(IsMethodNative) X(IsMethodSynthetic) X(PopFrame) \
    X(ForceEarlyReturnObject) X(ForceEarlyReturnInt) X(ForceEarlyReturnLong) X(ForceEarlyReturnFloat) \
    X(ForceEarlyReturnDouble) X(ForceEarlyReturnVoid) X(GetSourceDebugExtension) X(IsMethodObsolete) \
    X(SuspendThreadList) X(ResumeThreadList) X(AddModuleReads) X(AddModuleExports) X(AddModuleOpens) X(AddModuleUses) \
    X(AddModuleProvides) X(IsModifiableModule) X(GetAllStackTraces) X(GetThreadListStackTraces) X(GetStackTrace) \
    X(GetTag) X(SetTag) X(ForceGarbageCollection) X(IterateOverObjectsReachableFromObject) \
    X(IterateOverReachableObjects) X(IterateOverHeap) X(IterateOverInstancesOfClass) X(GetObjectsWithTags) \
    X(FollowReferences) X(IterateThroughHeap) X(SetJNIFunctionTable) X(GetJNIFunctionTable) X(GenerateEvents) \
    X(GetExtensionFunctions) X(GetExtensionEvents) X(SetExtensionEventCallback) X(GetErrorName) X(GetJLocationFormat) \
    X(GetSystemProperties) X(GetCurrentThreadCpuTimerInfo) X(GetCurrentThreadCpuTime) X(GetThreadCpuTimerInfo) \
    X(GetThreadCpuTime) X(GetTimerInfo) X(GetClassVersionNumbers) X(GetConstantPool) X(SetVerboseFlag) \
    X(GetOwnedMonitorStackDepthInfo) X(GetLocalInstance) X(SetHeapSamplingInterval)
/* clang-format on */

/* C's calling convention lets these ignore their arguments. */
#define AS_REFUSAL(name) \
    static jvmtiError refuse_##name(void) { return not_implemented(#name); }
MISSING_FUNCTIONS(AS_REFUSAL)

#define AS_SLOT(name) .name = (void *)refuse_##name,
static const struct jvmtiInterface_1_ functions = {.SetEventNotificationMode = set_event_mode,
                                                   .SetEventCallbacks = set_event_callbacks,
                                                   .GetPotentialCapabilities = get_potential_capabilities,
                                                   .GetCapabilities = get_capabilities,
                                                   .AddCapabilities = add_capabilities,
                                                   .RelinquishCapabilities = relinquish_capabilities,
                                                   .Allocate = allocate,
                                                   .Deallocate = deallocate,
                                                   .GetPhase = get_phase,
                                                   .GetVersionNumber = get_version,
                                                   .GetTime = get_time,
                                                   .GetAvailableProcessors = get_processor_count,
                                                   .GetEnvironmentLocalStorage = get_storage,
                                                   .SetEnvironmentLocalStorage = set_storage,
                                                   .GetThreadLocalStorage = get_thread_storage,
                                                   .SetThreadLocalStorage = set_thread_storage,
                                                   .GetSystemProperty = get_property,
                                                   .SetSystemProperty = set_property,
                                                   .SetNativeMethodPrefix = set_prefix,
                                                   .SetNativeMethodPrefixes = set_prefixes,
                                                   .DisposeEnvironment = dispose,
                                                   .GetLoadedClasses = tool_get_loaded_classes,
                                                   .GetClassLoaderClasses = tool_get_class_loader_classes,
                                                   .GetClassSignature = tool_get_class_signature,
                                                   .GetNamedModule = tool_get_named_module,
                                                   .GetObjectSize = tool_get_object_size,
                                                   .AddToBootstrapClassLoaderSearch = tool_add_to_boot_search,
                                                   .AddToSystemClassLoaderSearch = tool_add_to_system_search,
                                                   .IsModifiableClass = tool_is_modifiable_class,
                                                   .RedefineClasses = tool_redefine_classes,
                                                   .RetransformClasses = tool_retransform_classes,
                                                   MISSING_FUNCTIONS(AS_SLOT)};

static jint get_environment(void **env, jint version)
{
    if ((version & JVMTI_VERSION_MASK_INTERFACE_TYPE) != JVMTI_VERSION_INTERFACE_JVMTI ||
        (version & JVMTI_VERSION_MASK_MAJOR) > (JVMTI_VERSION & JVMTI_VERSION_MASK_MAJOR))
        return JNI_EVERSION;
    struct tool_environment *environment = checked_calloc(1, sizeof *environment);
    environment->functions = &functions;
    pthread_mutex_lock(&environments_lock);
    struct tool_environment **link = &environments;
    while (*link)
        link = &(*link)->next;
    store_release(link, environment);
    native_binding_hooks.prefix = nth_prefix;
    link_hooks.class_defined = edited_methods_class_defined;
    link_hooks.transform = tool_transform_new_class;
    pthread_mutex_unlock(&environments_lock);
    *env = environment;
    return JNI_OK;
}

void jvmti_init(struct tool_properties properties)
{
    tool_properties = properties;
    java_vm_hooks.get_tool_env = get_environment;
}
