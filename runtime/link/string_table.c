/* The interned strings: an open-addressed table of weak references, saved with metaspace.
 *
 * Readers take no lock. Writers hold insert_lock and never poll with it, so a collection sees the table at rest. A
 * table that was outgrown is freed by the next collection, when no reader can be inside it. */
#include "runtime/link/java_string.h"

#include "gc/heap.h"
#include "runtime/base/containers.h"
#include "runtime/base/flags.h"
#include "runtime/link/string_text.h"

#include <pthread.h>
#include <xxhash.h>

/* A slot that was never used has hash 0. One whose string died keeps its hash, so that probes go on past it. */
struct slot {
    uint32_t hash;
    ref_t string;
};

struct table {
    struct table *outgrown;
    uint32_t capacity; /* a power of two */
    uint32_t used;     /* slots with a hash */
    struct slot slots[];
};

/* What only a program that interns its data needs lies outside metaspace, where it does not count as classes. */
enum { MIN_CAPACITY = 16, MAX_METASPACE_CAPACITY = 1 << 16, MAX_STARTING_CAPACITY = 1 << 24 };

static struct table *current SAVED;
static uint32_t *young_slots; /* indexes of the slots whose strings a young collection may move */
static pthread_mutex_t insert_lock = PTHREAD_MUTEX_INITIALIZER;

static size_t table_bytes(uint32_t capacity) { return sizeof(struct table) + capacity * sizeof(struct slot); }

/* Large enough for these strings to fill at most half of it. */
static uint32_t capacity_for(size_t strings)
{
    uint32_t capacity = MIN_CAPACITY;
    while (capacity < 2 * strings || (capacity < flags.StringTableSize && capacity < MAX_STARTING_CAPACITY))
        capacity *= 2;
    return capacity;
}

static struct table *table_new(uint32_t capacity)
{
    size_t size_bytes = table_bytes(capacity);
    struct table *table =
        capacity <= MAX_METASPACE_CAPACITY ? meta_block_alloc(size_bytes) : checked_calloc(1, size_bytes);
    table->capacity = capacity;
    return table;
}

static void table_free(struct table *table)
{
    if (table->capacity <= MAX_METASPACE_CAPACITY)
        meta_block_free(table, table_bytes(table->capacity));
    else
        free(table);
}

static size_t table_count(const struct table *table)
{
    size_t count = 0;
    for (uint32_t index = 0; index < table->capacity; index++)
        count += load_relaxed(&table->slots[index].string) != 0;
    return count;
}

static void table_add(struct table *table, uint32_t hash, ref_t string)
{
    uint32_t index = hash & (table->capacity - 1);
    while (table->slots[index].string)
        index = (index + 1) & (table->capacity - 1);
    struct slot *slot = &table->slots[index];
    table->used += !slot->hash;
    store_relaxed(&slot->hash, hash);
    store_release(&slot->string, string);
    if (heap_is_young(string))
        arrput(young_slots, index);
}

static void rebuild(uint32_t capacity)
{
    struct table *table = table_new(capacity);
    table->outgrown = current;
    arrfree(young_slots);
    for (const struct slot *slot = current->slots; slot < current->slots + current->capacity; slot++)
        if (slot->string)
            table_add(table, slot->hash, slot->string);
    store_release(&current, table);
}

/* Not String.hashCode(), whose collisions anyone can write down. */
static uint32_t hash_text(struct string_text text)
{
    return (uint32_t)XXH3_64bits(text.bytes, text.size_bytes) | 1U << 31;
}

static ref_t find(struct string_text text, uint32_t hash)
{
    const struct table *table = load_acquire(&current);
    for (uint32_t probe = hash;; probe++) {
        const struct slot *slot = &table->slots[probe & (table->capacity - 1)];
        uint32_t slot_hash = load_relaxed(&slot->hash);
        if (!slot_hash)
            return 0;
        ref_t string = slot_hash == hash ? load_acquire(&slot->string) : 0;
        if (!string)
            continue;
        struct string_text held = string_text_of(string);
        if (held.coder == text.coder && held.size_bytes == text.size_bytes &&
            !memcmp(held.bytes, text.bytes, text.size_bytes))
            return string;
    }
}

static ref_t insert(ref_t string, uint32_t hash)
{
    pthread_mutex_lock(&insert_lock);
    ref_t earlier = find(string_text_of(string), hash);
    if (!earlier) {
        if (current->used >= current->capacity / 4 * 3)
            rebuild(capacity_for(table_count(current)));
        table_add(current, hash, string);
    }
    pthread_mutex_unlock(&insert_lock);
    return earlier ? earlier : string;
}

ref_t string_find_interned(struct string_text text) { return find(text, hash_text(text)); }

ref_t string_intern(UNUSED struct thread *self, ref_t string)
{
    struct string_text text = string_text_of(string);
    uint32_t hash = hash_text(text);
    ref_t found = find(text, hash);
    return found ? found : insert(string, hash);
}

ref_t string_intern_utf8(struct thread *self, const char *text, size_t length)
{
    AUTO_FREE void *buffer = NULL;
    struct string_text decoded = string_text_from_utf8(text, length, &buffer);
    uint32_t hash = hash_text(decoded);
    ref_t found = find(decoded, hash);
    if (found)
        return found;
    ref_t string = string_from_text(self, decoded, LIFETIME_LONG);
    return string ? insert(string, hash) : 0;
}

size_t string_table_count(void) { return table_count(load_acquire(&current)); }

size_t string_table_capacity(void) { return load_acquire(&current)->capacity; }

static void visit_strings(struct ref_visitor *visitor, bool young)
{
    if (!young) {
        for (uint32_t index = 0; index < current->capacity; index++)
            if (current->slots[index].string)
                visitor->visit(visitor, &current->slots[index].string);
        return;
    }
    for (size_t at = 0; at < arrlenu(young_slots); at++)
        visitor->visit(visitor, &current->slots[young_slots[at]].string);
}

static void sweep(bool young)
{
    for (size_t at = arrlenu(young_slots); at--;)
        if (!heap_is_young(current->slots[young_slots[at]].string))
            arrdelswap(young_slots, at);
    uint32_t needed = young ? current->capacity : capacity_for(table_count(current));
    if (needed <= current->capacity / 4)
        rebuild(needed);
    while (current->outgrown) {
        struct table *table = current->outgrown;
        current->outgrown = table->outgrown;
        table_free(table);
    }
}

void string_table_init(void)
{
    static struct root_source source = {.visit_weak = visit_strings, .sweep = sweep};
    if (!current)
        current = table_new(capacity_for(0));
    heap_add_root_source(&source);
}
