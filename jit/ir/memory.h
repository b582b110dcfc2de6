/* jit/ir/memory.h: what is known to be in memory at one place in the graph, under Java's rules of aliasing. */
#pragma once

#include "jit/ir/graph.h"

enum { MEMORY_ENTRIES = 40 };

struct memory_entry {
    struct node *access; /* a load or a store, for its address */
    struct node *value;
    bool stale; /* it may have been overwritten since, so it is only a hint */
};

/* Oldest first. It is copied freely. */
struct memory {
    uint32_t count;
    bool valid; /* nothing has had a chance to break a fact since the body was last known to be valid */
    /* Since then, the thread has also synchronised, and so may have learnt that a class was redefined. */
    bool may_be_outdated;
    struct memory_entry entries[MEMORY_ENTRIES];
};

/* A summary of writes, with a bit for each alias class. */
struct writes {
    uint64_t aliases;
    bool anything; /* but trusted fields */
    bool collects;
    bool acquires; /* what other threads did becomes visible; it implies anything */
};

static inline bool same_base(const struct node *one, const struct node *other)
{
    return node_origin(one->inputs[0]) == node_origin(other->inputs[0]);
}

void writes_add(struct writes *writes, const struct node *node);
static inline struct writes writes_of(const struct node *node)
{
    struct writes writes = {0};
    writes_add(&writes, node);
    return writes;
}
bool writes_affect(struct writes writes, const struct node *access);

/* The value that a load would give, or NULL. It may add a node at the cursor, and may give the load a hint. */
struct node *memory_lookup(struct graph *graph, const struct memory *memory, struct node *load);
/* After any node has run. */
void memory_update(struct memory *memory, struct node *node);
void memory_forget(struct memory *memory, struct writes writes);
/* Keeps what the other path knows too. */
void memory_intersect(struct memory *memory, const struct memory *other);

/* What a load gives after this value was stored. It may add a node at the cursor. */
struct node *value_as_stored(struct graph *graph, struct node *value, enum job_memory memory);
/* The same, for a value that is to replace this load. */
struct node *value_as_loaded(struct graph *graph, struct node *value, const struct node *load);
