/* runtime/jdk/edited_methods.h: an intrinsic that is only there for speed must not hide an agent's code.
 *
 * It is dropped, for good, once an agent has edited its method or one that the method calls. Calls are followed through
 * the loaded classes of the method's own package, and one step beyond. */
#pragma once

#include "runtime/model/klass.h"
#include "runtime/model/thread.h"

/* Whether a new version of a method's code differs from the current one. Either may be NULL. */
bool code_differs(const struct code *current, const struct code *version);

/* For link_hooks.class_defined. Every method of a class that an agent changed counts as edited. May stop the world. */
void edited_methods_class_defined(struct thread *self, struct klass *klass, bool transformed);

/* After a redefinition has set method->edited, and while the world is still stopped. The caller then tells the
 * interpreter. */
void edited_methods_drop_intrinsics(struct thread *self);
