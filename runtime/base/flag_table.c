#include "runtime/base/flag_table.h"

#include "runtime/base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* clang-format off */
#define FIXED_FLAGS(X) \
    X(bool, UseCompressedOops, true, "References take four bytes") \
    X(bool, UseCompressedClassPointers, true, "A header names its class in four bytes") \
    X(int,  ObjectAlignmentInBytes, 8, "Objects start at multiples of this") \
    X(bool, UseParallelGC, true, "The collector is generational, parallel and stops the world") \
    X(bool, UseSerialGC, false, "") \
    X(bool, UseG1GC, false, "") \
    X(bool, UseZGC, false, "") \
    X(bool, UseShenandoahGC, false, "") \
    X(bool, ExplicitGCInvokesConcurrent, false, "") \
    X(bool, OmitStackTraceInFastThrow, false, "Every exception has its stack trace")
/* clang-format on */

#define AS_FIXED_VALUE(type, name, value, ...) static flag_##type fixed_##name = value;
FIXED_FLAGS(AS_FIXED_VALUE)

#define AS_ROW(type, name, value, meaning) {#name, meaning, &flags.name, FLAG_##type, false},
#define AS_FIXED_ROW(type, name, value, meaning) {#name, meaning, &fixed_##name, FLAG_##type, true},
const struct flag flag_table[] = {VM_FLAGS(AS_ROW) FIXED_FLAGS(AS_FIXED_ROW)};
const size_t flag_count = COUNT_OF(flag_table);

#define AS_DEFAULT(type, name, value, ...) .name = (value),
static const struct flags defaults = {VM_FLAGS(AS_DEFAULT)};

static uint8_t origins[COUNT_OF(flag_table)];

static const struct {
    const char *name;
    size_t size_bytes;
} types[] = {
    [FLAG_bool] = {"bool", sizeof(flag_bool)},      [FLAG_int] = {"intx", sizeof(flag_int)},
    [FLAG_size] = {"size_t", sizeof(flag_size)},    [FLAG_double] = {"double", sizeof(flag_double)},
    [FLAG_string] = {"ccstr", sizeof(flag_string)},
};

struct range {
    double least, most;
};

static struct range range_of(const struct flag *flag)
{
    static const struct {
        const void *value;
        struct range range;
    } ranges[] = {
        {&flags.MaxRAMPercentage, {0, 100}},       {&flags.SurvivorRatio, {1, INT32_MAX}},
        {&flags.MaxTenuringThreshold, {0, 16}},    {&flags.TLABRefillWasteFraction, {1, INT32_MAX}},
        {&flags.ThreadStackSize, {0, MB}},         {&flags.ActiveProcessorCount, {-1, INT32_MAX}},
        {&flags.StringTableSize, {128, 16 * MB}},  {&flags.ParallelGCThreads, {0, 4096}},
        {&flags.MaxDirectMemorySize, {0, 0x1p63}}, {&flags.MinRAMPercentage, {0, 100}},
        {&flags.InitialRAMPercentage, {0, 100}},   {&flags.TargetSurvivorRatio, {0, 100}},
        {&flags.HeapDumpGzipLevel, {0, 9}},
    };
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (ranges[i].value == flag->value)
            return ranges[i].range;
    return (struct range){0, flag->type == FLAG_int ? INT32_MAX : HUGE_VAL};
}

const struct flag *flag_find(const char *name)
{
    for (size_t i = 0; i < flag_count; i++)
        if (text_equals(flag_table[i].name, name))
            return &flag_table[i];
    return NULL;
}

bool flag_is_manageable(const struct flag *flag)
{
    return words_include(
        "HeapDumpOnOutOfMemoryError HeapDumpPath HeapDumpGzipLevel ShowCodeDetailsInExceptionMessages MinHeapFreeRatio "
        "MaxHeapFreeRatio",
        flag->name);
}

enum flag_origin flag_origin(const struct flag *flag)
{
    enum flag_origin origin = origins[flag - flag_table];
    if (origin != ORIGIN_DEFAULT || flag->fixed)
        return origin;
    const char *initial = (const char *)&defaults + ((char *)flag->value - (char *)&flags);
    return memcmp(flag->value, initial, types[flag->type].size_bytes) != 0 ? ORIGIN_ERGONOMIC : ORIGIN_DEFAULT;
}

union flag_value {
    flag_bool on;
    flag_size integer;
    flag_double real;
    flag_string string;
};

