#include "runtime/boot/option_sources.h"

#include "runtime/base/containers.h"
#include "runtime/base/text.h"
#include "runtime/boot/flag_options.h"

#include <errno.h>

#define UTF8_MARK "\xEF\xBB\xBF"

static bool has_utf16_mark(const char *text) { return text_after(text, "\xFF\xFE") || text_after(text, "\xFE\xFF"); }

static char *copy_without_mark(const char *text) { return checked_strdup(text_after(text, UTF8_MARK) ?: text); }

char *option_file_read(const char *path, const char **problem)
{
    AUTO_FREE char *text = text_read_file(path);
    if (text && !has_utf16_mark(text))
        return copy_without_mark(text);
    *problem = text ? "it is in UTF-16; save it as UTF-8" : strerror(errno);
    return NULL;
}

/* The launcher reads @files itself, and takes a first word that starts with a mark for the main class. */
static void explain_marked_main_class(const char *option)
{
    const char *command = text_after(option, "-Dsun.java.command=");
    if (command && (text_after(command, UTF8_MARK) || has_utf16_mark(command)))
        warning("an argument file starts with a byte-order mark; save it as UTF-8 without one");
}

/* Each line has flags without their "-XX:", and may end in a comment. */
static bool add_flags_file(char ***gathered, const char *path)
{
    const char *problem;
    AUTO_FREE char *text = option_file_read(path, &problem);
    if (!text)
        return option_error("Could not open settings file %s: %s", path, problem);
    for (char *rest = text, *line; (line = strsep(&rest, "\r\n"));) {
        for (char *word; line[strspn(line, " \t")] != '#' && (word = text_next_word(&line));)
            arrput(*gathered, checked_format("-XX:%s", word));
        if (!line)
            return option_error("Unmatched quote in %s", path);
    }
    return true;
}

static bool add_options_file(char ***gathered, const char *path);

static bool add_option(char ***gathered, char *option, bool in_file)
{
    const char *path = text_after(option, "-XX:Flags=");
    if (path)
        return add_flags_file(gathered, path);
    path = text_after(option, "-XX:VMOptionsFile=");
    if (path && in_file)
        return option_error("A VM options file may not refer to a VM options file: %s", option);
    if (path)
        return add_options_file(gathered, path);
    arrput(*gathered, option);
    return true;
}

static bool add_words(char ***gathered, char *text, const char *source, bool in_file)
{
    for (char *word; (word = text_next_word(&text));)
        if (!add_option(gathered, word, in_file))
            return false;
    return text || option_error("Unmatched quote in %s", source);
}

static bool add_options_file(char ***gathered, const char *path)
{
    const char *problem;
    char *text = option_file_read(path, &problem);
    if (!text)
        return option_error("Could not open options file '%s': %s", path, problem);
    return add_words(gathered, text, path, true);
}

static bool add_environment(char ***gathered, const char *variable)
{
    const char *text = secure_getenv(variable);
    if (!text)
        return true;
    fprintf(stderr, "Picked up %s: %s\n", variable, text);
    return add_words(gathered, copy_without_mark(text), variable, false);
}

bool option_sources_gather(const JavaVMInitArgs *arguments, char ***gathered)
{
    if (!add_environment(gathered, "JAVA_TOOL_OPTIONS"))
        return false;
    for (jint i = 0; i < arguments->nOptions; i++) {
        const char *option = arguments->options[i].optionString;
        explain_marked_main_class(option);
        if (!add_option(gathered, checked_strdup(option), false))
            return false;
    }
    return add_environment(gathered, "_JAVA_OPTIONS");
}
