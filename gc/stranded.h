/* gc/stranded.h: live objects that a young collection has no room to copy. Private to gc; the world is stopped.
 *
 * A stranded object has the lowest bit of its class's address set, so object_class() will not do for it. */
#pragma once

#include "runtime/model/object.h"

enum { STRANDED_BIT = 1 };

/* Of a header that is not forwarded. */
static inline bool header_is_stranded(union object_header header) { return header.klass & STRANDED_BIT; }

/* Claims the object, whose header was seen to be this. False if another worker claimed it first. */
bool strand(ref_t object, union object_header header);

/* Gives each its header back, and says whether there was any. */
bool stranded_restore_all(void);
