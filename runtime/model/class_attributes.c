/* runtime/model/class_attributes.c: checking a class file's attributes (JVMS 4.7), and finding them later. */
#include "runtime/model/class_parser.h"
#include "runtime/model/descriptor.h"

enum attribute_place { IN_CLASS = 1, IN_FIELD = 2, IN_METHOD = 4, IN_CODE = 8, IN_COMPONENT = 16 };
enum { IN_MEMBER = IN_CLASS | IN_FIELD | IN_METHOD, IN_DECLARATION = IN_MEMBER | IN_COMPONENT };

/* How a second attribute of one name is refused. */
enum repetition { REPEATS, ONCE, ONCE_NAMING_PLACE };

/* clang-format off */
/*    name, first version, places, repetition */
#define ATTRIBUTES(X) \
    X(Code, 45, IN_METHOD, ONCE) \
    X(LineNumberTable, 45, IN_CODE, REPEATS) \
    X(LocalVariableTable, 45, IN_CODE, REPEATS) \
    X(StackMapTable, 50, IN_CODE, ONCE) \
    X(SourceFile, 45, IN_CLASS, ONCE) \
    X(Signature, 49, IN_DECLARATION, ONCE_NAMING_PLACE) \
    X(InnerClasses, 45, IN_CLASS, ONCE) \
    X(LocalVariableTypeTable, 49, IN_CODE, REPEATS) \
    X(Exceptions, 45, IN_METHOD, ONCE) \
    X(ConstantValue, 45, IN_FIELD, REPEATS) \
    X(NestHost, 55, IN_CLASS, ONCE) \
    X(NestMembers, 55, IN_CLASS, ONCE) \
    X(RuntimeVisibleAnnotations, 49, IN_DECLARATION, ONCE_NAMING_PLACE) \
    X(BootstrapMethods, 51, IN_CLASS, ONCE) \
    X(EnclosingMethod, 49, IN_CLASS, ONCE) \
    X(MethodParameters, 45, IN_METHOD, ONCE) \
    X(Deprecated, 45, IN_MEMBER, REPEATS) \
    X(Synthetic, 45, IN_MEMBER, REPEATS) \
    X(SourceDebugExtension, 45, IN_CLASS, ONCE) \
    X(RuntimeInvisibleAnnotations, 49, IN_DECLARATION, ONCE_NAMING_PLACE) \
    X(RuntimeVisibleParameterAnnotations, 49, IN_METHOD, ONCE_NAMING_PLACE) \
    X(RuntimeInvisibleParameterAnnotations, 49, IN_METHOD, ONCE_NAMING_PLACE) \
    X(RuntimeVisibleTypeAnnotations, 49, IN_DECLARATION, ONCE_NAMING_PLACE) \
    X(RuntimeInvisibleTypeAnnotations, 49, IN_DECLARATION, ONCE_NAMING_PLACE) \
    X(AnnotationDefault, 49, IN_METHOD, ONCE_NAMING_PLACE) \
    X(Record, 60, IN_CLASS, ONCE) \
    X(PermittedSubclasses, 61, IN_CLASS, ONCE)
/* clang-format on */

enum attribute_kind {
#define AS_ENUM(name, ...) ATTRIBUTE_##name,
    ATTRIBUTES(AS_ENUM)
#undef AS_ENUM
        ATTRIBUTE_UNKNOWN
};

static const struct attribute_rule {
    char name[40];
    uint8_t name_length, version, places, repetition;
} rules[ATTRIBUTE_UNKNOWN + 1] = {
#define AS_RULE(name, ...) {#name, sizeof #name - 1, __VA_ARGS__},
    ATTRIBUTES(AS_RULE)
#undef AS_RULE
};

/* The attributes of one class, field, method, Code attribute or record component. */
struct attribute_list {
    enum attribute_place place;
    unsigned remaining;
    uint32_t seen; /* a bit for each kind */
    /* The current one. */
    enum attribute_kind kind;
    const uint8_t *bytes;
    uint32_t size_bytes;
};

enum { MAX_ANNOTATION_DEPTH = 64 };

static enum attribute_kind kind_of_name(const struct symbol *name)
{
    enum attribute_kind kind = 0;
    while (kind < ATTRIBUTE_UNKNOWN &&
           (rules[kind].name_length != name->length || memcmp(rules[kind].name, name->text, name->length) != 0))
        kind++;
    return kind;
}

