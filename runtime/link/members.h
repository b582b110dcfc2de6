/* runtime/link/members.h: finding fields and methods by name (JVMS 5.4.3), and selecting among overriders (5.4.6).
 * The finders check no access, never block, and give NULL for no match or for a NULL symbol. */
#pragma once

#include "runtime/model/klass.h"
#include "runtime/model/thread.h"

struct method *class_declared_method(const struct klass *klass, const struct symbol *name,
                                     const struct symbol *descriptor);
struct field *class_declared_field(const struct klass *klass, const struct symbol *name,
                                   const struct symbol *descriptor);
/* Searches superclasses, then superinterfaces. */
struct method *class_find_method(const struct klass *klass, const struct symbol *name, const struct symbol *descriptor);
struct field *class_find_field(const struct klass *klass, const struct symbol *name, const struct symbol *descriptor);

/* The offset of a field that a class of the JDK must have, itself or by inheritance. Fatal if it has not. */
uint32_t class_field_offset(const struct klass *klass, const char *name);

#define STATIC_VALUE(type, klass, name) FIELD(type, (klass)->mirror, class_field_offset(klass, name))

/* What a call of resolved runs on an instance of this class, or NULL if the call must throw. Never blocks. */
struct method *method_try_select(struct klass *receiver_class, struct method *resolved);
/* The same, but throws AbstractMethodError, IncompatibleClassChangeError or IllegalAccessError. Collects only then. */
struct method *method_select(struct thread *self, struct klass *receiver_class, struct method *resolved);
/* The same for invokevirtual, where HotSpot has other words for some missing methods. */
struct method *method_select_virtual(struct thread *self, struct klass *receiver_class, struct method *resolved);

/* Whether the class inherits at most one default for this method. Unless self is NULL, a conflict throws. */
bool class_check_default(struct thread *self, const struct klass *klass, const struct method *resolved);
bool throw_not_implemented(struct thread *self, const struct klass *receiver_class, const struct klass *interface);

/* Speeds up class_declared_method() for a class that is being defined. */
void class_index_methods(struct klass *klass);
