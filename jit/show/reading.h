/* jit/show/reading.h: a body's notes, taken apart while it is described. Private to jit/show. */
#pragma once

#include "jit/notes.h"
#include "jit/show/show.h"

struct line_start {
    uint32_t bci;
    int number;
};

struct shown_scope {
    const char *method;
    uint32_t call;  /* a place */
    uint32_t first; /* the first scope of this method: only that has the rest */
    const char *file;
    struct line_start *lines; /* by rising bci */
};

/* Each pointer to non-text is an stb_ds array. */
struct reading {
    const struct specimen *specimen;
    struct note *notes;
    struct shown_scope *scopes;
    const char **bindings;
};

/* Appends [text, scope, bci, line] to a view, leaving off what is not known. */
void view_add(json_t *view, const struct reading *reading, uint32_t place, const char *format, ...) PRINTF_LIKE(4);
/* The same, for what belongs to a whole source line. */
void view_add_line(json_t *view, uint32_t scope, int line, const char *text);

/* The innermost activation at a point or a state of the maps. The place is its nearest caller's, if it has none. */
struct point {
    const char *method;
    uint32_t bci, place;
};
struct point reading_point(const struct reading *reading, uint32_t offset);

/* {method, bci, line}, with what is known. */
json_t *describe_place(const struct reading *reading, uint32_t place);

const char *exit_reason_text(unsigned reason, bool in_words);

/* Appends to vectorized a description of each loop that works on vectors. */
json_t *assembly_view(const struct reading *reading, json_t *vectorized);
json_t *source_view(const struct reading *reading);
