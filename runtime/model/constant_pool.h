/* runtime/model/constant_pool.h: a class's run-time constant pool. Resolving is in runtime/link/resolve.h. */
#pragma once

#include "runtime/model/symbol.h"

enum constant_tag {
    CONSTANT_UNUSED = 0, /* index 0, and the second half of a long or a double */
    CONSTANT_UTF8 = 1,
    CONSTANT_INTEGER = 3,
    CONSTANT_FLOAT = 4,
    CONSTANT_LONG = 5,
    CONSTANT_DOUBLE = 6,
    CONSTANT_CLASS = 7,
    CONSTANT_STRING = 8,
    CONSTANT_FIELDREF = 9,
    CONSTANT_METHODREF = 10,
    CONSTANT_INTERFACE_METHODREF = 11,
    CONSTANT_NAME_AND_TYPE = 12,
    CONSTANT_METHOD_HANDLE = 15,
    CONSTANT_METHOD_TYPE = 16,
    CONSTANT_DYNAMIC = 17,
    CONSTANT_INVOKE_DYNAMIC = 18,
};

/* A MethodHandle entry's kind. */
enum reference_kind {
    REF_GET_FIELD = 1,
    REF_GET_STATIC,
    REF_PUT_FIELD,
    REF_PUT_STATIC,
    REF_INVOKE_VIRTUAL,
    REF_INVOKE_STATIC,
    REF_INVOKE_SPECIAL,
    REF_NEW_INVOKE_SPECIAL,
    REF_INVOKE_INTERFACE,
};

struct constant_pool {
    struct klass *holder;
    uint32_t count;
    uint16_t major_version; /* of the class file that it came from */
    uint8_t *tags;
    /* As in the class file. Utf8: the symbol's address. One index: itself. Two (a handle's kind counts as one):
     * first << 16 | second. A long or a double: the high half, then the low half in the next entry. */
    uint32_t *entries;
    uint32_t *resolved;                /* 0 until resolved; belongs to runtime/link */
    const uint8_t **bootstrap_methods; /* each points at its bootstrap_method_ref in the class file's bytes */
    uint32_t bootstrap_method_count;
};

static inline unsigned pool_first(const struct constant_pool *pool, unsigned index)
{
    return pool->entries[index] >> 16;
}
static inline unsigned pool_second(const struct constant_pool *pool, unsigned index)
{
    return pool->entries[index] & 0xFFFF;
}
static inline const struct symbol *pool_utf8(const struct constant_pool *pool, unsigned index)
{
    return low_address(pool->entries[index]);
}
static inline uint64_t pool_wide(const struct constant_pool *pool, unsigned index)
{
    return (uint64_t)pool->entries[index] << 32 | pool->entries[index + 1];
}

/* The text of a Class, a String or a MethodType. */
static inline const struct symbol *pool_text(const struct constant_pool *pool, unsigned index)
{
    return pool_utf8(pool, pool->entries[index]);
}

/* For a field, method, Dynamic or InvokeDynamic entry. */
static inline const struct symbol *pool_member_name(const struct constant_pool *pool, unsigned index)
{
    return pool_utf8(pool, pool_first(pool, pool_second(pool, index)));
}
static inline const struct symbol *pool_member_descriptor(const struct constant_pool *pool, unsigned index)
{
    return pool_utf8(pool, pool_second(pool, pool_second(pool, index)));
}
