/* runtime/link/sites/site.h: linking the invokedynamics that javac emits, without running their bootstrap methods.
 *
 * The JDK's take tens of microseconds at best, and milliseconds for each new shape. Here a site becomes a call of one
 * static method, which is assembled in a hidden class. Only a site that is well formed and usual is taken: any other is
 * declined, so that the JDK links it, or reports what is wrong in its own words. */
#pragma once

#include "runtime/link/resolution.h"
#include "runtime/link/sites/assembler.h"

/* For the InvokeDynamic entry. False with nothing pending declines. May collect and run Java code. */
MUST_CHECK bool site_link_directly(struct thread *self, struct constant_pool *pool, unsigned index,
                                   struct invoker *invoker);

/* The rest is shared by the kinds of site. A function that gives false or NULL has declined, or thrown. */

/* Leaves room in the first 256 locals for a receiver and a few temporaries. */
enum { SITE_MAX_SLOTS = 250 };

/* A method's descriptor, with its classes loaded. */
struct site_type {
    const char *descriptor;
    struct klass *result;
    unsigned count, slots;
    struct klass *parameters[SITE_MAX_SLOTS];
};

struct site {
    struct thread *self;
    struct constant_pool *pool;
    struct klass *caller;
    const struct symbol *name;
    struct site_type type;
    const uint8_t *next_argument; /* of the bootstrap method */
    unsigned arguments_left;
    struct assembler assembler;
};

MUST_CHECK bool site_load_type(const struct site *site, const struct symbol *descriptor, struct site_type *type);

/* The pool index of the next static argument, or 0 unless there is one with this tag. */
unsigned site_next_argument(struct site *site, enum constant_tag tag);

/* Defines what was assembled beside the caller, in its nest and for as long as its loader lives. */
struct klass *site_define_nestmate(struct site *site);

/* One of ZBCSIJFDV, or L. */
static inline char class_type(const struct klass *klass)
{
    return (char)(class_is_primitive(klass) ? klass->primitive_type : 'L');
}

bool link_lambda(struct site *site, struct invoker *invoker);
bool link_lambda_with_options(struct site *site, struct invoker *invoker);
bool link_concatenation(struct site *site, struct invoker *invoker);
bool link_record_method(struct site *site, struct invoker *invoker);
