/* The generations share MaxHeapSize with no fixed line between them.
 *
 * The young generation starts small enough to stay in the processor's cache and doubles while collecting takes too much
 * of the time. Within -Xms, which the user has already given, that is soon. Beyond it the memory must be earned: most
 * of what a starting program copies lives for good, and a larger Eden would have copied it all the same. The young
 * generation keeps to half of what live objects leave, and makes way for what the next collection is likely to promote.
 *
 * The old generation may grow, between full collections, by enough to keep their share of the time small. */
#include "gc/sizing.h"

#include "gc/prefault.h"
#include "gc/report.h"
#include "runtime/base/flag_table.h"
#include "runtime/base/log.h"
#include "runtime/base/os.h"

#include <inttypes.h>

#define HEAP_LIMIT_BYTES (29 * GB)
#define FIRST_YOUNG_BYTES (5 * MB)
#define UNRELATED_YOUNG_BYTES (80 * MB) /* beyond this, it stays in proportion to the old generation */
#define LEAST_OLD_GROWTH_BYTES (24 * MB)
#define LEAST_STALE_BYTES MB

/* Shares of the elapsed time. */
#define GRANTED_YOUNG_OVERHEAD 0.01
#define LEAST_YOUNG_OVERHEAD 0.03
#define MOST_YOUNG_OVERHEAD 0.10
#define YOUNG_OVERHEAD_PER_MB 0.001
#define FULL_OVERHEAD 0.04
#define HOPELESS_OVERHEAD 0.98

/* Of the survivor space. Promoting the rest saves time, and costs memory until the next full collection. */
#define LIVING_ON_PERCENT 75
#define GRANTED_LIVING_ON_PERCENT 40

/* The weight that an average keeps at each collection. */
#define DECAY 0.6

#define SURVIVAL_MARGIN 1.2

#define SHRINK_AFTER_NANOS 2e9
#define EARNING_NANOS_PER_MB 4e6

enum { HOPELESS_COLLECTIONS = 5, LEAST_FREE_FRACTION = 256, SAMPLE_FRACTION = 8, BRIEF_COLLECTIONS = 3 };
enum { STALE_IDLE_PERIODS = 6 };

static struct {
    size_t least_young_bytes, most_young_bytes;
    size_t granted_bytes;     /* by -Xms */
    size_t fixed_young_bytes; /* by -Xmn or NewSize */
    bool survivors_adapt;     /* unless SurvivorRatio was given */
} limits;

struct time_share {
    double collecting_nanos, elapsed_nanos;
};

static struct {
    size_t wanted_young_bytes;
    size_t live_bytes;    /* after the last full collection */
    size_t full_at_bytes; /* of the old generation */
    bool old_is_stale;    /* the next collection is full, though there is room */
    size_t promotion_bytes;
    double survival_share; /* of the young generation, with a margin: what promotion must have room for */
    unsigned tenuring_threshold;
    bool survivors_live_on;
    unsigned living_on_collections, false_alarms; /* the former in a row */
    unsigned hopeless_collections;
    struct time_share recent, sustained; /* since the young generation was last resized */
    int64_t nanos_at_this_size;          /* of collecting, while it took too much of the time */
    int64_t last_end_nanos;
} state;

static size_t survivor_share(size_t young_bytes)
{
    return young_bytes / (size_t)(flags.SurvivorRatio + 2) / PAGE_BYTES * PAGE_BYTES;
}

static size_t eden_share(size_t young_bytes) { return young_bytes - 2 * survivor_share(young_bytes); }

/* With a page for each survivor space's rounding. */
static size_t most_eden_bytes(size_t young_bytes)
{
    return limits.survivors_adapt ? young_bytes : eden_share(young_bytes) + 2 * PAGE_BYTES;
}

static size_t young_capacity_bytes(void)
{
    return space_capacity_bytes(&spaces.eden) + space_capacity_bytes(&spaces.survivor) +
           space_capacity_bytes(&spaces.spare_survivor);
}

static size_t room_beside(size_t used_bytes) { return flags.MaxHeapSize - MIN(used_bytes, flags.MaxHeapSize); }

static size_t young_bytes_beside(size_t live_bytes)
{
    size_t room_bytes = room_beside(live_bytes);
    return MAX(MIN(state.wanted_young_bytes, room_bytes / 2), MIN(limits.fixed_young_bytes, room_bytes / 4 * 3));
}

