/* Shortcuts that make Latin-1 strings out of others: case, replace and split.
 *
 * They write whole vectors into the free part of the thread's TLAB, and take only what the result needs once that is
 * known. If the TLAB has too little left they decline, and the bytecode refills it. Reflection can change a string
 * meanwhile, so no bound rests on reading a character twice. */
#include "gc/heap.h"
#include "runtime/jdk/intrinsics/text.h"
#include "runtime/link/string_text.h"

enum { CASE_BIT = 'a' - 'A' };

/* Where the characters of the next string go. */
static ALWAYS_INLINE uint8_t *draft_bytes(const struct tlab *tlab) { return (uint8_t *)tlab->top + ARRAY_DATA_OFFSET; }

/* With the String itself, and what the last vector overruns. */
static ALWAYS_INLINE bool draft_has_room(const struct tlab *tlab, size_t length)
{
    return ARRAY_DATA_OFFSET + length + VECTOR_BYTES + classes.String->instance_bytes <= tlab_free_bytes(tlab);
}

static ALWAYS_INLINE bool draft_append(const struct tlab *tlab, size_t *length, const uint8_t *bytes, size_t count)
{
    if (unlikely(!draft_has_room(tlab, *length + count)))
        return false;
    uint8_t *to = draft_bytes(tlab) + *length;
    size_t at = 0;
    do
        _mm_storeu_si128((void *)(to + at), load_vector(bytes + at));
    while ((at += VECTOR_BYTES) < count);
    *length += count;
    return true;
}

static ALWAYS_INLINE ref_t draft_finish(struct tlab *tlab, size_t length)
{
    static_assert(LATIN1 == 0, "every field but the value is zero");
    size_t size_bytes = classes.String->instance_bytes;
    ref_t value = tlab_try_new_array(tlab, primitive_class('B')->array, 0, (int32_t)length);
    union object_header *header = tlab_try_alloc(tlab, size_bytes);
    for (size_t word = 1; word < size_bytes / sizeof *header; word++)
        store_relaxed(&header[word].word, 0);
    header->word = low_from(classes.String);
    FIELD(ref_t, ref_from(header), offsets.String_value) = value;
    return ref_from(header);
}

/* Only Turkish and Azeri have rules of their own for a letter of ASCII. */
static bool has_plain_cases(ref_t locale)
{
    ref_t base = locale ? MEMBER(locale, "baseLocale") : 0;
    struct text language = latin1_text_of(base ? MEMBER(base, "language") : 0);
    return language.bytes &&
           (language.length != 2 || (memcmp(language.bytes, "tr", 2) != 0 && memcmp(language.bytes, "az", 2) != 0));
}

/* For ASCII. */
static ALWAYS_INLINE ref_t change_case(ref_t string, ref_t locale, uint8_t first, uint8_t last)
{
    struct tlab *tlab = &current_thread->tlab;
    struct text text = latin1_text_of(string);
    size_t length = text.length;
    if (!text.bytes || !has_plain_cases(locale) || !draft_has_room(tlab, length))
        return 0;
    uint8_t *to = draft_bytes(tlab);
    unsigned changed = 0;
    for (size_t at = 0; at < length; at += VECTOR_BYTES) {
        __m128i bytes = load_vector(text.bytes + at), letters = bytes_between(bytes, first, last);
        if (_mm_movemask_epi8(bytes) & first_bytes(length - at))
            return 0;
        changed |= _mm_movemask_epi8(letters) & first_bytes(length - at);
        _mm_storeu_si128((void *)(to + at), bytes ^ (letters & _mm_set1_epi8(CASE_BIT)));
    }
    return changed ? draft_finish(tlab, length) : string;
}

INTRINSIC(ref_t, string_toLowerCase, ref_t string, ref_t locale) { return change_case(string, locale, 'A', 'Z'); }
INTRINSIC(ref_t, string_toUpperCase, ref_t string, ref_t locale) { return change_case(string, locale, 'a', 'z'); }

static ref_t replace_char(ref_t string, struct text text, uint8_t old, uint8_t replacement)
{
    struct tlab *tlab = &current_thread->tlab;
    if (old == replacement || find_char(text, old, 0) == text.length)
        return string;
    size_t length = text.length;
    if (!draft_has_room(tlab, length))
        return 0;
    uint8_t *to = draft_bytes(tlab);
    for (size_t at = 0; at < length; at += VECTOR_BYTES) {
        __m128i bytes = load_vector(text.bytes + at), found = _mm_cmpeq_epi8(bytes, _mm_set1_epi8((char)old));
        _mm_storeu_si128((void *)(to + at), _mm_blendv_epi8(bytes, _mm_set1_epi8((char)replacement), found));
    }
    return draft_finish(tlab, length);
}

