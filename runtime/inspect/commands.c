#include "runtime/inspect/commands.h"

#include "gc/statistics.h"
#include "jit/code/dump.h"
#include "runtime/base/flag_table.h"
#include "runtime/base/log.h"
#include "runtime/base/os.h"
#include "runtime/base/text.h"
#include "runtime/boot/agents.h"
#include "runtime/boot/options.h"
#include "runtime/boot/properties.h"
#include "runtime/inspect/census.h"
#include "runtime/inspect/command_line.h"
#include "runtime/inspect/heap_dump.h"
#include "runtime/inspect/html_report.h"
#include "runtime/inspect/stack_text.h"
#include "runtime/inspect/thread_dump.h"
#include "runtime/link/call.h"
#include "runtime/link/java_string.h"
#include "runtime/link/load.h"
#include "runtime/link/members.h"
#include "runtime/link/throw.h"
#include "runtime/model/well_known.h"

#include <stdlib.h>

#define COMMAND(name) static bool name(UNUSED struct thread *self, UNUSED const char *const *values, UNUSED FILE *out)

static bool is_on(const char *value) { return text_equals(value, "true"); }

bool command_print_properties(struct thread *self, const char *method, FILE *out)
{
    struct klass *support = class_load_boot(self, "jdk/internal/vm/VMSupport");
    ref_t bytes = support ? call_static(self, support, method, "()[B", NULL).ref : 0;
    if (self->exception)
        return false;
    fwrite(ARRAY_DATA(char, bytes), 1, array_length(bytes), out);
    return true;
}

bool command_set_flag(const char *name, const char *value, FILE *out)
{
    const struct flag *flag = flag_find(name);
    AUTO_FREE char *error = !flag                       ? checked_format("flag %s does not exist", name)
                            : !flag_is_manageable(flag) ? checked_format("flag '%s' cannot be changed", name)
                                                        : flag_set(flag, value, ORIGIN_ATTACH);
    if (error)
        fprintf(out, "%s\n", error);
    return !error;
}

COMMAND(code_cache)
{
    jit_print_code_cache(out);
    return true;
}

COMMAND(code_list)
{
    jit_print_code_list(out);
    return true;
}

COMMAND(explain_code)
{
    jit_explain(out, values[0]);
    return true;
}

COMMAND(dump_code)
{
    if (!jit_dump(self, values[0], values[1]))
        return throw_new(self, "java/io/IOException", "Unable to write to %s: %m", values[0]);
    fprintf(out, "Code cache dumped to %s\n", values[0]);
    return true;
}

COMMAND(class_histogram)
{
    FILE *file = values[1] && *values[1] ? fopen(values[1], "we") : out;
    if (!file)
        return throw_new(self, "java/io/IOException", "Unable to create %s: %m", values[1]);
    census_print_objects(self, file);
    if (file != out && fclose(file) == 0)
        fprintf(out, "Heap inspection file created: %s\n", values[1]);
    return true;
}

COMMAND(finalizer_info)
{
    struct klass *histogram = class_load_boot(self, "java/lang/ref/FinalizerHistogram");
    const char *descriptor = "()[Ljava/lang/ref/FinalizerHistogram$Entry;";
    ref_t entries = histogram ? call_static(self, histogram, "getFinalizerHistogram", descriptor, NULL).ref : 0;
    if (self->exception)
        return false;
    fputs(array_length(entries) ? "Unreachable instances waiting for finalization\n#instances  class name\n"
                                : "No instances waiting for finalization found\n",
          out);
    for (int32_t i = 0; i < array_length(entries); i++) {
        ref_t entry = ARRAY_DATA(ref_t, entries)[i];
        const struct klass *type = object_class(entry);
        AUTO_FREE char *name = string_to_utf8(field_ref(entry, class_field_offset(type, "className")));
        fprintf(out, "%10d  %s\n", FIELD(int32_t, entry, class_field_offset(type, "instanceCount")), name);
    }
    return true;
}