static void resize_spaces(size_t old_bytes)
{
    size_t young_bytes = young_bytes_beside(state.live_bytes);
    size_t promotable_bytes = (size_t)((double)room_beside(old_bytes) / (1 + state.survival_share));
    young_bytes = MIN(young_bytes, MAX(promotable_bytes, room_beside(MAX(old_bytes, state.full_at_bytes))));
    size_t survivor_bytes = survivor_share(young_bytes) / (state.survivors_live_on ? SAMPLE_FRACTION : 1);
    space_resize(&spaces.survivor, survivor_bytes);
    space_resize(&spaces.spare_survivor, survivor_bytes);
    /* Eden takes what they leave, but no part of a huge page, which would be resident as a whole. */
    size_t left_bytes = 2 * survivor_share(young_bytes);
    left_bytes -= MIN(left_bytes, space_capacity_bytes(&spaces.survivor) + survivor_bytes);
    space_resize(&spaces.eden, eden_share(young_bytes) + left_bytes / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES);
    space_resize(&spaces.old, MIN(state.full_at_bytes, room_beside(young_capacity_bytes())));
}

/* Before the next full collection, the old generation may squeeze the young one to a quarter. The kernel clears each
 * page that changes sides, so that pays only until the old generation has doubled, or if it may all be live. */
static void plan_old_growth(size_t live_bytes, size_t growth_bytes)
{
    size_t young_bytes = young_bytes_beside(live_bytes);
    size_t squeezed_bytes = MAX(young_bytes / 4, MIN(limits.fixed_young_bytes, young_bytes));
    size_t wanted_bytes = live_bytes + MAX(growth_bytes, LEAST_OLD_GROWTH_BYTES);
    if (limits.granted_bytes > squeezed_bytes)
        wanted_bytes = MAX(wanted_bytes, limits.granted_bytes - squeezed_bytes);
    if (live_bytes)
        wanted_bytes = MIN(wanted_bytes, MAX(room_beside(young_bytes), 2 * live_bytes));
    state.live_bytes = live_bytes;
    state.full_at_bytes = MIN(wanted_bytes, room_beside(squeezed_bytes));
    resize_spaces(live_bytes);
}

static size_t percent_of(uint64_t bytes, double percentage) { return (size_t)((double)bytes * percentage / 100); }

/* HotSpot's rule: a quarter of memory, but up to half of a small machine's. */
static size_t default_max_heap_bytes(uint64_t memory_bytes)
{
    size_t small_heap_bytes = MIN(percent_of(memory_bytes, flags.MinRAMPercentage), 126 * MB);
    size_t heap_bytes = MAX(percent_of(memory_bytes, flags.MaxRAMPercentage), small_heap_bytes);
    /* The 2 GB below the heap are mapped in any case, and each thread takes up to 160 MB. */
    uint64_t address_bytes = MAX(os_address_space_bytes(), 3 * GB + 128 * MB) - 3 * GB;
    return MIN(MIN(heap_bytes, address_bytes / 4), HEAP_LIMIT_BYTES);
}

static const char *choose_heap_bytes(void)
{
    if (!flags.MaxHeapSize || flags.InitialRAMPercentage > 0) {
        uint64_t memory_bytes = os_memory_bytes();
        if (!flags.MaxHeapSize)
            flags.MaxHeapSize = MAX(default_max_heap_bytes(memory_bytes), flags.InitialHeapSize);
        if (!flags.InitialHeapSize)
            flags.InitialHeapSize = MIN(percent_of(memory_bytes, flags.InitialRAMPercentage), flags.MaxHeapSize);
    }
    if (flags.InitialHeapSize > flags.MaxHeapSize)
        return "Initial heap size set to a larger value than the maximum heap size";
    if (flags.MaxHeapSize < 2 * MB)
        return "Too small maximum heap";
    if (flags.InitialHeapSize && flags.InitialHeapSize < MB)
        return "Too small initial heap";
    if (flags.MaxHeapSize > HEAP_LIMIT_BYTES)
        return checked_format("A heap of %" PRIu64 "M is too large for 4-byte references: the limit is %zuG",
                              flags.MaxHeapSize / MB, HEAP_LIMIT_BYTES / GB);
    flags.MaxHeapSize = align_up(flags.MaxHeapSize, 2 * MB);
    return NULL;
}

static bool was_given(const char *name) { return flag_origin(flag_find(name)) != ORIGIN_DEFAULT; }

