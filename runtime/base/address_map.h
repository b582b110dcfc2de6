/* runtime/base/address_map.h: the VM's fixed addresses.
 *
 * All but the heap lies below 2 GB, so a class, a method or an entry point is a 32-bit immediate in compiled code.
 * The heap ends at 32 GB, so a reference is its address divided by 8. Fixed addresses also let metaspace and the
 * booted heap be mapped again as they were saved. */
#pragma once

#include "runtime/base/base.h"

#define CARD_TABLE_START 0x08000000UL /* one byte for every 512 bytes of address below HEAP_END */
#define NATIVE_FUNCTIONS_START 0x0C000000UL
#define STUBS_START 0x0FF00000UL
#define CODE_CACHE_START 0x10000000UL
#define METASPACE_START 0x20000000UL
#define METASPACE_END 0x7FFF0000UL

/* AddressSanitizer owns the addresses above 2 GB, so its builds move the heap. */
#ifndef HEAP_BIAS
#define HEAP_BIAS 0UL
#endif
#define HEAP_START (HEAP_BIAS + 0x80000000UL)
#define HEAP_END (HEAP_BIAS + 0x800000000UL)

/* An address below 2 GB, in four bytes. */
typedef uint32_t low_t;
static inline low_t low_from(const void *address) { return (low_t)(uintptr_t)address; }
static inline void *low_address(low_t low) { return (void *)(uintptr_t)low; }

/* Maps zeroed, lazily backed memory at exactly this address. False, with errno set, if it is taken or refused. */
MUST_CHECK bool map_fixed(uintptr_t start, size_t size_bytes, int protection);
