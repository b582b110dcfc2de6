/* runtime/jdk/jdk_object.h: making and filling objects of the JDK's classes.
 * Whatever takes self may collect, and gives 0 or false with an exception pending. */
#pragma once

#include "gc/barrier.h"
#include "runtime/jdk/vm_entry.h"
#include "runtime/link/load.h"
#include "runtime/link/members.h"

/* A boot class that is not well known, loaded on first use. */
#define JDK_CLASS(self, name)                                                       \
    ({                                                                              \
        static struct klass *cached_class SAVED;                                    \
        cached_class ? cached_class : (cached_class = class_load_boot(self, name)); \
    })

/* The offset of a field that is not well known. Each use must always pass the same class or a subclass. */
#define JDK_OFFSET(klass, name)                                                            \
    ({                                                                                     \
        static uint32_t cached_offset SAVED;                                               \
        cached_offset ? cached_offset : (cached_offset = class_field_offset(klass, name)); \
    })

/* Stores the result of a call that may have collected or thrown, and says whether it did not throw. */
static inline bool object_set_result(struct thread *self, const ref_t *object, uint32_t offset, ref_t result)
{
    field_set_ref(*object, offset, result);
    return !self->exception;
}
static inline bool array_set_result(struct thread *self, const ref_t *array, int32_t index, ref_t result)
{
    array_set_ref(*array, index, result);
    return !self->exception;
}

/* bytes lies outside the heap. */
ref_t byte_array_new(struct thread *self, const void *bytes, size_t size_bytes);

/* A Class[]. Something else keeps the classes alive meanwhile. */
ref_t mirror_array_new(struct thread *self, struct klass *const *members, size_t count);

/* What Class.getSuperclass() gives. */
static inline ref_t superclass_mirror(const struct klass *klass)
{
    return klass->super && !class_is_interface(klass) ? klass->super->mirror : 0;
}

/* The interned String that Class.getName() gives. */
ref_t class_name_string(struct thread *self, const struct klass *klass);

/* Throws an exception whose message is the class's name. */
bool throw_naming_class(struct thread *self, const char *exception, const struct klass *klass);
