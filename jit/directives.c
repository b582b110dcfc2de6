#include "jit/directives.h"

#include "runtime/base/containers.h"
#include "runtime/base/flags.h"
#include "runtime/base/text.h"

#include <strings.h>

enum command { EXCLUDE, COMPILE_ONLY, DONT_INLINE, COMMAND_COUNT };

/* The class and the method may start or end with a star. The descriptor is a prefix. */
struct pattern {
    char *klass, *method, *descriptor;
};

static struct pattern *patterns[COMMAND_COUNT];

/* "java/lang/String.indexOf", "java.lang.String::indexOf" or "java/lang/String indexOf", then perhaps a descriptor. */
static bool parse_pattern(char *text, struct pattern *pattern)
{
    size_t length = strcspn(text, "(");
    pattern->descriptor = checked_strdup(text + length);
    while (length && strchr(" ,", text[length - 1]))
        length--;
    text[length] = '\0';
    char *colons = strstr(text, "::"), *space = strpbrk(text, " ,");
    char *separator = colons ? colons : space ? space : strrchr(text, '.');
    if (!separator)
        return false;
    *separator = '\0';
    pattern->klass = text_replace(text, '.', '/');
    pattern->method = separator + (colons ? 2 : 1);
    return *pattern->klass && *pattern->method;
}

void directives_init(void)
{
    static const char *const names[] = {"exclude", "compileonly", "dontinline"};
    char *lines = flags.CompileCommand ? checked_strdup(flags.CompileCommand) : NULL;
    for (char *line; (line = strsep(&lines, "\n"));) {
        const char *name = strsep(&line, ", ");
        for (int command = 0; command < COMMAND_COUNT; command++) {
            struct pattern pattern;
            if (strcasecmp(name, names[command]) != 0)
                continue;
            if (line && parse_pattern(line + strspn(line, " "), &pattern))
                arrput(patterns[command], pattern);
            else
                warning("CompileCommand=%s needs a class and a method, as in java.lang.String::indexOf", name);
        }
    }
}

bool directives_exist(void) { return patterns[EXCLUDE] || patterns[COMPILE_ONLY] || patterns[DONT_INLINE]; }

static bool name_matches(const char *pattern, const struct symbol *name)
{
    bool any_start = *pattern == '*';
    pattern += any_start;
    size_t length = strlen(pattern);
    bool any_end = length && pattern[length - 1] == '*';
    length -= any_end;
    if (length > name->length || (!any_start && !any_end && length != name->length))
        return false;
    if (any_start && any_end)
        return memmem(name->text, name->length, pattern, length);
    return memcmp(name->text + (any_start ? name->length - length : 0), pattern, length) == 0;
}

static bool matches(enum command command, const struct method *method)
{
    for (ptrdiff_t i = 0; i < arrlen(patterns[command]); i++) {
        const struct pattern *pattern = &patterns[command][i];
        if (name_matches(pattern->klass, method->holder->name) && name_matches(pattern->method, method->name) &&
            text_after(method->descriptor->text, pattern->descriptor))
            return true;
    }
    return false;
}

bool directives_exclude(const struct method *method)
{
    return matches(EXCLUDE, method) || (patterns[COMPILE_ONLY] && !matches(COMPILE_ONLY, method));
}

bool directives_forbid_inlining(const struct method *method)
{
    return matches(EXCLUDE, method) || matches(DONT_INLINE, method);
}
