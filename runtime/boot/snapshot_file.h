/* runtime/boot/snapshot_file.h: the layout of a snapshot's file, and which launches it fits.
 *
 *     | header | facts | SAVED globals | the heap's table | heap | metaspace |
 *
 * The last two start on a page, so that they can be mapped. The file is part of the build, like libjvm, and is trusted
 * as far: its header must name this build and this JDK, and its size must be right. */
#pragma once

#include "runtime/boot/snapshot.h"

struct snapshot_header {
    uint64_t build_id;
    uint64_t fact_count, globals_bytes, table_bytes, heap_bytes, metaspace_bytes;
};

/* Facts are sorted hashes of what the saved run could have depended on. */
enum snapshot_fact {
    FACT_LITERAL, /* a string literal that it used, and so perhaps the name of a property that it read */
    FACT_MODULE,  /* a module of its boot layer */
    FACT_SCOPE,   /* a boot class that it initialised, or a package round one, with dots */
};

struct snapshot_facts {
    uint32_t *hashes;
    size_t count;
};

uint32_t snapshot_fact_hash(enum snapshot_fact kind, const char *text, size_t length);
int snapshot_fact_compare(const void *one, const void *other);

/* What the options rule out, whatever the file holds. */
bool snapshot_is_wanted(enum snapshot_stage stage);
bool snapshot_fits(enum snapshot_stage stage, const struct snapshot_header *header, struct snapshot_facts facts);

/* While the world is stopped and every object is old. False, with errno set, on failure. */
MUST_CHECK bool snapshot_write(enum snapshot_stage stage, struct snapshot_facts facts);
