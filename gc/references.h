/* gc/references.h: soft, weak, final and phantom references. Private to gc; the world is stopped.
 * A collector offers each Reference that it reaches, and follows the referent only if the offer is refused. */
#pragma once

#include "gc/gang.h"
#include "runtime/model/klass.h"

enum soft_policy { SOFT_KEEP_ALL, SOFT_KEEP_RECENT, SOFT_KEEP_NONE };

void references_start_discovery(enum soft_policy policy);

/* The reference is at the address where it will be when tracing ends, and has a referent. */
bool reference_discover(struct worker *worker, ref_t reference, const struct klass *klass);

struct tracer {
    /* Where an object now is, or 0 if tracing has not reached it. */
    ref_t (*survivor)(ref_t object);
    /* Follows a slot, leaving tasks on the worker's stack for drain. */
    void (*keep_alive)(struct worker *worker, ref_t *slot);
    void (*drain)(struct worker *worker);
};

/* After tracing: clears or updates each discovered referent, and revives those that await finalization. */
void references_process(struct tracer with);

/* When the heap is whole again: advances the soft references' clock, and wakes the Reference Handler if it has work. */
void references_publish(void);
void references_wake_handler(void);

void references_visit_pending(struct ref_visitor *visitor);
void references_init(void);