COMMAND(dump_heap)
{
    long gzip_level = values[2] ? strtol(values[2], NULL, 10) : 0;
    if (gzip_level < 0 || gzip_level > 9)
        return throw_new(self, EXC_ILLEGAL_ARGUMENT, "Compression level out of range (1-9): %s", values[2]);
    heap_dump_and_say(self, values[0], (int)gzip_level, out);
    return true;
}

COMMAND(heap_info)
{
    heap_print(out);
    return true;
}

COMMAND(collect)
{
    heap_collect(self, GC_INSPECTION);
    return true;
}

COMMAND(run_finalization)
{
    call_static(self, classes.System, "runFinalization", "()V", NULL);
    return !self->exception;
}

COMMAND(load_agent)
{
    if (!text_equals(strrchr(values[0], '.') ?: "", ".jar"))
        return agent_attach(self, values[0], true, values[1], out);
    AUTO_FREE char *arguments = checked_format("%s%s%s", values[0], values[1] ? "=" : "", values[1] ?: "");
    return agent_attach(self, "instrument", false, arguments, out);
}

#define SETTING(name, type)                                            \
    {                                                                  \
        name, "set com.sun.management." name, type, NULL, false, false \
    }
static const struct command_parameter management_settings[MOST_COMMAND_PARAMETERS + 1] = {
    SETTING("config.file", "STRING"),
    SETTING("jmxremote.host", "STRING"),
    SETTING("jmxremote.port", "STRING"),
    SETTING("jmxremote.rmi.port", "STRING"),
    SETTING("jmxremote.ssl", "STRING"),
    SETTING("jmxremote.registry.ssl", "STRING"),
    SETTING("jmxremote.authenticate", "STRING"),
    SETTING("jmxremote.password.file", "STRING"),
    SETTING("jmxremote.access.file", "STRING"),
    SETTING("jmxremote.login.config", "STRING"),
    SETTING("jmxremote.ssl.enabled.cipher.suites", "STRING"),
    SETTING("jmxremote.ssl.enabled.protocols", "STRING"),
    SETTING("jmxremote.ssl.need.client.auth", "STRING"),
    SETTING("jmxremote.ssl.config.file", "STRING"),
    SETTING("jmxremote.autodiscovery", "STRING"),
    SETTING("jdp.port", "INT"),
    SETTING("jdp.address", "STRING"),
    SETTING("jdp.source_addr", "STRING"),
    SETTING("jdp.ttl", "INT"),
    SETTING("jdp.pause", "INT"),
    SETTING("jdp.name", "STRING"),
};

COMMAND(start_management)
{
    struct text_stream stream;
    FILE *list = text_stream_open(&stream);
    for (size_t i = 0; management_settings[i].name; i++)
        if (values[i])
            fprintf(list, "%scom.sun.management.%s=%s", ftell(list) ? "," : "", management_settings[i].name, values[i]);
    AUTO_FREE char *settings = text_stream_close(&stream);
    struct klass *agent = management_agent_class(self);
    ref_t string = agent ? string_new(self, settings) : 0;
    if (string)
        call_static(self, agent, "startRemoteManagementAgent", "(Ljava/lang/String;)V", ARGUMENTS({.ref = string}));
    return !self->exception;
}

COMMAND(start_local_management) { return management_agent_call(self, "startLocalManagementAgent"); }

COMMAND(management_status)
{
    struct klass *agent = management_agent_class(self);
    ref_t status = agent ? call_static(self, agent, "getManagementAgentStatus", "()Ljava/lang/String;", NULL).ref : 0;
    AUTO_FREE char *text = status ? string_to_utf8(status) : NULL;
    if (text)
        fprintf(out, "%s\n", text);
    return !self->exception;
}

COMMAND(stop_management) { return management_agent_call(self, "stopRemoteManagementAgent"); }

COMMAND(print_threads)
{
    thread_dump_print(self, is_on(values[0]), out);
    return true;
}

COMMAND(loader_statistics)
{
    census_print_loaders(out);
    return true;
}