/* *number is what the flag's range applies to. */
static bool parse_value(enum flag_type type, const char *text, union flag_value *value, double *number)
{
    switch (type) {
    case FLAG_bool:
        value->on = text_equals(text, "true") || text_equals(text, "1");
        return value->on || text_equals(text, "false") || text_equals(text, "0");
    case FLAG_int:
    case FLAG_size: {
        bool negative = type == FLAG_int && *text == '-';
        if (!text_to_size(text + negative, &value->integer))
            return false;
        *number = negative ? -(double)value->integer : (double)value->integer;
        value->integer = negative ? -value->integer : value->integer;
        return true;
    }
    case FLAG_double: {
        char *end;
        *number = value->real = strtod(text, &end);
        return end != text && !*end && isfinite(value->real);
    }
    case FLAG_string:
        /* The old text is never freed: another thread may be reading it. */
        value->string = *text ? checked_strdup(text) : NULL;
        return true;
    }
    return false;
}

char *flag_set(const struct flag *flag, const char *text, enum flag_origin origin)
{
    struct range range = range_of(flag);
    union flag_value value = {0};
    double number = range.least;
    const char *type = types[flag->type].name;
    if (!parse_value(flag->type, text, &value, &number))
        return checked_format("%s %s cannot be '%s'", type, flag->name, text);
    if (number < range.least || number > range.most)
        return checked_format("%s %s=%s is outside the allowed range [ %.0f ... %.0f ]", type, flag->name, text,
                              range.least, range.most);
    if (words_include("CompileCommand OnError OnOutOfMemoryError", flag->name) && *(flag_string *)flag->value) {
        free((char *)value.string);
        value.string = checked_format("%s\n%s", *(flag_string *)flag->value, text);
    }
    if (!flag->fixed) {
        memcpy(flag->value, &value, types[flag->type].size_bytes);
        origins[flag - flag_table] = (uint8_t)origin;
    }
    return NULL;
}

char *flag_value_text(const struct flag *flag)
{
    switch (flag->type) {
    case FLAG_bool: return checked_strdup(*(flag_bool *)flag->value ? "true" : "false");
    case FLAG_int: return checked_format("%" PRId64, *(flag_int *)flag->value);
    case FLAG_size: return checked_format("%" PRIu64, *(flag_size *)flag->value);
    case FLAG_double: return checked_format("%f", *(flag_double *)flag->value);
    default: return checked_strdup(*(flag_string *)flag->value ?: "");
    }
}

void flag_print_option(FILE *out, const struct flag *flag)
{
    AUTO_FREE char *value = flag_value_text(flag);
    if (flag->type == FLAG_bool)
        fprintf(out, "-XX:%c%s", *(flag_bool *)flag->value ? '+' : '-', flag->name);
    else
        fprintf(out, "-XX:%s=%s", flag->name, value);
}

static int compare_names(const void *one, const void *other)
{
    return strcmp(flag_table[*(const uint16_t *)one].name, flag_table[*(const uint16_t *)other].name);
}

static void sort_by_name(uint16_t order[COUNT_OF(flag_table)])
{
    for (size_t i = 0; i < flag_count; i++)
        order[i] = (uint16_t)i;
    qsort(order, flag_count, sizeof *order, compare_names);
}

void flags_print_changed(FILE *out)
{
    uint16_t order[COUNT_OF(flag_table)];
    sort_by_name(order);
    for (size_t i = 0; i < flag_count; i++) {
        if (flag_origin(&flag_table[order[i]]) != ORIGIN_DEFAULT) {
            flag_print_option(out, &flag_table[order[i]]);
            fputc(' ', out);
        }
    }
    fputc('\n', out);
}

void flags_print_all(FILE *out)
{
    static const char origin_names[][16] = {"default", "command line", "ergonomic", "management", "attach"};
    uint16_t order[COUNT_OF(flag_table)];
    sort_by_name(order);
    fputs("[Global flags]\n", out);
    for (size_t i = 0; i < flag_count; i++) {
        const struct flag *flag = &flag_table[order[i]];
        AUTO_FREE char *value = flag_value_text(flag);
        fprintf(out, "%9s %-40s = %-30s %20s {%s}\n", types[flag->type].name, flag->name, value,
                flag_is_manageable(flag) ? "{manageable}" : "{product}", origin_names[flag_origin(flag)]);
    }
}
