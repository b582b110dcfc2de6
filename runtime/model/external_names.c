/* runtime/model/external_names.c: classes, types and methods as Java source and error messages spell them. */
#include "runtime/base/text.h"
#include "runtime/model/descriptor.h"
#include "runtime/model/klass.h"

char *class_external_name(const struct klass *klass)
{
    char *name = dotted(klass->name->text);
    if (class_innermost_element(klass)->hidden)
        *strrchr(name, '+') = '/';
    return name;
}

const char *primitive_type_name(char type)
{
    static const char *const names[26] = {
        ['Z' - 'A'] = "boolean", ['B' - 'A'] = "byte",   ['C' - 'A'] = "char",
        ['S' - 'A'] = "short",   ['I' - 'A'] = "int",    ['J' - 'A'] = "long",
        ['F' - 'A'] = "float",   ['D' - 'A'] = "double", ['V' - 'A'] = "void",
    };
    return type >= 'A' && type <= 'Z' ? names[type - 'A'] : NULL;
}

static void print_type(FILE *out, const char *descriptor)
{
    size_t dimensions = strspn(descriptor, "[");
    const char *at = descriptor + dimensions;
    if (*at == 'L')
        while (*++at != ';')
            fputc(*at == '/' ? '.' : *at, out);
    else
        fputs(primitive_type_name(*at), out);
    while (dimensions--)
        fputs("[]", out);
}

char *descriptor_external_name(const char *descriptor)
{
    struct text_stream text;
    FILE *out = text_stream_open(&text);
    print_type(out, descriptor);
    return text_stream_close(&text);
}

char *method_external_name(const struct klass *klass, const struct symbol *name, const struct symbol *descriptor)
{
    AUTO_FREE char *class_name = klass ? class_external_name(klass) : NULL;
    struct text_stream text;
    FILE *out = text_stream_open(&text);
    print_type(out, descriptor_result(descriptor->text));
    fprintf(out, " %s%s%s(", klass ? class_name : "", klass ? "." : "", name->text);
    for (const char *at = descriptor->text + 1; *at != ')'; at = descriptor_skip(at)) {
        if (at != descriptor->text + 1)
            fputs(", ", out);
        print_type(out, at);
    }
    fputc(')', out);
    return text_stream_close(&text);
}
