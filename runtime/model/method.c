#include "runtime/model/method.h"

#include "runtime/base/text.h"
#include "runtime/model/class_file.h"
#include "runtime/model/descriptor.h"

#include <stdio.h>

int line_for_bci(const struct code *code, uint32_t bci)
{
    /* A method may have several tables, each in any order. */
    const uint8_t *attribute = code_attributes(code) + 2;
    int line = -1;
    uint32_t best_start = 0;
    for (unsigned left = read_u16(attribute - 2); left; left--, attribute += 6 + read_u32(attribute + 2)) {
        if (pool_utf8(code->pool, read_u16(attribute)) != SYMBOL("LineNumberTable"))
            continue;
        const uint8_t *row = attribute + 8;
        for (unsigned rows = read_u16(attribute + 6); rows; rows--, row += 4) {
            uint32_t start = read_u16(row);
            if (start == bci)
                return read_u16(row + 2);
            if (start < bci && start >= best_start) {
                best_start = start;
                line = read_u16(row + 2);
            }
        }
    }
    return line;
}

void method_read_descriptor(struct method *method)
{
    unsigned count = !method_is_static(method), slots = count;
    const char *at = method->descriptor->text + 1;
    for (; *at != ')'; at = descriptor_skip(at)) {
        count++;
        slots += type_slots(*at);
    }
    method->argument_count = (uint8_t)count;
    method->argument_slots = (uint8_t)slots;
    method->result_type = descriptor_type(at + 1);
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
