/* runtime/model/class_pool.c: parsing and checking a class file's constant pool (JVMS 4.4). */
#include "runtime/model/class_parser.h"

enum { CONSTANT_MODULE = 19, CONSTANT_PACKAGE = 20 };

static_assert(sizeof(struct text_note) == sizeof(uint32_t), "notes borrow the resolved array");

static void require_version(struct class_parser *parser, unsigned tag, unsigned version)
{
    parser_require(parser, parser->version >= version, "Class file version does not support constant tag %u", tag);
}

static void read_text(struct class_parser *parser, struct symbol_batch *batch, unsigned index)
{
    size_t length = parser_u16(parser);
    const uint8_t *bytes = parser_take(parser, length);
    if (parser->checking)
        check_utf8(parser, bytes, length);
    symbol_batch_add(batch, (struct symbol_request){(const char *)bytes, length, &parser->pool->entries[index]});
}

static uint32_t read_entry(struct class_parser *parser, unsigned tag)
{
    switch (tag) {
    case CONSTANT_CLASS:
    case CONSTANT_STRING: return parser_u16(parser);
    case CONSTANT_INTEGER:
    case CONSTANT_FLOAT:
    case CONSTANT_LONG:
    case CONSTANT_DOUBLE:
    case CONSTANT_FIELDREF:
    case CONSTANT_METHODREF:
    case CONSTANT_INTERFACE_METHODREF:
    case CONSTANT_NAME_AND_TYPE: return parser_u32(parser);
    case CONSTANT_METHOD_TYPE: require_version(parser, tag, 51); return parser_u16(parser);
    case CONSTANT_METHOD_HANDLE: {
        require_version(parser, tag, 51);
        const uint8_t *bytes = parser_take(parser, 3);
        return (uint32_t)bytes[0] << 16 | read_u16(bytes + 1);
    }
    case CONSTANT_DYNAMIC:
    case CONSTANT_INVOKE_DYNAMIC: {
        require_version(parser, tag, tag == CONSTANT_DYNAMIC ? 55 : 51);
        uint32_t entry = parser_u32(parser);
        if (entry >> 16 >= parser->bootstrap_methods_needed)
            parser->bootstrap_methods_needed = (entry >> 16) + 1;
        return entry;
    }
    default:
        parser_require(parser, (tag == CONSTANT_MODULE || tag == CONSTANT_PACKAGE) && parser->version >= 53,
                       "Unknown constant tag %u", tag);
        if (!parser->module_tag)
            parser->module_tag = tag;
        return parser_u16(parser);
    }
}

static void require_tag(struct class_parser *parser, unsigned index, enum constant_tag tag)
{
    parser_require(parser, parser_tag(parser, index) == tag, "Invalid constant pool index %u", index);
}

static void check_handle_target(struct class_parser *parser, unsigned index)
{
    unsigned kind = pool_first(parser->pool, index);
    unsigned target = pool_second(parser->pool, index);
    enum constant_tag tag = parser_tag(parser, target);
    parser_require(parser, target && target < parser->pool->count, "Invalid constant pool index %u", target);
    parser_require(parser, kind >= REF_GET_FIELD && kind <= REF_INVOKE_INTERFACE,
                   "Bad method handle kind at constant pool index %u", index);
    const char *wanted = "a method";
    bool legal = tag == CONSTANT_METHODREF;
    if (kind <= REF_PUT_STATIC) {
        wanted = "a field";
        legal = tag == CONSTANT_FIELDREF;
    } else if (kind == REF_INVOKE_INTERFACE) {
        wanted = "an interface method";
        legal = tag == CONSTANT_INTERFACE_METHODREF;
    } else if (kind == REF_INVOKE_STATIC || kind == REF_INVOKE_SPECIAL) {
        legal |= tag == CONSTANT_INTERFACE_METHODREF && parser->version >= 52;
    }
    if (!legal)
        parser_fail(parser, "Invalid constant pool index %u in class file %s (not %s)", target, parser->name, wanted);
}

static void check_indexes(struct class_parser *parser, unsigned index)
{
    const struct constant_pool *pool = parser->pool;
    switch (pool->tags[index]) {
    case CONSTANT_CLASS:
    case CONSTANT_STRING:
    case CONSTANT_METHOD_TYPE: require_tag(parser, pool->entries[index], CONSTANT_UTF8); break;
    case CONSTANT_FIELDREF:
    case CONSTANT_METHODREF:
    case CONSTANT_INTERFACE_METHODREF:
        require_tag(parser, pool_first(pool, index), CONSTANT_CLASS);
        require_tag(parser, pool_second(pool, index), CONSTANT_NAME_AND_TYPE);
        break;
    case CONSTANT_DYNAMIC:
    case CONSTANT_INVOKE_DYNAMIC: require_tag(parser, pool_second(pool, index), CONSTANT_NAME_AND_TYPE); break;
    case CONSTANT_NAME_AND_TYPE:
        require_tag(parser, pool_first(pool, index), CONSTANT_UTF8);
        require_tag(parser, pool_second(pool, index), CONSTANT_UTF8);
        break;
    case CONSTANT_METHOD_HANDLE: check_handle_target(parser, index); break;
    default: break;
    }
}

