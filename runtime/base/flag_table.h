/* runtime/base/flag_table.h: the flags by name, for the command line, the management beans and jinfo. */
#pragma once

#include "runtime/base/flags.h"

#include <stdio.h>

enum flag_type { FLAG_bool, FLAG_int, FLAG_size, FLAG_double, FLAG_string };

enum flag_origin { ORIGIN_DEFAULT, ORIGIN_COMMAND_LINE, ORIGIN_ERGONOMIC, ORIGIN_MANAGEMENT, ORIGIN_ATTACH };

struct flag {
    const char *name, *meaning;
    void *value;  /* a flag_bool, flag_int and so on */
    uint8_t type; /* enum flag_type */
    /* An option of HotSpot's that libraries ask about. It says what is true of Dewar, and setting it does nothing. */
    bool fixed;
};

extern const struct flag flag_table[];
extern const size_t flag_count;

/* NULL if there is none. */
const struct flag *flag_find(const char *name);

/* Whether it may be set while the VM runs. */
bool flag_is_manageable(const struct flag *flag);

enum flag_origin flag_origin(const struct flag *flag);

/* Sets it from "true", "16m" and the like. Returns NULL, or what is wrong with the value, which the caller frees. */
MUST_CHECK char *flag_set(const struct flag *flag, const char *text, enum flag_origin origin);

/* "true", "16777216", "25.000000". The caller frees it. */
char *flag_value_text(const struct flag *flag);

/* "-XX:+Name" or "-XX:Name=value". */
void flag_print_option(FILE *out, const struct flag *flag);

/* On one line, the options of the flags that are not at their defaults. */
void flags_print_changed(FILE *out);

/* The table of PrintFlagsFinal. */
void flags_print_all(FILE *out);
