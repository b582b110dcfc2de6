/* runtime/jdk/tool_environment.h: what the parts of JVMTI share. Others use tool_interface.h. */
#pragma once

#include "runtime/jdk/tool_interface.h"
#include "runtime/jdk/vm_entry.h"

#include <jvmti.h>

/* One agent's jvmtiEnv. It is never freed, so events are sent without a lock. */
struct tool_environment {
    jvmtiEnv functions;
    struct tool_environment *next; /* younger; load with acquire */
    jvmtiCapabilities capabilities;
    jvmtiEventCallbacks callbacks;
    uint64_t enabled_events; /* a bit for each, from JVMTI_MIN_EVENT_TYPE_VAL */
    void *storage;
    struct thread_storage *thread_storage;
    char **prefixes; /* ends in NULL; replaced whole and never freed */
};

extern jvmtiPhase tool_phase;
extern struct tool_properties tool_properties;

static inline struct tool_environment *tool_environment(jvmtiEnv *env) { return (struct tool_environment *)env; }

/* The oldest environment after this one (or after none) that has the event enabled, or NULL. */
struct tool_environment *tool_next_listener(const struct tool_environment *after, jvmtiEvent event);

/* Why a function that touches objects may not be called now, or JVMTI_ERROR_NONE. */
jvmtiError tool_check_live(void);

/* tool_classes.c */
jvmtiError tool_get_loaded_classes(jvmtiEnv *env, jint *count, jclass **mirrors);
jvmtiError tool_get_class_loader_classes(jvmtiEnv *env, jobject loader, jint *count, jclass **mirrors);
jvmtiError tool_get_class_signature(jvmtiEnv *env, jclass mirror, char **signature, char **generic);
jvmtiError tool_get_named_module(jvmtiEnv *env, jobject loader, const char *package_name, jobject *module);
jvmtiError tool_get_object_size(jvmtiEnv *env, jobject object, jlong *size_bytes);
jvmtiError tool_add_to_boot_search(jvmtiEnv *env, const char *path);
jvmtiError tool_add_to_system_search(jvmtiEnv *env, const char *path);
/* NULL unless the object is a Class. The caller is THREAD_RUNNING. */
struct klass *tool_class(jclass mirror);

/* tool_transform.c */
struct class_definition;
void tool_transform_new_class(struct thread *self, struct class_definition *definition);
jvmtiError tool_is_modifiable_class(jvmtiEnv *env, jclass mirror, jboolean *modifiable);
jvmtiError tool_redefine_classes(jvmtiEnv *env, jint count, const jvmtiClassDefinition *definitions);
jvmtiError tool_retransform_classes(jvmtiEnv *env, jint count, const jclass *mirrors);
