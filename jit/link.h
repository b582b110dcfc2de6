/* jit/link.h: giving a body's bindings and validity words their meaning in this run.
 *
 * A fresh body and a cached one are installed in the same way: the code cache calls facts_link() on the bytes that the
 * compiler left in job.facts, and that answers through the body_* calls below. Every word starts closed and every
 * binding zero, so a word may open only when all that the code under it uses is bound. A binding that is only compared
 * with (a profiled receiver class) needs no word: zero matches nothing.
 *
 * The caller is THREAD_RUNNING and holds the lock that also orders the breaking of facts, so a fact that is checked
 * and then watched cannot be missed. Nothing here blocks, collects or throws. */
#pragma once

#include "jit/job.h"
#include "runtime/model/klass.h"
#include "runtime/model/thread.h"

struct body;

/* A class, a method or a code, which the body does not keep alive: it dies with them. Repeating a call is harmless. */
void body_bind_class(struct body *body, uint32_t binding, struct klass *klass);
void body_bind_method(struct body *body, uint32_t binding, struct method *method);
/* Every scope's code is bound this way. Redefining its class breaks the whole body. */
void body_bind_code(struct body *body, uint32_t binding, struct code *code);
void body_bind_number(struct body *body, uint32_t binding, uint32_t number);
/* Not null. Something else keeps the object alive; the body dies with it. */
void body_bind_object(struct body *body, uint32_t binding, ref_t object);

/* The word breaks, for good, when the method's overridden becomes true; */
void body_watch_override(struct body *body, uint32_t word, struct method *method);
/* when another subclass or implementor of the class is linked; */
void body_watch_subtypes(struct body *body, uint32_t word, struct klass *klass);
/* when the CallSite gets another target. */
void body_watch_call_site(struct body *body, uint32_t word, ref_t call_site);

enum word_state {
    WORD_PENDING, /* some fact cannot be asked yet, and none is false */
    WORD_OPEN,
    WORD_BROKEN,
};

/* The compiler's part. Asks the facts of each word that is still WORD_PENDING, and updates words[]. It is called again
 * whenever an exit meets a pending word, or a RECEIVER or CLASS_CHECK exit is taken, and each time binds all that it
 * can. root is the code of scope 0. */
void facts_link(struct thread *self, struct body *body, struct code *root, const uint8_t *facts, size_t size_bytes,
                uint8_t *words);

/* How often compiled code has left at this bytecode for this reason, in this run and those that the cache remembers.
 * A compiler that speculates beyond the interpreter's profile asks first, so that recompiling converges. */
uint32_t exits_taken(const struct code *code, uint32_t bci, enum job_exit_reason reason);
