#include "runtime/thread/reservation.h"

#include "runtime/base/flags.h"
#include "runtime/model/klass.h"
#include "runtime/model/safepoint.h"

/* No token is given twice. Those from first_valid_token on have not been revoked. */
static uint32_t next_token = 1, first_valid_token = 1;
/* Whether a hash has replaced another thread's valid token, so that any reserved monitor with a hash may be held. */
static bool tokens_were_lost;

void reservation_grant_if_due(struct thread *self)
{
    if (self->unreserved_locks < LOCKS_BEFORE_RESERVING)
        return;
    self->unreserved_locks = 0;
    /* A token means nothing to the process that resumes a snapshot. */
    uint32_t token = load_relaxed(&next_token);
    if (token < FIRST_HASH && !flags.SaveSnapshot && compare_and_swap(&next_token, token, token + 1))
        self->reservation = token << HASH_SHIFT | AGE_MASK | LOCK_RESERVED;
}

static bool is_reserved(uint32_t state) { return (state & LOCK_MASK) == LOCK_RESERVED; }
static bool is_own(const struct thread *self, uint32_t state) { return (state | AGE_MASK) == self->reservation; }

static bool may_be_held(uint32_t state)
{
    return state_hash(state) ? load_acquire(&tokens_were_lost) : state >> HASH_SHIFT >= first_valid_token;
}

static uint32_t with_lock_bits(uint32_t state, uint32_t bits)
{
    return state_hash(state) << HASH_SHIFT | (state & AGE_MASK) | bits;
}

/* For the oldest entry of an object. Its thread is stopped, or is the caller. */
static void hold_plainly(struct lock_entry *entry)
{
    uint32_t *word = &object_header(entry->object)->state;
    for (uint32_t state = load_relaxed(word); is_reserved(state); state = load_relaxed(word))
        if (compare_and_swap(word, state, with_lock_bits(state, LOCK_HELD)))
            entry->frees = true;
}

static void revoke_tokens(struct thread *self, handle_t object)
{
    world_stop(self);
    object_class(*object)->shares_monitors = true;
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        thread->reservation = 0;
        for (struct lock_entry *entry = thread->lock_base; entry < thread->lock_top; entry++)
            hold_plainly(entry);
    }
    first_valid_token = next_token;
    tokens_were_lost = false;
    world_resume(self);
}

/* False if another thread may hold the monitor. Otherwise the state may have changed, so the caller looks again. */
static bool try_cancel(struct thread *self, ref_t object, uint32_t state)
{
    for (struct lock_entry *entry = self->lock_base; entry < self->lock_top; entry++) {
        if (entry->object == object) {
            hold_plainly(entry);
            return true;
        }
    }
    if (!is_own(self, state) && may_be_held(state))
        return false;
    compare_and_swap(&object_header(object)->state, state, with_lock_bits(state, LOCK_FREE));
    return true;
}

void reservation_cancel(struct thread *self, handle_t object)
{
    for (uint32_t state; is_reserved(state = load_acquire(&object_header(*object)->state));)
        if (!try_cancel(self, *object, state))
            revoke_tokens(self, object);
}

void reservation_before_hashing(struct thread *self, ref_t object, uint32_t state)
{
    if (is_reserved(state) && !try_cancel(self, object, state))
        store_release(&tokens_were_lost, true);
}
