/* runtime/link/saved_class.h: what an earlier run worked out about a class file: that it is well formed, that it
 * verifies, and its methods' register code. It is found by the hash of the bytes that are being defined, after any
 * agent has changed them, so loaders and agents do all that they would without it. Nothing here collects. */
#pragma once

#include "runtime/model/klass.h"

/* It lies in the class's arena, where its translations then run. Offsets are from its start, and 0 means none. */
struct saved_class {
    uint64_t content_hash[2];
    uint32_t verdict; /* see verdict.h */
    uint16_t translation_count;
    bool well_formed;
    bool shipped;
    uint32_t translations[]; /* by method */
};

/* The cache installs this. It gives NULL, or a record of exactly that hash. */
extern struct saved_class *(*saved_class_finder)(struct meta_arena *arena, const uint64_t content_hash[2]);

/* Whether the class, as it is now, may have a record. It needs only hidden, redefinitions, arena and content_hash. */
static inline bool class_is_saveable(const struct klass *klass)
{
    return saved_class_finder && !klass->hidden && !klass->redefinitions;
}

/* Or NULL. The first call looks for it. */
const struct saved_class *saved_class_of(struct klass *klass);

/* The record's translation of this method, or NULL. */
void *saved_translation(const struct saved_class *saved, const struct method *method);

/* Adds to the estimate of the time that a record would have spared this class, and to the sum over all classes. */
void class_note_unsaved(struct klass *klass, size_t nanos);
extern uint64_t unsaved_nanos;
