#include "jit/cache/history.h"

#include "jit/cache/cache.h"
#include "jit/channel.h"
#include "jit/ir/exit_history.h"
#include "jit/ir/facts.h"
#include "runtime/base/containers.h"
#include "runtime/base/flags.h"
#include "runtime/link/module.h"
#include "runtime/model/bytecode.h"

#include <pthread.h>
#include <xxhash.h>

enum sighting_kind {
    SEEN_CALLS,
    SEEN_CAUGHT, /* detail: the handler */
    SEEN_EDGE,   /* detail: a switch's case, or whether a branch fell through */
    SEEN_THROW,
    SEEN_NULL,
    SEEN_OTHER_CLASSES,
    SEEN_CLASS, /* detail: its label */
    SEEN_EXIT,  /* detail: the reason */
};

/* A record is an array of these, in order of bci, kind and detail. None has a count of 0. */
struct sighting {
    uint16_t bci, kind;
    uint32_t count;
    uint64_t detail;
};

/* Counts stop here, so that sums of them cannot overflow. */
enum { FULL_COUNT = 1 << 26, REMEMBERED_CLASSES = 8, TRUSTED_RECEIVERS = 200 };
enum { MOST_SHAPES = 1 << 17 };
enum { ORDINARY_PATH_BYTES = 32, RARE_PATH_ODDS = 5000 };

struct past {
    struct sighting *sightings;
    size_t count;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    const struct code *key;
    struct past value;
} * pasts;
/* By cache key: the shape of the newest record. */
static struct {
    uint64_t key, value;
} * shapes;

static uint64_t shape_of(const struct sighting *sightings, size_t count)
{
    uint64_t shape = 0;
    for (size_t i = 0; i < count; i++)
        shape = XXH3_64bits_withSeed(&(struct sighting){sightings[i].bci, sightings[i].kind, 0, sightings[i].detail},
                                     sizeof *sightings, shape);
    return shape;
}

/* What the corpus met gives way to what this program has. But the interpreter saw this program only briefly, so a site
 * that met many classes in the corpus keeps a path for others. */
static size_t drop_corpus_classes(const struct code *code, struct past past)
{
    size_t kept = 0;
    for (const struct sighting *at = past.sightings; at < past.sightings + past.count; at++) {
        bool is_about_classes = at->kind == SEEN_CLASS || at->kind == SEEN_OTHER_CLASSES;
        if (!is_about_classes || profile_types(code, at->bci).counts[0] < TRUSTED_RECEIVERS)
            past.sightings[kept++] = *at;
        else if (at->kind == SEEN_OTHER_CLASSES && at->count > PROFILE_TYPES)
            past.sightings[kept++] = (struct sighting){at->bci, SEEN_OTHER_CLASSES, 1, 0};
    }
    return kept;
}

static struct past read_past(const struct code *code)
{
    struct cache_search search = {.key = cache_profile_key(code)};
    struct cache_record record;
    if (!cache_search_next(&search, &record))
        return (struct past){0};
    struct past past = {record.bytes, record.size_bytes / sizeof(struct sighting)};
    if (record.shipped)
        past.count = drop_corpus_classes(code, past);
    for (size_t i = 0; i < past.count; i++)
        if (past.sightings[i].kind == SEEN_EXIT)
            exit_history_record(code, past.sightings[i].bci, past.sightings[i].detail);
    if (hmgeti(shapes, search.key) < 0)
        hmput(shapes, search.key, shape_of(past.sightings, past.count));
    return past;
}

static struct past past_of(const struct code *code)
{
    if (!cache_has_packs())
        return (struct past){0};
    pthread_mutex_lock(&lock);
    if (hmgeti(pasts, code) < 0) {
        struct past past = read_past(code);
        hmput(pasts, code, past);
    }
    struct past past = hmget(pasts, code);
    pthread_mutex_unlock(&lock);
    return past;
}

void history_forget_records(void) { hmfree(shapes); }

void history_forget(void)
{
    for (ptrdiff_t i = 0; i < hmlen(pasts); i++)
        free(pasts[i].value.sightings);
    hmfree(pasts);
    /* Shapes outlive their classes, and only spare writing a record twice. */
    if (hmlen(shapes) > MOST_SHAPES)
        history_forget_records();
}

static int by_place(const void *one, const void *other)
{
    const struct sighting *first = one, *second = other;
    if (first->bci != second->bci || first->kind != second->kind)
        return first->bci != second->bci ? first->bci - second->bci : first->kind - second->kind;
    return (first->detail > second->detail) - (first->detail < second->detail);
}

static const struct sighting *find(const struct code *code, uint32_t bci, enum sighting_kind kind, uint64_t detail)
{
    struct past past = past_of(code);
    struct sighting wanted = {(uint16_t)bci, kind, 0, detail};
    return past.count ? bsearch(&wanted, past.sightings, past.count, sizeof wanted, by_place) : NULL;
}

static uint32_t seen(const struct code *code, uint32_t bci, enum sighting_kind kind, uint64_t detail)
{
    const struct sighting *sighting = find(code, bci, kind, detail);
    return sighting ? sighting->count : 0;
}

