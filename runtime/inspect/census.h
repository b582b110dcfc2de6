/* runtime/inspect/census.h: counts of objects by class, and of classes by loader. The caller is THREAD_RUNNING. */
#pragma once

#include "runtime/model/thread.h"

#include <stdio.h>

/* Runs a full collection first. */
void census_print_objects(struct thread *self, FILE *out);

void census_print_loaders(FILE *out);
