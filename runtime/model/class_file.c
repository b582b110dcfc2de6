/* runtime/model/class_file.c: a class file's header, fields and methods (JVMS 4.1, 4.5, 4.6). */
#include "runtime/base/flags.h"
#include "runtime/model/class_parser.h"
#include "runtime/model/descriptor.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    OLDEST_VERSION = 45,
    NEWEST_VERSION = 61,
    PREVIEW_MINOR_VERSION = 65535,
    MAX_ARGUMENT_SLOTS = 255,

    VISIBILITY = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED,
    CLASS_MODIFIERS =
        ACC_PUBLIC | ACC_FINAL | ACC_SUPER | ACC_INTERFACE | ACC_ABSTRACT | ACC_SYNTHETIC | ACC_ANNOTATION | ACC_ENUM,
    FIELD_MODIFIERS = VISIBILITY | ACC_STATIC | ACC_FINAL | ACC_VOLATILE | ACC_TRANSIENT | ACC_SYNTHETIC | ACC_ENUM,
    METHOD_MODIFIERS = VISIBILITY | ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED | ACC_BRIDGE | ACC_VARARGS | ACC_NATIVE |
                       ACC_ABSTRACT | ACC_STRICT | ACC_SYNTHETIC,
};

void parser_fail(struct class_parser *parser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(parser->error->message, sizeof parser->error->message, format, arguments);
    va_end(arguments);
    longjmp(parser->on_error, 1);
}

static void check_version(struct class_parser *parser, unsigned major, unsigned minor)
{
    const char *name = parser->name;
    parser->error->unsupported_version = true;
    if (major < OLDEST_VERSION)
        parser_fail(parser, "%s (class file version %u.%u) was compiled with an invalid major version", name, major,
                    minor);
    if (major > NEWEST_VERSION)
        parser_fail(parser,
                    "%s has been compiled by a more recent version of the Java Runtime (class file version %u.%u), "
                    "this version of the Java Runtime only recognizes class file versions up to %u.0",
                    name, major, minor, NEWEST_VERSION);
    if (major >= 56 && minor != 0) {
        if (minor != PREVIEW_MINOR_VERSION)
            parser_fail(parser, "%s (class file version %u.%u) was compiled with an invalid non-zero minor version",
                        name, major, minor);
        if (major != NEWEST_VERSION)
            parser_fail(parser,
                        "%s (class file version %u.%u) was compiled with preview features that are unsupported. This "
                        "version of the Java Runtime only recognizes preview features for class file version %u.%u",
                        name, major, minor, NEWEST_VERSION, PREVIEW_MINOR_VERSION);
        if (!flags.EnablePreview)
            parser_fail(parser,
                        "Preview features are not enabled for %s (class file version %u.%u). Try running with "
                        "'--enable-preview'",
                        name, major, minor);
    }
    parser->error->unsupported_version = false;
}

static bool has_all(unsigned access, unsigned wanted) { return (access & wanted) == wanted; }
static bool has_one_visibility(unsigned access) { return !(access & VISIBILITY & ((access & VISIBILITY) - 1)); }

/* These flags mean nothing in older class files. */
static unsigned since_49(const struct class_parser *parser, unsigned access)
{
    return parser->version >= 49 ? access : 0;
}

uint16_t parse_class_modifiers(struct class_parser *parser, unsigned extra_mask)
{
    unsigned access = parser_u16(parser) & (CLASS_MODIFIERS | extra_mask | (parser->version >= 53 ? ACC_MODULE : 0));
    if (access & ACC_MODULE) {
        parser->error->module_info = true;
        parser_fail(parser, "%s is not a class because access_flag ACC_MODULE is set", parser->name);
    }
    if (access & ACC_INTERFACE && parser->version < 50)
        access |= ACC_ABSTRACT;
    bool illegal = access & ACC_INTERFACE ? !(access & ACC_ABSTRACT) || access & since_49(parser, ACC_SUPER | ACC_ENUM)
                                          : access & since_49(parser, ACC_ANNOTATION);
    if (parser->checking && (illegal || has_all(access, ACC_ABSTRACT | ACC_FINAL)))
        parser_fail(parser, "Illegal class modifiers in class %s: 0x%X", parser->name, access);
    return (uint16_t)access;
}

static bool field_modifiers_are_legal(const struct class_parser *parser, unsigned access)
{
    if (!class_is_interface(parser->klass))
        return has_one_visibility(access) && !has_all(access, ACC_FINAL | ACC_VOLATILE);
    return has_all(access, ACC_PUBLIC | ACC_STATIC | ACC_FINAL) &&
           !(access & (ACC_PRIVATE | ACC_PROTECTED | ACC_VOLATILE | ACC_TRANSIENT | since_49(parser, ACC_ENUM)));
}

