/* runtime/jdk/tool_interface.h: JVMTI, as far as java.lang.instrument needs it. Its other functions fail by name.
 * Nothing of it runs, or costs anything, until an agent is loaded. */
#pragma once

#include "runtime/model/thread.h"

/* The system properties, which an agent may read and set in Agent_OnLoad. */
struct tool_properties {
    const char *(*get)(const char *name);
    void (*set)(const char *name, const char *value);
};

/* Makes GetEnv answer for JVMTI. Before each Agent_OnLoad or Agent_OnAttach, or once before all. */
void jvmti_init(struct tool_properties properties);

/* Each starts a phase and sends its events. Call them whether or not there is an agent: one may attach later.
 * The caller is THREAD_RUNNING; they may collect, and leave no exception pending. */
void jvmti_vm_init(struct thread *self);
void jvmti_vm_death(struct thread *self);
