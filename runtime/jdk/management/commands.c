/* The DiagnosticCommand bean, which offers jcmd's commands, and heap dumps. */
#include "runtime/base/text.h"
#include "runtime/jdk/inspect_hooks.h"
#include "runtime/jdk/management/table.h"
#include "runtime/link/java_string.h"
#include "runtime/link/throw.h"

#include <errno.h>
#include <stdlib.h>

struct command_report {
    const char *name, *description, *impact;
    const char *permission_class, *permission_name, *permission_action;
    int argument_count;
    jboolean enabled;
};

struct argument_report {
    const char *name, *description, *type, *default_value;
    jboolean mandatory, option, multiple;
    int position;
};

static const char *command_name_at(unsigned index)
{
    return index < inspect_hooks.command_count ? inspect_hooks.commands[index].name : NULL;
}

static jobjectArray get_commands(JNIEnv *env)
{
    VM_ENTRY(env);
    return jmm_names(self, command_name_at);
}

static const struct diagnostic_command *find_command(struct thread *self, ref_t name)
{
    AUTO_FREE char *text = name ? string_to_utf8(name) : NULL;
    const struct diagnostic_command *command = text ? diagnostic_command_named(text) : NULL;
    if (!text)
        throw_new(self, EXC_NULL_POINTER, "Command name cannot be null.");
    else if (!command)
        throw_new(self, EXC_ILLEGAL_ARGUMENT, "Unknown diagnostic command");
    return command;
}

static void get_command_info(JNIEnv *env, jobjectArray names, struct command_report *reports)
{
    VM_ENTRY(env);
    for (jint i = 0; i < array_length(jni_ref(names)); i++) {
        const struct diagnostic_command *command = find_command(self, ARRAY_DATA(ref_t, jni_ref(names))[i]);
        if (!command)
            return;
        /* Some commands write files or change flags, so under a security manager all take the stronger right. */
        reports[i] = (struct command_report){command->name,   command->description,
                                             command->impact, "java.lang.management.ManagementPermission",
                                             "control",       .enabled = true};
        while (command->parameters[reports[i].argument_count].name)
            reports[i].argument_count++;
    }
}

static void get_command_arguments(JNIEnv *env, jstring name, struct argument_report *reports)
{
    VM_ENTRY(env);
    const struct diagnostic_command *command = find_command(self, jni_ref(name));
    if (!command)
        return;
    int position = 0;
    for (const struct command_parameter *parameter = command->parameters; parameter->name; parameter++)
        *reports++ = (struct argument_report){parameter->name,
                                              parameter->description,
                                              parameter->type,
                                              parameter->default_value,
                                              parameter->mandatory,
                                              !parameter->positional,
                                              .position = parameter->positional ? position++ : -1};
}

static jstring run_command(JNIEnv *env, jstring line)
{
    VM_ENTRY(env);
    if (!jni_ref(line)) {
        throw_new(self, EXC_NULL_POINTER, "Command line cannot be null.");
        return NULL;
    }
    AUTO_FREE char *text = string_to_utf8(jni_ref(line));
    struct text_stream stream;
    FILE *out = text_stream_open(&stream);
    bool ran = inspect_hooks.run_command(self, text, out);
    AUTO_FREE char *output = text_stream_close(&stream);
    return ran ? jni_local(self, string_new(self, output)) : NULL;
}

/* The set of commands never changes, so there is nothing to announce. */
static void set_command_notifications(UNUSED JNIEnv *env, UNUSED jboolean on) {}

static jint dump_heap(JNIEnv *env, jstring path, UNUSED jboolean live_only)
{
    VM_ENTRY(env);
    AUTO_FREE char *text = jni_ref(path) ? string_to_utf8(jni_ref(path)) : NULL;
    if (!text)
        throw_new(self, EXC_NULL_POINTER, "Output file name cannot be null.");
    else if (inspect_hooks.dump_heap(self, text, 0) < 0)
        throw_new(self, "java/io/IOException", "%s", strerror(errno));
    return self->exception ? -1 : 0;
}

void jmm_install_commands(void **table)
{
    table[JMM_GET_COMMANDS] = get_commands;
    table[JMM_GET_COMMAND_INFO] = get_command_info;
    table[JMM_GET_COMMAND_ARGUMENTS] = get_command_arguments;
    table[JMM_RUN_COMMAND] = run_command;
    table[JMM_SET_COMMAND_NOTIFICATIONS] = set_command_notifications;
    table[JMM_DUMP_HEAP] = dump_heap;
}