bool history_has_run(const struct code *code) { return past_of(code).count || profile_has_run(code); }

/* Whether the bytecode from here soon ends its block, without building an exception on the way. */
static bool is_ordinary_path(const struct code *code, uint32_t start)
{
    for (uint32_t bci = start; bci < code->length && bci < start + ORDINARY_PATH_BYTES;
         bci += bytecode_length(code->bytes, bci)) {
        unsigned opcode = code->bytes[bci];
        if (opcode == OP_ATHROW || opcode == OP_NEW || opcode == OP_INVOKEDYNAMIC)
            return false;
        if (opcode_has(opcode, BC_ENDS | BC_BRANCHES))
            return true;
    }
    return false;
}

/* Shipped code serves programs that take other ways than the corpus did, so it keeps the short ones, as rare paths. */
static struct branch_profile generalized_branch(const struct code *code, uint32_t bci)
{
    struct branch_profile seen = profile_branch(code, bci);
    if (!seen.taken && seen.not_taken && is_ordinary_path(code, bytecode_target(code->bytes, bci)))
        return (struct branch_profile){1, RARE_PATH_ODDS};
    if (seen.taken && !seen.not_taken && is_ordinary_path(code, bci + bytecode_length(code->bytes, bci)))
        return (struct branch_profile){RARE_PATH_ODDS, 1};
    return seen;
}

struct branch_profile history_branch(const struct code *code, uint32_t bci)
{
    struct branch_profile now = flags.TrainShippedCode ? generalized_branch(code, bci) : profile_branch(code, bci);
    return (struct branch_profile){now.taken + seen(code, bci, SEEN_EDGE, 0),
                                   now.not_taken + seen(code, bci, SEEN_EDGE, 1)};
}

uint32_t history_switch(const struct code *code, uint32_t bci, uint32_t case_index)
{
    return profile_switch(code, bci, case_index) + seen(code, bci, SEEN_EDGE, case_index);
}

bool history_threw(const struct code *code, uint32_t bci)
{
    return profile_threw(code, bci) || seen(code, bci, SEEN_THROW, 0);
}

bool history_caught(const struct code *code, unsigned handler_index)
{
    return profile_caught(code, handler_index) || seen(code, 0, SEEN_CAUGHT, handler_index);
}

/* Keeps the commonest classes, in any order. */
static void add_class(struct type_profile *profile, struct klass *klass, uint32_t count)
{
    unsigned rarest = 0;
    for (unsigned i = 0; i < PROFILE_TYPES; i++) {
        if (profile->classes[i] == klass || !profile->classes[i]) {
            profile->classes[i] = klass;
            profile->counts[i] += count;
            return;
        }
        rarest = profile->counts[i] < profile->counts[rarest] ? i : rarest;
    }
    if (count > profile->counts[rarest]) {
        profile->others += profile->counts[rarest];
        profile->classes[rarest] = klass;
        profile->counts[rarest] = count;
    } else {
        profile->others += count;
    }
}

bool class_is_shipped(const struct klass *klass) { return class_module(klass)->name; }

/* Loaded before any class of the program's own. */
static bool is_loaded_by_all(const struct klass *klass)
{
    for (; klass; klass = klass->next_loaded)
        if (!class_is_shipped(klass))
            return false;
    return true;
}

/* Shipped code serves programs that have other classes, so it expects only a class that every program has loaded, and
 * always has a path for the rest. */
static struct type_profile generalized_types(struct type_profile seen)
{
    struct type_profile general = {.others = seen.others, .saw_null = seen.saw_null};
    for (unsigned i = 0; i < PROFILE_TYPES && seen.classes[i]; i++) {
        general.others++;
        if (is_loaded_by_all(seen.classes[i]))
            add_class(&general, seen.classes[i], seen.counts[i]);
        else
            general.others += seen.counts[i];
    }
    return general;
}

static struct type_profile present_types(const struct code *code, uint32_t bci)
{
    return flags.TrainShippedCode ? generalized_types(profile_types(code, bci)) : profile_types(code, bci);
}

static struct type_profile commonest_first(struct type_profile seen)
{
    struct type_profile sorted = {.others = seen.others, .saw_null = seen.saw_null};
    for (unsigned rank = 0; rank < PROFILE_TYPES; rank++) {
        unsigned best = 0;
        for (unsigned index = 1; index < PROFILE_TYPES; index++)
            if (seen.classes[index] && (!seen.classes[best] || seen.counts[index] > seen.counts[best]))
                best = index;
        sorted.classes[rank] = seen.classes[best];
        sorted.counts[rank] = seen.classes[best] ? seen.counts[best] + !seen.counts[best] : 0;
        seen.classes[best] = NULL;
    }
    return sorted;
}

