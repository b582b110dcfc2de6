/* jit/code/body.h: compiled bodies in the code cache.
 *
 *     waiting --group 0 holds--> open --replaced--> retired --no frame runs it--> freed
 *                                  \--a fact breaks--> broken --/
 *
 * 1. A word opens only when its facts hold and are watched. A retired body is still watched, since frames run it.
 * 2. Breaking closes every word. Whoever breaks a fact then handshakes, so each frame meets a closed word before it
 *    relies on the fact again. No frame is patched.
 * 3. A body keeps nothing alive unless a frame runs it, and breaks when a class or an object that it binds dies.
 *
 * Unless noted, the caller holds the JIT's lock or has stopped the world. The lock is never held across a poll. */
#pragma once

#include "jit/image.h"
#include "jit/ir/facts.h"

void jit_lock(void);
void jit_unlock(void);

enum body_state { BODY_WAITING, BODY_OPEN, BODY_RETIRED, BODY_BROKEN };
enum body_origin { ORIGIN_FRESH, ORIGIN_CACHED, ORIGIN_SHIPPED };

struct body {
    int32_t samples_left; /* until a warm body is promoted; needs no lock */
    uint8_t state, origin;
    bool has_young_objects;
    bool profiled; /* the interpreter has seen what this program does in the method */
    uint32_t id;
    uint32_t exit_count;
    uint64_t root_epoch; /* when a collection last found a frame that runs it */
    uint64_t last_visit; /* when its bindings were last shown to a visitor of frames */

    struct target *target; /* NULL once retired or broken */
    struct code *root;
    uint8_t *code;
    struct image *image; /* on the C heap, without its code */
    struct facts facts;
    uint64_t open_groups, broken_groups;
    uint64_t checksum; /* what the cache knows it by */

    struct exit_tally *exits; /* an stb_ds array */
    struct image *record;     /* the whole image, kept only if dump_is_planned() */
    struct body *next, *previous;
    struct binding bindings[];
};

/* Maps the code cache. Once, before any other call. */
MUST_CHECK bool bodies_init(void);

/* Packs facts as an image carries them, into an stb_ds array. */
uint8_t *facts_pack(const struct facts *facts);

/* Copies the image, with every word closed. NULL if the code cache is full. */
struct body *body_load(const struct image *image, struct code *root);

/* Asks the facts of these groups, patches what they bind and opens the words of those that hold. */
void body_open_groups(struct body *body, uint64_t wanted);

/* It will not be entered again. */
void body_retire(struct body *body);
/* A fact_broken. */
void body_break(void *body, const char *why);

/* Only for a body that was never open. */
void body_discard(struct body *body);

struct body *bodies_first(void);
/* The body whose code holds this address, or NULL. It takes no lock, for crash reports. */
const struct body *body_at(const void *address);

static inline struct body *frame_body(const struct frame *frame) { return low_address(frame->site - FRAME_COMPILED); }

struct code_cache_usage {
    size_t used_bytes, committed_bytes, max_bytes;
    uint32_t body_count;
};
struct code_cache_usage code_cache_usage(void);

/* The innermost activation at a point or a state of the body's maps. Needs no lock.
 * Behind a word that has never opened, its code may be NULL. */
struct activation body_activation(const struct body *body, uint32_t point);
