/* runtime/link/constraints.h: loader constraints (JVMS 5.3.4). */
#pragma once

#include "runtime/model/klass.h"
#include "runtime/model/thread.h"

/* Requires the loaders of two classes to agree on every class that a member's descriptor names, or throws
 * LinkageError. With a NULL self it requires nothing, and says whether they are already known to agree. */
MUST_CHECK bool constraints_impose(struct thread *self, const struct klass *one, const struct klass *other,
                                   const struct symbol *member_name, const struct symbol *descriptor);

/* The same for the method, if any, that a class selects in place of an inherited one. */
MUST_CHECK bool constraints_impose_override(struct thread *self, const struct klass *klass, const struct method *method,
                                            const struct method *inherited);

/* The loader is about to map the class's name to it. Returns the different class that it must be, or NULL. */
struct klass *constraints_settle_locked(struct loader *loader, struct klass *klass);

/* While the world is stopped, for each loader, before dead ones are freed. */
void constraints_sweep(struct loader *loader, bool dead);
