/* runtime/model/shared_rows.h: many long rows of bytes that are mostly alike, such as a method's states at each of
 * its blocks. Equal pieces are kept once, so memory follows the differences. One thread at a time. */
#pragma once

#include "runtime/base/containers.h"

/* Zero it, then set the arena, which holds the rows. */
struct shared_rows {
    struct obstack *arena;
    struct row_piece *pieces; /* an stb_ds set */
    uint32_t *latest;         /* an stb_ds array: the piece last written at each position of a row */
};

struct row;

struct row *row_new(struct shared_rows *rows, const void *bytes, size_t size_bytes) __attribute__((returns_nonnull));
/* These copy the whole row. The second says whether it changed. */
void row_read(const struct shared_rows *rows, const struct row *row, void *bytes);
bool row_write(struct shared_rows *rows, struct row *row, const void *bytes);

void shared_rows_free(struct shared_rows *rows);