static void choose_young_limits(void)
{
    limits.survivors_adapt = !was_given("SurvivorRatio");
    size_t parts = was_given("NewRatio") ? (size_t)flags.NewRatio + 1 : 2;
    size_t most_bytes = flags.MaxNewSize ? flags.MaxNewSize : flags.MaxHeapSize / parts;
    most_bytes = MIN(MAX(MAX(most_bytes, flags.NewSize), 256 * KB), flags.MaxHeapSize / 4 * 3);
    while (spaces_reserved_bytes(flags.MaxHeapSize, most_eden_bytes(most_bytes), survivor_share(most_bytes)) >=
           HEAP_END - HEAP_START)
        most_bytes -= most_bytes / 8;
    limits.most_young_bytes = most_bytes;
    limits.least_young_bytes = MIN(flags.NewSize ? MAX(flags.NewSize, 256 * KB) : FIRST_YOUNG_BYTES, most_bytes);
    limits.fixed_young_bytes = flags.NewSize ? limits.least_young_bytes : 0;
    limits.granted_bytes = flags.InitialHeapSize;
}

const char *sizing_init(void)
{
    const char *failure = choose_heap_bytes();
    if (failure)
        return failure;
    choose_young_limits();
    if (!spaces_map(flags.MaxHeapSize, sizing_max_bytes(POOL_EDEN), sizing_max_bytes(POOL_SURVIVOR)))
        return checked_format("Could not reserve enough space for %" PRIu64 "KB object heap", flags.MaxHeapSize / KB);

    state.wanted_young_bytes = limits.least_young_bytes;
    state.tenuring_threshold = (unsigned)MIN(flags.MaxTenuringThreshold, MAX_AGE);
    plan_old_growth(0, 2 * LEAST_OLD_GROWTH_BYTES);
    if (flags.AlwaysPreTouch) {
        prefault_all(&spaces.eden);
        prefault_all(&spaces.survivor);
        prefault_all(&spaces.spare_survivor);
        prefault_all(&spaces.old);
    }
    flags.NewSize = limits.least_young_bytes;
    flags.MaxNewSize = limits.most_young_bytes;
    if (!flags.InitialHeapSize)
        flags.InitialHeapSize = space_capacity_bytes(&spaces.old) + young_capacity_bytes();
    return NULL;
}

size_t sizing_max_bytes(enum heap_pool pool)
{
    switch (pool) {
    case POOL_EDEN: return most_eden_bytes(limits.most_young_bytes);
    case POOL_SURVIVOR: return survivor_share(limits.most_young_bytes);
    default: return flags.MaxHeapSize;
    }
}

unsigned heap_tenuring_threshold(void) { return state.tenuring_threshold; }

bool sizing_allows_young(void)
{
    size_t young_bytes = space_used_bytes(&spaces.eden) + space_used_bytes(&spaces.survivor);
    size_t old_bytes = space_used_bytes(&spaces.old);
    return !state.old_is_stale && old_bytes + MIN(state.promotion_bytes, young_bytes) <= state.full_at_bytes &&
           old_bytes + (size_t)((double)young_bytes * state.survival_share) <= room_beside(young_capacity_bytes());
}

struct young_request sizing_young_request(void)
{
    return (struct young_request){state.tenuring_threshold, room_beside(young_capacity_bytes())};
}

size_t sizing_granted_bytes(void) { return limits.granted_bytes; }

size_t sizing_spare_bytes(void)
{
    return room_beside(collector_statistics[COLLECTOR_FULL].last.after[POOL_OLD].used_bytes) / 16;
}

static bool doubling_is_granted(size_t young_bytes)
{
    return MIN(2 * young_bytes, limits.most_young_bytes) + space_used_bytes(&spaces.old) <= limits.granted_bytes;
}

static bool doubling_is_earned(size_t young_bytes)
{
    return (double)state.nanos_at_this_size >= EARNING_NANOS_PER_MB * (double)young_bytes / MB &&
           2 * young_bytes <= UNRELATED_YOUNG_BYTES + 2 * space_used_bytes(&spaces.old);
}

static double allowed_overhead(size_t young_bytes)
{
    if (doubling_is_granted(young_bytes))
        return GRANTED_YOUNG_OVERHEAD;
    double overhead = YOUNG_OVERHEAD_PER_MB * (double)young_bytes / MB;
    return MIN(MAX(overhead, LEAST_YOUNG_OVERHEAD), MOST_YOUNG_OVERHEAD);
}

