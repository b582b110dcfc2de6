/* runtime/link/pending_load.h: the loads that are under way, in every thread. They show circular classes, and keep
 * threads that load the same classes from waiting for each other for ever. */
#pragma once

#include "runtime/model/klass.h"
#include "runtime/model/thread.h"

/* Loads a supertype of the class that is being defined under this name. Throws ClassCircularityError if the thread
 * is doing that already. May collect. */
struct klass *load_as_supertype(struct thread *self, struct loader *loader, const struct symbol *subtype,
                                const struct symbol *name);

/* Calls ask, which asks a Java loader for the class, with the loader's monitor held unless it is parallel-capable. */
struct klass *load_in_turn(struct thread *self, struct loader *loader, const struct symbol *name,
                           struct klass *(*ask)(struct thread *, struct loader *, const struct symbol *));
