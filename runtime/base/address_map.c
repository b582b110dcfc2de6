#include "runtime/base/address_map.h"

#include <errno.h>
#include <sys/mman.h>

bool map_fixed(uintptr_t start, size_t size_bytes, int protection)
{
    int options = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
    void *memory = mmap((void *)start, size_bytes, protection, options, -1, 0);
    /* Before Linux 4.17 the address is only a hint. */
    if (memory != MAP_FAILED && memory != (void *)start) {
        munmap(memory, size_bytes);
        errno = EEXIST;
    }
    return memory == (void *)start;
}