/* Returns the share that was spent collecting. */
static double add_time(struct time_share *share, double decay, int64_t collecting_nanos, int64_t elapsed_nanos)
{
    share->collecting_nanos = share->collecting_nanos * decay + (double)collecting_nanos;
    share->elapsed_nanos = share->elapsed_nanos * decay + (double)elapsed_nanos;
    return share->collecting_nanos / share->elapsed_nanos;
}

/* Quick to grow and slow to shrink, since one cheap collection says little about the next. */
static void adapt_young(const struct collection *collection)
{
    int64_t now = os_uptime_nanos(), pause_nanos = collection_work_nanos();
    double overhead = add_time(&state.recent, DECAY, pause_nanos, now - state.last_end_nanos);
    double sustained_overhead = add_time(&state.sustained, 1, pause_nanos, now - state.last_end_nanos);
    state.last_end_nanos = now;

    size_t young_bytes = state.wanted_young_bytes;
    if (overhead > allowed_overhead(young_bytes)) {
        state.nanos_at_this_size += pause_nanos;
        if (doubling_is_granted(young_bytes) || doubling_is_earned(young_bytes))
            young_bytes = MIN(2 * young_bytes, limits.most_young_bytes);
    } else if (state.sustained.elapsed_nanos > SHRINK_AFTER_NANOS) {
        if (sustained_overhead < allowed_overhead(young_bytes / 2) / 4)
            young_bytes = MAX(young_bytes / 2, limits.least_young_bytes);
        state.sustained = (struct time_share){0};
    }
    if (young_bytes == state.wanted_young_bytes)
        return;
    log_debug(LOG_GC_ERGO, "GC(%" PRIu64 ") Collecting takes %.1f%% of the time; young generation %zuK->%zuK",
              collection->id, 100 * overhead, state.wanted_young_bytes / KB, young_bytes / KB);
    state.wanted_young_bytes = young_bytes;
    state.nanos_at_this_size = 0;
    state.recent = state.sustained = (struct time_share){0};
}

/* Where many survive and most of them survive again, the survivor space only has them copied twice and their cards
 * scanned twice. Then it takes just a sample, which starts with what the threads hold, to see when that ends. The
 * kernel clears each page that changes sides, so after a spell that was brief the next must last longer to be believed.
 */
static void adapt_survivors(const struct collection *collection, const struct survival *survival)
{
    struct pool_usage before = collection->before[POOL_SURVIVOR];
    double least_percent = limits.granted_bytes ? GRANTED_LIVING_ON_PERCENT : LIVING_ON_PERCENT;
    if (!limits.survivors_adapt || state.wanted_young_bytes <= FIRST_YOUNG_BYTES) {
        state.living_on_collections = 0;
    } else if (before.used_bytes > before.committed_bytes / 4 &&
               survival->again_bytes > percent_of(before.used_bytes, least_percent)) {
        state.living_on_collections++;
    } else if (before.used_bytes) {
        if (state.survivors_live_on)
            state.false_alarms = state.living_on_collections <= BRIEF_COLLECTIONS ? state.false_alarms + 1 : 0;
        state.living_on_collections = 0;
    }
    state.survivors_live_on = state.living_on_collections > state.false_alarms;
}

/* The least age at which the survivors so far fill their share of the space. */
static void adapt_tenuring(const struct collection *collection, const struct survival *survival)
{
    size_t desired_bytes = percent_of(space_capacity_bytes(&spaces.spare_survivor), (double)flags.TargetSurvivorRatio);
    unsigned most = (unsigned)MIN(flags.MaxTenuringThreshold, MAX_AGE), age = 0;
    for (size_t total_bytes = 0; age < most && total_bytes <= desired_bytes;)
        total_bytes += survival->bytes_by_age[++age];
    state.tenuring_threshold = age;
    log_debug(LOG_GC_AGE, "GC(%" PRIu64 ") Desired survivor size %zu bytes, new threshold %u (max threshold %u)",
              collection->id, desired_bytes, age, most);
}

/* LEAST_OLD_GROWTH_BYTES keeps the full collections of a small heap far apart. Where they are far apart anyway, it
 * would only let a server's trickle of promoted garbage take several times the memory of what is live. */
