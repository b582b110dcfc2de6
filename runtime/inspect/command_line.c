#include "runtime/inspect/command_line.h"

#include "runtime/base/text.h"
#include "runtime/link/throw.h"

static bool value_fits(const struct command_parameter *parameter, const char *value)
{
    uint64_t number;
    if (text_equals(parameter->type, "BOOLEAN"))
        return words_include("true false", value);
    return !text_equals(parameter->type, "INT") || text_to_size(value, &number);
}

/* A word is "option", "option=value", or the next positional argument. */
static bool take_word(struct thread *self, const struct diagnostic_command *command, char *word, const char **values)
{
    const struct command_parameter *parameters = command->parameters, *taker = NULL;
    const char *value = word;
    for (const struct command_parameter *option = parameters; option->name && !taker; option++) {
        const char *rest = option->positional ? NULL : text_after(word, option->name);
        if (rest && (!*rest || *rest == '=')) {
            taker = option;
            value = *rest ? rest + 1 : text_equals(option->type, "BOOLEAN") ? "true" : "";
        }
    }
    for (const struct command_parameter *argument = parameters; argument->name && !taker; argument++)
        if (argument->positional && !values[argument - parameters])
            taker = argument;
    if (!taker)
        return throw_new(self, EXC_ILLEGAL_ARGUMENT, "Unknown argument '%s' in diagnostic command.", word);
    if (!value_fits(taker, value))
        return throw_new(self, EXC_ILLEGAL_ARGUMENT, "Could not parse '%s' as the %s that '%s' takes.", value,
                         taker->type, taker->name);
    values[taker - parameters] = value;
    return true;
}

static bool run_line(struct thread *self, char *line, FILE *out)
{
    const struct diagnostic_command *command = diagnostic_command_named(text_next_word(&line) ?: "help");
    if (!command)
        return throw_new(self, EXC_ILLEGAL_ARGUMENT, "Unknown diagnostic command");
    const char *values[MOST_COMMAND_PARAMETERS] = {0};
    for (char *word; line && (word = text_next_word(&line));)
        if (!take_word(self, command, word, values))
            return false;
    if (!line)
        return throw_new(self, EXC_ILLEGAL_ARGUMENT, "Format error in diagnostic command arguments");
    for (size_t i = 0; command->parameters[i].name; i++) {
        if (!values[i] && command->parameters[i].mandatory)
            return throw_new(self, EXC_ILLEGAL_ARGUMENT, "The argument '%s' is mandatory.",
                             command->parameters[i].name);
        values[i] = values[i] ?: command->parameters[i].default_value;
    }
    return command->run(self, values, out);
}

bool command_line_run(struct thread *self, const char *lines, FILE *out)
{
    AUTO_FREE char *copy = checked_strdup(lines);
    char *rest = copy;
    do {
        if (!run_line(self, strsep(&rest, "\n"), out))
            return false;
    } while (rest && *rest);
    return true;
}

static void explain_parameters(const struct diagnostic_command *command, bool positional, FILE *out)
{
    const char *heading = positional
                              ? "\nArguments:\n"
                              : "\nOptions: (options must be specified using the <key> or <key>=<value> syntax)\n";
    for (const struct command_parameter *parameter = command->parameters; parameter->name; parameter++) {
        if (parameter->positional == positional) {
            fprintf(out, "%s\t%s : %s%s (%s, %s)\n", heading, parameter->name,
                    parameter->mandatory ? "" : "[optional] ", parameter->description, parameter->type,
                    parameter->default_value ?: "no default value");
            heading = "";
        }
    }
}

static void explain(const struct diagnostic_command *command, FILE *out)
{
    fprintf(out, "%s\n%s\n\nImpact: %s\n\nSyntax : %s", command->name, command->description, command->impact,
            command->name);
    for (const struct command_parameter *parameter = command->parameters; parameter->name; parameter++)
        fprintf(out, parameter->mandatory ? " <%s>" : parameter->positional ? " [<%s>]" : " [%s]", parameter->name);
    fputc('\n', out);
    explain_parameters(command, true, out);
    explain_parameters(command, false, out);
}

bool command_help(UNUSED struct thread *self, const char *const *values, FILE *out)
{
    const char *name = values[0];
    if (!name) {
        fputs("The following commands are available:\n", out);
        for (size_t i = 0; i < inspect_hooks.command_count; i++)
            fprintf(out, "%s\n", inspect_hooks.commands[i].name);
        fputs("\nFor more information about a specific command use 'help <command>'.\n", out);
    } else if (diagnostic_command_named(name)) {
        explain(diagnostic_command_named(name), out);
    } else {
        fprintf(out, "Help unavailable : '%s' : No such command\n", name);
    }
    return true;
}
