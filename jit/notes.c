#include "jit/notes.h"

#include "runtime/base/containers.h"

#include <ctype.h>
#include <zlib.h>

enum { MOST_DEFLATION = 1032 };

FILE *note_begin(struct notes *notes, enum note_kind kind, uint32_t place)
{
    FILE *out = notes->stream.file;
    notes->line_start = (size_t)ftell(out);
    fprintf(out, "%c%x ", kind, place);
    return out;
}

void note_end(struct notes *notes)
{
    fflush(notes->stream.file);
    for (char *at = notes->stream.text + notes->line_start; at < notes->stream.text + notes->stream.length; at++)
        *at = isascii(*at) && iscntrl(*at) ? '?' : *at;
    fputc('\n', notes->stream.file);
}

void note_add(struct notes *notes, enum note_kind kind, uint32_t place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(note_begin(notes, kind, place), format, arguments);
    va_end(arguments);
    note_end(notes);
}

/* The text's length comes first. */
uint8_t *notes_deflate(struct notes *notes)
{
    AUTO_FREE char *text = text_stream_close(&notes->stream);
    uint32_t length = (uint32_t)notes->stream.length;
    uLongf size_bytes = compressBound(length);
    uint8_t *bytes = NULL;
    memcpy(arraddnptr(bytes, sizeof length + size_bytes), &length, sizeof length);
    if (compress2(bytes + sizeof length, &size_bytes, (const uint8_t *)text, length, Z_DEFAULT_COMPRESSION) != Z_OK)
        cannot_continue("out of native memory");
    arrsetlen(bytes, sizeof length + size_bytes);
    return bytes;
}

char *notes_inflate(const uint8_t *bytes, size_t size_bytes)
{
    uint32_t length;
    if (size_bytes < sizeof length)
        return NULL;
    memcpy(&length, bytes, sizeof length);
    if (length / MOST_DEFLATION > size_bytes)
        return NULL;
    char *text = checked_calloc((size_t)length + 1, 1);
    if (uncompress((uint8_t *)text, &(uLongf){length}, bytes + sizeof length, size_bytes - sizeof length) == Z_OK)
        return text;
    free(text);
    return NULL;
}

bool note_next(char **cursor, struct note *note)
{
    char *line = strsep(cursor, "\n"), *end;
    if (!line || !*line)
        return false;
    note->kind = (enum note_kind)line[0];
    note->place = (uint32_t)strtoul(line + 1, &end, 16);
    note->text = end + (*end == ' ');
    return true;
}
