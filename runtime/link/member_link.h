/* runtime/link/member_link.h: the rules for linking to a field or a method, shared by bytecodes and method handles.
 * With a NULL self nothing is loaded or thrown, and what cannot be decided yet fails. */
#pragma once

#include "runtime/link/resolve.h"

struct member_request {
    struct klass *from; /* NULL skips access checks and constraints */
    struct klass *named;
    const struct symbol *name, *descriptor;
    bool skip_constraints;
};

/* Whether a method reference names the kind of class that it claims to. */
MUST_CHECK bool check_named_kind(struct thread *self, const struct klass *named, bool as_interface);

static inline bool method_is_dispatched(const struct method *method)
{
    return method->table_index >= 0 && !((method->access | method->holder->access) & ACC_FINAL);
}

struct field *link_field(struct thread *self, const struct member_request *request);

/* For a linker, its instance for this descriptor. For any other signature-polymorphic method, the declared one. */
struct method *link_method(struct thread *self, const struct member_request *request);

/* How an invoke of this kind reaches the method that link_method() gave. */
MUST_CHECK bool link_invoke(struct thread *self, const struct member_request *request, enum reference_kind kind,
                            struct method *resolved, struct call_target *target);

/* invoke, invokeExact or one of VarHandle's access modes, which Java code links. */
bool method_is_polymorphic_invoker(const struct method *method);
