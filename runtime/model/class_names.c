/* runtime/model/class_names.c: the grammar of text, names and descriptors in a class file (JVMS 4.2, 4.3, 4.4.7).
 * Once check_utf8() has passed, a symbol's only NUL is its last byte, so the scanners here stop at that. */
#include "runtime/model/class_parser.h"
#include "runtime/model/descriptor.h"

static bool is_continuation(uint8_t byte) { return (byte & 0xC0) == 0x80; }

/* Whether all eight bytes are from 1 to 127. */
static bool is_plain_word(const uint8_t *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return !((word | (word - 0x0101010101010101)) & 0x8080808080808080);
}

/* The bytes of the legal character that starts here, or 0. Old compilers wrote forms longer than needed. */
static size_t character_bytes(const uint8_t *at, size_t available, bool allow_long_forms)
{
    if (at[0] < 0x80)
        return at[0] != 0;
    if (available < 2 || !is_continuation(at[1]))
        return 0;
    if ((at[0] & 0xE0) == 0xC0)
        return allow_long_forms || at[0] >= 0xC2 || (at[0] == 0xC0 && at[1] == 0x80) ? 2 : 0;
    if ((at[0] & 0xF0) != 0xE0 || available < 3 || !is_continuation(at[2]))
        return 0;
    return allow_long_forms || at[0] != 0xE0 || at[1] >= 0xA0 ? 3 : 0;
}

void check_utf8(struct class_parser *parser, const uint8_t *bytes, size_t length)
{
    size_t done = 0;
    while (length - done >= 8 && is_plain_word(bytes + done))
        done += 8;
    if (length >= 8 && length - done < 8 && is_plain_word(bytes + length - 8))
        return;
    while (done < length) {
        size_t step = character_bytes(bytes + done, length - done, parser->version <= 47);
        parser_require(parser, step, "Illegal UTF8 string in constant pool");
        done += step;
    }
}

static bool is_identifier_part(char letter)
{
    return (letter & 0x80) || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z') || (letter >= '0' && letter <= '9') ||
           letter == '_' || letter == '$';
}

/* Before version 49, names were the language's identifiers. */
static const char *skip_identifier(const char *start, bool qualified)
{
    const char *at = start;
    if (*at >= '0' && *at <= '9')
        return NULL;
    while (is_identifier_part(*at) || (qualified && *at == '/' && at[1] != '/'))
        at++;
    return at == start ? NULL : at;
}

/* Just past the longest name that starts here, or NULL if there is none. */
static const char *skip_unqualified_name(const char *start)
{
    static const bool ends_name[256] = {[0] = true, ['.'] = true, [';'] = true, ['['] = true, ['/'] = true};
    const char *at = start;
    while (!ends_name[(uint8_t)*at])
        at++;
    return at == start ? NULL : at;
}

static const char *skip_member_name(const struct class_parser *parser, const char *at)
{
    return parser->version < 49 ? skip_identifier(at, false) : skip_unqualified_name(at);
}

static const char *skip_class_name(const struct class_parser *parser, const char *at)
{
    if (parser->version < 49)
        return skip_identifier(at, true);
    while ((at = skip_unqualified_name(at)) && *at == '/')
        at++;
    return at;
}

static const char *skip_field_descriptor(struct class_parser *parser, const char *start)
{
    const char *at = start;
    while (*at == '[')
        at++;
    parser_require(parser, at - start <= MAX_DIMENSIONS, "Array type descriptor has more than 255 dimensions");
    switch (*at) {
    case 'Z':
    case 'B':
    case 'C':
    case 'S':
    case 'I':
    case 'J':
    case 'F':
    case 'D': return at + 1;
    case 'L': break;
    default: return NULL;
    }
    const char *end = skip_class_name(parser, at + 1);
    if (likely(end && *end == ';'))
        return end + 1;
    parser_require(parser, parser->version < 49 || !strchr(at, ';'),
                   "Class name is empty or contains illegal character in descriptor");
    return NULL;
}

static bool is_at_end(const char *at) { return at && !*at; }

void check_class_name(struct class_parser *parser, const struct symbol *name)
{
    const char *text = name->text;
    parser_require(parser,
                   is_at_end(*text == '[' ? skip_field_descriptor(parser, text) : skip_class_name(parser, text)),
                   "Illegal class name \"%s\"", text);
}

/* The text, unless it has had this role before. */
static const char *text_to_check(struct class_parser *parser, unsigned index, enum text_role role)
{
    if (parser->notes[index].passed & role)
        return NULL;
    parser->notes[index].passed |= (uint8_t)role;
    return pool_utf8(parser->pool, index)->text;
}

void check_field_name(struct class_parser *parser, unsigned index)
{
    const char *text = text_to_check(parser, index, TEXT_FIELD_NAME);
    if (text && !is_at_end(skip_member_name(parser, text)))
        parser_fail(parser, "Illegal field name \"%s\" in class %s", text, parser->name);
}

void check_method_name(struct class_parser *parser, unsigned index)
{
    const char *text = text_to_check(parser, index, TEXT_METHOD_NAME);
    if (!text)
        return;
    bool legal = *text == '<' ? strcmp(text, "<init>") == 0 || strcmp(text, "<clinit>") == 0
                              : is_at_end(skip_member_name(parser, text)) && !strpbrk(text, "<>");
    if (!legal)
        parser_fail(parser, "Illegal method name \"%s\" in class %s", text, parser->name);
}

void fail_descriptor(struct class_parser *parser, const char *what, const char *name, const struct symbol *descriptor)
{
    parser_fail(parser, "%s \"%s\" in class %s has illegal signature \"%s\"", what, name, parser->name,
                descriptor->text);
}

void check_field_descriptor(struct class_parser *parser, const char *name, unsigned index)
{
    const char *text = text_to_check(parser, index, TEXT_FIELD_DESCRIPTOR);
    if (text && !is_at_end(skip_field_descriptor(parser, text)))
        fail_descriptor(parser, "Field", name, pool_utf8(parser->pool, index));
}

static bool read_method_descriptor(struct class_parser *parser, const char *at, uint16_t *argument_slots)
{
    if (*at++ != '(')
        return false;
    unsigned slots = 0;
    while (*at != ')') {
        slots += type_slots(*at);
        if (!(at = skip_field_descriptor(parser, at)))
            return false;
    }
    *argument_slots = slots < UINT16_MAX ? (uint16_t)slots : UINT16_MAX;
    return is_at_end(at[1] == 'V' ? at + 2 : skip_field_descriptor(parser, at + 1));
}

unsigned check_method_descriptor(struct class_parser *parser, const char *name, unsigned index)
{
    const struct symbol *descriptor = pool_utf8(parser->pool, index);
    uint16_t *slots = &parser->notes[index].argument_slots;
    const char *text = text_to_check(parser, index, TEXT_METHOD_DESCRIPTOR);
    bool legal = !text || read_method_descriptor(parser, text, slots);
    if (legal && *name == '<')
        legal = descriptor->text[descriptor->length - 1] == 'V' &&
                (*slots == 0 || parser->version < 51 || strcmp(name, "<clinit>") != 0);
    if (!legal)
        fail_descriptor(parser, "Method", name, descriptor);
    return *slots;
}
