/* jit/cache/classes.h: the cache's records of classes (runtime/link/saved_class.h). Nothing here polls. */
#pragma once

#include "runtime/base/base.h"

/* After cache_init(). */
void saved_classes_init(void);

/* Once, at exit: whether saving would spare the next run enough to be worth a process. A class that has not been seen
 * to lack a record before is then left out, unless the program is new: it may be generated anew in each run. */
bool saved_classes_review(void);

/* Writes a record for each class that lacked any part of one. */
void saved_classes_write(void);
