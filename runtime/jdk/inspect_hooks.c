#include "runtime/jdk/inspect_hooks.h"

#include <string.h>

struct inspect_hooks inspect_hooks;

const struct diagnostic_command *diagnostic_command_named(const char *name)
{
    for (size_t i = 0; i < inspect_hooks.command_count; i++)
        if (strcmp(inspect_hooks.commands[i].name, name) == 0)
            return &inspect_hooks.commands[i];
    return NULL;
}
