/* runtime/model/tlab.h: a thread's slice of Eden. Its memory is not zeroed.
 * Only the owner touches it, save the collector at a safepoint. A zeroed tlab is empty. */
#pragma once

#include "runtime/base/base.h"

struct tlab {
    char *top, *end;
};