struct attribute attribute_find(const struct constant_pool *pool, const uint8_t *attributes, const char *name)
{
    if (!attributes)
        return (struct attribute){0};
    const uint8_t *at = attributes + 2;
    for (unsigned left = read_u16(attributes); left; left--) {
        const struct symbol *found = pool_utf8(pool, read_u16(at));
        struct attribute attribute = {at + 6, read_u32(at + 2)};
        if (strcmp(found->text, name) == 0 && pool->major_version >= rules[kind_of_name(found)].version)
            return attribute;
        at = attribute.bytes + attribute.size_bytes;
    }
    return (struct attribute){0};
}

static bool has_seen(const struct attribute_list *list, enum attribute_kind kind) { return list->seen & 1U << kind; }

static const char *place_name(enum attribute_place place)
{
    switch (place) {
    case IN_CLASS: return "classfile";
    case IN_FIELD: return "field";
    case IN_METHOD: return "method";
    case IN_CODE: return "code";
    default: return "Record component";
    }
}

static COLD _Noreturn void fail_attribute_name(struct class_parser *parser, enum attribute_place place, unsigned index)
{
    parser_require(parser, place != IN_CLASS, "Attribute name has bad constant pool index %u", index);
    parser_require(parser, place != IN_FIELD, "Invalid field attribute index %u", index);
    parser_fail(parser, "Invalid %s attribute name index %u in class file %s",
                place == IN_COMPONENT ? "Record" : place_name(place), index, parser->name);
}

static COLD void check_repetition(struct class_parser *parser, const struct attribute_list *list)
{
    const struct attribute_rule *rule = &rules[list->kind];
    bool names_place = rule->repetition == ONCE_NAMING_PLACE && list->place != IN_CLASS;
    parser_require(parser, rule->repetition == REPEATS, "Multiple %s attributes%s%s", rule->name,
                   names_place ? " for " : "", names_place ? place_name(list->place) : "");
}

static struct attribute_list list_start(struct class_parser *parser, enum attribute_place place)
{
    return (struct attribute_list){.place = place, .remaining = parser_u16(parser)};
}

/* Reads the next attribute's header. The caller reads all of its contents, or leaves them to parse_common(). */
static ALWAYS_INLINE bool list_next(struct class_parser *parser, struct attribute_list *list)
{
    if (!list->remaining)
        return false;
    list->remaining--;
    const uint8_t *header = parser_take(parser, 6);
    unsigned index = read_u16(header);
    if (parser_tag(parser, index) != CONSTANT_UTF8)
        fail_attribute_name(parser, list->place, index);
    struct text_note *note = &parser->notes[index];
    if (!note->attribute)
        note->attribute = (uint8_t)(kind_of_name(pool_utf8(parser->pool, index)) + 1);
    list->kind = note->attribute - 1;
    if (!(rules[list->kind].places & list->place) || parser->version < rules[list->kind].version)
        list->kind = ATTRIBUTE_UNKNOWN;
    if (has_seen(list, list->kind))
        check_repetition(parser, list);
    list->seen |= 1U << list->kind;
    list->bytes = parser->at;
    list->size_bytes = read_u32(header + 2);
    return true;
}

static bool is_read_exactly(const struct class_parser *parser, const struct attribute_list *list)
{
    return (size_t)(parser->at - list->bytes) == list->size_bytes;
}

static void parse_signature(struct class_parser *parser, const struct attribute_list *list)
{
    uint32_t size = list->size_bytes;
    if (size != 2) {
        parser_require(parser, list->place != IN_CLASS, "Wrong Signature attribute length %u", size);
        parser_require(parser, list->place != IN_FIELD, "Wrong size %u for field's Signature attribute", size);
        parser_fail(parser, "Invalid Signature attribute length %u%s in class file %s", size,
                    list->place == IN_COMPONENT ? " in Record component" : "", parser->name);
    }
    if (list->place == IN_CLASS)
        parser_index(parser, CONSTANT_UTF8, "Invalid constant pool index %u in Signature attribute");
    else
        parser_index(parser, CONSTANT_UTF8, "Invalid Signature attribute at constant pool index %u");
}