COMMAND(command_line)
{
    AUTO_FREE char *arguments = options_joined();
    fputs("VM Arguments:\n", out);
    if (*arguments)
        fprintf(out, "jvm_args: %s \n", arguments);
    fprintf(out, "java_command: %s\njava_class_path (initial): %s\nLauncher Type: %s\n",
            property_get("sun.java.command") ?: "<unknown>", property_get("java.class.path"),
            property_get("sun.java.launcher") ?: "generic");
    return true;
}

COMMAND(print_flags)
{
    (is_on(values[0]) ? flags_print_all : flags_print_changed)(out);
    return true;
}

COMMAND(configure_log)
{
    AUTO_FREE char *specification =
        checked_format("%s:\"%s\":%s:%s", values[0], values[1], values[2] ?: "", values[3] ?: "");
    AUTO_FREE char *error = log_configure(specification);
    return !error || throw_new(self, EXC_ILLEGAL_ARGUMENT, "%s", error);
}

COMMAND(metaspace)
{
    fprintf(out, "Metaspace        used %zuK, committed %zuK, reserved %zuK\n", metaspace_used_bytes() / KB,
            metaspace_committed_bytes() / KB, (METASPACE_END - METASPACE_START) / KB);
    if (flags.MaxMetaspaceSize == UINT64_MAX)
        fputs("MaxMetaspaceSize: unlimited\n\n", out);
    else
        fprintf(out, "MaxMetaspaceSize: %zuK\n\n", flags.MaxMetaspaceSize / KB);
    census_print_loaders(out);
    return true;
}

COMMAND(write_report)
{
    if (!html_report_write(self, values[0]))
        return throw_new(self, "java/io/IOException", "Unable to create %s: %m", values[0]);
    fprintf(out, "Report written to %s\n", values[0]);
    return true;
}

COMMAND(set_flag)
{
    command_set_flag(values[0], values[1], out);
    return true;
}

COMMAND(string_table)
{
    fprintf(out, "StringTable statistics:\nNumber of buckets       : %9zu\nNumber of entries       : %9zu\n",
            string_table_capacity(), string_table_count());
    return true;
}

COMMAND(system_properties) { return command_print_properties(self, "serializePropertiesToByteArray", out); }

COMMAND(uptime)
{
    fprintf(out, "%.3f s\n", (double)os_uptime_nanos() / NANOS_PER_SECOND);
    return true;
}

COMMAND(version)
{
    fputs(VM_NAME " version " VM_VERSION "\nJDK 17\n", out);
    return true;
}

/* clang-format off */
#define SWITCH(name, description) {name, description, "BOOLEAN", "false", false, false}
#define OPTION(name, type, default_value, description) {name, description, type, default_value, false, false}
#define ARGUMENT(name, description) {name, description, "STRING", NULL, true, true}
#define OPTIONAL_ARGUMENT(name, description) {name, description, "STRING", NULL, true, false}
#define PARAMETERS(...) (const struct command_parameter[]){__VA_ARGS__, {0}}
#define NO_PARAMETERS (const struct command_parameter[]){{0}}

#define HEAVY "High: Stops every thread for a full collection."

