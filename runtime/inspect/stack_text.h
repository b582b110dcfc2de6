/* runtime/inspect/stack_text.h: frames and exceptions as text. Nothing here runs Java code or collects. */
#pragma once

#include "runtime/model/frame.h"

#include <stdio.h>

/* "java.lang.Object.wait(java.base@17/Native Method)", with no newline. */
void activation_print(FILE *out, struct activation activation);

/* The exception, its stack trace and its causes. The caller frees it. */
char *throwable_text(ref_t throwable);