INTRINSIC(ref_t, string_replaceChar, ref_t string, int32_t old, int32_t replacement)
{
    struct text text = latin1_text_of(string);
    if (!text.bytes || (uint32_t)(old | replacement) > UINT8_MAX)
        return 0;
    return replace_char(string, text, (uint8_t)old, (uint8_t)replacement);
}

INTRINSIC(ref_t, string_replace, ref_t string, ref_t old_sequence, ref_t new_sequence)
{
    struct tlab *tlab = &current_thread->tlab;
    struct text text = latin1_text_of(string), old = latin1_text_of(old_sequence),
                replacement = latin1_text_of(new_sequence);
    if (!text.bytes || !old.length || !replacement.bytes)
        return 0;
    if (old.length == 1 && replacement.length == 1)
        return replace_char(string, text, *old.bytes, *replacement.bytes);
    size_t length = 0;
    int32_t from = 0;
    for (int32_t at; (at = find_text(text, old, from)) >= 0; from = at + old.length)
        if (!draft_has_room(tlab, length + (text.length - from)) ||
            !draft_append(tlab, &length, text.bytes + from, at - from) ||
            !draft_append(tlab, &length, replacement.bytes, replacement.length))
            return 0;
    if (!from)
        return string;
    /* An empty result is the literal. */
    return draft_append(tlab, &length, text.bytes + from, text.length - from) && length ? draft_finish(tlab, length)
                                                                                        : 0;
}

/* The one character that a regular expression stands for, or -1. */
static int32_t literal_of(struct text regex)
{
    static const bool special[UINT8_MAX + 1] = {['.'] = 1, ['$'] = 1, ['|'] = 1, ['('] = 1, [')'] = 1, ['['] = 1,
                                                ['{'] = 1, ['^'] = 1, ['?'] = 1, ['*'] = 1, ['+'] = 1, ['\\'] = 1};
    if (regex.length == 1 && !special[regex.bytes[0]])
        return regex.bytes[0];
    return regex.length == 2 && regex.bytes[0] == '\\' && special[regex.bytes[1]] ? regex.bytes[1] : -1;
}

static int32_t count_char(struct text text, int32_t wanted)
{
    int32_t count = 0;
    for (size_t at = 0; at < (size_t)text.length; at += VECTOR_BYTES)
        count += __builtin_popcount(bytes_equal_to(text, (int32_t)at, wanted) & first_bytes(text.length - at));
    return count;
}

/* An empty piece is the literal, as it is from substring(). */
static bool cut_pieces(struct tlab *tlab, struct text text, int32_t separator, ref_t *pieces, int32_t count)
{
    ref_t empty = 0;
    for (int32_t index = 0, from = 0; index < count; index++) {
        int32_t end = index < count - 1 ? find_char(text, separator, from) : text.length;
        size_t length = 0;
        if (end > from)
            pieces[index] = draft_append(tlab, &length, text.bytes + from, end - from) ? draft_finish(tlab, length) : 0;
        else
            pieces[index] = empty = empty ?: string_find_interned((struct string_text){"", 0, CODER_LATIN1});
        if (!pieces[index])
            return false;
        from = end + 1;
    }
    return true;
}

INTRINSIC(ref_t, string_split, ref_t string, ref_t regex, int32_t limit)
{
    struct tlab *tlab = &current_thread->tlab;
    struct text text = latin1_text_of(string);
    int32_t separator = literal_of(latin1_text_of(regex)), whole_length = text.length;
    struct klass *array_class = load_acquire(&classes.String->array);
    if (!text.length || separator < 0 || !array_class || !draft_has_room(tlab, text.length))
        return 0;
    while (!limit && text.length && text.bytes[text.length - 1] == separator)
        text.length--;
    int32_t count = text.length ? count_char(text, separator) + 1 : 0;
    if (limit > 0)
        count = MIN(count, limit);
    char *start = tlab->top;
    ref_t pieces = tlab_try_new_array(tlab, array_class, array_class->element_shift, count);
    if (!pieces)
        return 0;
    if (count == 1 && text.length == whole_length) {
        *ARRAY_DATA(ref_t, pieces) = string;
    } else if (!cut_pieces(tlab, text, separator, ARRAY_DATA(ref_t, pieces), count)) {
        tlab->top = start;
        return 0;
    }
    return pieces;
}
