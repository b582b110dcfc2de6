/* jit/notes.h: what a body carries so that it can be shown without its classes, as from the cache on disk.
 *
 * Notes are lines of text: a letter for the kind, a place in hexadecimal, a space, and the rest. The compiler starts
 * them, the worker adds its own, and they lie deflated after the image's code. Only dumps read them. */
#pragma once

#include "runtime/base/text.h"

/* A place is one bytecode of one scope. Scope 0 is the body's own method, and each inlined copy is another. */
#define NO_PLACE UINT32_MAX
enum { MOST_PLACE_SCOPES = INT16_MAX };

static inline uint32_t place_at(uint32_t scope, uint32_t bci) { return scope << 16 | bci; }
static inline uint32_t place_scope(uint32_t place) { return place >> 16; }
static inline uint32_t place_bci(uint32_t place) { return place & 0xFFFF; }

enum note_kind {
    NOTE_MAKER = 'm',    /* the worker's digest, which fixes the image's format */
    NOTE_SCOPE = 's',    /* the next scope's method; the place is that of its call */
    NOTE_BINDING = 'n',  /* the next binding's name */
    NOTE_INLINED = 'N',  /* the same, for code other than the body's own */
    NOTE_FACT = 'f',     /* in words */
    NOTE_FILE = 'p',     /* a scope's source file, as a relative path */
    NOTE_LINE = 'l',     /* the number of the source line that starts here */
    NOTE_BYTECODE = 'b', /* lines of the views */
    NOTE_CALL = 'i',
    NOTE_IR = 'r',
    NOTE_C = 'c',
    NOTE_MACHINE = 'o', /* the offset from which machine code belongs to this place */
};

/* Start with text_stream_open(&notes.stream). */
struct notes {
    struct text_stream stream;
    size_t line_start;
};

/* What is printed until note_end() is one line, whatever it holds. */
FILE *note_begin(struct notes *notes, enum note_kind kind, uint32_t place);
void note_end(struct notes *notes);
void note_add(struct notes *notes, enum note_kind kind, uint32_t place, const char *format, ...) PRINTF_LIKE(4);

/* Ends the notes, and gives them as an image holds them: an stb_ds array. */
uint8_t *notes_deflate(struct notes *notes);
/* The text, which the caller frees; NULL if the bytes are anything else. */
char *notes_inflate(const uint8_t *bytes, size_t size_bytes);

struct note {
    enum note_kind kind;
    uint32_t place;
    const char *text;
};

/* Cuts the next note out of the text at *cursor. False at the end. */
bool note_next(char **cursor, struct note *note);
