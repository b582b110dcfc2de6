/* interp/class_table.h: the classes that one operation has met. It is both inline cache and type profile.
 *
 * The operation's x is 0, then its one class, then a table with CLASS_TABLE_TAG set; it never goes back. Readers take
 * no lock. Nothing here collects. */
#pragma once

#include "interp/operation.h"

enum { CLASS_TABLE_TAG = 1 };

struct class_row {
    low_t klass; /* 0 if free; written last */
    low_t callee;
    uint32_t count;
    uint32_t unused; /* makes a row's size a power of two */
};

/* Open addressing; at least half the rows are free. */
struct class_table {
    uint32_t mask, used;
    struct class_row rows[];
};

static inline struct class_table *class_table_from(low_t tagged)
{
    return (struct class_table *)((char *)low_address(tagged) - CLASS_TABLE_TAG);
}

/* The class's row. If it has none: NULL or, with or_free, the row where it belongs. */
static ALWAYS_INLINE struct class_row *class_table_find(struct class_table *table, low_t klass, bool or_free)
{
    /* The product's high bytes are the well mixed ones, and a table of many classes needs more than two of them. */
    for (uint32_t probe = __builtin_bswap32(klass * 0x9E3779B1U);; probe++) {
        struct class_row *row = &table->rows[probe & table->mask];
        low_t found = load_acquire(&row->klass);
        if (likely(found == klass))
            return row;
        /* Keeps the usual case to one comparison. */
        __asm__ volatile("");
        if (!found)
            return or_free ? row : NULL;
    }
}

/* NULL if the operation has not met the class. Counts the visit. */
static ALWAYS_INLINE struct class_row *class_table_visit(low_t tagged, low_t klass)
{
    struct class_row *row = class_table_find(class_table_from(tagged), klass, false);
    if (row && unlikely(row->count < COUNT_FULL))
        row->count++;
    return row;
}

/* Adds a class to a call, with its callee, or to a WATCH_TYPE, with 0. Returns how many the operation has met. */
uint32_t class_table_add(const struct code *code, struct op *op, struct klass *klass, low_t callee);

/* The rows of an operation in any state; some may be free. one is space for a lone class. */
struct class_rows {
    struct class_row *rows;
    uint32_t count;
};
struct class_rows class_table_rows(const struct op *op, bool is_call, struct class_row *one);

/* Makes the call, which is passing these arguments, reach the method in whatever way is now best. */
void class_table_retarget(struct op *op, const struct method *method, const union value *arguments);

/* While the world is stopped, just before the classes whose mirror is 0 are freed. */
void class_tables_purge(void);