static void parse_common(struct class_parser *parser, const struct attribute_list *list)
{
    if (list->kind == ATTRIBUTE_Signature) {
        parse_signature(parser, list);
        return;
    }
    if (list->kind == ATTRIBUTE_Synthetic || list->kind == ATTRIBUTE_Deprecated)
        parser_require(parser, list->size_bytes == 0, "Invalid %s %s attribute length %u", rules[list->kind].name,
                       place_name(list->place), list->size_bytes);
    parser_take(parser, list->size_bytes);
}

static uint16_t synthetic_flag(const struct attribute_list *list)
{
    return has_seen(list, ATTRIBUTE_Synthetic) ? ACC_SYNTHETIC : 0;
}

/* Annotations are not subject to format checks, so these give NULL for malformed ones. */
static const uint8_t *skip_element_values(const uint8_t *at, const uint8_t *end, bool named, unsigned depth)
{
    if (end - at < 2 || depth > MAX_ANNOTATION_DEPTH)
        return NULL;
    unsigned count = read_u16(at);
    for (at += 2; at && count; count--) {
        if (end - at < (named ? 5 : 3))
            return NULL;
        at += named ? 2 : 0;
        uint8_t tag = *at++;
        if (tag == '[')
            at = skip_element_values(at, end, false, depth + 1);
        else if (tag == '@')
            at = skip_element_values(at + 2, end, true, depth + 1);
        else if (tag == 'e')
            at = end - at < 4 ? NULL : at + 4;
        else
            at += 2;
    }
    return at;
}

enum { TRAIT_STABLE = 1 << 16 };

static unsigned trait_of_annotation(const struct symbol *type)
{
    static const struct {
        const char *type;
        unsigned trait;
    } known[] = {
        {"Ljdk/internal/vm/annotation/ForceInline;", METHOD_FORCE_INLINE},
        {"Ljdk/internal/vm/annotation/IntrinsicCandidate;", METHOD_INTRINSIC_CANDIDATE},
        {"Ljdk/internal/vm/annotation/Stable;", TRAIT_STABLE},
        {"Ljdk/internal/vm/annotation/Hidden;", METHOD_HIDDEN},
        {"Ljava/lang/invoke/LambdaForm$Compiled;", METHOD_LAMBDA_FORM},
        {"Ljdk/internal/reflect/CallerSensitive;", METHOD_CALLER_SENSITIVE},
        {"Ljdk/internal/misc/ScopedMemoryAccess$Scoped;", METHOD_SCOPED},
        {"Ljdk/internal/vm/annotation/DontInline;", METHOD_DONT_INLINE},
        {"Ljdk/internal/vm/annotation/ReservedStackAccess;", METHOD_RESERVED_STACK},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strcmp(type->text, known[i].type) == 0)
            return known[i].trait;
    return 0;
}

static unsigned parse_traits(struct class_parser *parser, const struct attribute_list *list)
{
    const uint8_t *at = parser_take(parser, list->size_bytes);
    if (!parser->source->privileged || list->size_bytes < 2)
        return 0;
    unsigned traits = 0;
    unsigned count = read_u16(at);
    for (at += 2; count && at && parser->at - at >= 4; count--) {
        if (parser_tag(parser, read_u16(at)) == CONSTANT_UTF8)
            traits |= trait_of_annotation(pool_utf8(parser->pool, read_u16(at)));
        at = skip_element_values(at + 2, parser->at, true, 0);
    }
    return traits;
}

static void parse_constant_value(struct class_parser *parser, const struct attribute_list *list,
                                 const struct field *field)
{
    parser_require(parser, list->size_bytes == 2, "Invalid ConstantValue field attribute length %u", list->size_bytes);
    unsigned index = parser_u16(parser);
    parser_require(parser, index && index < parser->pool->count,
                   "Bad initial value index %u in ConstantValue attribute", index);
    enum constant_tag tag = parser_tag(parser, index);
    enum constant_tag wanted = CONSTANT_INTEGER;
    switch (field->descriptor->text[0]) {
    case 'J': wanted = CONSTANT_LONG; break;
    case 'F': wanted = CONSTANT_FLOAT; break;
    case 'D': wanted = CONSTANT_DOUBLE; break;
    case 'L':
        parser_require(parser, tag == CONSTANT_STRING && field->descriptor == SYMBOL("Ljava/lang/String;"),
                       "Bad string initial value");
        return;
    default: parser_require(parser, field->type != 'L', "Unable to set initial value %u", index);
    }
    parser_require(parser, tag == wanted, "Inconsistent constant value type");
}

