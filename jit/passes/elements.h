/* jit/passes/elements.h: which array elements a loop's stores can touch.
 *
 * All arrays of one type share an alias class, but two arrays are either the same object or apart. So one comparison in
 * front of the loop shows that the stores into one leave the other's elements alone. */
#pragma once

#include "jit/passes/counted.h"

/* An index as counter + invariant + constant, in ints that wrap. */
struct element {
    struct node *counter;   /* a phi of the header with a constant step, or NULL */
    struct node *invariant; /* or NULL */
    int32_t constant;
};

/* False unless this is a plain access to an array that the loop does not change, at an index of that form. */
bool element_of(const struct loop *loop, const struct node *access, struct element *element);

/* How an access stands to a load. A set of these is their sum. */
enum overlap {
    OVERLAP_NONE = 0,
    OVERLAP_SAME = 1, /* it is to the element that the load reads in this iteration */
    OVERLAP_NEXT = 2, /* to the one that it reads in the next */
    OVERLAP_UNKNOWN = 4,
};

/* These two take for granted what loop_guard_apart() checks. The second sums over all that the loop writes. */
enum overlap element_overlap(const struct loop *loop, const struct node *access, const struct node *load);
unsigned loop_overlaps(const struct loop_plan *plan, const struct node *load);

void loop_guard_apart(const struct loop_plan *plan, const struct node *load);
