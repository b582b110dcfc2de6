/* jit/code/direct_calls.h: calls from body to body that do not read the callee's entry.
 *
 * A call of a known method is compiled as five bytes that load its entry and call that. In a large program both the
 * load and the indirect call miss, so collections rewrite such calls to name the callee's body itself.
 *
 * 1. Calls are rewritten only while the world is stopped, when no thread is between the two instructions. Both forms
 *    return to the same address.
 * 2. A body that stops being its method's entry gets, in one store over its first instruction, a jump to whatever is.
 *    It may be published again, so one instruction replaces one: no thread can be in the middle of either.
 * 3. So such a body must not be freed until the calls have been rewritten again.
 *
 * The caller holds the JIT's lock or has stopped the world. */
#pragma once

#include "jit/code/body.h"

/* The room that a body needs before its code, for the way from that jump to the entry. */
enum { FORWARDER_BYTES = 4 };

/* Makes an open body its method's entry, or no longer so. Neither applies to a loop body. */
void body_publish(struct body *body);
void body_withdraw(struct body *body);

/* In each collection, once all bodies that it breaks are broken. Returns whether no call names a withdrawn body. */
bool direct_calls_review(bool young);
