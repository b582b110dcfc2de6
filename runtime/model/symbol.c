/* runtime/model/symbol.c: the symbol table, with linear probing.
 *
 * Invariants:
 * 1. Between safepoints slots are only filled and no symbol is freed, so readers take no lock, and may revive a symbol
 *    whose uses have fallen to 0.
 * 2. An outgrown table turns to zeros, so a miss counts only if the table is still the current one afterwards. */
#include "runtime/model/symbol.h"

#include "runtime/model/probing.h"

#include <pthread.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    USES_PERMANENT = UINT16_MAX, /* a count that gets this far stays */
    FIRST_ORDER = 15,
    ORDER_MASK = 31, /* a table is named by its address plus the log2 of its capacity */
    TAG_MASK = 7,    /* a slot is a symbol's address plus three bits of its hash, which spare most comparisons */
    PREFETCHED_PROBES = 2,
    SWEEP_FRACTION = 4,
};

static struct {
    low_t table;
    uint32_t count;
    uint32_t released; /* times that a symbol lost its last use since the last sweep */
} symbols SAVED;

static pthread_mutex_t insert_lock = PTHREAD_MUTEX_INITIALIZER;

static low_t *table_slots(low_t table) { return low_address(table & ~(low_t)ORDER_MASK); }
static uint32_t table_mask(low_t table) { return (1U << (table & ORDER_MASK)) - 1; }
static size_t table_bytes(low_t table) { return sizeof(low_t) << (table & ORDER_MASK); }
static struct symbol *slot_symbol(low_t slot) { return low_address(slot & ~(low_t)TAG_MASK); }
static low_t hash_tag(uint32_t hash) { return hash >> 29; }
static uint32_t text_hash(const char *text, size_t length) { return (uint32_t)XXH3_64bits(text, length); }
static size_t symbol_bytes(size_t length) { return sizeof(struct symbol) + length + 1; }

static ALWAYS_INLINE struct symbol *table_find(low_t table, const char *text, size_t length, uint32_t hash)
{
    if (!table)
        return NULL;
    for (uint32_t probe = hash;; probe++) {
        low_t slot = load_acquire(&table_slots(table)[probe & table_mask(table)]);
        if (!slot)
            return NULL;
        struct symbol *symbol = slot_symbol(slot);
        if ((slot & TAG_MASK) == hash_tag(hash) && symbol->hash == hash && symbol->length == length &&
            memcmp(symbol->text, text, length) == 0)
            return symbol;
    }
}

static void table_add(low_t table, const struct symbol *symbol)
{
    uint32_t probe = symbol->hash;
    while (table_slots(table)[probe & table_mask(table)])
        probe++;
    store_release(&table_slots(table)[probe & table_mask(table)], low_from(symbol) | hash_tag(symbol->hash));
}

static COLD void table_grow(void)
{
    low_t old = symbols.table;
    low_t order = old ? (old & ORDER_MASK) + 1 : FIRST_ORDER;
    low_t table = low_from(meta_block_alloc(table_bytes(order))) | order;
    for (uint32_t i = 0; old && i <= table_mask(old); i++)
        if (table_slots(old)[i])
            table_add(table, slot_symbol(table_slots(old)[i]));
    store_release(&symbols.table, table);
    if (old)
        meta_block_retire(table_slots(old), table_bytes(old));
}

static NOINLINE struct symbol *insert(const char *text, size_t length, uint32_t hash, bool permanent)
{
    pthread_mutex_lock(&insert_lock);
    struct symbol *symbol = table_find(symbols.table, text, length, hash);
    if (!symbol) {
        if (symbols.count >= table_mask(symbols.table) / 4 * 3)
            table_grow();
        size_t size_bytes = symbol_bytes(length);
        symbol = permanent ? meta_alloc(meta_arena_permanent(), size_bytes) : meta_block_alloc(size_bytes);
        *symbol = (struct symbol){hash, permanent ? USES_PERMANENT : 0, (uint16_t)length};
        memcpy(symbol->text, text, length);
        table_add(symbols.table, symbol);
        symbols.count++;
    }
    pthread_mutex_unlock(&insert_lock);
    return symbol;
}

static ALWAYS_INLINE struct symbol *find_or_insert(const char *text, size_t length, uint32_t hash, bool permanent)
{
    assert(length <= SYMBOL_MAX_LENGTH);
    struct symbol *symbol = table_find(load_acquire(&symbols.table), text, length, hash);
    return symbol ? symbol : insert(text, length, hash, permanent);
}