static const struct diagnostic_command commands[] = {
    {"Compiler.codecache", "Print the size of the code cache.", "Low", code_cache, NO_PARAMETERS},
    {"Compiler.codelist", "Print all compiled methods that are in use.", "Medium", code_list, NO_PARAMETERS},
    {"Compiler.dump", "Write the code cache as text and JSON.", "Medium: Depends on the code's size.", dump_code,
     PARAMETERS(ARGUMENT("folder", "Where the files go"), OPTION("-filter", "STRING", NULL, "Part of a method's name"))},
    {"Compiler.explain", "Say why methods are or are not compiled.", "Medium", explain_code,
     PARAMETERS(ARGUMENT("method", "Part of a method's name"))},
    {"GC.class_histogram", "Provide statistics about the Java heap usage.", HEAVY, class_histogram,
     PARAMETERS(SWITCH("-all", "Accepted; only reachable objects are counted"),
      OPTIONAL_ARGUMENT("filename", "File to write instead"))},
    {"GC.finalizer_info", "Provide information about Java finalization queue.", "Medium", finalizer_info, NO_PARAMETERS},
    {"GC.heap_dump", "Generate a HPROF format dump of the Java heap.", HEAVY, dump_heap,
     PARAMETERS(ARGUMENT("filename", "Name of the dump file"),
      SWITCH("-all", "Accepted; only reachable objects are dumped"),
      OPTION("-gz", "INT", NULL, "Compress with gzip at this level, from 1 to 9"))},
    {"GC.heap_info", "Provide generic Java heap information.", "Low", heap_info, NO_PARAMETERS},
    {"GC.run", "Call java.lang.System.gc().", HEAVY, collect, NO_PARAMETERS},
    {"GC.run_finalization", "Call java.lang.System.runFinalization().", "Medium", run_finalization, NO_PARAMETERS},
    {"JVMTI.agent_load", "Load an agent.", "Low", load_agent,
     PARAMETERS(ARGUMENT("library path", "Absolute path of the agent's library or jar"),
      OPTIONAL_ARGUMENT("agent option", "Option string to pass the agent"))},
    {"ManagementAgent.start", "Start remote management agent.", "Low", start_management, management_settings},
    {"ManagementAgent.start_local", "Start local management agent.", "Low", start_local_management, NO_PARAMETERS},
    {"ManagementAgent.status", "Print the management agent status.", "Low", management_status, NO_PARAMETERS},
    {"ManagementAgent.stop", "Stop remote management agent.", "Low", stop_management, NO_PARAMETERS},
    {"Thread.print", "Print all threads with stacktraces.", "Medium: Depends on the number of threads.", print_threads,
     PARAMETERS(SWITCH("-l", "Print java.util.concurrent locks"),
      SWITCH("-e", "Accepted; each thread's allocation is always printed"))},
    {"VM.classloader_stats", "Print statistics about all ClassLoaders.", "Low", loader_statistics, NO_PARAMETERS},
    {"VM.command_line", "Print the command line used to start this VM instance.", "Low", command_line, NO_PARAMETERS},
    {"VM.flags", "Print VM flag options and their current values.", "Low", print_flags,
     PARAMETERS(SWITCH("-all", "Print all flags supported by the VM"))},
    {"VM.log", "Change what is logged, as -Xlog does.", "Low", configure_log,
     PARAMETERS(OPTION("what", "STRING", "all", "Tags and levels"),
      OPTION("output", "STRING", "stdout", "stdout, stderr or a file"),
      OPTION("decorators", "STRING", NULL, "What starts each line"),
      OPTION("output_options", "STRING", NULL, "filecount and filesize"))},
    {"VM.metaspace", "Print the statistics for the metaspace.", "Low", metaspace, NO_PARAMETERS},
    {"VM.report", "Write the HTML report. It has a profile and a history only under -XX:HtmlReport.",
     "Medium: Depends on the code's size.", write_report, PARAMETERS(ARGUMENT("filename", "Name of the report"))},
    {"VM.set_flag", "Set a manageable VM flag.", "Low", set_flag,
     PARAMETERS(ARGUMENT("flag name", "The name of the flag"), ARGUMENT("string value", "Its new value"))},
    {"VM.stringtable", "Print the size of the string table.", "Low", string_table, NO_PARAMETERS},
    {"VM.system_properties", "Print system properties.", "Low", system_properties, NO_PARAMETERS},
    {"VM.uptime", "Print VM uptime.", "Low", uptime, NO_PARAMETERS},
    {"VM.version", "Print JVM version information.", "Low", version, NO_PARAMETERS},
    {"help", "List the commands, or explain one.", "Low", command_help,
     PARAMETERS(OPTIONAL_ARGUMENT("command name", "The command to explain"))},
};
/* clang-format on */

void commands_init(void)
{
    inspect_hooks =
        (struct inspect_hooks){commands, COUNT_OF(commands), command_line_run, heap_dump_write, activation_print};
}
