/* runtime/link/allocate.h: new objects. Each may collect; 0 means that an exception is pending. */
#pragma once

#include "runtime/model/handle.h"
#include "runtime/model/klass.h"

/* What will live as long as a class starts in the old generation, and is never copied. */
enum lifetime { LIFETIME_UNKNOWN, LIFETIME_LONG };

/* heap_allocate(), or else OutOfMemoryError. It neither checks nor initialises the class. */
ref_t object_allocate(struct thread *self, struct klass *klass, size_t size_bytes, enum lifetime lifetime);
ref_t array_allocate(struct thread *self, struct klass *array_class, int32_t length, enum lifetime lifetime);

/* Initialises the class, and throws InstantiationError if it is abstract. It does not register a finalizer:
 * Object.<init> does, so whoever skips or inlines that constructor must honour has_finalizer. */
ref_t object_new(struct thread *self, struct klass *klass);
MUST_CHECK bool object_register_finalizer(struct thread *self, ref_t object);

ref_t array_new(struct thread *self, struct klass *array_class, int32_t length);
ref_t array_new_of(struct thread *self, struct klass *element, int32_t length);
ref_t array_new_multi(struct thread *self, struct klass *array_class, unsigned dimensions, const int32_t *lengths);

/* type is one of ZBCSIJFD. */
ref_t box_new(struct thread *self, char type, union value value);
/* What valueOf gives for one of IJSC. It runs no Java code, so only a full heap makes it fail. */
ref_t box_value_of(struct thread *self, char type, union value value);
/* Once, while booting, for box_value_of(). */
MUST_CHECK bool box_caches_initialize(struct thread *self);
/* These two never collect. The second gives 0 unless the class is a box. */
const char *box_class_name(char type);
char box_type(const struct klass *klass);
/* The type of the box, or 0 if the object is not one. Never collects. */
char box_read(ref_t object, union value *value);

/* Never collects. */
int32_t object_identity_hash(struct thread *self, ref_t object);