/* The new count. */
static unsigned change_uses(const struct symbol *symbol, int change)
{
    uint16_t *place = (uint16_t *)&symbol->uses;
    for (;;) {
        uint16_t uses = load_relaxed(place);
        if (uses == USES_PERMANENT)
            return uses;
        assert(uses + change >= 0);
        if (compare_and_swap(place, uses, (uint16_t)(uses + change)))
            return uses + change;
    }
}

static const struct symbol *intern(struct meta_arena *arena, const char *text, size_t length, uint32_t hash)
{
    bool permanent = arena == meta_arena_permanent();
    struct symbol *symbol = find_or_insert(text, length, hash, permanent);
    if (load_relaxed(&symbol->uses) == USES_PERMANENT)
        return symbol;
    if (permanent)
        store_relaxed(&symbol->uses, USES_PERMANENT);
    else if (change_uses(symbol, 1) != USES_PERMANENT)
        meta_arena_hold(arena, symbol);
    return symbol;
}

const struct symbol *symbol_intern(struct meta_arena *arena, const char *text, size_t length)
{
    return intern(arena, text, length, text_hash(text, length));
}

static const low_t *first_slot(low_t table, uint32_t hash) { return &table_slots(table)[hash & table_mask(table)]; }

/* A lookup is two cache misses, one after the other. Doing each step for the whole batch lets the misses overlap. */
void symbol_batch_flush(struct symbol_batch *batch)
{
    uint32_t hashes[COUNT_OF(batch->requests)];
    low_t table = load_acquire(&symbols.table);
    for (size_t i = 0; i < batch->count; i++) {
        hashes[i] = text_hash(batch->requests[i].text, batch->requests[i].length);
        __builtin_prefetch(first_slot(table, hashes[i]));
    }
    for (size_t i = 0; table && i < batch->count; i++) {
        for (uint32_t step = 0; step < PREFETCHED_PROBES; step++) {
            low_t slot = load_relaxed(first_slot(table, hashes[i] + step));
            __builtin_prefetch((slot & TAG_MASK) == hash_tag(hashes[i]) ? (void *)slot_symbol(slot) : batch);
        }
    }
    for (size_t i = 0; i < batch->count; i++) {
        const struct symbol_request *request = &batch->requests[i];
        *request->symbol = low_from(intern(batch->arena, request->text, request->length, hashes[i]));
    }
    batch->count = 0;
}

const struct symbol *symbol_acquire(const char *text, size_t length)
{
    const struct symbol *symbol = find_or_insert(text, length, text_hash(text, length), false);
    change_uses(symbol, 1);
    return symbol;
}

void symbol_release(const struct symbol *symbol)
{
    if (change_uses(symbol, -1) == 0)
        __atomic_fetch_add(&symbols.released, 1, __ATOMIC_RELAXED);
}

const struct symbol *symbol_find(const char *text, size_t length)
{
    uint32_t hash = text_hash(text, length);
    for (;;) {
        low_t table = load_acquire(&symbols.table);
        const struct symbol *symbol = table_find(table, text, length, hash);
        if (symbol || table == load_acquire(&symbols.table))
            return symbol;
    }
}

static void symbol_free(const struct symbol *symbol)
{
    low_t *slots = table_slots(symbols.table);
    uint32_t mask = table_mask(symbols.table);
    uint32_t hole = symbol->hash & mask;
    while (slot_symbol(slots[hole]) != symbol)
        hole = (hole + 1) & mask;
    for (uint32_t i = (hole + 1) & mask; slots[i]; i = (i + 1) & mask) {
        if (probe_crosses_hole(slot_symbol(slots[i])->hash, hole, i, mask)) {
            slots[hole] = slots[i];
            hole = i;
        }
    }
    slots[hole] = 0;
    symbols.count--;
    meta_block_free((void *)symbol, symbol_bytes(symbol->length));
}

void symbol_release_and_free(const struct symbol *symbol)
{
    if (change_uses(symbol, -1) == 0)
        symbol_free(symbol);
}

void symbols_sweep(void)
{
    if (symbols.released <= symbols.count / SWEEP_FRACTION)
        return;
    symbols.released = 0;
    const low_t *slots = table_slots(symbols.table);
    for (uint32_t i = 0; i <= table_mask(symbols.table); i++)
        while (slots[i] && slot_symbol(slots[i])->uses == 0)
            symbol_free(slot_symbol(slots[i]));
}

size_t symbols_count(void) { return load_relaxed(&symbols.count); }
