#include "runtime/link/out_of_memory.h"

#include "runtime/base/flags.h"
#include "runtime/base/os.h"
#include "runtime/link/throw.h"
#include "runtime/model/safepoint.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { EXIT_OUT_OF_MEMORY = 3 };

void (*out_of_memory_dump_heap)(struct thread *self, const char *message);

/* Commands are separated by semicolons, or by the line that a repeated option adds. One that fails does not stop the
 * next. */
static void run_commands(const char *message)
{
    printf("#\n# java.lang.OutOfMemoryError: %s\n# -XX:OnOutOfMemoryError=\"%s\"\n", message, flags.OnOutOfMemoryError);
    AUTO_FREE char *commands = checked_strdup(flags.OnOutOfMemoryError);
    for (char *rest = commands, *command; (command = strsep(&rest, ";\n"));) {
        command += strspn(command, " ");
        if (*command)
            os_run_command(command);
    }
}

static void act_on_options(struct thread *self, const char *message)
{
    if (flags.HeapDumpOnOutOfMemoryError && out_of_memory_dump_heap)
        out_of_memory_dump_heap(self, message);
    if (flags.OnOutOfMemoryError) {
        thread_enter_safe(self);
        run_commands(message);
        thread_leave_safe(self);
    }
    if (!flags.CrashOnOutOfMemoryError && !flags.ExitOnOutOfMemoryError)
        return;
    printf("%s due to java.lang.OutOfMemoryError: %s\n", flags.CrashOnOutOfMemoryError ? "Aborting" : "Terminating",
           message);
    fflush(NULL);
    if (flags.CrashOnOutOfMemoryError)
        fatal("OutOfMemory encountered: %s", message);
    _exit(EXIT_OUT_OF_MEMORY);
}

bool throw_exhausted(struct thread *self, const char *message)
{
    static bool has_happened;
    if (!__atomic_exchange_n(&has_happened, true, __ATOMIC_ACQ_REL))
        act_on_options(self, message);
    return throw_out_of_memory(self, message);
}
