/* runtime/inspect/stack_text.h: frames and exceptions as text. Nothing here runs Java code or collects. */
#pragma once

#include "runtime/model/frame.h"

#include <stdio.h>

/* "java.base@17" between the two texts, or nothing for a class of an unnamed module. */
void class_print_module(FILE *out, const struct klass *klass, const char *before, const char *after);

/* "java.lang.Object.wait(java.base@17/Native Method)", with no newline. */
void activation_print(FILE *out, struct activation activation);

/* "java.lang.Error: message". */
void throwable_print_summary(FILE *out, ref_t throwable);

/* The exception, its stack trace and its causes. The caller frees it. */
char *throwable_text(ref_t throwable);
