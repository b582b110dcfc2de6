/* runtime/link/resolve.h: resolving constant-pool entries (JVMS 5.4.3), with access checks and loader constraints.
 *
 * resolve_* may collect and run Java code, and fail with an exception pending; they initialise nothing. The result is
 * kept, so a second call is quick. peek_* never block or throw: they answer only if that takes no loading and no
 * Java code, and would succeed. */
#pragma once

#include "runtime/model/klass.h"
#include "runtime/model/thread.h"

/* From this version of the class file, only an initialiser may write a final field. */
enum { STRICT_FINALS_VERSION = 53 };

struct klass *resolve_class(struct thread *self, struct constant_pool *pool, unsigned index);
struct klass *peek_class(struct constant_pool *pool, unsigned index);

/* For the getfield, putfield, getstatic or putstatic at bci. */
struct field *resolve_field(struct thread *self, const struct code *code, uint32_t bci);
struct field *peek_field(const struct code *code, uint32_t bci);

struct call_target {
    /* Selected on the receiver if dispatched. A linker (intrinsics.h) has the call's descriptor, erased to LIJFDV. */
    struct method *method;
    bool dispatched;
    /* If not NULL, a receiver that is not one of these is an error: see throw_bad_receiver(). */
    struct klass *receiver_interface;
    /* If not 0, class_reference(pool->holder, appendix) is passed after the call's own arguments, so a frame needs one
     * operand slot more than max_stack. */
    uint32_t appendix;
    bool special; /* an invokespecial */
};

/* For any of the five invoke instructions at bci. invokedynamic, and a MethodHandle's or a VarHandle's invoker, link
 * to a static method. An instruction that has a receiver still checks it for null. */
MUST_CHECK bool resolve_call(struct thread *self, struct code *code, uint32_t bci, struct call_target *target);
MUST_CHECK bool peek_call(const struct code *code, uint32_t bci, struct call_target *target);
bool throw_bad_receiver(struct thread *self, const struct klass *receiver_class, const struct call_target *target);

/* For a String, MethodType, MethodHandle or Dynamic entry: its index for class_reference(), or 0. A Dynamic one may be
 * null, or a box for its primitive type. */
uint32_t resolve_constant(struct thread *self, struct constant_pool *pool, unsigned index);
uint32_t peek_constant(const struct constant_pool *pool, unsigned index);
