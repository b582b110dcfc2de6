/* runtime/link/resolution.h: the word that records how a pool entry or a call site resolved.
 * It changes once, from 0, so that every thread sees one outcome (JVMS 5.4.3). */
#pragma once

#include "runtime/link/member_link.h"

/* The low two bits. Without them the word is the address of a class, a field or a method. */
enum resolution_tag {
    RESOLVED_CONSTANT = 1, /* above the tag, an index for class_reference() */
    RESOLVED_ERROR = 2,    /* the same, of a LinkageError */
    RESOLVED_INVOKER = 3,  /* the address of a struct invoker */
    RESOLVED_TAG_MASK = 3,
    RESOLVED_TAG_BITS = 2,
};

struct invoker {
    struct method *method;
    uint32_t appendix;
};

/* Records the outcome, which is the pending exception if result is 0, unless another thread was first. Returns the
 * word that holds, or 0 with an exception pending. Only a LinkageError is remembered. */
uint32_t resolution_settle(struct thread *self, struct klass *holder, uint32_t *word, uint32_t result);

/* The same for a word that is not 0. */
uint32_t resolution_recall(struct thread *self, const struct klass *holder, uint32_t word);

/* The class, name and descriptor of a field or method entry. With a NULL self it peeks. */
MUST_CHECK bool member_request_for(struct thread *self, struct constant_pool *pool, unsigned index,
                                   struct member_request *request);

/* A call of a signature-polymorphic invoker, and an invokedynamic. With a NULL self they peek. */
MUST_CHECK bool resolve_invoker(struct thread *self, struct constant_pool *pool, unsigned index,
                                const struct member_request *request, struct call_target *target);
MUST_CHECK bool resolve_call_site(struct thread *self, struct code *code, uint32_t bci, struct call_target *target);