static bool method_modifiers_are_legal(const struct class_parser *parser, unsigned access, bool is_constructor)
{
    unsigned not_with_abstract = ACC_FINAL | ACC_NATIVE | ACC_PRIVATE | ACC_STATIC |
                                 since_49(parser, ACC_SYNCHRONIZED | (parser->version < 61 ? ACC_STRICT : 0));
    bool in_interface = class_is_interface(parser->klass);
    if (in_interface && parser->version < 49)
        return has_all(access, ACC_PUBLIC | ACC_ABSTRACT) && !(access & (ACC_STATIC | ACC_FINAL | ACC_NATIVE));
    if (!has_one_visibility(access) || (access & ACC_ABSTRACT && access & not_with_abstract))
        return false;
    if (in_interface && parser->version < 52)
        return has_all(access, ACC_PUBLIC | ACC_ABSTRACT);
    if (in_interface)
        return access & (ACC_PUBLIC | ACC_PRIVATE) && !(access & (ACC_NATIVE | ACC_FINAL | ACC_SYNCHRONIZED));
    return !is_constructor || !(access & (ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED | ACC_NATIVE | ACC_ABSTRACT |
                                          since_49(parser, ACC_BRIDGE)));
}

static void parse_this_and_super(struct class_parser *parser)
{
    struct klass *klass = parser->klass;
    klass->this_index = (uint16_t)parser_index(parser, CONSTANT_CLASS, "Invalid this class index %u in constant pool");
    klass->name = pool_text(parser->pool, klass->this_index);
    parser_require(parser, klass->name->text[0] != '[', "Bad class name");
    if (!parser->source->name)
        parser->name = klass->name->text;

    unsigned super = parser_u16(parser);
    parser_require(parser,
                   super ? parser_tag(parser, super) == CONSTANT_CLASS : klass->name == SYMBOL("java/lang/Object"),
                   "Invalid superclass index %u", super);
    parser_require(parser, !super || pool_text(parser->pool, super)->text[0] != '[', "Bad superclass name");
}

static void parse_interfaces(struct class_parser *parser)
{
    unsigned count = parser->klass->interface_count = parser_u16(parser);
    if (count > 1)
        key_set_reset(&parser->members, count);
    for (unsigned i = 0; i < count; i++) {
        unsigned index = parser_index(parser, CONSTANT_CLASS, "Interface name has bad constant pool index %u");
        const struct symbol *name = pool_text(parser->pool, index);
        parser_require(parser, name->text[0] != '[', "Bad interface name");
        parser_require(parser, count == 1 || key_set_add(&parser->members, low_from(name)),
                       "Duplicate interface name \"%s\"", name->text);
    }
}

/* Reads the number of fields or methods, and gives room for as many as can start in the rest of the file. */
static void *start_members(struct class_parser *parser, uint16_t *count, size_t member_bytes)
{
    *count = parser_u16(parser);
    if (parser->checking)
        key_set_reset(&parser->members, *count);
    size_t possible = (size_t)(parser->end - parser->at) / 8 + 1;
    return meta_alloc(parser->arena, (*count < possible ? *count : possible) * member_bytes);
}

static void check_unique(struct class_parser *parser, const char *what, const struct symbol *name,
                         const struct symbol *descriptor)
{
    parser_require(parser, key_set_add(&parser->members, (uint64_t)low_from(name) << 32 | low_from(descriptor)),
                   "Duplicate %s name \"%s\" with signature \"%s\"", what, name->text, descriptor->text);
}

static void parse_field(struct class_parser *parser, struct field *field)
{
    field->access = parser_u16(parser) & FIELD_MODIFIERS;
    if (parser->checking && !field_modifiers_are_legal(parser, field->access))
        parser_fail(parser, "Illegal field modifiers in class %s: 0x%X", parser->name, field->access);
    unsigned name = parser_index(parser, CONSTANT_UTF8, "Invalid constant pool index %u for field name");
    unsigned descriptor = parser_index(parser, CONSTANT_UTF8, "Invalid constant pool index %u for field signature");
    field->name = pool_utf8(parser->pool, name);
    field->descriptor = pool_utf8(parser->pool, descriptor);
    field->type = descriptor_type(field->descriptor->text);
    if (parser->checking) {
        check_field_name(parser, name);
        check_field_descriptor(parser, field->name->text, descriptor);
        check_unique(parser, "field", field->name, field->descriptor);
    }
    parse_field_attributes(parser, field);
}

static uint16_t method_access(struct class_parser *parser, const struct symbol *name, unsigned access)
{
    if (name == SYMBOL("<clinit>")) {
        if (parser->version < 51)
            return ACC_STATIC;
        parser_require(parser, access & ACC_STATIC, "Method <clinit> is not static");
        return (uint16_t)(access & (ACC_STATIC | (parser->version < 61 ? ACC_STRICT : 0)));
    }
    bool is_constructor = name == SYMBOL("<init>");
    if (parser->checking && !method_modifiers_are_legal(parser, access, is_constructor))
        parser_fail(parser, "Method %s in class %s has illegal modifiers: 0x%X", name->text, parser->name, access);
    if (is_constructor && class_is_interface(parser->klass))
        parser_fail(parser, "Interface cannot have a method named <init>, class file %s", parser->name);
    return access & METHOD_MODIFIERS;
}

