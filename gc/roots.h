/* gc/roots.h: every reference from outside the heap. Private to gc; the world is stopped. */
#pragma once

#include "runtime/model/thread.h"

/* Splits the strong roots into parts that different workers may visit, and says how many. */
size_t roots_split(void);
void roots_visit_part(size_t part, struct ref_visitor *visitor, bool young);

/* The mirrors of the unloadable classes whose methods are running in this part. They are not slots to update. */
void roots_visit_running_classes(size_t part, struct ref_visitor *visitor);

void roots_visit_weak(struct ref_visitor *visitor, bool young);
void roots_sweep(bool young);
