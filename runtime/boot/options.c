#include "runtime/boot/options.h"

#include "runtime/base/containers.h"
#include "runtime/base/flag_table.h"
#include "runtime/base/log.h"
#include "runtime/base/text.h"
#include "runtime/boot/assertions.h"
#include "runtime/boot/flag_options.h"
#include "runtime/boot/option_sources.h"
#include "runtime/boot/properties.h"

#include <sys/param.h>

enum { LEAST_STACK_KB = 136 };

struct options options;

/* Every option in order, with those of the environment and of files. */
static char **pending;
static const char *gc_log_path;

static bool set_flag(const char *name, const char *value)
{
    AUTO_FREE char *error = flag_set(flag_find(name), value, ORIGIN_COMMAND_LINE);
    return !error;
}

static bool set_size(const char *flag, const char *what, const char *option, const char *value, bool zero_chooses)
{
    uint64_t size;
    return (text_to_size(value, &size) && (size || zero_chooses) && set_flag(flag, value)) ||
           option_error("Invalid %s size: %s", what, option);
}

static bool parse_max_heap(const char *option, const char *value)
{
    return set_size("MaxHeapSize", "maximum heap", option, value, false);
}

static bool parse_initial_heap(const char *option, const char *value)
{
    return set_size("InitialHeapSize", "initial heap", option, value, true);
}

static bool parse_young_size(const char *option, const char *value)
{
    return set_size("NewSize", "initial young generation", option, value, false) && set_flag("MaxNewSize", value);
}

static bool parse_code_cache_size(const char *option, const char *value)
{
    return set_size("ReservedCodeCacheSize", "maximum code cache", option, value, false);
}

static bool parse_stack_size(const char *option, const char *value)
{
    uint64_t size;
    if (!text_to_size(value, &size))
        return option_error("Invalid thread stack size: %s", option);
    if (size > GB)
        return option_error("Invalid thread stack size: %s\nThe specified size exceeds the maximum representable size.",
                            option);
    AUTO_FREE char *kilobytes = checked_format("%zu", howmany(size, KB));
    return set_flag("ThreadStackSize", kilobytes);
}

static bool is_module_system_property(const char *name)
{
    const char *rest = text_after(name, "jdk.module.");
    static const char reserved[][24] = {"addexports",   "addreads", "addopens",
                                        "patch",        "addmods",  "limitmods",
                                        "upgrade.path", "path",     "enable.native.access"};
    for (size_t i = 0; rest && i < COUNT_OF(reserved); i++) {
        const char *end = text_after(rest, reserved[i]);
        if (end && (!*end || *end == '.'))
            return true;
    }
    return false;
}

static void add_root_module(const char *name)
{
    property_add_numbered("jdk.module.addmods", name);
    options.changes_modules = true;
}

static bool parse_property(const char *option, const char *setting)
{
    AUTO_FREE char *name = checked_format("%.*s", (int)strcspn(setting, "="), setting);
    const char *value = setting + strlen(name) + (setting[strlen(name)] != 0);
    if (words_include("java.ext.dirs java.endorsed.dirs", name) && *value && !text_equals(value, "\"\""))
        return option_error("%s is not supported.  Use -classpath instead.", option);
    if (is_module_system_property(name)) {
        warning("Ignoring system property option '%s', whose name is reserved for internal use", name);
        return true;
    }
    if (text_equals(name, "java.compiler") && (!*value || strcasecmp(value, "NONE") == 0))
        flags.UseCompiler = false;
    if (text_after(name, "com.sun.management") && !options.starts_management_agent) {
        options.starts_management_agent = true;
        add_root_module("jdk.management.agent");
    }
    AUTO_FREE char *joined =
        text_equals(name, "sun.boot.library.path") ? checked_format("%s:%s", property_get(name), value) : NULL;
    property_set(name, joined ?: value);
    return true;
}

static bool parse_module_patch(UNUSED const char *option, const char *value)
{
    if (!strchr(value, '='))
        return option_error("Missing '=' in --patch-module specification");
    for (ptrdiff_t i = 0; i < arrlen(options.module_patches); i++)
        if (text_after(value, "java.base=") && text_after(options.module_patches[i], "java.base="))
            return option_error("Cannot specify java.base more than once to --patch-module");
    arrput(options.module_patches, value);
    property_add_numbered("jdk.module.patch", value);
    options.changes_modules = true;
    return true;
}

static bool parse_boot_path(UNUSED const char *option, const char *value)
{
    AUTO_FREE char *earlier = options.boot_path_suffix;
    options.boot_path_suffix = checked_format("%s%s%s", earlier ?: "", earlier ? ":" : "", value);
    property_set("jdk.boot.class.path.append", options.boot_path_suffix);
    return true;
}

