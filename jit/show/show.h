/* jit/show/show.h: a compiled body for people to read, from its image alone. The VM and `dewar` share this.
 *
 * A description is a JSON object. docs/jit.md gives its members. */
#pragma once

#include "jit/image.h"
#include "jit/job.h"
#include "runtime/base/json_text.h"

#include <stdio.h>

/* The elements of a line of a view. */
enum { LINE_TEXT, LINE_SCOPE, LINE_BCI, LINE_NUMBER };

struct specimen {
    struct image *image;      /* whole, with its relocations and its notes */
    uint32_t address;         /* that its code has been relocated to, or 0 */
    struct exit_tally *exits; /* an stb_ds array */
    const char *source_path;  /* folders, separated by colons; NULL for the usual ones */
};

/* NULL if the method's name does not contain filter, which may be NULL, or if another build made the image.
 * The caller adds "id" and "origin", and "state" if it knows one. */
json_t *show_describe(const struct specimen *specimen, const char *filter);

/* A few lines; or those, every view and the facts. */
void show_print_summary(FILE *out, const json_t *body);
void show_print_body(FILE *out, const json_t *body);

/* Prints the descriptions as one JSON array, a line each, without holding them all. */
void show_print_json(FILE *out, const json_t *body, bool is_first);
void show_end_json(FILE *out, bool is_empty);

/* Says where a method is inlined: a line for each of the first few bodies, and at the end one for the rest. */
struct inlining_list {
    FILE *out;
    const char *indent;
    unsigned count;
};
void show_inlining(struct inlining_list *list, const char *subject, const char *body_name);
void show_end_inlinings(const struct inlining_list *list);

static inline const char *tier_name(unsigned tier) { return tier == TIER_HOT ? "hot" : "warm"; }
