/* runtime/boot/agents.h: loading agents' libraries, and the JDK's management agent. The caller is THREAD_RUNNING. */
#pragma once

#include "runtime/model/thread.h"

#include <stdio.h>

/* Runs Agent_OnLoad for those on the command line, before any Java code runs. Exits if one fails. */
void agents_load(struct thread *self);

/* Once Java code can run. False means that an exception is pending, here and below. */
MUST_CHECK bool agents_start(struct thread *self);

/* Runs Agent_OnAttach, and prints its return code or why it could not be run. */
MUST_CHECK bool agent_attach(struct thread *self, const char *library, bool is_path, const char *arguments, FILE *out);

void agents_stop(struct thread *self);

/* jdk.internal.agent.Agent, with its module loaded; NULL means that an exception is pending. */
struct klass *management_agent_class(struct thread *self);
/* Runs one of its methods that has no parameters. */
MUST_CHECK bool management_agent_call(struct thread *self, const char *method);
