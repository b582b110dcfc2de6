/* runtime/jdk/tool_transform.c: ClassFileLoadHook, and the requests to redefine and retransform classes.
 *
 * A class file passes first through the agents that cannot retransform, then through those that can. Retransforming
 * starts again from between the two, so that version is kept whenever a later agent changes it. */
#include "runtime/base/containers.h"
#include "runtime/jdk/local_frame.h"
#include "runtime/jdk/redefine.h"
#include "runtime/jdk/tool_environment.h"
#include "runtime/link/call.h"
#include "runtime/link/load.h"
#include "runtime/link/module.h"
#include "runtime/model/class_file.h"

/* What klass->original_file points at. */
struct original_file {
    size_t size_bytes;
    uint8_t bytes[];
};

struct transformation {
    struct class_definition definition;
    struct klass *redefined; /* NULL for a new class */
    uint8_t *owned;          /* definition.bytes, once they are from malloc */
};

static void send_hook(struct thread *self, struct tool_environment *listener,
                      const struct transformation *transformation, jint *size_bytes, unsigned char **bytes)
{
    jvmtiEventClassFileLoadHook hook = load_relaxed(&listener->callbacks.ClassFileLoadHook);
    if (!hook)
        return;
    LOCAL_FRAME(self);
    const struct class_definition *definition = &transformation->definition;
    jclass redefined = jni_mirror(self, transformation->redefined);
    jobject loader = jni_local(self, definition->loader->object);
    jobject domain = jni_local(self, handle_get(definition->protection_domain));
    thread_enter_safe(self);
    hook(&listener->functions, jni_env(self), redefined, loader, definition->name, domain, (jint)definition->size_bytes,
         definition->bytes, size_bytes, bytes);
    thread_leave_safe(self);
    self->exception = 0;
}

static void keep_original(struct class_definition *definition)
{
    struct original_file *file = meta_alloc(definition->loader->arena, sizeof *file + definition->size_bytes);
    file->size_bytes = definition->size_bytes;
    memcpy(file->bytes, definition->bytes, definition->size_bytes);
    definition->original_file = low_from(file);
}

/* Whether any of these agents changed the class. */
static bool run_agents(struct thread *self, struct transformation *transformation, bool can_retransform)
{
    struct class_definition *definition = &transformation->definition;
    bool changed = false;
    for (struct tool_environment *at = NULL; (at = tool_next_listener(at, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK));) {
        jint size_bytes = 0;
        unsigned char *bytes = NULL;
        if (at->capabilities.can_retransform_classes == can_retransform)
            send_hook(self, at, transformation, &size_bytes, &bytes);
        if (!bytes)
            continue;
        if (can_retransform && !definition->original_file)
            keep_original(definition);
        free(transformation->owned);
        definition->bytes = transformation->owned = bytes;
        definition->size_bytes = size_bytes > 0 ? (size_t)size_bytes : 0;
        changed = true;
    }
    return changed;
}

/* Code that an agent adds may call the agent's classes, which are in unnamed modules. */
static void let_module_read_agents(struct thread *self, const struct class_definition *definition)
{
    static __thread bool in_progress; /* the call below loads classes too */
    const char *slash = definition->name ? strrchr(definition->name, '/') : NULL;
    const struct package *package =
        slash ? package_find(definition->loader, definition->name, (size_t)(slash - definition->name)) : NULL;
    if (!package || in_progress || module_reads(package->module, boot_loader->unnamed_module))
        return;
    in_progress = true;
    struct klass *modules = class_load_boot(self, "jdk/internal/module/Modules");
    if (modules)
        call_static(self, modules, "transformedByAgent", "(Ljava/lang/Module;)V",
                    ARGUMENTS({.ref = package->module->object}));
    self->exception = 0;
    in_progress = false;
}

static void transform(struct thread *self, struct transformation *transformation, bool retransforming)
{
    bool changed = !retransforming && run_agents(self, transformation, false);
    if (run_agents(self, transformation, true) || changed)
        let_module_read_agents(self, &transformation->definition);
}

void tool_transform_new_class(struct thread *self, struct class_definition *definition)
{
    if (tool_check_live() != JVMTI_ERROR_NONE || self->exception)
        return;
    struct transformation transformation = {.definition = *definition};
    transform(self, &transformation, false);
    *definition = transformation.definition;
}

