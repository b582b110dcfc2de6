/* jit/cache/tools/survey.h: describing each body in a cache on disk, for `dewar dump` and `dewar explain`. */
#pragma once

#include "jit/show/show.h"

struct survey {
    const char *directory;        /* NULL for the usual cache */
    bool shipped;                 /* the JDK's bodies instead */
    const char *program, *filter; /* NULL for all */
    const char *source_path;
    void (*take)(struct survey *survey, const json_t *body);
    unsigned body_count; /* so far, with the one that is being taken */
};

/* False after saying what is wrong. */
MUST_CHECK bool survey_cache(struct survey *survey);
