/* A dirty card is first searched, four words at a time, for anything that looks like a young reference. Only then are
 * its objects walked, to tell those that are references from numbers that resemble them. */
#include "gc/cards.h"

#include "gc/references.h"
#include "gc/spaces.h"

#include <smmintrin.h>
#include <sys/mman.h>

enum { STRETCH_CARDS = 1024, MOST_PARTS = 256, CARDS_AHEAD = 4, CARDS_PER_TEST = 64, SLOTS_PER_MASK = 64 };

static uintptr_t scanned_end;
static size_t part_bytes;

size_t cards_split(void)
{
    scanned_end = spaces.old.top;
    /* Claiming a part takes longer than finding a stretch clean. */
    part_bytes = align_up((scanned_end - HEAP_START) / MOST_PARTS + 1, (size_t)STRETCH_CARDS * CARD_BYTES);
    return howmany(scanned_end - HEAP_START, part_bytes);
}

static inline __m128i looks_young(const ref_t *slots, __m128i first, __m128i last_offset)
{
    __m128i offsets_from_first = _mm_sub_epi32(_mm_load_si128((const __m128i *)slots), first);
    return _mm_cmpeq_epi32(_mm_min_epu32(offsets_from_first, last_offset), offsets_from_first);
}

/* One bit for each of SLOTS_PER_MASK slots. */
static inline uint64_t find_candidates(const ref_t *slots)
{
    __m128i first = _mm_set1_epi32((int)spaces.young_start);
    __m128i last_offset = _mm_set1_epi32((int)(spaces.young_end - spaces.young_start - 1));
    uint64_t mask = 0;
#pragma GCC unroll 4
    for (unsigned at = 0; at < SLOTS_PER_MASK; at += 16) {
        __m128i low = _mm_packs_epi32(looks_young(slots + at, first, last_offset),
                                      looks_young(slots + at + 4, first, last_offset));
        __m128i high = _mm_packs_epi32(looks_young(slots + at + 8, first, last_offset),
                                       looks_young(slots + at + 12, first, last_offset));
        mask |= (uint64_t)(unsigned)_mm_movemask_epi8(_mm_packs_epi16(low, high)) << at;
    }
    return mask;
}

struct slot_search {
    const ref_t *slot;
    bool found;
};

static inline void search_run(void *context, ref_t *slots, size_t count)
{
    struct slot_search *search = context;
    search->found |= (size_t)(search->slot - slots) < count;
}

static inline bool is_to_be_followed(struct worker *worker, ref_t object, const ref_t *slot)
{
    const struct klass *klass = object_class(object);
    if (!klass)
        return false;
    if (likely(klass->ref_map))
        return klass->ref_map & ~REF_MAP_END & ref_map_bit((size_t)((const char *)slot - ref_address(object)));
    if (unlikely(klass->kind == KIND_REFERENCE) && slot == referent_slot(object))
        return !reference_discover(worker, object, klass);
    struct slot_search search = {slot, false};
    object_each_run(object, klass, search_run, &search);
    return search.found;
}

static void scan_card(struct worker *worker, char *card)
{
    task_t *top = worker_reserve(worker, worker->top, CARD_BYTES / sizeof(ref_t));
    ref_t object = 0, next = *card_object(card);
    for (ref_t *slots = (ref_t *)card; slots < (ref_t *)(card + CARD_BYTES); slots += SLOTS_PER_MASK) {
        for (uint64_t candidates = find_candidates(slots); candidates; candidates &= candidates - 1) {
            ref_t *slot = slots + __builtin_ctzll(candidates);
            if ((uintptr_t)slot >= scanned_end)
                break;
            /* What an object refers to was usually made just before it or just after. */
            for (int offset = -2 * CACHE_LINE_BYTES; offset <= CACHE_LINE_BYTES; offset += CACHE_LINE_BYTES)
                __builtin_prefetch(ref_address(*slot) + offset, 1);
            while (next <= ref_from(slot)) {
                object = next;
                next = old_next(object);
            }
            if (is_to_be_followed(worker, object, slot))
                *top++ = (task_t)slot;
        }
    }
    worker->top = top;
}

/* Lists the dirty ones among count cards. It may look at a few more, which the table has. */
static size_t find_dirty(const uint8_t *cards, size_t count, uint16_t *dirty)
{
    static_assert(CARD_CLEAN == 0 && CARD_DIRTY == 1, "a card's low bit says whether it is dirty");
    size_t found = 0;
    for (size_t at = 0; at < count; at += CARDS_PER_TEST) {
        const __m128i *group = (const __m128i *)(cards + at);
        __m128i any = (group[0] | group[1]) | (group[2] | group[3]);
        if (_mm_testz_si128(any, any))
            continue;
        uint64_t mask = 0;
        for (unsigned quarter = 0; quarter < 4; quarter++)
            mask |= (uint64_t)(unsigned)_mm_movemask_epi8(_mm_slli_epi64(group[quarter], 7)) << 16 * quarter;
        for (; mask && at + (size_t)__builtin_ctzll(mask) < count; mask &= mask - 1)
            dirty[found++] = (uint16_t)(at + (size_t)__builtin_ctzll(mask));
    }
    return found;
}

static inline void prefetch_card(const char *card)
{
    __builtin_prefetch(card_object(card));
#pragma GCC unroll 9
    for (int offset = -CACHE_LINE_BYTES; offset < CARD_BYTES; offset += CACHE_LINE_BYTES)
        __builtin_prefetch(card + offset);
}

static void scan_stretch(struct worker *worker, char *start)
{
    uint16_t dirty[STRETCH_CARDS];
    size_t count = MIN(howmany(scanned_end - (uintptr_t)start, CARD_BYTES), STRETCH_CARDS);
    count = find_dirty(card_for(start), count, dirty);
    for (size_t at = 0; at < count; at++) {
        if (at + CARDS_AHEAD < count)
            prefetch_card(start + (size_t)dirty[at + CARDS_AHEAD] * CARD_BYTES);
        char *card = start + (size_t)dirty[at] * CARD_BYTES;
        /* The last card is shared with objects being promoted, whose marks must not be lost. */
        if ((uintptr_t)card + CARD_BYTES <= scanned_end)
            *card_for(card) = CARD_CLEAN;
        scan_card(worker, card);
    }
}

void cards_scan_part(struct worker *worker, size_t part)
{
    uintptr_t start = HEAP_START + part * part_bytes, end = MIN(start + part_bytes, scanned_end);
    for (; start < end; start += (size_t)STRETCH_CARDS * CARD_BYTES) {
        scan_stretch(worker, (char *)start);
        /* While what was prefetched is still in the cache. */
        gang_drain(worker);
    }
}

void cards_clean_below(uintptr_t old_end)
{
    /* The pages that stay clean then all map the kernel's page of zeros, which is read from the cache. */
    uint8_t *first = card_for((void *)HEAP_START);
    size_t count = (size_t)(card_for((void *)old_end) - first) + 1;
    if (madvise(first, count, MADV_DONTNEED))
        memset(first, CARD_CLEAN, count);
}
