/* runtime/inspect/commands.h: what jcmd's commands do. */
#pragma once

#include "runtime/jdk/inspect_hooks.h"

/* Puts the table of commands in inspect_hooks. */
void commands_init(void);

/* Prints what this method of VMSupport gives. May collect; false means that an exception is pending. */
MUST_CHECK bool command_print_properties(struct thread *self, const char *method, FILE *out);

/* False, having printed why, if the flag was not set. */
bool command_set_flag(const char *name, const char *value, FILE *out);
