/* runtime/jdk/redefine.h: giving loaded classes new code.
 *
 * A new version has the same supertypes, fields and dispatched methods, so each struct klass, field and method keeps
 * its identity and every layout, table and resolved entry stays true. Frames that are running keep the old code and its
 * pool, which are freed only with the loader. */
#pragma once

#include "runtime/link/load.h"

#include <jvmti.h>

struct redefinition {
    struct klass *klass;
    struct klass *version; /* as parsed; NULL if it equals the current one */
    low_t original_file;
};

/* Links the class, then parses, compares and verifies the new version. May collect; leaves no exception pending. */
jvmtiError redefinition_prepare(struct thread *self, struct klass *klass, const struct class_definition *definition,
                                struct redefinition *redefinition);

/* Installs them all in one stop of the world. */
void redefinitions_commit(struct thread *self, const struct redefinition *redefinitions, size_t count);
