#include "runtime/inspect/crash_report.h"

#include "gc/heap.h"
#include "jit/code/body.h"
#include "jit/ir/listing.h"
#include "runtime/base/flag_table.h"
#include "runtime/base/os.h"
#include "runtime/base/text.h"
#include "runtime/boot/options.h"
#include "runtime/boot/properties.h"
#include "runtime/inspect/signal_chain.h"
#include "runtime/inspect/stack_text.h"
#include "runtime/thread/mapping_fault.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_NATIVE_FRAMES = 40, MOST_JAVA_FRAMES = 60, PATIENCE_SECONDS = 60 };

struct crash {
    int signal;
    const siginfo_t *info;
    const greg_t *registers;
};

/* The state may be broken in any way, so a fault in one section of the report only ends that section. */
static pid_t reporter;
static sigjmp_buf next_section;

static void print_summary(FILE *out, const struct crash *crash)
{
    fprintf(out, "#\n# A fatal error has been detected by the Java Runtime Environment:\n#\n");
    fprintf(out, "#  SIG%s (0x%x) at pc=0x%016llx, pid=%d, tid=%d", sigabbrev_np(crash->signal), crash->signal,
            crash->registers[REG_RIP], getpid(), gettid());
    if (crash->info->si_code > 0)
        fprintf(out, ", address=0x%016lx", (uintptr_t)crash->info->si_addr);
    fputs("\n#\n# Java VM: " VM_NAME " (" VM_VERSION ")\n#\n", out);
}

/* Only debugging information names libjvm's hidden functions. */
static void print_source_lines(FILE *out, const char *library, char **offsets, int count)
{
    char *arguments[MOST_NATIVE_FRAMES + 5] = {"addr2line", "-afips", "-e", (char *)library};
    memcpy(arguments + 4, offsets, (size_t)count * sizeof *offsets);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(out), STDOUT_FILENO);
    fflush(out);
    pid_t child;
    if (posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ) == 0)
        waitpid(child, NULL, 0);
}

static void print_native_frames(FILE *out, const struct crash *crash)
{
    void *frames[MOST_NATIVE_FRAMES];
    int count = backtrace(frames, MOST_NATIVE_FRAMES), first = 0;
    while (first < count && frames[first] != (void *)crash->registers[REG_RIP])
        first++;
    Dl_info vm, found;
    dladdr(&reporter, &vm);
    char *vm_offsets[MOST_NATIVE_FRAMES];
    int vm_count = 0;
    fputs("\nNative frames (V: the VM, J: compiled Java, C: other native code):\n", out);
    for (int i = first; i < count; i++) {
        char *pc = frames[i];
        if (!dladdr(pc, &found)) {
            const struct body *body = body_at(pc);
            if (body)
                fprintf(out, "J  %u %s+0x%tx\n", body->id, listing_name(body->root), pc - (char *)body->code);
            else
                fprintf(out, "C  %p\n", (void *)pc);
            continue;
        }
        ptrdiff_t offset = pc - (char *)found.dli_fbase;
        bool in_vm = found.dli_fbase == vm.dli_fbase;
        fprintf(out, "%c  [%s+0x%tx]  %s\n", in_vm ? 'V' : 'C', basename(found.dli_fname), offset,
                found.dli_sname ?: "");
        if (in_vm)
            vm_offsets[vm_count++] = checked_format("0x%tx", offset - (i > first));
    }
    if (vm_count) {
        fputs("\nThe VM's frames in its source:\n", out);
        print_source_lines(out, vm.dli_fname, vm_offsets, vm_count);
    }
}

static void print_java_frames(FILE *out, UNUSED const struct crash *crash)
{
    if (!current_thread)
        return;
    fputs("\nJava frames (J: compiled, j: interpreted, n: native):\n", out);
    struct stack_walk walk = stack_walk_start(current_thread);
    for (int count = 0; count < MOST_JAVA_FRAMES && stack_walk_next(&walk); count++) {
        fprintf(out, "%c  ", "jJn?"[walk.frame->site & FRAME_KIND_MASK]);
        activation_print(out, walk.at);
        fprintf(out, " bci %u\n", walk.at.bci);
    }
    if (current_thread->exception) {
        AUTO_FREE char *text = throwable_text(current_thread->exception);
        fprintf(out, "\nPending exception: %s\n", text);
    }
}