static void require_text(struct class_parser *parser, unsigned index)
{
    if (!pool_utf8(parser->pool, index)->length)
        parser_fail(parser, "Illegal zero length constant pool entry at %u in class %s", index, parser->name);
}

static void check_name_and_type(struct class_parser *parser, unsigned name, unsigned descriptor)
{
    require_text(parser, descriptor);
    require_text(parser, name);
    const char *name_text = pool_utf8(parser->pool, name)->text;
    if (pool_utf8(parser->pool, descriptor)->text[0] == '(') {
        check_method_name(parser, name);
        check_method_descriptor(parser, name_text, descriptor);
    } else {
        check_field_name(parser, name);
        check_field_descriptor(parser, name_text, descriptor);
    }
}

static void require_member_kind(struct class_parser *parser, unsigned index, const char *what, bool is_method)
{
    const struct symbol *descriptor = pool_member_descriptor(parser->pool, index);
    if (!descriptor->length || (descriptor->text[0] == '(') != is_method)
        fail_descriptor(parser, what, pool_member_name(parser->pool, index)->text, descriptor);
}

static unsigned member_name_index(const struct constant_pool *pool, unsigned index)
{
    return pool_first(pool, pool_second(pool, index));
}

static void check_method_reference(struct class_parser *parser, unsigned index)
{
    require_member_kind(parser, index, "Method", true);
    const struct symbol *name = pool_member_name(parser->pool, index);
    parser_require(parser, name->text[0] != '<' || name == SYMBOL("<init>"),
                   "Bad method name at constant pool index %u", member_name_index(parser->pool, index));
}

static void check_handle_name(struct class_parser *parser, unsigned kind, unsigned target)
{
    if (kind < REF_INVOKE_VIRTUAL || kind > REF_NEW_INVOKE_SPECIAL)
        return;
    bool constructs = kind == REF_NEW_INVOKE_SPECIAL;
    parser_require(parser, (pool_member_name(parser->pool, target) == SYMBOL("<init>")) == constructs,
                   "Bad %s name at constant pool index %u", constructs ? "constructor" : "method",
                   member_name_index(parser->pool, target));
}

static void check_names(struct class_parser *parser, unsigned index)
{
    const struct constant_pool *pool = parser->pool;
    unsigned first = pool_first(pool, index);
    unsigned second = pool_second(pool, index);
    switch (pool->tags[index]) {
    case CONSTANT_CLASS: check_class_name(parser, pool_text(pool, index)); break;
    case CONSTANT_NAME_AND_TYPE: check_name_and_type(parser, first, second); break;
    case CONSTANT_DYNAMIC: require_member_kind(parser, index, "CONSTANT_Dynamic", false); break;
    case CONSTANT_FIELDREF: require_member_kind(parser, index, "Field", false); break;
    case CONSTANT_METHODREF:
    case CONSTANT_INTERFACE_METHODREF:
    case CONSTANT_INVOKE_DYNAMIC: check_method_reference(parser, index); break;
    case CONSTANT_METHOD_HANDLE: check_handle_name(parser, first, second); break;
    case CONSTANT_METHOD_TYPE: check_method_descriptor(parser, "type", second); break;
    default: break;
    }
}

static struct constant_pool *pool_new(struct meta_arena *arena, unsigned count)
{
    struct constant_pool *pool = meta_alloc(arena, sizeof *pool + count * (2 * sizeof(uint32_t) + 1));
    pool->count = count;
    pool->entries = (uint32_t *)(pool + 1);
    pool->resolved = pool->entries + count;
    pool->tags = (uint8_t *)(pool->resolved + count);
    return pool;
}

void parse_constant_pool(struct class_parser *parser)
{
    unsigned count = parser_u16(parser);
    parser_require(parser, count >= 1, "Illegal constant pool size %u", count);
    struct constant_pool *pool = parser->pool = pool_new(parser->arena, count);
    pool->major_version = (uint16_t)parser->version;
    parser->notes = (struct text_note *)pool->resolved;

    struct symbol_batch batch = {.arena = parser->arena};
    for (unsigned index = 1; index < count; index++) {
        uint8_t tag = pool->tags[index] = *parser_take(parser, 1);
        if (tag == CONSTANT_UTF8)
            read_text(parser, &batch, index);
        else
            pool->entries[index] = read_entry(parser, tag);
        if (tag == CONSTANT_LONG || tag == CONSTANT_DOUBLE) {
            parser_require(parser, index + 1 < count, "Invalid constant pool entry %u", index);
            pool->entries[++index] = parser_u32(parser);
        }
    }
    symbol_batch_flush(&batch);
    if (parser->module_tag)
        return;
    for (unsigned index = 1; index < count; index++)
        check_indexes(parser, index);
    for (unsigned index = 1; parser->checking && index < count; index++)
        check_names(parser, index);
}