static bool is_modifiable(const struct klass *klass) { return klass->pool && !klass->hidden; }

jvmtiError tool_is_modifiable_class(UNUSED jvmtiEnv *env, jclass mirror, jboolean *modifiable)
{
    jvmtiError error = modifiable ? tool_check_live() : JVMTI_ERROR_NULL_POINTER;
    if (error)
        return error;
    VM_ENTRY(jni_env(current_thread));
    if (!tool_class(mirror))
        return JVMTI_ERROR_INVALID_CLASS;
    *modifiable = is_modifiable(tool_class(mirror));
    return JVMTI_ERROR_NONE;
}

static void start_from_original(struct transformation *transformation)
{
    struct class_definition *definition = &transformation->definition;
    definition->original_file = transformation->redefined->original_file;
    const struct original_file *file = low_address(definition->original_file);
    if (file) {
        definition->bytes = file->bytes;
        definition->size_bytes = file->size_bytes;
    } else {
        definition->bytes = transformation->owned =
            class_file_write(transformation->redefined, &definition->size_bytes);
    }
}

/* A request without bytes retransforms. */
static jvmtiError prepare(struct thread *self, const jvmtiClassDefinition *request, struct redefinition *redefinition)
{
    HANDLE_SCOPE(self);
    struct klass *klass = tool_class(request->klass);
    struct transformation transformation = {
        .definition = {.loader = klass->loader,
                       .name = klass->name->text,
                       .bytes = request->class_bytes,
                       .size_bytes = (size_t)request->class_byte_count,
                       .protection_domain =
                           handle_new(self, field_ref(klass->mirror, offsets.Class_protection_domain))},
        .redefined = klass,
    };
    if (!request->class_bytes)
        start_from_original(&transformation);
    transform(self, &transformation, !request->class_bytes);
    jvmtiError error = redefinition_prepare(self, klass, &transformation.definition, redefinition);
    free(transformation.owned);
    return error;
}

static jvmtiError redefine_all(const jvmtiClassDefinition *requests, size_t count)
{
    VM_ENTRY(jni_env(current_thread));
    for (size_t i = 0; i < count; i++) {
        const struct klass *klass = tool_class(requests[i].klass);
        if (klass && !is_modifiable(klass))
            return JVMTI_ERROR_UNMODIFIABLE_CLASS;
        if (!klass || (!requests[i].class_bytes && klass->state == CLASS_ERRONEOUS))
            return JVMTI_ERROR_INVALID_CLASS;
    }
    AUTO_FREE struct redefinition *redefinitions = checked_calloc(count + 1, sizeof *redefinitions);
    for (size_t i = 0; i < count; i++) {
        jvmtiError error = prepare(self, &requests[i], &redefinitions[i]);
        if (error)
            return error;
    }
    redefinitions_commit(self, redefinitions, count);
    return JVMTI_ERROR_NONE;
}

static jvmtiError check_request(bool capable, jint count, const void *array)
{
    if (!capable)
        return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
    if (count < 0)
        return JVMTI_ERROR_ILLEGAL_ARGUMENT;
    return array ? tool_check_live() : JVMTI_ERROR_NULL_POINTER;
}

jvmtiError tool_redefine_classes(jvmtiEnv *env, jint count, const jvmtiClassDefinition *definitions)
{
    jvmtiError error = check_request(tool_environment(env)->capabilities.can_redefine_classes, count, definitions);
    for (jint i = 0; !error && i < count; i++) {
        if (definitions[i].class_byte_count <= 0)
            error = JVMTI_ERROR_INVALID_CLASS_FORMAT;
        else if (!definitions[i].class_bytes)
            error = JVMTI_ERROR_NULL_POINTER;
    }
    return error ? error : redefine_all(definitions, (size_t)count);
}

jvmtiError tool_retransform_classes(jvmtiEnv *env, jint count, const jclass *mirrors)
{
    jvmtiError error = check_request(tool_environment(env)->capabilities.can_retransform_classes, count, mirrors);
    if (error)
        return error;
    AUTO_FREE jvmtiClassDefinition *requests = checked_calloc((size_t)count + 1, sizeof *requests);
    for (jint i = 0; i < count; i++)
        requests[i].klass = mirrors[i];
    return redefine_all(requests, (size_t)count);
}