static void parse_method(struct class_parser *parser, struct method *method)
{
    unsigned access = parser_u16(parser);
    unsigned name = parser_index(parser, CONSTANT_UTF8, "Illegal constant pool index %u for method name");
    if (parser->checking)
        check_method_name(parser, name);
    unsigned descriptor = parser_index(parser, CONSTANT_UTF8, "Illegal constant pool index %u for method signature");
    method->name = pool_utf8(parser->pool, name);
    method->descriptor = pool_utf8(parser->pool, descriptor);
    method->access = method_access(parser, method->name, access);
    method->traits = parser->source->hidden ? METHOD_HIDDEN : 0;
    if (parser->checking) {
        unsigned slots = check_method_descriptor(parser, method->name->text, descriptor) + !method_is_static(method);
        parser_require(parser, slots <= MAX_ARGUMENT_SLOTS, "Too many arguments in method signature");
        check_unique(parser, "method", method->name, method->descriptor);
    }
    method_read_descriptor(method);
    parse_method_attributes(parser, method);
    if (class_is_interface(parser->klass) && !(method->access & (ACC_ABSTRACT | ACC_STATIC)))
        parser->klass->declares_default_method = true;
}

static void parse_members(struct class_parser *parser)
{
    struct klass *klass = parser->klass;
    klass->fields = start_members(parser, &klass->field_count, sizeof *klass->fields);
    for (unsigned i = 0; i < klass->field_count; i++)
        parse_field(parser, &klass->fields[i]);

    klass->methods = start_members(parser, &klass->method_count, sizeof *klass->methods);
    for (unsigned i = 0; i < klass->method_count; i++)
        parse_method(parser, &klass->methods[i]);
}

/* From here on the parser reads the copy, so that what it keeps points into metaspace. */
static void copy_body(struct class_parser *parser)
{
    size_t size_bytes = (size_t)(parser->end - parser->at);
    parser_require(parser, size_bytes <= CLASS_MAX_BODY_BYTES, "More than %d bytes follow the constant pool",
                   CLASS_MAX_BODY_BYTES);
    parser->klass->body = parser->at = memcpy(meta_alloc(parser->arena, size_bytes), parser->at, size_bytes);
    parser->klass->body_bytes = (uint32_t)size_bytes;
    parser->end = parser->at + size_bytes;
}

static void parse_class(struct class_parser *parser)
{
    struct klass *klass = parser->klass;
    const uint8_t *header = parser_take(parser, 8);
    parser_require(parser, read_u32(header) == CLASS_FILE_MAGIC, "Incompatible magic value %u", read_u32(header));
    klass->minor_version = read_u16(header + 4);
    parser->version = klass->major_version = read_u16(header + 6);
    check_version(parser, klass->major_version, klass->minor_version);

    parse_constant_pool(parser);
    klass->pool = parser->pool;
    copy_body(parser);
    klass->access = parse_class_modifiers(parser, 0);
    parser_require(parser, !parser->module_tag, "Unknown constant tag %u", parser->module_tag);
    parse_this_and_super(parser);
    parse_interfaces(parser);
    parse_members(parser);
    parse_class_attributes(parser);
    if (parser->at != parser->end)
        parser_fail(parser, "Extra bytes at the end of class file %s", parser->name);

    unsigned super = class_super_index(klass);
    parser_require(parser, super || !klass->interface_count, "java.lang.Object cannot implement an interface");
    parser_require(parser,
                   !super || !class_is_interface(klass) || pool_text(klass->pool, super) == SYMBOL("java/lang/Object"),
                   "Interfaces must have java.lang.Object as superclass");

    memset(parser->notes, 0, klass->pool->count * sizeof *parser->notes);
    if (!klass->content_hash[0])
        class_file_hash(parser->source->bytes, parser->source->size_bytes, klass->content_hash);
}

static NOINLINE bool try_parse_class(struct class_parser *parser)
{
    if (setjmp(parser->on_error))
        return false;
    parse_class(parser);
    return true;
}

bool class_file_parse(const struct class_file_source *source, struct meta_arena *arena, struct klass *parsed,
                      struct class_file_error *error)
{
    struct class_parser parser = {
        .at = source->bytes,
        .end = source->bytes + source->size_bytes,
        .source = source,
        .arena = arena,
        .klass = parsed,
        .name = source->name ? source->name : "<Unknown>",
        .checking = !source->trusted,
        .error = error,
    };
    error->unsupported_version = error->module_info = false;
    bool well_formed = try_parse_class(&parser);
    free(parser.members.slots);
    free(parser.variables.slots);
    free(parser.typed_variables.slots);
    return well_formed;
}

void class_file_hash(const uint8_t *bytes, size_t size_bytes, uint64_t content_hash[2])
{
    XXH128_hash_t hash = XXH3_128bits(bytes, size_bytes);
    content_hash[0] = hash.low64;
    content_hash[1] = hash.high64;
}

bool class_file_is_current(const struct klass *klass, const uint8_t *bytes, size_t size_bytes)
{
    uint64_t hash[2];
    class_file_hash(bytes, size_bytes, hash);
    return !memcmp(hash, klass->content_hash, sizeof hash);
}
