/* jit/code/policy.h: what is compiled, when, how hard, and when again.
 *
 * A method that the interpreter finds hot gets a warm body, or a hot one if its time goes into loops. A warm body
 * whose calls and iterations are sampled often gets a hot one. An activation that stays in one loop gets a loop body.
 * An exit that is taken often asks for a new body, a bounded number of times; the old one serves meanwhile. */
#pragma once

#include "jit/code/body.h"
#include "jit/job.h"

/* One way into a method: its entry, or a loop's header. Guarded by the JIT's lock. */
struct target {
    struct unit *unit;
    uint32_t loop_bci;     /* or JOB_NONE */
    struct body *body;     /* open, or NULL */
    struct body **waiting; /* for their facts to hold; an stb_ds array */
    uint64_t request;      /* the id of the compilation under way, or 0 */
    uint64_t supersedes;
    uint64_t shape; /* of the profiles that its last job was made from */
    uint32_t heat;  /* in units of CompileThreshold */
    uint8_t tier;   /* of the next compilation */
    uint8_t compilations, retries;
    uint16_t warmings;
    bool was_searched;   /* whether the cache has been, once the target was hot */
    bool was_cached;     /* whether or not a body from there served */
    const char *refusal; /* why it is left to the interpreter, or NULL */
    struct target *next;
};

/* What the JIT knows of one struct code. */
struct unit {
    struct code *code;
    struct target entry; /* its loops follow it */
    uint64_t calls_seen; /* when a loop was last hot */
    uint32_t loop_streak;
    uint32_t library_heat; /* see drivers.h */
    uint32_t newest_class; /* class_counts.loaded when it was last seen running, or 0 */
};

void policy_init(void);

/* From compiled code. They take the lock themselves and never poll. */

/* The thread's countdown ran out in this body. A count in each body would have threads fight over its cache line. */
void policy_sample(struct thread *self, struct body *body);
/* Whether the group's word is open after all. */
bool policy_open_word(struct body *body, uint32_t state, unsigned group);
void policy_note_exit(struct body *body, uint32_t state, unsigned reason);

/* The rest need the lock. */

/* The body is being retired or broken. */
void policy_body_gone(struct body *body);

/* A compilation has ended. */
void policy_compiled(struct target *target, const struct image *image, uint64_t checksum);
void policy_refused(struct target *target, const char *why);

/* At exit: asks for what would serve the next run better than what this one had. */
void policy_review(void);

/* The sum of history_shape() over the code that is bound. */
uint64_t shape_of_bindings(const struct facts *facts, const struct binding *bindings);

/* NULL if the code was never hot. */
struct unit *unit_of(const struct code *code);
