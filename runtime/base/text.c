#include "runtime/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

bool words_include(const char *words, const char *word)
{
    size_t length = strlen(word);
    if (!length || strchr(word, ' '))
        return false;
    for (const char *at = strstr(words, word); at; at = strstr(at + 1, word))
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

char *text_next_word(char **cursor)
{
    char *read = *cursor;
    while (isspace((unsigned char)*read))
        read++;
    if (!*read)
        return NULL;
    char *word = read, *write = read, quote = 0;
    for (; *read && (quote || !isspace((unsigned char)*read)); read++) {
        if (*read == quote)
            quote = 0;
        else if (!quote && (*read == '"' || *read == '\''))
            quote = *read;
        else
            *write++ = *read;
    }
    *cursor = quote ? NULL : read + (*read != 0);
    *write = 0;
    return quote ? NULL : word;
}

bool text_to_size(const char *text, uint64_t *size)
{
    if (!isdigit((unsigned char)*text))
        return false;
    char *end;
    errno = 0;
    uint64_t number = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    static const char units[] = "kmgt";
    const char *unit = *end ? strchr(units, tolower((unsigned char)*end)) : NULL;
    if (errno || end[unit != NULL])
        return false;
    return !__builtin_mul_overflow(number, unit ? KB << 10 * (unit - units) : 1, size);
}

char *text_read_file(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char *text = NULL;
    size_t capacity = 0;
    if (getdelim(&text, &capacity, 0, file) < 0) {
        free(text);
        text = ferror(file) ? NULL : checked_calloc(1, 1);
    }
    fclose(file);
    return text;
}

FILE *text_stream_open(struct text_stream *stream)
{
    stream->file = open_memstream(&stream->text, &stream->length);
    if (!stream->file)
        cannot_continue("out of native memory");
    return stream->file;
}

char *text_stream_close(struct text_stream *stream)
{
    if (fclose(stream->file) != 0)
        cannot_continue("out of native memory");
    return stream->text;
}
