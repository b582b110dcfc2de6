/* runtime/link/string_text.h: characters as String.value holds them, for the code that reads and makes strings.
 * Text is Latin-1 whenever it can be (under -XX:-CompactStrings, never), so equal strings have equal bytes and
 * coders. */
#pragma once

#include "runtime/link/allocate.h"

enum string_coder { CODER_LATIN1, CODER_UTF16 };

struct string_text {
    const void *bytes;
    size_t size_bytes;
    enum string_coder coder;
};

/* Stale after any call that may collect. */
struct string_text string_text_of(ref_t string);

/* The result points at the input or at *buffer, which the caller frees. */
struct string_text string_text_from_utf8(const char *utf8, size_t length, void **buffer);

/* 0 if there is none. Never collects. */
ref_t string_find_interned(struct string_text text);

/* The text is not in the heap. May collect; 0 means that an exception is pending. */
ref_t string_from_text(struct thread *self, struct string_text text, enum lifetime lifetime);
