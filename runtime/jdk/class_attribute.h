/* runtime/jdk/class_attribute.h: the attributes that reflection reads.
 * One that is newer than its class file's version was never checked, so it counts as absent. */
#pragma once

#include "runtime/model/class_file.h"

enum { VERSION_ANY = 45, VERSION_GENERICS = 49, VERSION_NESTS = 55, VERSION_RECORDS = 60, VERSION_SEALED = 61 };

/* attributes belongs to the class, or to a member or a record component of it. */
static inline struct attribute attribute_since(unsigned version, const struct klass *klass, const uint8_t *attributes,
                                               const char *name)
{
    if (!klass->pool || klass->major_version < version)
        return (struct attribute){0};
    return attribute_find(klass->pool, attributes, name);
}

/* The content of a class's own attribute, or NULL. */
static inline const uint8_t *class_attribute(unsigned version, const struct klass *klass, const char *name)
{
    return attribute_since(version, klass, klass->attributes, name).bytes;
}

/* For an attribute that is a count followed by pool indexes. */
static inline unsigned index_list_count(const uint8_t *list) { return list ? read_u16(list) : 0; }
static inline unsigned index_list_at(const uint8_t *list, size_t position) { return read_u16(list + 2 + 2 * position); }

struct thread;

/* A String, and a byte[] copy of an attribute of annotations; 0 if absent. They may collect and throw. */
ref_t attribute_signature(struct thread *self, const struct klass *klass, const uint8_t *attributes);
ref_t attribute_annotations(struct thread *self, const struct klass *klass, const uint8_t *attributes,
                            const char *name);

/* For an index that Java code or an unchecked attribute gave. tags has a bit for each enum constant_tag that will do.
 * Throws IllegalArgumentException. */
MUST_CHECK bool pool_check_entry(struct thread *self, const struct constant_pool *pool, int64_t index, uint32_t tags);

#define ANNOTATIONS "RuntimeVisibleAnnotations"
#define TYPE_ANNOTATIONS "RuntimeVisibleTypeAnnotations"
#define PARAMETER_ANNOTATIONS "RuntimeVisibleParameterAnnotations"
