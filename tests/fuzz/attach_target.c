/* The input is what a tool sends to the attach socket. Commands are parsed as they are, but none is carried out. */
#include "runtime/base/flag_table.h"
#include "runtime/base/text.h"
#include "runtime/boot/agents.h"
#include "runtime/inspect/attach.h"
#include "runtime/inspect/commands.h"
#include "runtime/inspect/stack_text.h"
#include "runtime/link/throw.h"
#include "tests/fuzz/fuzz.h"

#include <sanitizer/lsan_interface.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

REPLACE(diagnostic_command_named);
REPLACE(command_print_properties);
REPLACE(agent_attach);
REPLACE(flag_set);
REPLACE(throw_new);
REPLACE(throwable_print_summary);

static const struct diagnostic_command *last_named;
static struct thread *listener;

static bool print_values(UNUSED struct thread *self, const char *const *values, FILE *out)
{
    for (size_t i = 0; last_named->parameters[i].name; i++)
        fputs(values[i] || last_named->parameters[i].mandatory ? values[i] : "", out);
    return true;
}

const struct diagnostic_command *instead_of_diagnostic_command_named(const char *name)
{
    static struct diagnostic_command harmless;
    last_named = real_diagnostic_command_named(name);
    if (!last_named || text_equals(name, "help"))
        return last_named;
    harmless = *last_named;
    harmless.run = print_values;
    return &harmless;
}

bool instead_of_command_print_properties(UNUSED struct thread *self, UNUSED const char *method, UNUSED FILE *out)
{
    return true;
}

bool instead_of_agent_attach(UNUSED struct thread *self, const char *library, UNUSED bool is_path, const char *text,
                             FILE *out)
{
    return fprintf(out, "%s %s", library, text) > 0;
}

/* A flag's old text is never freed, since another thread may be reading it. */
char *instead_of_flag_set(const struct flag *flag, const char *text, enum flag_origin origin)
{
    __lsan_disable();
    char *error = real_flag_set(flag, text, origin);
    __lsan_enable();
    return error;
}

bool instead_of_throw_new(UNUSED struct thread *self, UNUSED const char *class_name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    free(checked_vformat(format, arguments));
    va_end(arguments);
    return false;
}

void instead_of_throwable_print_summary(UNUSED FILE *out, UNUSED ref_t throwable) {}

int LLVMFuzzerInitialize(UNUSED const int *count, UNUSED char ***arguments)
{
    commands_init();
    listener = thread_new(MB);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    int ends[2]; /* Nothing reads the reply, so one that is too long for the socket must not wait. */
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) ||
        write(ends[1], bytes, size_bytes) != (ssize_t)size_bytes)
        fatal("cannot send a request: %m");
    shutdown(ends[1], SHUT_WR);
    attach_serve(listener, ends[0]);
    close(ends[0]);
    close(ends[1]);
    return 0;
}