static bool parse_agent(const char *option, const char *value)
{
    size_t length = strcspn(value, text_after(option, "-Xrun") ? ":" : "=");
    struct agent_option agent = {checked_format("%.*s", (int)length, value), value[length] ? value + length + 1 : NULL,
                                 text_after(option, "-agentpath") != NULL};
    arrput(options.agents, agent);
    if (words_include("jdwp libjdwp.so", basename(agent.library)))
        return option_unsupported("JDWP, the debugger's protocol", option);
    if (text_equals(agent.library, "instrument"))
        add_root_module("java.instrument");
    return true;
}

static bool parse_java_agent(UNUSED const char *option, const char *value)
{
    struct agent_option agent = {"instrument", value, false};
    arrput(options.agents, agent);
    add_root_module("java.instrument");
    return true;
}

static bool parse_log(const char *option, const char *value)
{
    if (text_equals(value, "help")) {
        log_print_help(stdout);
        exit(0);
    }
    AUTO_FREE char *error = log_configure(value);
    return !error || option_error("%s\nInvalid -Xlog option '%s'", error, option);
}

static bool parse_gc_log(UNUSED const char *option, const char *value)
{
    gc_log_path = value;
    return true;
}

static bool parse_verbose(UNUSED const char *option, const char *value)
{
    flags.PrintGC |= text_equals(value, "gc");
    flags.TraceClassLoading |= text_equals(value, "class");
    if (text_equals(value, "module"))
        log_set_verbose(LOG_MODULE_LOAD, true);
    if (text_equals(value, "jni"))
        return parse_log(option, "jni+resolve=debug");
    return true;
}

static bool parse_verify(const char *option, const char *value)
{
    if (!words_include("all remote none", value))
        return option_error("Unrecognized verification option: %s", option);
    return set_flag("BytecodeVerificationLocal", text_equals(value, "all") ? "true" : "false") &&
           set_flag("BytecodeVerificationRemote", text_equals(value, "none") ? "false" : "true");
}

static bool parse_removed(const char *option, UNUSED const char *value)
{
    return option_error("%.*s is no longer a supported option.", (int)strcspn(option, ":"), option);
}

static bool parse_illegal_access(const char *option, UNUSED const char *value)
{
    warning("Ignoring option %s; support was removed in 17.0", option);
    return true;
}

static bool parse_and_ignore(UNUSED const char *option, UNUSED const char *value) { return true; }

static const struct {
    char prefix[24];
    bool (*parse)(const char *option, const char *value);
} valued_options[] = {
    {"-D", parse_property},
    {"-Xmx", parse_max_heap},
    {"-Xms", parse_initial_heap},
    {"-Xmn", parse_young_size},
    {"-Xss", parse_stack_size},
    {"--patch-module=", parse_module_patch},
    {"-Xbootclasspath/a:", parse_boot_path},
    {"-Xbootclasspath/p:", parse_removed},
    {"-Xbootclasspath:", parse_removed},
    {"-javaagent:", parse_java_agent},
    {"-agentlib:", parse_agent},
    {"-agentpath:", parse_agent},
    {"-Xrun", parse_agent},
    {"-Xlog:", parse_log},
    {"-Xloggc:", parse_gc_log},
    {"-verbose:", parse_verbose},
    {"-Xverify:", parse_verify},
    {"--illegal-access=", parse_illegal_access},
    {"-Xmaxjitcodesize", parse_code_cache_size},
    {"-Xmaxf", parse_and_ignore},
    {"-Xminf", parse_and_ignore},
};

static const struct {
    char prefix[24], property[32];
    bool repeats;
} module_options[] = {
    {"--add-reads=", "jdk.module.addreads", true},
    {"--add-exports=", "jdk.module.addexports", true},
    {"--add-opens=", "jdk.module.addopens", true},
    {"--add-modules=", "jdk.module.addmods", true},
    {"--enable-native-access=", "jdk.module.enable.native.access", true},
    {"--limit-modules=", "jdk.module.limitmods", false},
    {"--module-path=", "jdk.module.path", false},
    {"--upgrade-module-path=", "jdk.module.upgrade.path", false},
};

static const struct {
    char option[20], meaning[28];
} synonyms[] = {
    {"-Xint", "-XX:-UseCompiler"},         {"-Xmixed", "-XX:+UseCompiler"},
    {"-Xcomp", "-XX:+UseCompiler"},        {"-Xbatch", "-XX:-BackgroundCompilation"},
    {"-Xrs", "-XX:+ReduceSignalUsage"},    {"--enable-preview", "-XX:+EnablePreview"},
    {"-Xverify", "-Xverify:all"},          {"-Xfuture", "-Xverify:all"},
    {"-verbose", "-verbose:class"},        {"-Xlog", "-Xlog:all"},
    {"-Xcheck:jni", "-XX:+CheckJNICalls"},
};

static const char options_without_effect[] =
    "-Xshare:auto -Xshare:on -Xshare:off -Xnoclassgc -Xdebug -Xnoagent -Xdiag -Xprof vfprintf exit abort";

