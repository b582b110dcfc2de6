#include "runtime/base/address_map.h"

#include <sys/mman.h>

bool map_fixed(uintptr_t start, size_t size_bytes, int protection)
{
    int options = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
    return mmap((void *)start, size_bytes, protection, options, -1, 0) != MAP_FAILED;
}
