/* runtime/link/call.h: calling Java from C. Every call may collect and throw: test self->exception afterwards.
 * Arguments are one value each, receiver first. Their references are read before anything can collect, so load them
 * from handles in the call itself, and initialise a static method's class beforehand. */
#pragma once

#include "runtime/model/handle.h"
#include "runtime/model/klass.h"

#define ARGUMENTS(...) ((const union value[]){__VA_ARGS__})

/* Runs exactly this method. interp installs it. */
extern union value (*call_method)(struct thread *self, struct method *method, const union value *arguments);

/* These find a method of the JDK by name (a missing one is NoSuchMethodError), and do initialise the class, keeping
 * the arguments safe meanwhile. */
union value call_static(struct thread *self, struct klass *klass, const char *name, const char *descriptor,
                        const union value *arguments);
union value call_virtual(struct thread *self, const char *name, const char *descriptor, const union value *arguments);
/* Allocates an object and runs a constructor. The arguments leave out the receiver. */
ref_t call_new(struct thread *self, struct klass *klass, const char *descriptor, const union value *arguments);
