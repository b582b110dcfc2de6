/* runtime/boot/assertions.h: -ea, -da and their relatives. */
#pragma once

#include "runtime/base/base.h"

struct assertion_directive {
    char *name; /* with dots; empty for the unnamed package */
    bool is_package, enabled;
};

/* An stb_ds array, in the order of the command line. */
extern struct assertion_directive *assertion_directives;

/* False if this is not one of those options. */
bool assertions_parse_option(const char *option);

/* A system class is one of the boot loader's. class_name has slashes. */
bool assertions_default(bool system_class);
bool assertions_are_enabled(const char *class_name, bool system_class);
