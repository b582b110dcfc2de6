/* runtime/model/symbol.h: interned names in modified UTF-8. Equal text is the same address.
 * Thread-safe for THREAD_RUNNING callers; never collects or throws.
 * A symbol lives while it is permanent, acquired or held by an arena. */
#pragma once

#include "runtime/model/metaspace.h"

#include <string.h>

struct symbol {
    uint32_t hash; /* of the text alone, so the same in every run */
    uint16_t uses;
    uint16_t length;
    char text[]; /* ends in NUL */
};

#define SYMBOL_MAX_LENGTH 65535

/* Lives as long as the arena. */
const struct symbol *symbol_intern(struct meta_arena *arena, const char *text, size_t length);
/* Lives until released. */
const struct symbol *symbol_acquire(const char *text, size_t length);
void symbol_release(const struct symbol *symbol);
/* NULL if nothing has this name. Unless something else holds it, the result is good until the next safepoint. */
const struct symbol *symbol_find(const char *text, size_t length);

/* A faster way to intern many texts. Each result is stored by the next flush, at the latest. */
struct symbol_batch {
    struct meta_arena *arena;
    size_t count;
    struct symbol_request {
        const char *text;
        size_t length;
        low_t *symbol;
    } requests[32];
};

void symbol_batch_flush(struct symbol_batch *batch);

static inline void symbol_batch_add(struct symbol_batch *batch, struct symbol_request request)
{
    batch->requests[batch->count++] = request;
    if (batch->count == COUNT_OF(batch->requests))
        symbol_batch_flush(batch);
}

/* Only at a safepoint. The first releases a symbol and frees it if that was its last use; the second frees those that
 * symbol_release() left unused, if they are enough to pay for the search. */
void symbol_release_and_free(const struct symbol *symbol);
void symbols_sweep(void);

size_t symbols_count(void);

static inline const struct symbol *symbol_permanent(const char *text)
{
    return symbol_intern(meta_arena_permanent(), text, strlen(text));
}

/* The symbol of a string literal, looked up once. */
#define SYMBOL(literal)                                                              \
    ({                                                                               \
        static const struct symbol *cached_symbol SAVED;                             \
        cached_symbol ? cached_symbol : (cached_symbol = symbol_permanent(literal)); \
    })
