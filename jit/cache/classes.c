#include "jit/cache/classes.h"

#include "interp/translate.h"
#include "jit/cache/cache.h"
#include "jit/cache/history.h"
#include "runtime/base/containers.h"
#include "runtime/base/flags.h"
#include "runtime/base/futex.h"
#include "runtime/base/log.h"
#include "runtime/link/initialize.h"
#include "runtime/link/load.h"
#include "runtime/link/saved_class.h"
#include "runtime/link/verdict.h"

#include <unistd.h>
#include <xxhash.h>

/* A table of the classes that runs found unsaved. It only steers, so it has neither a checksum nor a lock. */
#define SIGHTINGS_FILE "unsaved-classes"

enum {
    WORTHWHILE_NANOS = 2 * NANOS_PER_MILLI,
    /* A slot has some bits of a hash above a count. If saving a class twice has not helped, it never will. */
    SIGHTING_SLOTS = 1 << 14,
    MOST_SIGHTINGS = 3,
};

static uint64_t assumptions;

static uint64_t key_for(const uint64_t content_hash[2])
{
    return record_key(content_hash[1] ^ assumptions, RECORD_CLASS);
}

static struct saved_class *find(struct meta_arena *arena, const uint64_t content_hash[2])
{
    struct cache_search search = {
        .key = key_for(content_hash), .own_only = cache_is_too_early_for_shipped(), .arena = arena};
    struct cache_record record;
    struct saved_class *saved = cache_search_next(&search, &record) ? record.bytes : NULL;
    if (!saved || memcmp(saved->content_hash, content_hash, sizeof saved->content_hash) != 0)
        return NULL;
    saved->shipped = record.shipped;
    cache_count(CACHE_CLASS_HIT, 1);
    return saved;
}

void saved_classes_init(void)
{
    assumptions = translation_assumptions();
    saved_class_finder = find;
}

static bool lacks_record(const struct klass *klass)
{
    return load_relaxed(&klass->unsaved_nanos) && class_is_saveable(klass) &&
           (!flags.TrainShippedCode || class_is_shipped(klass));
}

/* How many earlier runs found just this lacking. Several loaders may define it in this one. */
static unsigned count_sighting(const uint16_t *before, uint16_t *after, const struct klass *klass)
{
    uint64_t hash = XXH3_64bits_withSeed(&klass->unsaved_nanos, sizeof klass->unsaved_nanos, klass->content_hash[0]);
    unsigned slot = hash % SIGHTING_SLOTS, tag = (unsigned)(hash >> 48) & ~MOST_SIGHTINGS;
    unsigned count = (before[slot] & ~MOST_SIGHTINGS) == tag ? before[slot] & MOST_SIGHTINGS : 0;
    after[slot] = (uint16_t)(tag | (count + (count < MOST_SIGHTINGS)));
    return count;
}

bool saved_classes_review(void)
{
    int file = load_relaxed(&unsaved_nanos) < WORTHWHILE_NANOS ? -1 : cache_open_note(SIGHTINGS_FILE, true);
    if (file < 0)
        return false;
    size_t table_bytes = SIGHTING_SLOTS * sizeof(uint16_t);
    AUTO_FREE uint16_t *before = checked_calloc(2, table_bytes);
    uint16_t *after = before + SIGHTING_SLOTS;
    bool is_readable = read(file, before, table_bytes) >= 0;
    memcpy(after, before, table_bytes);
    uint64_t due_nanos = 0;
    for (struct klass *klass = classes_first(); klass; klass = klass->next_loaded) {
        unsigned count = lacks_record(klass) ? count_sighting(before, after, klass) : MOST_SIGHTINGS;
        if (!count && cache_has_own_packs())
            klass->unsaved_nanos = 0;
        due_nanos += count && count < MOST_SIGHTINGS ? klass->unsaved_nanos : 0;
    }
    bool is_noted = is_readable && pwrite(file, after, table_bytes, 0) == (ssize_t)table_bytes;
    close(file);
    return is_noted && due_nanos >= WORTHWHILE_NANOS;
}

/* A program's record keeps what its earlier runs used too, since they may take turns. */
static bool is_wanted(const struct saved_class *old, const struct method *method)
{
    if (!method->code)
        return false;
    return saved_translation(old, method) ? !old->shipped || load_relaxed(&method->code->translation)
                                          : translation_is_unsaved(method->code);
}

static uint8_t *make_record(struct klass *klass)
{
    const struct saved_class *old = saved_class_of(klass);
    uint16_t count = klass->method_count;
    while (count && !is_wanted(old, &klass->methods[count - 1]))
        count--;
    size_t head_bytes = sizeof(struct saved_class) + count * sizeof(uint32_t);
    AUTO_FREE struct saved_class *head = checked_calloc(1, head_bytes);
    memcpy(head->content_hash, klass->content_hash, sizeof head->content_hash);
    head->translation_count = count;
    head->well_formed = loader_checks_classes(klass->loader);

    uint8_t *bytes = NULL;
    arrsetlen(bytes, head_bytes);
    uint32_t verdict = bytes_pad(&bytes, sizeof(uint64_t));
    head->verdict = verdict_export(klass, &bytes) ? verdict : 0;
    for (unsigned index = 0; index < count; index++) {
        if (is_wanted(old, &klass->methods[index])) {
            head->translations[index] = bytes_pad(&bytes, sizeof(uint64_t));
            translation_export(klass->methods[index].code, &bytes);
        }
    }
    memcpy(bytes, head, head_bytes);
    return bytes;
}

void saved_classes_write(void)
{
    struct record *records = NULL;
    for (struct klass *klass = classes_first(); klass; klass = klass->next_loaded)
        if (lacks_record(klass))
            arrput(records, ((struct record){.key = key_for(klass->content_hash), .bytes = make_record(klass)}));
    log_info(LOG_CODECACHE, "Saving %td classes", arrlen(records));
    if (records)
        cache_write(records, arrlenu(records));
    for (ptrdiff_t i = 0; i < arrlen(records); i++)
        arrfree(records[i].bytes);
    arrfree(records);
}
