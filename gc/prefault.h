/* gc/prefault.h: backing memory ahead of its use, on a processor that would be idle. Private to gc.
 * The kernel takes longer to supply a page than a collection takes to fill it. */
#pragma once

#include "gc/spaces.h"

/* While the world is stopped. Does nothing where there is too little to do, or no processor to spare. */
void prefault_ahead(struct space *space, size_t size_bytes);

/* The whole of the space's capacity, before returning. Only while the VM starts. */
void prefault_all(struct space *space);
