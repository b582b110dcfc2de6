/* runtime/model/value.h: moving a value to and from a field or an element whose type is only known at run time. */
#pragma once

#include "runtime/model/descriptor.h"
#include "runtime/model/object.h"

static inline union value value_load(char type, const void *address)
{
    switch (type) {
    case 'Z': return (union value){.i = *(const uint8_t *)address};
    case 'B': return (union value){.i = (int32_t)(*(const int8_t *)address)};
    case 'C': return (union value){.i = *(const uint16_t *)address};
    case 'S': return (union value){.i = *(const int16_t *)address};
    case 'J':
    case 'D': return (union value){.j = *(const int64_t *)address};
    default: return (union value){.i = *(const int32_t *)address};
    }
}

/* References go through gc/barrier.h instead. */
static inline void primitive_store(char type, void *address, union value value)
{
    switch (type_shift(type)) {
    case 0: *(int8_t *)address = (int8_t)(type == 'Z' ? value.i & 1 : value.i); break;
    case 1: *(int16_t *)address = (int16_t)value.i; break;
    case 2: *(int32_t *)address = value.i; break;
    default: *(int64_t *)address = value.j; break;
    }
}
