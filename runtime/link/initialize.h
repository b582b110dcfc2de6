/* runtime/link/initialize.h: linking and initialising classes (JVMS 5.4, 5.5).
 * May collect, block and run Java code. False means that an exception is pending. */
#pragma once

#include "runtime/model/klass.h"
#include "runtime/model/thread.h"

/* Whether the options have its class files checked and verified. */
bool loader_checks_classes(const struct loader *loader);
bool class_needs_verifying(const struct klass *klass);

MUST_CHECK bool class_link(struct thread *self, struct klass *klass);

MUST_CHECK bool class_initialize_slow(struct thread *self, struct klass *klass);

/* Also true while this thread is itself running the initialiser, so cache the answer only if class_is_initialized(). */
MUST_CHECK static inline bool class_initialize(struct thread *self, struct klass *klass)
{
    return likely(class_is_initialized(klass)) || class_initialize_slow(self, klass);
}
