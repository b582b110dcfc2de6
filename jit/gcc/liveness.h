/* jit/gcc/liveness.h: which references are live where, and the slot of the frame record that each is kept in. */
#pragma once

#include "jit/job.h"
#include "runtime/base/containers.h"

/* A set has a bit for each tracked reference: every JOB_REF value that is not a constant or a binding. */
typedef uint64_t *ref_set;

static inline bool set_has(const uint64_t *set, uint32_t member) { return set[member / 64] >> member % 64 & 1; }
static inline void set_add(ref_set set, uint32_t member) { set[member / 64] |= (uint64_t)1 << member % 64; }
static inline void set_remove(ref_set set, uint32_t member) { set[member / 64] &= ~((uint64_t)1 << member % 64); }

struct block_facts {
    uint32_t *predecessors, *successors; /* stb_ds arrays, without repeats */
    ref_set live_in;                     /* without its phis */
    bool calls_ahead;                    /* a block that calls, and is not cold, is this one or can follow it */
    bool is_loop;                        /* the rest describe the loop that it heads */
    bool loop_calls, loop_collects;
    ref_set loop_uses;
};

struct liveness {
    const struct job *job;
    struct obstack arena;
    size_t words;      /* in a set */
    uint32_t *members; /* for each value, or JOB_NONE */
    uint32_t *values;  /* for each member; an stb_ds array */
    uint32_t *slots;   /* for each member; JOB_NONE if no collection finds it live */
    uint32_t slot_count;
    ref_set *live_after; /* for each instruction */
    struct block_facts *blocks;
};

void liveness_compute(struct liveness *liveness, const struct job *job);
void liveness_free(struct liveness *liveness);

/* Zeroed memory, or a copy of a set, that lasts as long as the analysis. */
void *liveness_alloc(struct liveness *liveness, size_t size_bytes);
ref_set set_copy(struct liveness *liveness, const uint64_t *set);

/* The first member at or after from, or JOB_NONE. */
uint32_t set_next(const struct liveness *liveness, const uint64_t *set, uint32_t from);
#define FOR_EACH_MEMBER(member, liveness, set)                               \
    for (uint32_t member = set_next(liveness, set, 0); (member) != JOB_NONE; \
         (member) = set_next(liveness, set, (member) + 1))

/* Whether the operation links the frame record and calls, as opposed to trapping on a slow path. */
bool operation_calls(enum job_operation operation);

/* The value that a phi takes from this predecessor. */
uint32_t phi_input(const struct job *job, const struct job_instruction *phi, uint32_t predecessor);