static bool old_has_gone_stale(void)
{
    size_t old_bytes = space_used_bytes(&spaces.old), growth_bytes = MAX(state.live_bytes / 4, LEAST_STALE_BYTES);
    int64_t waited_nanos = os_uptime_nanos() - collector_statistics[COLLECTOR_FULL].last.end_nanos;
    return flags.IdleCollectionMillis > 0 &&
           waited_nanos / NANOS_PER_MILLI / STALE_IDLE_PERIODS >= flags.IdleCollectionMillis &&
           growth_bytes < LEAST_OLD_GROWTH_BYTES &&
           old_bytes > MAX(state.live_bytes + growth_bytes, limits.granted_bytes);
}

/* Within -Xms, a program that has been promoting is ready for the most that it could promote next. */
static void prefault_for_next_cycle(void)
{
    size_t eden_bytes = space_capacity_bytes(&spaces.eden), old_bytes = space_used_bytes(&spaces.old);
    bool granted = old_bytes > eden_bytes / 4 && old_bytes + eden_bytes <= limits.granted_bytes;
    prefault_ahead(&spaces.eden, eden_bytes);
    prefault_ahead(&spaces.old, granted ? MAX(eden_bytes / 2, state.promotion_bytes) : state.promotion_bytes);
}

void sizing_after_young(const struct collection *collection, const struct survival *survival)
{
    state.promotion_bytes = MAX(survival->promoted_bytes, (size_t)((double)state.promotion_bytes * DECAY));
    size_t young_bytes = collection->before[POOL_EDEN].used_bytes + collection->before[POOL_SURVIVOR].used_bytes;
    double survived_bytes = (double)(survival->promoted_bytes + space_used_bytes(&spaces.survivor));
    double share = MIN(SURVIVAL_MARGIN * survived_bytes / (double)MAX(young_bytes, 1), 1);
    state.survival_share = MAX(share, state.survival_share * DECAY);
    if (collection->cause == GC_ALLOCATION_FAILURE)
        adapt_young(collection);
    adapt_survivors(collection, survival);
    resize_spaces(space_used_bytes(&spaces.old));
    adapt_tenuring(collection, survival);
    state.old_is_stale = old_has_gone_stale();
    prefault_for_next_cycle();
}

bool sizing_after_full(const struct collection *collection, size_t wanted_bytes)
{
    const struct collection *previous = &collector_statistics[COLLECTOR_FULL].last;
    int64_t now = os_uptime_nanos();
    double overhead = (double)(now - collection->start_nanos) / (double)(now - previous->end_nanos);
    size_t live_bytes = space_used_bytes(&spaces.old);
    bool for_space = collection->cause == GC_ALLOCATION_FAILURE && !state.old_is_stale;
    state.old_is_stale = false;

    bool hopeless = for_space && overhead > HOPELESS_OVERHEAD &&
                    room_beside(live_bytes) < flags.MaxHeapSize / HOPELESS_FREE_FRACTION;
    state.hopeless_collections = hopeless ? state.hopeless_collections + 1 : 0;
    state.promotion_bytes /= 2;
    state.survival_share /= 2;
    if (for_space)
        adapt_young(collection);
    else if (collection->cause == GC_SYSTEM && !limits.granted_bytes)
        state.wanted_young_bytes = MAX(state.wanted_young_bytes / 2, limits.least_young_bytes);
    else if (collection->cause == GC_IDLE)
        state.wanted_young_bytes = limits.least_young_bytes;

    bool fits = room_beside(live_bytes + wanted_bytes) >= flags.MaxHeapSize / LEAST_FREE_FRACTION;
    size_t old_bytes = live_bytes + (fits ? wanted_bytes : 0);
    size_t last_growth_bytes = collection->before[POOL_OLD].used_bytes - previous->after[POOL_OLD].used_bytes;
    size_t growth_bytes = (size_t)((double)last_growth_bytes * overhead / FULL_OVERHEAD);
    plan_old_growth(old_bytes, MIN(MAX(growth_bytes, old_bytes / 4), old_bytes / 2 * 3) + state.promotion_bytes);
    if (collection->cause == GC_SYSTEM || collection->cause == GC_IDLE)
        space_release_above(&spaces.old, spaces.old.start + limits.granted_bytes);
    else if (for_space)
        prefault_for_next_cycle();
    return fits;
}

bool sizing_overhead_limit_exceeded(void)
{
    if (!flags.UseGCOverheadLimit || state.hopeless_collections < HOPELESS_COLLECTIONS)
        return false;
    state.hopeless_collections = 0;
    return true;
}