struct type_profile history_types(const struct code *code, uint32_t bci)
{
    struct type_profile profile = present_types(code, bci);
    struct past past = past_of(code);
    for (const struct sighting *at = past.sightings; at && at < past.sightings + past.count && at->bci <= bci; at++) {
        if (at->bci < bci)
            continue;
        struct klass *klass = at->kind == SEEN_CLASS ? class_with_label(at->detail) : NULL;
        if (klass)
            add_class(&profile, klass, at->count);
        profile.saw_null |= at->kind == SEEN_NULL;
        profile.others += at->kind == SEEN_OTHER_CLASSES ? at->count : 0;
    }
    return commonest_first(profile);
}

static void add(struct sighting **sightings, uint32_t bci, enum sighting_kind kind, uint64_t detail, uint64_t count)
{
    if (count)
        arrput(*sightings,
               ((struct sighting){(uint16_t)bci, kind, count < FULL_COUNT ? (uint32_t)count : FULL_COUNT, detail}));
}

static void add_instruction(struct sighting **sightings, const struct code *code, uint32_t bci)
{
    unsigned opcode = code->bytes[bci];
    if (opcode_has(opcode, BC_SWITCHES)) {
        for (uint32_t i = 0; i < bytecode_target_count(code->bytes, bci); i++)
            add(sightings, bci, SEEN_EDGE, i, profile_switch(code, bci, i));
    } else if (opcode_has(opcode, BC_BRANCHES) && !opcode_has(opcode, BC_ENDS)) {
        struct branch_profile branch = profile_branch(code, bci);
        add(sightings, bci, SEEN_EDGE, 0, branch.taken);
        add(sightings, bci, SEEN_EDGE, 1, branch.not_taken);
    } else if (opcode == OP_INVOKEVIRTUAL || opcode == OP_INVOKEINTERFACE || opcode == OP_CHECKCAST ||
               opcode == OP_INSTANCEOF || opcode == OP_AASTORE) {
        struct type_profile types = present_types(code, bci);
        for (int i = 0; i < PROFILE_TYPES && types.classes[i]; i++)
            add(sightings, bci, SEEN_CLASS, class_label(types.classes[i]), types.counts[i] ? types.counts[i] : 1);
        add(sightings, bci, SEEN_OTHER_CLASSES, 0, types.others);
        add(sightings, bci, SEEN_NULL, 0, types.saw_null);
    }
    add(sightings, bci, SEEN_THROW, 0, profile_threw(code, bci));
}

static struct sighting *present_of(const struct code *code)
{
    struct sighting *sightings = NULL;
    uint64_t calls = profile_calls(code);
    add(&sightings, 0, SEEN_CALLS, 0, calls ? calls : profile_has_run(code));
    for (unsigned handler = 0; handler < code->handler_count; handler++)
        add(&sightings, 0, SEEN_CAUGHT, handler, profile_caught(code, handler));
    for (uint32_t bci = 0; bci < code->length; bci += bytecode_length(code->bytes, bci))
        add_instruction(&sightings, code, bci);
    for (unsigned reason = 0; reason < EXIT_REASON_COUNT; reason++)
        for (uint32_t bci = 0, left = exit_history_count(code, reason); left && bci < code->length;
             bci += bytecode_length(code->bytes, bci))
            if (exit_history_has(code, bci, reason)) {
                add(&sightings, bci, SEEN_EXIT, reason, 1);
                left--;
            }
    return sightings;
}

/* Adds up those of one place. A site that meets new classes in every run stops collecting them. */
static void combine(struct sighting *sightings)
{
    qsort(sightings, arrlenu(sightings), sizeof *sightings, by_place);
    size_t kept = 1, class_count = 0;
    for (ptrdiff_t i = 1; i < arrlen(sightings); i++) {
        struct sighting *last = &sightings[kept - 1];
        if (!by_place(last, &sightings[i])) {
            last->count = last->count + sightings[i].count < FULL_COUNT ? last->count + sightings[i].count : FULL_COUNT;
            continue;
        }
        class_count = sightings[i].kind == SEEN_CLASS && last->bci == sightings[i].bci ? class_count + 1 : 0;
        if (class_count <= REMEMBERED_CLASSES)
            sightings[kept++] = sightings[i];
    }
    arrsetlen(sightings, kept);
}

uint8_t *history_record(const struct code *code)
{
    struct past past = past_of(code);
    struct sighting *sightings = present_of(code);
    for (size_t i = 0; i < past.count; i++)
        arrput(sightings, past.sightings[i]);
    if (!sightings)
        return NULL;
    combine(sightings);
    uint64_t key = cache_profile_key(code), shape = shape_of(sightings, arrlenu(sightings));
    uint8_t *record = NULL;
    pthread_mutex_lock(&lock);
    if (hmget(shapes, key) != shape) {
        hmput(shapes, key, shape);
        bytes_append(&record, sightings, arrlenu(sightings) * sizeof *sightings);
    }
    pthread_mutex_unlock(&lock);
    arrfree(sightings);
    return record;
}

uint64_t history_shape(const struct code *code)
{
    struct sighting *sightings = present_of(code);
    if (sightings)
        combine(sightings);
    uint64_t shape = shape_of(sightings, arrlenu(sightings));
    arrfree(sightings);
    return shape;
}
