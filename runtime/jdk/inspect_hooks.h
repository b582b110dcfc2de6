/* runtime/jdk/inspect_hooks.h: what runtime/inspect offers to the management beans and -Xcheck:jni. */
#pragma once

#include "runtime/model/frame.h"

#include <stdio.h>

struct command_parameter {
    const char *name; /* NULL past the last */
    const char *description;
    const char *type;          /* "BOOLEAN", "INT" or "STRING" */
    const char *default_value; /* may be NULL */
    bool positional, mandatory;
};

enum { MOST_COMMAND_PARAMETERS = 24 };

/* One of jcmd's commands. */
struct diagnostic_command {
    const char *name, *description, *impact;
    /* values has the text of each parameter, or its default. False means that an exception is pending. */
    bool (*run)(struct thread *self, const char *const *values, FILE *out);
    const struct command_parameter *parameters;
};

/* Filled in before any of the program's code runs. The functions are called THREAD_RUNNING, and may collect. */
struct inspect_hooks {
    const struct diagnostic_command *commands;
    size_t command_count;
    /* Runs a line such as "Thread.print -l". False means that an exception is pending. */
    bool (*run_command)(struct thread *self, const char *line, FILE *out);
    /* Writes an HPROF file that does not exist yet. Gives its size, or -1 with errno set. */
    int64_t (*dump_heap)(struct thread *self, const char *path, int gzip_level);
    /* One line of a stack trace, without "at" or a newline. Never collects. */
    void (*print_activation)(FILE *out, struct activation activation);
};
extern struct inspect_hooks inspect_hooks;

/* NULL if there is none. */
const struct diagnostic_command *diagnostic_command_named(const char *name);