void parse_field_attributes(struct class_parser *parser, struct field *field)
{
    field->attributes = parser->at;
    struct attribute_list list = list_start(parser, IN_FIELD);
    for (unsigned values = 0; list_next(parser, &list);) {
        if (list.kind == ATTRIBUTE_ConstantValue && field_is_static(field)) {
            parser_require(parser, values++ == 0, "Duplicate ConstantValue attribute");
            parse_constant_value(parser, &list, field);
        } else if (list.kind == ATTRIBUTE_RuntimeVisibleAnnotations) {
            field->stable = parse_traits(parser, &list) & TRAIT_STABLE;
        } else {
            parse_common(parser, &list);
        }
    }
    field->access |= synthetic_flag(&list);
}

static void check_handler(struct class_parser *parser, const struct code *code, struct exception_handler handler)
{
    parser_require(parser, handler.start < handler.end && handler.end <= code->length, "Illegal exception table range");
    parser_require(parser, handler.target < code->length, "Illegal exception table handler");
    parser_require(parser, !handler.catch_type || parser_tag(parser, handler.catch_type) == CONSTANT_CLASS,
                   "Catch type in exception table has bad constant type");
}

static void parse_line_numbers(struct class_parser *parser, const struct attribute_list *list, const struct code *code)
{
    size_t count = parser_u16(parser);
    parser_require(parser, list->size_bytes == 2 + 4 * count, "LineNumberTable attribute has wrong length");
    const uint8_t *rows = parser_take(parser, 4 * count);
    for (size_t i = 0; i < count; i++)
        parser_require(parser, read_u16(rows + 4 * i) < code->length, "Invalid pc in LineNumberTable");
}

static void parse_variable(struct class_parser *parser, enum attribute_kind kind, const struct code *code)
{
    const char *table = rules[kind].name;
    const uint8_t *row = parser_take(parser, VARIABLE_ROW_BYTES);
    unsigned start = read_u16(row), length = read_u16(row + 2), name = read_u16(row + 4);
    unsigned descriptor = read_u16(row + 6), slot = read_u16(row + 8);
    parser_require(parser, start < code->length, "Invalid start_pc %u in %s", start, table);
    parser_require(parser, start + length <= code->length, "Invalid length %u in %s", length, table);
    parser_require(parser, parser_tag(parser, name) == CONSTANT_UTF8, "Name index %u in %s has bad constant type", name,
                   table);
    parser_require(parser, parser_tag(parser, descriptor) == CONSTANT_UTF8,
                   "Signature index %u in %s has bad constant type", descriptor, table);
    check_field_name(parser, name);
    unsigned slots = 1;
    if (kind == ATTRIBUTE_LocalVariableTable) {
        check_field_descriptor(parser, pool_utf8(parser->pool, name)->text, descriptor);
        slots = type_slots(pool_utf8(parser->pool, descriptor)->text[0]);
    }
    parser_require(parser, slot + slots <= code->max_locals, "Invalid index %u in %s", slot, table);
}

/* Gives the number of rows. */
static size_t parse_variables(struct class_parser *parser, const struct attribute_list *list, const struct code *code)
{
    size_t count = parser_u16(parser);
    parser_require(parser, list->size_bytes == 2 + VARIABLE_ROW_BYTES * count, "%s has wrong length",
                   rules[list->kind].name);
    for (size_t i = 0; i < count; i++)
        parse_variable(parser, list->kind, code);
    return count;
}

static void check_variable_identity(struct class_parser *parser, enum attribute_kind kind, const uint8_t *row)
{
    uint64_t key = (uint64_t)read_u32(row) << 32 | (uint32_t)read_u16(row + 4) << 16 | read_u16(row + 8);
    const char *name = pool_utf8(parser->pool, read_u16(row + 4))->text;
    bool typed = kind == ATTRIBUTE_LocalVariableTypeTable;
    if (typed && !key_set_has(&parser->variables, key))
        parser_fail(parser, "LVTT entry for '%s' in class file %s does not match any LVT entry", name, parser->name);
    parser_require(parser, key_set_add(typed ? &parser->typed_variables : &parser->variables, key),
                   "Duplicated %s attribute entry for '%s'", rules[kind].name, name);
}

