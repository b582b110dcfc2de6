/* Arrays.sort for numbers. Equal numbers cannot be told apart, so any algorithm gives the JDK's result, and this one is
 * a quicksort that never branches on a comparison. The JDK's code keeps what it is better at: parallel sorts, input
 * that is a few sorted runs, and input that defeats the choice of pivots. */
#include "runtime/jdk/intrinsics/kernel.h"
#include "runtime/model/descriptor.h"
#include "runtime/model/handle.h"
#include "runtime/model/safepoint.h"

#include <sys/param.h>

enum {
    MAX_INSERTED = 12,
    MIN_FOR_NINTHER = 96,
    MIN_FOR_RUNS = 256,
    MAX_RUNS = 32,
    MIN_FOR_POLL = 1 << 14,
    MAX_CHARS = 1750, /* beyond which the JDK counts them */
};

/* type is a constant, so each of these is compiled once for every type. */
struct numbers {
    void *data;
    char type;
};

/* Turns floating-point bits into an integer of the same order, with -0 below 0, and back. */
static ALWAYS_INLINE int64_t flip_negative(char type, int64_t bits)
{
    return type == 'D' ? bits ^ (bits >> 63 & INT64_MAX) : type == 'F' ? bits ^ (bits >> 63 & INT32_MAX) : bits;
}

static ALWAYS_INLINE int64_t bits_at(struct numbers numbers, int64_t index)
{
    unsigned shift = type_shift(numbers.type);
    return shift == 3   ? ((int64_t *)numbers.data)[index]
           : shift == 2 ? ((int32_t *)numbers.data)[index]
                        : ((uint16_t *)numbers.data)[index];
}

static ALWAYS_INLINE void set_bits(struct numbers numbers, int64_t index, int64_t bits)
{
    unsigned shift = type_shift(numbers.type);
    if (shift == 3)
        ((int64_t *)numbers.data)[index] = bits;
    else if (shift == 2)
        ((int32_t *)numbers.data)[index] = (int32_t)bits;
    else
        ((uint16_t *)numbers.data)[index] = (uint16_t)bits;
}

static ALWAYS_INLINE int64_t key_at(struct numbers numbers, int64_t index)
{
    return flip_negative(numbers.type, bits_at(numbers, index));
}

static ALWAYS_INLINE void swap(struct numbers numbers, int64_t one, int64_t other)
{
    int64_t bits = bits_at(numbers, one);
    set_bits(numbers, one, bits_at(numbers, other));
    set_bits(numbers, other, bits);
}

/* In the JDK's order, since their payloads can be told apart. Returns where they start. */
static ALWAYS_INLINE int32_t move_nans_last(struct numbers numbers, int32_t low, int32_t high)
{
    int64_t magnitude = numbers.type == 'D' ? INT64_MAX : INT32_MAX;
    int64_t infinity = numbers.type == 'D' ? 0x7FF0000000000000 : 0x7F800000;
    for (int32_t at = high; at-- > low;)
        if (unlikely((bits_at(numbers, at) & magnitude) > infinity))
            swap(numbers, at, --high);
    return high;
}

/* Gives up at MAX_RUNS. A run rises or falls. */
static ALWAYS_INLINE int count_runs(struct numbers numbers, int32_t low, int32_t high)
{
    int runs = 0;
    for (int64_t at = low + 1; at < high && runs < MAX_RUNS; runs++) {
        bool falls = key_at(numbers, at) < key_at(numbers, at - 1);
        while (at < high && (key_at(numbers, at) < key_at(numbers, at - 1)) == falls)
            at++;
    }
    return runs;
}

static ALWAYS_INLINE void insert_each(struct numbers numbers, int64_t low, int64_t high)
{
    for (int64_t next = low + 1; next < high; next++) {
        int64_t sinking = key_at(numbers, next);
        for (int64_t at = next; at > low; at--) {
            int64_t below = key_at(numbers, at - 1);
            set_bits(numbers, at, flip_negative(numbers.type, MAX(below, sinking)));
            sinking = MIN(below, sinking);
        }
        set_bits(numbers, low, flip_negative(numbers.type, sinking));
    }
}

static ALWAYS_INLINE int64_t median(int64_t one, int64_t two, int64_t three)
{
    int64_t lesser = MIN(one, two), greater = MAX(one, two), capped = MIN(greater, three);
    return MAX(lesser, capped);
}

static ALWAYS_INLINE int64_t median_around(struct numbers numbers, int64_t middle, int64_t reach)
{
    return median(key_at(numbers, middle - reach), key_at(numbers, middle), key_at(numbers, middle + reach));
}

