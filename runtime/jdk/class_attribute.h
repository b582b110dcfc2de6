/* runtime/jdk/class_attribute.h: the attributes that reflection reads. */
#pragma once

#include "runtime/model/class_file.h"

struct thread;

/* attributes belongs to the class, or to a member or a record component of it.
 * A String, and a byte[] copy of an attribute of annotations; 0 if absent. They may collect and throw. */
ref_t attribute_signature(struct thread *self, const struct klass *klass, const uint8_t *attributes);
ref_t attribute_annotations(struct thread *self, const struct klass *klass, const uint8_t *attributes,
                            const char *name);

/* For an index that Java code or an unchecked attribute gave. tags has a bit for each enum constant_tag that will do.
 * Throws IllegalArgumentException. */
MUST_CHECK bool pool_check_entry(struct thread *self, const struct constant_pool *pool, int64_t index, uint32_t tags);

#define ANNOTATIONS "RuntimeVisibleAnnotations"
#define TYPE_ANNOTATIONS "RuntimeVisibleTypeAnnotations"
#define PARAMETER_ANNOTATIONS "RuntimeVisibleParameterAnnotations"
