/* runtime/thread/reservation.h: monitors that one thread enters and leaves without an atomic instruction.
 *
 * A thread that locks often is given a token. It then takes a free, unhashed object by leaving LOCK_RESERVED and the
 * token in its header for good, and from there on only its lock stack says whether it holds the monitor. That is
 * read only at a safepoint or by the thread itself, so compiled code leaves out an entry that neither could see.
 *
 * 1. A reserved monitor is held, if at all, by the thread whose token it got.
 * 2. Another thread that wants it stops the world and revokes every token. The reserved monitors that are held become
 *    LOCK_HELD, and the rest are free for whoever next comes by.
 * 3. Objects of that class are never reserved again, so a program stops at most once for each class. */
#pragma once

#include "runtime/model/handle.h"

/* So that a short program never pays for a revocation. */
enum { LOCKS_BEFORE_RESERVING = 20000 };

/* Gives the thread a token if it has earned one. */
void reservation_grant_if_due(struct thread *self);

/* Makes a reserved monitor an ordinary one, and leaves any other alone. May collect. */
void reservation_cancel(struct thread *self, handle_t object);

/* Call it before a compare-and-swap puts a hash into this state, in place of any token. Never collects. */
void reservation_before_hashing(struct thread *self, ref_t object, uint32_t state);
