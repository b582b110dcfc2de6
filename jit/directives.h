/* jit/directives.h: -XX:CompileCommand, in HotSpot's syntax. exclude, compileonly and dontinline take effect; the rest,
 * which only tune HotSpot's compilers, are accepted. Any thread may ask; nothing polls. */
#pragma once

#include "runtime/model/klass.h"

/* Warns of a command that it cannot read, and ignores that one. */
void directives_init(void);

/* Whether any of them restricts the compiler. */
bool directives_exist(void);

/* An excluded method is not inlined either. */
bool directives_exclude(const struct method *method);
bool directives_forbid_inlining(const struct method *method);
