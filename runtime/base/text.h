/* runtime/base/text.h: small helpers for C strings. */
#pragma once

#include "runtime/base/base.h"

#include <stdio.h>
#include <string.h>

static inline bool text_equals(const char *one, const char *other) { return strcmp(one, other) == 0; }

/* What follows the prefix, or NULL if text does not start with it. */
static inline const char *text_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

static inline char *text_replace(char *text, char from, char to)
{
    for (char *at = text; (at = strchr(at, from));)
        *at++ = to;
    return text;
}

/* Not tolower(), which follows the user's locale: a Turkish one has another small I. */
static inline char ascii_lower(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

/* A copy of a class's or a package's name with dots for slashes. The caller frees it. */
static inline char *dotted(const char *name) { return text_replace(checked_strdup(name), '/', '.'); }

/* Whether word is one of the words, which spaces separate. */
bool words_include(const char *words, const char *word);

/* The next word at *cursor, cut out in place with its single or double quotes removed. NULL at the end, and then
 * *cursor is NULL if a quote was left open. */
char *text_next_word(char **cursor);

/* A decimal or hexadecimal number, with k, m, g or t after it if wanted. False if malformed or too large. */
MUST_CHECK bool text_to_size(const char *text, uint64_t *size);

/* All of a file, or NULL with errno set. The caller frees it. */
char *text_read_file(const char *path);

/* Text that is built by printing to a stream. Closing gives the text, which the caller frees. */
struct text_stream {
    FILE *file;
    char *text;
    size_t length;
};

FILE *text_stream_open(struct text_stream *stream);
char *text_stream_close(struct text_stream *stream);
