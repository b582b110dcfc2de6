/* jit/channel.h: the messages between a VM and its worker, over a stream. Both ends come from the same build. */
#pragma once

#include "jit/job.h"

/* The descriptors that the worker starts with. */
enum { WORKER_CHANNEL = 3, WORKER_CACHE_ROOT = 4 };
#define WORKER_NAME "dewar-worker"

enum message_kind {
    MESSAGE_JOB,       /* to the worker: see order_encode() */
    MESSAGE_RIPER_JOB, /* the same, in place of one that is still waiting */
    MESSAGE_HEAT,      /* the job's method went on running in the interpreter: its new heat, a uint32_t */
    MESSAGE_RECORD,    /* something to keep in the cache: id is its key */
    MESSAGE_HURRY,     /* the VM is only waiting, so use every processor */
    MESSAGE_EXITED,    /* id is how many nanoseconds the VM ran; what follows is from its heir */
    MESSAGE_BODY,      /* to the VM: a struct image */
    MESSAGE_BUSY,      /* nothing has ended for a while, but the worker has not hung */
    MESSAGE_FAILED,    /* why, as text */
};

struct message {
    uint32_t kind, size_bytes;
    uint64_t id; /* the job's */
    uint8_t payload[];
};

/* A job, and what goes with it. */
struct order {
    struct order_terms {
        uint64_t key;        /* in the cache */
        uint64_t supersedes; /* the checksum of the cached body that this one replaces, or 0 */
        uint32_t heat;
        bool explain;
        bool vectorizes; /* it is hot, and has a loop that is worth all of GCC's passes */
    } terms;
    struct job job;
    uint8_t *facts; /* an stb_ds array, a multiple of 8 long */
};

/* These append to an stb_ds array. */
void message_append(uint8_t **stream, enum message_kind kind, uint64_t id, const void *payload, size_t size_bytes);
void order_encode(uint8_t **payload, const struct order *order);

/* False if the lengths in the payload do not add up to its size. */
MUST_CHECK bool order_decode(struct order *order, const uint8_t *payload, size_t size_bytes);
void order_free(struct order *order);

/* Both directions of a descriptor that never blocks. */
struct channel {
    int descriptor;
    uint8_t *input, *output;
    size_t consumed_bytes, sent_bytes;
};

/* Reads what has arrived. False once the other end has closed. */
bool channel_receive(struct channel *channel);
/* The next whole message, or NULL. It is good until the next channel_receive(). */
const struct message *channel_next(struct channel *channel);
/* Writes as much of the output as fits. */
void channel_send(struct channel *channel);
/* What to poll for. */
short channel_events(const struct channel *channel);
