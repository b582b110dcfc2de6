#define STB_DS_IMPLEMENTATION
#include "runtime/base/containers.h"

void bytes_append(uint8_t **bytes, const void *data, size_t size_bytes)
{
    if (size_bytes)
        memcpy(arraddnptr(*bytes, size_bytes), data, size_bytes);
}

uint32_t bytes_pad(uint8_t **bytes, size_t alignment)
{
    while (arrlenu(*bytes) % alignment)
        arrput(*bytes, 0);
    return (uint32_t)arrlenu(*bytes);
}