static void print_registers(FILE *out, const struct crash *crash)
{
    static const char names[][4] = {"r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15",
                                    "rdi", "rsi", "rbp", "rbx", "rdx", "rax", "rcx", "rsp"};
    fputs("\nRegisters:\n", out);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        fprintf(out, "%3s=%016llx%c", names[i], crash->registers[i], i % 4 == 3 ? '\n' : ' ');
}

static void print_settings(FILE *out, UNUSED const struct crash *crash)
{
    AUTO_FREE char *arguments = options_joined();
    fprintf(out, "\nCommand line: %s %s\nFlags: ", arguments, property_get("sun.java.command") ?: "");
    flags_print_changed(out);
    fprintf(out, "Uptime: %.3f s\n", (double)os_uptime_nanos() / NANOS_PER_SECOND);
    fprintf(out, "Heap: %zu KB used, %zu KB committed\n", heap_used_bytes() / KB, heap_committed_bytes() / KB);
}

static void print_report(FILE *out, const struct crash *crash)
{
    static void (*const sections[])(FILE *, const struct crash *) = {
        print_summary, print_native_frames, print_java_frames, print_registers, print_settings};
    for (volatile size_t i = 0; i < COUNT_OF(sections); i++) {
        if (sigsetjmp(next_section, true) == 0)
            sections[i](out, crash);
        else
            fputs("[a fault cut this section short]\n", out);
        fflush(out);
    }
}

static _Noreturn void die(UNUSED int cause)
{
    static const char no_core[] = "# CreateCoredumpOnCrash turned off, no core file dumped\n";
    if (!flags.CreateCoredumpOnCrash) {
        (void)!write(STDERR_FILENO, no_core, sizeof no_core - 1);
        _exit(1);
    }
    signal(SIGABRT, SIG_DFL);
    abort();
}

static void on_crash(int signal_number, siginfo_t *info, void *context)
{
    if (signal_number == SIGBUS && (mapping_fault_absorb(info) || signal_chain_pass_on(info, context)))
        return;
    if (!compare_and_swap(&reporter, 0, gettid())) {
        if (reporter == gettid())
            siglongjmp(next_section, 1);
        for (;;)
            pause();
    }
    /* The thread may have died holding a lock that the report needs. */
    signal(SIGALRM, die);
    alarm(PATIENCE_SECONDS);
    if (sigsetjmp(next_section, true) != 0)
        die(0);

    struct crash crash = {signal_number, info, ((ucontext_t *)context)->uc_mcontext.gregs};
    char *path = os_expand_pattern(flags.ErrorFile ?: "hs_err_pid%p.log");
    /* The default name is easy to guess, so nothing that already has it is written to. */
    FILE *file = fopen(path, flags.ErrorFile ? "we" : "wxe");
    print_report(file ?: stderr, &crash);
    if (sigsetjmp(next_section, true) != 0)
        die(0);
    struct stat status;
    if (file && lstat(path, &status) == 0 && S_ISREG(status.st_mode))
        fprintf(stderr, "%s\n# This report is saved as %s\n", text_read_file(path) ?: "", path);

    alarm(0);
    if (flags.OnError)
        os_run_command(flags.OnError);
    if (options.abort_hook)
        options.abort_hook();
    die(0);
}

void crash_report_init(void)
{
    static const int signals[] = {SIGSEGV, SIGILL, SIGFPE, SIGABRT};
    struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    signal_chain_install(&action);
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        /* The VM needs none of these to run, so a program that embeds it keeps its own handlers. */
        struct sigaction earlier;
        if (sigaction(signals[i], &action, &earlier) == 0 && earlier.sa_handler != SIG_DFL)
            sigaction(signals[i], &earlier, NULL);
    }
}