static bool parse_option(const char *option, bool caller_ignores_unknown)
{
    bool ignore_unknown = flags.IgnoreUnrecognizedVMOptions ||
                          (caller_ignores_unknown && (text_after(option, "-X") || text_after(option, "_")));
    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        if (text_equals(option, synonyms[i].option))
            option = synonyms[i].meaning;

    const char *value = text_after(option, "-XX:");
    if (value)
        return flag_option_parse(value, ignore_unknown);
    for (size_t i = 0; i < COUNT_OF(valued_options); i++)
        if ((value = text_after(option, valued_options[i].prefix)))
            return valued_options[i].parse(option, value);
    for (size_t i = 0; i < COUNT_OF(module_options); i++) {
        if ((value = text_after(option, module_options[i].prefix))) {
            (module_options[i].repeats ? property_add_numbered : property_set)(module_options[i].property, value);
            options.changes_modules = true;
            return true;
        }
    }
    if (text_equals(option, "-Xinternalversion")) {
        puts(VM_NAME " (" VM_VERSION ") for linux-amd64, built with gcc " __VERSION__);
        exit(0);
    }
    if (text_equals(option, "-Xshare:dump")) {
        puts("Dewar keeps its own cache of classes and code, and needs no shared archive.");
        exit(0);
    }
    return assertions_parse_option(option) || words_include(options_without_effect, option) || ignore_unknown ||
           option_error("Unrecognized option: %s", option);
}

/* Whether the launcher made it up, or it only carries a hook. */
static bool is_unlisted(const char *option)
{
    return text_after(option, "-Djava.class.path") || text_after(option, "-Dsun.java.command") ||
           text_after(option, "-Dsun.java.launcher") || *option != '-';
}

static bool apply_log_flags(void)
{
    if (flags.TraceClassLoading) {
        log_set_verbose(LOG_CLASS_LOAD, true);
        log_set_verbose(LOG_CLASS_UNLOAD, true);
    }
    if (!flags.PrintGC && !flags.PrintGCDetails && !gc_log_path)
        return true;
    AUTO_FREE char *option = checked_format("gc%s:\"%s\"", flags.PrintGCDetails ? "*" : "", gc_log_path ?: "stdout");
    return parse_log(option, option);
}

/* For a switch that governs the options before it too. */
static bool is_switched_on(const char *name)
{
    for (ptrdiff_t i = arrlen(pending); i--;) {
        const char *setting = text_after(pending[i], "-XX:");
        if (setting && (*setting == '+' || *setting == '-') && text_equals(setting + 1, name))
            return *setting == '+';
    }
    return false;
}

bool options_parse(const JavaVMInitArgs *arguments)
{
    /* An embedding program may try again after a refusal. */
    arrfree(pending);
    arrfree(properties);
    options = (struct options){0};
    vm_vfprintf = vfprintf;
    for (jint i = 0; i < arguments->nOptions; i++) {
        const JavaVMOption *option = &arguments->options[i];
        if (text_equals(option->optionString, "exit"))
            options.exit_hook = option->extraInfo;
        if (text_equals(option->optionString, "abort"))
            options.abort_hook = option->extraInfo;
        if (text_equals(option->optionString, "vfprintf") && option->extraInfo)
            vm_vfprintf = option->extraInfo;
    }
    if (!option_sources_gather(arguments, &pending))
        return false;

    flags.IgnoreUnrecognizedVMOptions = is_switched_on("IgnoreUnrecognizedVMOptions");
    if (is_switched_on("PrintFlagsInitial")) {
        flags_print_all(stdout);
        exit(0);
    }
    bool echoes = is_switched_on("PrintVMOptions");

    properties_set_defaults();
    for (ptrdiff_t i = 0; i < arrlen(pending); i++) {
        if (echoes && text_after(pending[i], "-XX:"))
            printf("VM option '%s'\n", text_after(pending[i], "-XX:"));
        if (!parse_option(pending[i], arguments->ignoreUnrecognized))
            return false;
        if (!is_unlisted(pending[i]))
            arrput(options.arguments, pending[i]);
    }
    if (!flags.ThreadStackSize)
        flags.ThreadStackSize = MB / KB;
    /* Compiled code would skip the steps that the trace shows, and a snapshot's code was translated without them. */
    if (flags.TraceFrames)
        flags.UseCompiler = flags.UseSnapshot = false;
    if (flags.ThreadStackSize < LEAST_STACK_KB)
        return option_error("The Java thread stack size specified is too small. Specify at least %dk", LEAST_STACK_KB);
    flags.BytecodeVerificationRemote |= flags.BytecodeVerificationLocal;
    properties_finish();
    return apply_log_flags();
}

char *options_joined(void)
{
    struct text_stream text;
    FILE *out = text_stream_open(&text);
    for (ptrdiff_t i = 0; i < arrlen(options.arguments); i++)
        fprintf(out, "%s%s", i ? " " : "", options.arguments[i]);
    return text_stream_close(&text);
}
