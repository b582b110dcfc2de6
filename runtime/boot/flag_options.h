/* runtime/boot/flag_options.h: -XX options, and what they share with the others. */
#pragma once

#include "runtime/base/base.h"

/* Takes what follows "-XX:". */
MUST_CHECK bool flag_option_parse(const char *text, bool ignore_unknown);

/* Prints one line on standard error, and returns false for its caller to pass on. */
bool option_error(const char *format, ...) PRINTF_LIKE(1);

/* The same, for an option that asks for a feature that Dewar lacks. */
bool option_unsupported(const char *feature, const char *option);
