/* runtime/link/hierarchy.h: the tables behind type checks and dispatch. Nothing here collects or throws. */
#pragma once

#include "runtime/model/klass.h"

/* Enough vtable slots for a class whose super and methods are set. */
size_t vtable_capacity(const struct klass *klass);

/* Fills the vtable and numbers the methods. Returns a final method that the class overrides, or NULL. */
const struct method *vtable_build(struct klass *klass);

/* Fills the display and the secondary supertypes, with empty itables, from super and interfaces. */
void supertypes_build(struct klass *klass);

/* Records a class that is being linked with its supertypes and the methods that it overrides. Callers take turns. */
void hierarchy_add(struct klass *klass);

/* Steps through the interfaces that a class has, itself included; *cursor starts at 0. NULL at the end. */
struct klass *class_next_interface(const struct klass *klass, uint32_t *cursor);

/* Whether method, which has the same name and descriptor, overrides inherited directly (JVMS 5.4.5). */
bool method_overrides(const struct method *method, const struct method *inherited);
