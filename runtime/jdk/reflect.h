/* runtime/jdk/reflect.h: java.lang.reflect's objects for the VM's members, and back. */
#pragma once

#include "runtime/model/klass.h"
#include "runtime/model/thread.h"

/* A Method or a Constructor; a Field. May collect; 0 means that an exception is pending. */
ref_t reflect_method(struct thread *self, struct method *method);
ref_t reflect_field(struct thread *self, struct field *field);

struct method *reflected_method(ref_t method_or_constructor);
struct field *reflected_field(ref_t field);
