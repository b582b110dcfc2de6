/* runtime/model/probing.h: the rule for removal that tables with linear probing share. */
#pragma once

#include "runtime/base/base.h"

/* Whether the entry at index, whose probe starts at home, would be lost if the earlier slot hole stayed empty. */
static inline bool probe_crosses_hole(uint32_t home, uint32_t hole, uint32_t index, uint32_t mask)
{
    return ((index - home) & mask) >= ((index - hole) & mask);
}
