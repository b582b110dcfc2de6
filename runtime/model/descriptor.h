/* runtime/model/descriptor.h: reading well-formed field and method descriptors.
 * A "type" is a descriptor's first letter, one of ZBCSIJFDV, with 'L' standing for arrays too. */
#pragma once

#include "runtime/base/base.h"

#include <string.h>

enum { MAX_DIMENSIONS = 255 };

static inline char descriptor_type(const char *descriptor) { return *descriptor == '[' ? 'L' : *descriptor; }

/* Just past one field descriptor. Parameters are walked as: for (p = text + 1; *p != ')'; p = descriptor_skip(p)) */
static inline const char *descriptor_skip(const char *descriptor)
{
    while (*descriptor == '[')
        descriptor++;
    return (*descriptor == 'L' ? strchr(descriptor, ';') : descriptor) + 1;
}

static inline const char *descriptor_result(const char *method_descriptor)
{
    const char *at = method_descriptor + 1;
    while (*at != ')')
        at = descriptor_skip(at);
    return at + 1;
}

static inline unsigned type_slots(char type) { return type == 'V' ? 0 : type == 'J' || type == 'D' ? 2 : 1; }

/* log2 of the size of a field or an array element. */
static inline unsigned type_shift(char type)
{
    switch (type) {
    case 'Z':
    case 'B': return 0;
    case 'C':
    case 'S': return 1;
    case 'J':
    case 'D': return 3;
    default: return 2;
    }
}