/* Reads the code's attributes again, for the tables of one kind. */
static void check_variable_identities(struct class_parser *parser, const struct code *code, enum attribute_kind kind)
{
    parser->at = code_attributes(code);
    for (struct attribute_list list = list_start(parser, IN_CODE); list_next(parser, &list);) {
        const uint8_t *bytes = parser_take(parser, list.size_bytes);
        for (size_t offset = 2; list.kind == kind && offset < list.size_bytes; offset += VARIABLE_ROW_BYTES)
            check_variable_identity(parser, kind, bytes + offset);
    }
}

static void parse_code_attributes(struct class_parser *parser, const struct code *code)
{
    size_t variables = 0, typed_variables = 0;
    for (struct attribute_list list = list_start(parser, IN_CODE); list_next(parser, &list);) {
        switch (parser->checking ? list.kind : ATTRIBUTE_UNKNOWN) {
        case ATTRIBUTE_LineNumberTable: parse_line_numbers(parser, &list, code); break;
        case ATTRIBUTE_LocalVariableTable: variables += parse_variables(parser, &list, code); break;
        case ATTRIBUTE_LocalVariableTypeTable: typed_variables += parse_variables(parser, &list, code); break;
        default: parser_take(parser, list.size_bytes);
        }
    }
    if (!variables || parser->version < 49)
        return;
    key_set_reset(&parser->variables, variables);
    check_variable_identities(parser, code, ATTRIBUTE_LocalVariableTable);
    if (typed_variables) {
        key_set_reset(&parser->typed_variables, typed_variables);
        check_variable_identities(parser, code, ATTRIBUTE_LocalVariableTypeTable);
    }
}

static void parse_code(struct class_parser *parser, const struct attribute_list *list, struct method *method)
{
    parser_require(parser, !(method->access & (ACC_NATIVE | ACC_ABSTRACT)),
                   "Code attribute in native or abstract methods");
    if (!parser->spare_codes) {
        size_t methods_left = (size_t)(parser->klass->methods + parser->klass->method_count - method);
        parser->spare_codes = meta_alloc(parser->arena, methods_left * sizeof(struct code));
    }
    struct code *code = method->code = parser->spare_codes++;
    code->method = method;
    code->pool = parser->pool;
    code->max_stack = parser_u16(parser);
    code->max_locals = parser_u16(parser);
    uint32_t length = parser_u32(parser);
    parser_require(parser, method->argument_slots <= code->max_locals, "Arguments can't fit into locals");
    parser_require(parser, length > 0 && length <= UINT16_MAX, "Invalid method Code length %u", length);
    code->length = (uint16_t)length;
    code->bytes = parser_take(parser, length);
    code->handler_count = parser_u16(parser);
    parser_take(parser, 8 * (size_t)code->handler_count);
    for (size_t i = 0; i < code->handler_count; i++)
        check_handler(parser, code, code_handler(code, i));
    parse_code_attributes(parser, code);
    parser_require(parser, is_read_exactly(parser, list), "Code segment has wrong length");
}

static void parse_exceptions(struct class_parser *parser, const struct attribute_list *list)
{
    for (unsigned count = parser_u16(parser); count; count--)
        parser_index(parser, CONSTANT_CLASS, "Exception name has bad type at constant pool %u");
    parser_require(parser, is_read_exactly(parser, list), "Exceptions attribute has wrong length");
}

/* Reflection checks the names, and throws MalformedParametersException. */
static void parse_method_parameters(struct class_parser *parser, const struct attribute_list *list)
{
    size_t count = *parser_take(parser, 1);
    if (list->size_bytes != 1 + 4 * count)
        parser_fail(parser, "Invalid MethodParameters method attribute length %u in class file", list->size_bytes);
    parser_take(parser, 4 * count);
}

