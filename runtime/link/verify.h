/* runtime/link/verify.h: bytecode verification (JVMS 4.10). */
#pragma once

#include "runtime/model/klass.h"
#include "runtime/model/thread.h"

/* Checks every method of a loaded class. May load classes and collect. False means that an exception is pending. */
MUST_CHECK bool class_verify(struct thread *self, struct klass *klass);

/* The same for class files too old to have stack maps, by type inference. runtime/jdk installs it. */
extern bool (*class_verify_by_inference)(struct thread *self, struct klass *klass);
