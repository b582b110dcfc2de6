#include "runtime/boot/properties.h"

#include "jit/jit.h"
#include "runtime/base/containers.h"
#include "runtime/base/flag_table.h"
#include "runtime/base/os.h"
#include "runtime/base/text.h"

#define SYSTEM_LIBRARY_PATH                                                                                 \
    "/usr/java/packages/lib:/usr/lib/x86_64-linux-gnu/jni:/lib/x86_64-linux-gnu:/usr/lib/x86_64-linux-gnu:" \
    "/usr/lib/jni:/lib:/usr/lib"

struct property *properties;

void property_set(const char *name, const char *value)
{
    struct property property = {checked_strdup(name), checked_strdup(value)};
    arrput(properties, property);
}

void property_add_numbered(const char *prefix, const char *value)
{
    long number = 0;
    for (ptrdiff_t i = arrlen(properties) - 1; i >= 0 && !number; i--) {
        const char *suffix = text_after(properties[i].name, prefix);
        if (suffix && *suffix == '.')
            number = strtol(suffix + 1, NULL, 10) + 1;
    }
    AUTO_FREE char *name = checked_format("%s.%ld", prefix, number);
    property_set(name, value);
}

const char *property_get(const char *name)
{
    for (ptrdiff_t i = arrlen(properties) - 1; i >= 0; i--)
        if (text_equals(properties[i].name, name))
            return properties[i].value;
    return NULL;
}

void properties_set_defaults(void)
{
    const char *user_path = getenv("LD_LIBRARY_PATH");
    AUTO_FREE char *library_path = checked_format("%s%s" SYSTEM_LIBRARY_PATH, user_path ?: "", user_path ? ":" : "");
    AUTO_FREE char *boot_library_path = checked_format("%s/lib", os_java_home());
    property_set("java.home", os_java_home());
    property_set("java.class.path", getenv("CLASSPATH") ?: "");
    property_set("java.library.path", library_path);
    property_set("sun.boot.library.path", boot_library_path);
}

static void set_from_flag(const char *name, const char *flag_name)
{
    const struct flag *flag = flag_find(flag_name);
    if (flag_origin(flag) == ORIGIN_COMMAND_LINE) {
        AUTO_FREE char *value = flag_value_text(flag);
        property_set(name, value);
    }
}

void properties_finish(void)
{
    property_set("java.vm.specification.name", "Java Virtual Machine Specification");
    property_set("java.vm.specification.vendor", "Oracle Corporation");
    property_set("java.vm.specification.version", "17");
    property_set("java.vm.name", VM_NAME);
    property_set("java.vm.vendor", "Dewar");
    property_set("java.vm.version", VM_VERSION);
    property_set("java.vm.info", jit_mode());
    property_set("java.vm.compressedOopsMode", "Zero based");
    property_set("jdk.debug", "release");
    if (flags.UseCompiler)
        property_set("sun.management.compiler", "Dewar libgccjit Compiler");
    /* These are options of the JDK's own way of linking a lambda. */
    if (property_get("jdk.internal.lambda.dumpProxyClasses") ||
        property_get("jdk.internal.lambda.disableEagerInitialization"))
        flags.LinkCallSitesDirectly = false;
    set_from_flag("sun.nio.MaxDirectMemorySize", "MaxDirectMemorySize");
    set_from_flag("java.lang.Integer.IntegerCache.high", "AutoBoxCacheMax");
}