void parse_method_attributes(struct class_parser *parser, struct method *method)
{
    method->attributes = parser->at;
    struct attribute_list list = list_start(parser, IN_METHOD);
    while (list_next(parser, &list)) {
        switch (list.kind) {
        case ATTRIBUTE_Code: parse_code(parser, &list, method); break;
        case ATTRIBUTE_Exceptions: parse_exceptions(parser, &list); break;
        case ATTRIBUTE_MethodParameters: parse_method_parameters(parser, &list); break;
        case ATTRIBUTE_RuntimeVisibleAnnotations: method->traits |= (uint16_t)parse_traits(parser, &list); break;
        default: parse_common(parser, &list);
        }
    }
    method->access |= synthetic_flag(&list);
    parser_require(parser, method->code || method->access & (ACC_NATIVE | ACC_ABSTRACT),
                   "Absent Code attribute in method that is not native or abstract");
}

static void parse_source_file(struct class_parser *parser, const struct attribute_list *list)
{
    parser_require(parser, list->size_bytes == 2, "Wrong SourceFile attribute length");
    unsigned index = parser_index(parser, CONSTANT_UTF8, "Invalid SourceFile attribute at constant pool index %u");
    parser->klass->source_file = pool_utf8(parser->pool, index);
}

/* Gives the row as one number. */
static uint64_t parse_inner_class(struct class_parser *parser)
{
    unsigned inner = parser_index(parser, CONSTANT_CLASS, "inner_class_info_index %u has bad constant type");
    unsigned outer = parser_u16(parser);
    parser_require(parser, !outer || parser_tag(parser, outer) == CONSTANT_CLASS,
                   "outer_class_info_index %u has bad constant type", outer);
    parser_require(parser, !outer || pool_text(parser->pool, outer)->text[0] != '[', "Outer class is an array class");
    unsigned name = parser_u16(parser);
    parser_require(parser, !name || parser_tag(parser, name) == CONSTANT_UTF8,
                   "inner_name_index %u has bad constant type", name);
    parser_require(parser, inner != outer, "Class is both outer and inner class");
    unsigned access = parse_class_modifiers(parser, ACC_PRIVATE | ACC_PROTECTED | ACC_STATIC);
    return (uint64_t)(inner << 16 | outer) << 32 | name << 16 | access;
}

static void parse_inner_classes(struct class_parser *parser, const struct attribute_list *list)
{
    unsigned count = parser_u16(parser);
    bool strict = parser->checking && parser->version >= 49;
    if (strict)
        key_set_reset(&parser->members, count);
    while (count--) {
        uint64_t row = parse_inner_class(parser);
        parser_require(parser, !strict || key_set_add(&parser->members, row),
                       "Duplicate entry in InnerClasses attribute");
    }
    parser_require(parser, !strict || is_read_exactly(parser, list), "Wrong InnerClasses attribute length");
    parser->at = list->bytes;
    parser_take(parser, list->size_bytes);
}

static void parse_enclosing_method(struct class_parser *parser, const struct attribute_list *list)
{
    parser_require(parser, list->size_bytes == 4, "Wrong EnclosingMethod attribute length %u", list->size_bytes);
    unsigned klass = parser_u16(parser);
    unsigned method = parser_u16(parser);
    parser_require(parser, klass, "Invalid class index in EnclosingMethod attribute");
    parser_require(parser, parser_tag(parser, klass) == CONSTANT_CLASS,
                   "Invalid or out-of-bounds class index in EnclosingMethod attribute");
    parser_require(parser, !method || parser_tag(parser, method) == CONSTANT_NAME_AND_TYPE,
                   "Invalid or out-of-bounds method index in EnclosingMethod attribute");
}

static bool is_loadable(enum constant_tag tag)
{
    return (tag >= CONSTANT_INTEGER && tag <= CONSTANT_STRING) ||
           (tag >= CONSTANT_METHOD_HANDLE && tag <= CONSTANT_DYNAMIC);
}

