#include "runtime/link/java_string.h"

#include "gc/barrier.h"
#include "runtime/base/flags.h"
#include "runtime/link/string_text.h"
#include "runtime/model/well_known.h"

#include <emmintrin.h>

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

/* How many of the first bytes are from 1 to 127, which modified UTF-8 and Latin-1 write alike. */
static size_t plain_prefix(const void *bytes, size_t length)
{
    const int8_t *at = bytes;
    size_t count = 0;
    while (count + sizeof(__m128i) <= length &&
           _mm_movemask_epi8(_mm_cmpgt_epi8(_mm_loadu_si128((const __m128i *)(at + count)), _mm_setzero_si128())) ==
               0xFFFF)
        count += sizeof(__m128i);
    while (count < length && at[count] > 0)
        count++;
    return count;
}

/* iconv rejects the NUL and the surrogates of modified UTF-8, and a JNI caller's stray bytes. */
static uint32_t decode_character(const uint8_t **cursor, const uint8_t *end)
{
    const uint8_t *at = (*cursor)++;
    if (*at < 0x80)
        return *at;
    if ((*at & 0xE0) == 0xC0 && end - at > 1 && (at[1] & 0xC0) == 0x80)
        return (*at & 0x1FU) << 6 | (*(*cursor)++ & 0x3FU);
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
    if (plain_prefix(utf8, length) == length && flags.CompactStrings)
        return (struct string_text){utf8, length, CODER_LATIN1};

    uint16_t *units = *buffer = checked_realloc(NULL, length * sizeof *units);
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

void string_write_utf16(ref_t string, int32_t start, int32_t count, uint16_t *units)
{
    struct string_text text = string_text_of(string);
    if (text.coder == CODER_UTF16 && count)
        memcpy(units, (const uint16_t *)text.bytes + start, count * sizeof *units);
    for (int32_t index = 0; text.coder == CODER_LATIN1 && index < count; index++)
        units[index] = text_char_at(text, start + index);
}

const uint16_t *string_own_utf16(ref_t string)
{
    struct string_text text = string_text_of(string);
    return text.coder == CODER_UTF16 ? text.bytes : NULL;
}

static int32_t plain_characters(struct string_text text, int32_t start, int32_t count)
{
    return text.coder == CODER_LATIN1 ? (int32_t)plain_prefix((const char *)text.bytes + start, count) : 0;
}

size_t string_utf8_length(ref_t string, int32_t start, int32_t count)
{
    struct string_text text = string_text_of(string);
    size_t length = count;
    for (int32_t index = start + plain_characters(text, start, count); index < start + count; index++) {
        unsigned unit = text_char_at(text, index);
        length += (unit - 1 >= 0x7F) + (unit >= 0x800);
    }
    return length;
}

void string_write_utf8(ref_t string, int32_t start, int32_t count, char *text)
{
    struct string_text source = string_text_of(string);
    int32_t plain = plain_characters(source, start, count);
    text = mempcpy(text, (const char *)source.bytes + start, plain);
    for (int32_t index = start + plain; index < start + count; index++) {
        unsigned unit = text_char_at(source, index);
        if (unit - 1 < 0x7F) {
            *text++ = (char)unit;
            continue;
        }
        if (unit >= 0x800)
            *text++ = (char)(0xE0 | unit >> 12);
        *text++ = (char)(unit >= 0x800 ? 0x80 | (unit >> 6 & 0x3F) : 0xC0 | unit >> 6);
        *text++ = (char)(0x80 | (unit & 0x3F));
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
