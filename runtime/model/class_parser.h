/* runtime/model/class_parser.h: what the parts of the class-file parser share. Others use class_file.h.
 * A check that fails does not return: it jumps back to class_file_parse(). */
#pragma once

#include "runtime/model/class_file.h"
#include "runtime/model/key_set.h"

#include <setjmp.h>

/* What is already known of a Utf8 entry. These borrow the pool's resolved array, which is cleared afterwards. */
struct text_note {
    uint8_t passed;    /* a bit for each enum text_role */
    uint8_t attribute; /* the enum attribute_kind of this name, plus 1 */
    uint16_t argument_slots;
};

enum { VARIABLE_ROW_BYTES = 10 };

enum text_role { TEXT_FIELD_NAME = 1, TEXT_METHOD_NAME = 2, TEXT_FIELD_DESCRIPTOR = 4, TEXT_METHOD_DESCRIPTOR = 8 };

struct class_parser {
    const uint8_t *at, *end;
    const struct class_file_source *source;
    struct meta_arena *arena;
    struct klass *klass;
    struct constant_pool *pool;
    struct text_note *notes;
    const char *name;    /* for messages */
    unsigned version;    /* major */
    bool checking;       /* the source is not trusted */
    unsigned module_tag; /* of a constant that only a module-info may have */
    uint32_t bootstrap_methods_needed;
    struct code *spare_codes; /* enough for the methods that are left */
    struct key_set members, variables, typed_variables;
    struct class_file_error *error;
    jmp_buf on_error;
};

_Noreturn void parser_fail(struct class_parser *parser, const char *format, ...) PRINTF_LIKE(2) COLD;

/* Most messages end by naming the class file. */
#define parser_require(parser, condition, format, ...) \
    (likely(condition) ? (void)0 : parser_fail(parser, format " in class file %s", ##__VA_ARGS__, (parser)->name))

static inline const uint8_t *parser_take(struct class_parser *parser, size_t size_bytes)
{
    if (unlikely(size_bytes > (size_t)(parser->end - parser->at)))
        parser_fail(parser, "Truncated class file");
    parser->at += size_bytes;
    return parser->at - size_bytes;
}

static inline uint16_t parser_u16(struct class_parser *parser) { return read_u16(parser_take(parser, 2)); }
static inline uint32_t parser_u32(struct class_parser *parser) { return read_u32(parser_take(parser, 4)); }

static inline enum constant_tag parser_tag(const struct class_parser *parser, unsigned index)
{
    return index < parser->pool->count ? parser->pool->tags[index] : CONSTANT_UNUSED;
}

/* Reads a pool index that must have this tag. The format takes the index. */
#define parser_index(parser, tag, format)                                                    \
    ({                                                                                       \
        unsigned read_index = parser_u16(parser);                                            \
        parser_require(parser, parser_tag(parser, read_index) == (tag), format, read_index); \
        read_index;                                                                          \
    })

/* class_pool.c */
void parse_constant_pool(struct class_parser *parser);

/* class_names.c. Indexes are of Utf8 entries; name is only for the message. */
void check_utf8(struct class_parser *parser, const uint8_t *bytes, size_t length);
void check_class_name(struct class_parser *parser, const struct symbol *name);
void check_field_name(struct class_parser *parser, unsigned index);
void check_method_name(struct class_parser *parser, unsigned index);
void check_field_descriptor(struct class_parser *parser, const char *name, unsigned index);
/* Gives the slots that the parameters take. */
unsigned check_method_descriptor(struct class_parser *parser, const char *name, unsigned index);
_Noreturn void fail_descriptor(struct class_parser *parser, const char *what, const char *name,
                               const struct symbol *descriptor) COLD;

/* class_file.c. Gives the flags that count, of those in the mask. */
uint16_t parse_class_modifiers(struct class_parser *parser, unsigned extra_mask);

/* class_attributes.c */
void parse_field_attributes(struct class_parser *parser, struct field *field);
void parse_method_attributes(struct class_parser *parser, struct method *method);
void parse_class_attributes(struct class_parser *parser);
