/* runtime/jdk/reflect.h: java.lang.reflect's objects for the VM's members, and back. */
#pragma once

#include "runtime/model/klass.h"
#include "runtime/model/thread.h"

/* A Method or a Constructor; a Field. May collect; 0 means that an exception is pending. */
ref_t reflect_method(struct thread *self, struct method *method);
ref_t reflect_field(struct thread *self, struct field *field);

struct method *reflected_method(ref_t method_or_constructor);
struct field *reflected_field(ref_t field);

/* What Class.getModifiers() gives: a member class's come from its InnerClasses attribute. Never collects. */
uint16_t class_modifiers(struct klass *klass);

bool class_is_record(const struct klass *klass);

/* Whether not even reflection may change the field. */
static inline bool field_is_trusted_final(const struct field *field)
{
    return (field->access & ACC_FINAL) &&
           (field_is_static(field) || field->holder->hidden || class_is_record(field->holder));
}

/* An instance on which no constructor has run, or InstantiationException. May collect. */
ref_t reflect_allocate(struct thread *self, struct klass *klass);

/* Converts between two of the types ZBCSIJFD as a widening conversion does, or throws IllegalArgumentException. */
MUST_CHECK bool reflect_widen(struct thread *self, char from, char to, union value *value);
/* The same for the content of what ought to be a box. */
MUST_CHECK bool reflect_unbox(struct thread *self, ref_t box, char to, union value *value);
