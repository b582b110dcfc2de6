/* runtime/link/java_string.h: java.lang.String to and from C, and the table of interned strings.
 * Those that take self may collect, and give 0 with an exception pending. */
#pragma once

#include "runtime/model/handle.h"
#include "runtime/model/symbol.h"

/* Accepts modified and standard UTF-8; a stray byte stands for itself. The input must not lie in the heap. */
ref_t string_from_utf8(struct thread *self, const char *text, size_t length);
ref_t string_from_utf16(struct thread *self, const uint16_t *units, int32_t length);
static inline ref_t string_new(struct thread *self, const char *text)
{
    return string_from_utf8(self, text, strlen(text));
}

int32_t string_length(ref_t string);
void string_write_utf16(ref_t string, int32_t start, int32_t count, uint16_t *units);
/* The characters where they lie in the heap, or NULL if the string keeps them as Latin-1. */
const uint16_t *string_own_utf16(ref_t string);

/* Modified UTF-8. string_write_utf8 adds a NUL, and the caller frees what string_to_utf8 returns. */
size_t string_utf8_length(ref_t string, int32_t start, int32_t count);
void string_write_utf8(ref_t string, int32_t start, int32_t count, char *text);
char *string_to_utf8(ref_t string);

void string_table_init(void);
/* Strings in the table, some of which may be unreachable, and its slots. */
size_t string_table_count(void);
size_t string_table_capacity(void);
ref_t string_intern(struct thread *self, ref_t string);
ref_t string_intern_utf8(struct thread *self, const char *text, size_t length);
static inline ref_t string_intern_symbol(struct thread *self, const struct symbol *symbol)
{
    return string_intern_utf8(self, symbol->text, symbol->length);
}
