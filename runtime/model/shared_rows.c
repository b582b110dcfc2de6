#include "runtime/model/shared_rows.h"

#include <string.h>

/* The rows of an ordinary method are shorter than a piece, and so are plain copies. */
enum { PIECE_BYTES = 512 };

struct row_piece {
    struct {
        char bytes[PIECE_BYTES];
    } key;
};

/* The indexes of its whole pieces, then the bytes that are left over. */
struct row {
    uint32_t piece_count, rest_bytes;
    uint32_t pieces[];
};

static bool piece_equals(const struct shared_rows *rows, uint32_t index, const char *bytes)
{
    return !memcmp(&rows->pieces[index], bytes, PIECE_BYTES);
}

static uint32_t intern_piece(struct shared_rows *rows, size_t position, const char *bytes)
{
    if (position < arrlenu(rows->latest) && piece_equals(rows, rows->latest[position], bytes))
        return rows->latest[position];
    struct row_piece piece;
    memcpy(&piece, bytes, PIECE_BYTES);
    hmputs(rows->pieces, piece);
    if (position == arrlenu(rows->latest))
        arrput(rows->latest, 0);
    return rows->latest[position] = (uint32_t)hmgeti(rows->pieces, piece.key);
}

struct row *row_new(struct shared_rows *rows, const void *bytes, size_t size_bytes)
{
    struct row shape = {(uint32_t)(size_bytes / PIECE_BYTES), size_bytes % PIECE_BYTES};
    struct row *row =
        obstack_alloc(rows->arena, (int)(sizeof shape + shape.piece_count * sizeof(uint32_t) + shape.rest_bytes));
    *row = shape;
    const char *from = bytes;
    for (size_t i = 0; i < row->piece_count; i++, from += PIECE_BYTES)
        row->pieces[i] = intern_piece(rows, i, from);
    memcpy(row->pieces + row->piece_count, from, row->rest_bytes);
    return row;
}

void row_read(const struct shared_rows *rows, const struct row *row, void *bytes)
{
    char *to = bytes;
    for (size_t i = 0; i < row->piece_count; i++, to += PIECE_BYTES)
        memcpy(to, &rows->pieces[row->pieces[i]], PIECE_BYTES);
    memcpy(to, row->pieces + row->piece_count, row->rest_bytes);
}

bool row_write(struct shared_rows *rows, struct row *row, const void *bytes)
{
    const char *from = bytes;
    bool changed = false;
    for (size_t i = 0; i < row->piece_count; i++, from += PIECE_BYTES) {
        if (piece_equals(rows, row->pieces[i], from))
            continue;
        row->pieces[i] = intern_piece(rows, i, from);
        changed = true;
    }
    changed |= memcmp(row->pieces + row->piece_count, from, row->rest_bytes) != 0;
    memcpy(row->pieces + row->piece_count, from, row->rest_bytes);
    return changed;
}

void shared_rows_free(struct shared_rows *rows)
{
    hmfree(rows->pieces);
    arrfree(rows->latest);
}
