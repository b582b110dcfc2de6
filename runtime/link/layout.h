/* runtime/link/layout.h: where a class's fields lie. Nothing here collects or throws. */
#pragma once

#include "runtime/model/klass.h"

/* Adds the injected fields, places the instance fields after the superclass's, and tells the collector their kind. */
void layout_instance(struct klass *klass);

/* Places the statics after the fields of java.lang.Class, references first. Returns the mirror's size. */
size_t layout_statics(struct klass *klass, uint32_t *reference_count);
