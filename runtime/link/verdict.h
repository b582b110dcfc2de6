/* runtime/link/verdict.h: reusing an earlier run's verification.
 *
 * Either verifier's outcome follows from the class's bytes, from its supertypes, and from the classes that it loads to
 * compare types. A verdict lists those classes in the order of loading, each with a digest of its own and its
 * supertypes' class files, and of which of them share a loader. Checking one loads the same classes in the same order
 * and stops at the first that differs. Up to there the verifier would have done just the same, so it can take over, and
 * a failure to load is the one that it would have met. */
#pragma once

#include "runtime/model/klass.h"
#include "runtime/model/thread.h"

/* class_verify(), unless the saved verdict holds. */
MUST_CHECK bool class_verify_or_recall(struct thread *self, struct klass *klass);

/* A verifier gets every class other than the subject's supertypes from here. It is class_load() in the subject's
 * loader.
 */
struct klass *class_load_for_verifier(struct thread *self, const struct klass *subject, const struct symbol *name);

/* Appends the class's verdict to an stb_ds array. False if this run has none. Never collects. */
bool verdict_export(const struct klass *klass, uint8_t **bytes);
