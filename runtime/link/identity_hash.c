/* An object's identity hash is made when it is first asked for, and kept in its header. */
#include "runtime/link/allocate.h"
#include "runtime/thread/reservation.h"

/* Marsaglia's xorshift, one sequence a thread. */
static uint32_t next_identity_hash(struct thread *self)
{
    uint32_t seed = self->hash_seed ? self->hash_seed : self->id * 0x9E3779B9U;
    do {
        seed ^= seed << 13;
        seed ^= seed >> 17;
        seed ^= seed << 5;
    } while (!state_hash(seed));
    self->hash_seed = seed;
    return seed >> HASH_SHIFT;
}

int32_t object_identity_hash(struct thread *self, ref_t object)
{
    uint32_t *state = &object_header(object)->state;
    for (;;) {
        uint32_t seen = load_relaxed(state);
        if (state_hash(seen))
            return (int32_t)state_hash(seen);
        reservation_before_hashing(self, object, seen);
        uint32_t hash = next_identity_hash(self);
        if (compare_and_swap(state, seen, (seen & (AGE_MASK | LOCK_MASK)) | hash << HASH_SHIFT))
            return (int32_t)hash;
    }
}