static void parse_bootstrap_methods(struct class_parser *parser, const struct attribute_list *list)
{
    struct constant_pool *pool = parser->pool;
    parser_require(parser, list->size_bytes >= 2, "Invalid BootstrapMethods attribute length %u", list->size_bytes);
    pool->bootstrap_method_count = parser_u16(parser);
    parser_require(parser, pool->bootstrap_method_count >= parser->bootstrap_methods_needed,
                   "Short length on BootstrapMethods");
    pool->bootstrap_methods = meta_alloc(parser->arena, pool->bootstrap_method_count * sizeof(uint8_t *));
    for (uint32_t i = 0; i < pool->bootstrap_method_count; i++) {
        pool->bootstrap_methods[i] = parser->at;
        parser_index(parser, CONSTANT_METHOD_HANDLE, "bootstrap_method_index %u has bad constant type");
        size_t arguments = parser_u16(parser);
        parser_require(parser, (size_t)(parser->at - list->bytes) + 2 * arguments <= list->size_bytes,
                       "Invalid BootstrapMethods num_bootstrap_methods or num_bootstrap_arguments value");
        while (arguments--) {
            unsigned index = parser_u16(parser);
            parser_require(parser, is_loadable(parser_tag(parser, index)), "argument_index %u has bad constant type",
                           index);
        }
    }
    parser_require(parser, is_read_exactly(parser, list), "Bad length on BootstrapMethods");
}

static void parse_class_list(struct class_parser *parser, const struct attribute_list *list, const char *what)
{
    for (unsigned count = parser_u16(parser); count; count--) {
        unsigned index = parser_u16(parser);
        parser_require(parser, parser_tag(parser, index) == CONSTANT_CLASS,
                       "%s class_info_index %u has bad constant type", what, index);
    }
    parser_require(parser, is_read_exactly(parser, list), "Wrong %s attribute length", rules[list->kind].name);
}

static void parse_record(struct class_parser *parser, const struct attribute_list *record)
{
    for (unsigned count = parser_u16(parser); count; count--) {
        unsigned name =
            parser_index(parser, CONSTANT_UTF8, "Invalid constant pool index %u for name in Record attribute");
        check_field_name(parser, name);
        unsigned descriptor =
            parser_index(parser, CONSTANT_UTF8, "Invalid constant pool index %u for descriptor in Record attribute");
        check_field_descriptor(parser, pool_utf8(parser->pool, name)->text, descriptor);
        for (struct attribute_list list = list_start(parser, IN_COMPONENT); list_next(parser, &list);)
            parse_common(parser, &list);
    }
    parser_require(parser, is_read_exactly(parser, record), "Record attribute has wrong length");
}

static void parse_class_attribute(struct class_parser *parser, const struct attribute_list *list)
{
    switch (list->kind) {
    case ATTRIBUTE_SourceFile: parse_source_file(parser, list); break;
    case ATTRIBUTE_InnerClasses: parse_inner_classes(parser, list); break;
    case ATTRIBUTE_EnclosingMethod: parse_enclosing_method(parser, list); break;
    case ATTRIBUTE_BootstrapMethods: parse_bootstrap_methods(parser, list); break;
    case ATTRIBUTE_Record: parse_record(parser, list); break;
    case ATTRIBUTE_NestHost:
        parser_require(parser, !has_seen(list, ATTRIBUTE_NestMembers),
                       "Conflicting NestMembers and NestHost attributes");
        parser_require(parser, list->size_bytes == 2, "Wrong NestHost attribute length");
        parser_index(parser, CONSTANT_CLASS, "Nest-host class_info_index %u has bad constant type");
        break;
    case ATTRIBUTE_NestMembers:
        parser_require(parser, !has_seen(list, ATTRIBUTE_NestHost), "Conflicting NestHost and NestMembers attributes");
        parse_class_list(parser, list, "Nest member");
        break;
    case ATTRIBUTE_PermittedSubclasses:
        if (parser->klass->access & ACC_FINAL)
            parser_fail(parser, "PermittedSubclasses attribute in final class file %s", parser->name);
        parse_class_list(parser, list, "Permitted subclass");
        break;
    default: parse_common(parser, list);
    }
}

void parse_class_attributes(struct class_parser *parser)
{
    parser->klass->attributes = parser->at;
    struct attribute_list list = list_start(parser, IN_CLASS);
    while (list_next(parser, &list))
        parse_class_attribute(parser, &list);
    parser->klass->access |= synthetic_flag(&list);
    parser_require(parser, !parser->bootstrap_methods_needed || has_seen(&list, ATTRIBUTE_BootstrapMethods),
                   "Missing BootstrapMethods attribute");
}
