/* runtime/link/describe.h: how linkage errors name loaders, modules and classes, in HotSpot's words.
 * The caller frees each string. The throw_* may collect, and return false. */
#pragma once

#include "runtime/model/klass.h"
#include "runtime/model/thread.h"

/* "'app'", "'bootstrap'" or "MyLoader @1b2c". */
char *describe_loader(const struct loader *loader);
/* "A is in unnamed module of loader 'app'". */
char *describe_class(const struct klass *klass);
/* The same, and then ", parent loader 'app'" unless the loader is one of the JDK's three. */
char *describe_class_and_parent_loader(const struct klass *klass);
/* "A and B are in module m of loader 'app'", or a description of each. */
char *describe_classes(const struct klass *one, const struct klass *other);
/* "class", "abstract class" or "interface". */
const char *describe_kind(const struct klass *klass);
/* "java.lang.Error: message", without running Java code. */
char *describe_throwable(ref_t throwable);

bool throw_duplicate_class(struct thread *self, const struct loader *loader, const struct klass *present);
bool throw_constrained_class(struct thread *self, const struct loader *loader, const struct klass *required);
