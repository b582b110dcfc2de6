#include "runtime/boot/assertions.h"

#include "runtime/base/containers.h"
#include "runtime/base/text.h"

struct assertion_directive *assertion_directives;
static bool user_default, system_default;

bool assertions_parse_option(const char *option)
{
    bool enabled = text_after(option, "-e");
    if (words_include("-esa -dsa -enablesystemassertions -disablesystemassertions", option)) {
        system_default = enabled;
        return true;
    }
    const char *rest = text_after(option, enabled ? "-ea" : "-da")
                           ?: text_after(option, enabled ? "-enableassertions" : "-disableassertions");
    if (!rest || (*rest && *rest != ':'))
        return false;
    if (!*rest) {
        user_default = enabled;
        return true;
    }
    struct assertion_directive directive = {dotted(rest + 1), false, enabled};
    size_t length = strlen(directive.name);
    directive.is_package = length >= 3 && text_equals(directive.name + length - 3, "...");
    if (directive.is_package)
        directive.name[length - 3] = 0;
    arrput(assertion_directives, directive);
    return true;
}

bool assertions_default(bool system_class) { return system_class ? system_default : user_default; }

static const struct assertion_directive *last_directive(const char *name, bool is_package)
{
    for (ptrdiff_t i = arrlen(assertion_directives) - 1; i >= 0; i--)
        if (assertion_directives[i].is_package == is_package && text_equals(assertion_directives[i].name, name))
            return &assertion_directives[i];
    return NULL;
}

bool assertions_are_enabled(const char *class_name, bool system_class)
{
    if (!assertion_directives)
        return assertions_default(system_class);
    AUTO_FREE char *name = dotted(class_name);
    const struct assertion_directive *directive = last_directive(name, false);
    if (!directive && !strchr(name, '.'))
        directive = last_directive("", true);
    for (char *dot; !directive && (dot = strrchr(name, '.'));) {
        *dot = 0;
        directive = last_directive(name, true);
    }
    return directive ? directive->enabled : assertions_default(system_class);
}
