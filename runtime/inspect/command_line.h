/* runtime/inspect/command_line.h: parsing and explaining jcmd's commands. */
#pragma once

#include "runtime/jdk/inspect_hooks.h"

/* Runs the command on each line. May collect; false means that an exception is pending. */
MUST_CHECK bool command_line_run(struct thread *self, const char *lines, FILE *out);

/* The command "help". */
bool command_help(struct thread *self, const char *const *values, FILE *out);
