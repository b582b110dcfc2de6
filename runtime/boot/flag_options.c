#include "runtime/boot/flag_options.h"

#include "runtime/base/flag_table.h"
#include "runtime/base/text.h"
#include "runtime/boot/hotspot_options.h"
#include "runtime/boot/option_sources.h"

#include <stdarg.h>
#include <stdlib.h>

bool option_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vm_vfprintf(stderr, format, arguments);
    va_end(arguments);
    vm_fprintf(stderr, "\n");
    return false;
}

bool option_unsupported(const char *feature, const char *option)
{
    return option_error("Dewar does not support %s, which the option '%s' asks for", feature, option);
}

static const char *missing_feature(const char *name)
{
    if (words_include("StartFlightRecording", name))
        return "Flight Recorder";
    if (words_include("EnableJVMCI UseJVMCICompiler", name))
        return "JVMCI";
    return words_include("WhiteBoxAPI", name) ? "the WhiteBox API" : NULL;
}

static bool is_number(const char *text)
{
    uint64_t size;
    char *end;
    (void)strtod(text, &end);
    return (end != text && !*end) || text_to_size(text, &size);
}

/* MaxRAMFraction and its two relatives are older spellings of the percentages. */
static bool take_hotspot_number(const char *name, const char *value)
{
    if (!words_include("MaxRAMFraction MinRAMFraction InitialRAMFraction", name))
        return is_number(value);
    uint64_t divisor;
    if (!text_to_size(value, &divisor) || !divisor)
        return false;
    AUTO_FREE char *setting =
        checked_format("%.*sPercentage=%f", (int)(strlen(name) - strlen("Fraction")), name, 100.0 / (double)divisor);
    return flag_option_parse(setting, false);
}

static void add_compile_command(const char *command)
{
    free(flag_set(flag_find("CompileCommand"), command, ORIGIN_COMMAND_LINE));
}

/* Each item is a class, a method after "::" or ".", or both. */
static void take_compile_only(const char *list)
{
    AUTO_FREE char *items = checked_strdup(list);
    for (char *rest = items, *item; (item = strsep(&rest, ","));) {
        if (!*item)
            continue;
        const char *any_class = strchr(".:", *item) ? "*" : "";
        const char *any_method = !strpbrk(item, ".:") ? "::*" : strchr(".:", item[strlen(item) - 1]) ? "*" : "";
        AUTO_FREE char *command = checked_format("compileonly,%s%s%s", any_class, item, any_method);
        add_compile_command(command);
    }
}

static void take_command_file(const char *path)
{
    const char *problem;
    AUTO_FREE char *text = option_file_read(path, &problem);
    if (!text)
        warning("Could not open CompileCommandFile %s: %s", path, problem);
    for (char *rest = text, *line; (line = strsep(&rest, "\r\n"));)
        if (*line && *line != '#')
            add_compile_command(line);
}

bool flag_option_parse(const char *text, bool ignore_unknown)
{
    char sign = *text == '+' || *text == '-' ? *text : '\0';
    const char *setting = text + (sign != 0);
    size_t name_length = strcspn(setting, "=:");
    AUTO_FREE char *name = checked_format("%.*s", (int)name_length, setting);
    const char *value = setting[name_length] ? setting + name_length + 1 : NULL;

    if (sign != '-' && missing_feature(name))
        return option_unsupported(missing_feature(name), setting);
    const struct flag *flag = flag_find(name);
    enum hotspot_option kind = flag ? HOTSPOT_UNKNOWN : hotspot_option_kind(name);
    if (!flag && kind == HOTSPOT_UNKNOWN)
        return ignore_unknown || option_error("Unrecognized VM option '%s'", setting);

    bool is_switch = flag ? flag->type == FLAG_bool : kind == HOTSPOT_SWITCH;
    if (is_switch && !sign)
        return option_error("Missing +/- setting for VM option '%s'", setting);
    if (!is_switch && sign)
        return option_error("Unexpected +/- setting in VM option '%s'", setting);

    bool valid = is_switch == !value;
    if (valid && flag) {
        AUTO_FREE char *error = flag_set(flag, value ?: sign == '+' ? "true" : "false", ORIGIN_COMMAND_LINE);
        valid = !error || option_error("%s", error);
    } else if (valid && kind == HOTSPOT_NUMBER) {
        valid = take_hotspot_number(name, value);
    } else if (valid && text_equals(name, "CompileOnly")) {
        take_compile_only(value);
    } else if (valid && text_equals(name, "CompileCommandFile")) {
        take_command_file(value);
    }
    return valid || option_error("Improperly specified VM option '%s'", setting);
}
