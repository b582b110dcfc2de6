#include "runtime/link/java_string.h"

#include "gc/barrier.h"
#include "runtime/base/flags.h"
#include "runtime/link/string_text.h"
#include "runtime/model/well_known.h"

struct string_text string_text_of(ref_t string)
{
    ref_t value = field_ref(string, offsets.String_value);
    if (unlikely(!value)) /* no constructor has run */
        return (struct string_text){"", 0, CODER_LATIN1};
    return (struct string_text){ARRAY_DATA(char, value), (size_t)array_length(value),
                                FIELD(uint8_t, string, offsets.String_coder)};
}

ref_t string_from_text(struct thread *self, struct string_text text, enum lifetime lifetime)
{
    HANDLE_SCOPE(self);
    int32_t length = text.size_bytes > INT32_MAX ? INT32_MAX : (int32_t)text.size_bytes;
    handle_t value = handle_new(self, array_allocate(self, primitive_class('B')->array, length, lifetime));
    if (!*value)
        return 0;
    if (length)
        memcpy(ARRAY_DATA(char, *value), text.bytes, text.size_bytes);
    ref_t string = object_allocate(self, classes.String, classes.String->instance_bytes, lifetime);
    if (!string)
        return 0;
    FIELD(uint8_t, string, offsets.String_coder) = (uint8_t)text.coder;
    field_set_ref(string, offsets.String_value, *value);
    return string;
}

/* Narrows the units into latin1, which may be the same memory, if they all fit. */
static struct string_text text_from_utf16(const uint16_t *units, size_t length, uint8_t *latin1)
{
    bool fits = flags.CompactStrings;
    for (size_t index = 0; fits && index < length; index++)
        fits = units[index] <= UINT8_MAX;
    if (!fits)
        return (struct string_text){units, 2 * length, CODER_UTF16};
    for (size_t index = 0; index < length; index++)
        latin1[index] = (uint8_t)units[index];
    return (struct string_text){latin1, length, CODER_LATIN1};
}

/* iconv rejects the NUL and the surrogates of modified UTF-8, and a JNI caller's stray bytes. */
static uint32_t decode_character(const uint8_t **cursor, const uint8_t *end)
{
    const uint8_t *at = (*cursor)++;
    int trailing = *at >= 0xF8 ? 0 : *at >= 0xF0 ? 3 : *at >= 0xE0 ? 2 : *at >= 0xC0;
    if (!trailing || trailing >= end - at)
        return *at;
    uint32_t character = *at & (0x3FU >> trailing);
    for (int index = 1; index <= trailing; index++) {
        if ((at[index] & 0xC0) != 0x80)
            return *at;
        character = character << 6 | (at[index] & 0x3FU);
    }
    if (character > 0x10FFFF)
        return *at;
    *cursor += trailing;
    return character;
}

struct string_text string_text_from_utf8(const char *utf8, size_t length, void **buffer)
{
    const uint8_t *at = (const uint8_t *)utf8, *end = at + length;
    size_t ascii = 0;
    while (ascii < length && at[ascii] < 0x80)
        ascii++;
    if (ascii == length && flags.CompactStrings)
        return (struct string_text){utf8, length, CODER_LATIN1};

    uint16_t *units = *buffer = checked_calloc(length + 1, sizeof *units);
    size_t count = 0;
    while (at < end) {
        uint32_t character = decode_character(&at, end);
        if (character > UINT16_MAX) {
            units[count++] = (uint16_t)(0xD800 + ((character - 0x10000) >> 10));
            character = 0xDC00 + (character & 0x3FF);
        }
        units[count++] = (uint16_t)character;
    }
    return text_from_utf16(units, count, *buffer);
}

ref_t string_from_utf8(struct thread *self, const char *text, size_t length)
{
    AUTO_FREE void *buffer = NULL;
    return string_from_text(self, string_text_from_utf8(text, length, &buffer), LIFETIME_UNKNOWN);
}

ref_t string_from_utf16(struct thread *self, const uint16_t *units, int32_t length)
{
    AUTO_FREE uint8_t *latin1 = checked_realloc(NULL, (size_t)length);
    return string_from_text(self, text_from_utf16(units, (size_t)length, latin1), LIFETIME_UNKNOWN);
}

static uint16_t text_char_at(struct string_text text, int32_t index)
{
    return text.coder == CODER_UTF16 ? ((const uint16_t *)text.bytes)[index] : ((const uint8_t *)text.bytes)[index];
}

int32_t string_length(ref_t string)
{
    struct string_text text = string_text_of(string);
    return (int32_t)(text.size_bytes >> text.coder);
}

uint16_t string_char_at(ref_t string, int32_t index) { return text_char_at(string_text_of(string), index); }

static unsigned encoded_bytes(uint16_t unit) { return unit && unit < 0x80 ? 1 : unit < 0x800 ? 2 : 3; }

size_t string_utf8_length(ref_t string, int32_t start, int32_t count)
{
    struct string_text text = string_text_of(string);
    size_t length = 0;
    for (int32_t index = start; index < start + count; index++)
        length += encoded_bytes(text_char_at(text, index));
    return length;
}

void string_write_utf8(ref_t string, int32_t start, int32_t count, char *text)
{
    static const uint8_t lead_bits[] = {0, 0xC0, 0xE0};
    struct string_text source = string_text_of(string);
    for (int32_t index = start; index < start + count; index++) {
        uint16_t unit = text_char_at(source, index);
        unsigned trailing = encoded_bytes(unit) - 1;
        *text++ = (char)(lead_bits[trailing] | unit >> 6 * trailing);
        while (trailing--)
            *text++ = (char)(0x80 | (unit >> 6 * trailing & 0x3F));
    }
    *text = '\0';
}

char *string_to_utf8(ref_t string)
{
    int32_t length = string_length(string);
    char *text = checked_realloc(NULL, string_utf8_length(string, 0, length) + 1);
    string_write_utf8(string, 0, length, text);
    return text;
}
