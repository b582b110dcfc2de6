/* runtime/jdk/jvmti_phases.h: the tool interface, as boot drives it. None of this runs unless an agent is loaded. */
#pragma once

#include "runtime/model/thread.h"

/* Lets GetEnv hand out JVMTI. Once, before the first Agent_OnLoad or Agent_OnAttach. */
void jvmti_init(void);

/* Enters the live phase and sends VMInit; for an agent that attaches, straight after jvmti_init(). May collect. */
void jvmti_vm_init(struct thread *self);

/* Sends VMDeath. May collect. */
void jvmti_vm_death(struct thread *self);
