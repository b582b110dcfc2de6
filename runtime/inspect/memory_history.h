/* runtime/inspect/memory_history.h: the use of memory and the pauses over a run, for the HTML report.
 * Once started, it is touched only while the world is stopped. A long run is thinned out, so its size is bounded. */
#pragma once

#include <jansson.h>

void memory_history_start(void);

/* Adds the present, unless the latest point is recent enough. */
void memory_history_sample(void);

/* An object with the members memory and pauses, up to the present. The caller releases it. */
json_t *memory_history_describe(void);
