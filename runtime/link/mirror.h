/* runtime/link/mirror.h: a class's java.lang.Class. */
#pragma once

#include "runtime/model/klass.h"
#include "runtime/model/thread.h"

/* Lays out the statics and allocates the mirror, or gives 0 with an exception pending. The caller stores it in
 * klass->mirror and lists the class before it next polls. May collect. */
ref_t mirror_new(struct thread *self, struct klass *klass);

/* Gives the classes that were loaded before their module had an object that object. */
void mirrors_set_modules(void);