static ALWAYS_INLINE int64_t choose_pivot(struct numbers numbers, int64_t low, int64_t high)
{
    int64_t size = high - low, middle = low + size / 2, third = size / 3, ninth = size / 9;
    if (size < MIN_FOR_NINTHER)
        return median_around(numbers, middle, third);
    return median(median_around(numbers, middle - third, ninth), median_around(numbers, middle, ninth),
                  median_around(numbers, middle + third, ninth));
}

/* Returns the end of those that go first. A gap trails the scan, so no load waits for the store just before it. */
static ALWAYS_INLINE int64_t partition(struct numbers numbers, int64_t low, int64_t high, int64_t pivot, bool or_equal)
{
    int64_t held = bits_at(numbers, low), end = low;
#pragma GCC unroll 2
    for (int64_t at = low + 1; at < high; at++) {
        int64_t bits = bits_at(numbers, at), key = flip_negative(numbers.type, bits);
        set_bits(numbers, at - 1, bits_at(numbers, end));
        set_bits(numbers, end, bits);
        end += or_equal ? key <= pivot : key < pivot;
    }
    set_bits(numbers, high - 1, bits_at(numbers, end));
    set_bits(numbers, end, held);
    return end + (or_equal ? flip_negative(numbers.type, held) <= pivot : flip_negative(numbers.type, held) < pivot);
}

struct span {
    int32_t low, high;
    int splits_left;
};

static void sort_by_bytecode(struct method *method, ref_t array, char type, struct span span)
{
    if (type == 'C')
        BYTECODE(array, span.low, span.high);
    else
        BYTECODE(array, 0, span.low, span.high);
}

static ALWAYS_INLINE void quicksort(struct method *method, ref_t array, char type, int32_t low, int32_t high)
{
    struct thread *self = current_thread;
    HANDLE_SCOPE(self);
    handle_t held = handle_new(self, array);
    /* The shorter side goes first, so each span that waits is longer than all the later ones together. */
    struct span waiting[32] = {{low, high, 2 * (32 - __builtin_clz((uint32_t)(high - low)))}};
    for (int count = 1; count && !self->exception;) {
        struct span span = waiting[--count];
        if (span.high - span.low >= MIN_FOR_POLL) {
            INTRINSIC_FRAME(method);
            safepoint_poll(self);
        }
        struct numbers numbers = {ARRAY_DATA(char, *held), type};
        if (span.high - span.low <= MAX_INSERTED) {
            insert_each(numbers, span.low, span.high);
        } else if (!span.splits_left--) {
            sort_by_bytecode(method, *held, type, span);
        } else {
            int64_t pivot = choose_pivot(numbers, span.low, span.high);
            struct span first = span, second = span;
            first.high = second.low = (int32_t)partition(numbers, span.low, span.high, pivot, false);
            /* The pivot is the least, so those that equal it are in place once they come first. */
            if (first.high == span.low)
                second.low = (int32_t)partition(numbers, span.low, span.high, pivot, true);
            bool first_is_longer = first.high - first.low > second.high - second.low;
            waiting[count++] = first_is_longer ? first : second;
            waiting[count++] = first_is_longer ? second : first;
        }
    }
}

/* Arrays has checked the range. */
static ALWAYS_INLINE void sort(struct method *method, ref_t array, char type, int32_t low, int32_t high)
{
    struct numbers numbers = {ARRAY_DATA(char, array), type};
    if (type == 'F' || type == 'D')
        high = move_nans_last(numbers, low, high);
    if (high - low <= MAX_INSERTED) {
        insert_each(numbers, low, high);
        return;
    }
    int runs = high - low >= MIN_FOR_RUNS ? count_runs(numbers, low, high) : MAX_RUNS;
    if (runs == MAX_RUNS)
        quicksort(method, array, type, low, high);
    else if (runs > 1 || key_at(numbers, low) > key_at(numbers, high - 1))
        sort_by_bytecode(method, array, type, (struct span){low, high, 0});
}

#define SORT(Type, type)                                                                            \
    INTRINSIC(void, arrays_sort##Type, ref_t array, int32_t parallelism, int32_t low, int32_t high) \
    {                                                                                               \
        if (parallelism > 1)                                                                        \
            BYTECODE(array, parallelism, low, high);                                                \
        else                                                                                        \
            sort(method, array, type, low, high);                                                   \
    }
SORT(Int, 'I')
SORT(Long, 'J')
SORT(Float, 'F')
SORT(Double, 'D')

INTRINSIC(void, arrays_sortChar, ref_t array, int32_t low, int32_t high)
{
    if (high - low > MAX_CHARS)
        BYTECODE(array, low, high);
    else
        sort(method, array, 'C', low, high);
}
