#include "jit/code/worker.h"

#include "jit/cache/cache.h"
#include "jit/cache/folder.h"
#include "jit/channel.h"
#include "jit/idle.h"
#include "runtime/base/containers.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/base/os.h"
#include "runtime/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HEIR_SECONDS = 20, LEAST_SCRATCH_BYTES = 8 * MB };

/* The process group of the last worker. */
static pid_t group;

bool worker_is_installed(void) { return !access(GCCJIT_PATH, R_OK) && !access(ASSEMBLER_PATH, X_OK); }

/* libgccjit must have a folder to write to. A container with a read-only root has only the last of these. */
static const char *scratch_parent(void)
{
    const char *folders[] = {getenv("TMPDIR") ?: "", "/tmp", "/var/tmp", "/dev/shm"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        struct statvfs disk;
        if (*folders[i] == '/' && !access(folders[i], W_OK | X_OK) && !statvfs(folders[i], &disk) &&
            (!disk.f_blocks || disk.f_bavail * disk.f_frsize >= LEAST_SCRATCH_BYTES))
            return folders[i];
    }
    return "/tmp";
}

static int spawn(char *const *arguments, int channel, int root, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, channel, WORKER_CHANNEL);
    if (root >= 0)
        posix_spawn_file_actions_adddup2(&actions, root, WORKER_CACHE_ROOT);
    for (int standard = 0; standard < WORKER_CHANNEL; standard++)
        posix_spawn_file_actions_addopen(&actions, standard, "/dev/null", O_RDWR, 0);
    posix_spawn_file_actions_addclosefrom_np(&actions, (root >= 0 ? WORKER_CACHE_ROOT : WORKER_CHANNEL) + 1);
    posix_spawn_file_actions_addchdir_np(&actions, "/");

    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    /* The program's environment may hold secrets, a locale or an LD_PRELOAD; the worker wants none of them. */
    AUTO_FREE char *temporary = checked_format("TMPDIR=%s", scratch_parent());
    AUTO_FREE char *tunables = checked_format("GLIBC_TUNABLES=%s", getenv("GLIBC_TUNABLES") ?: "");
    char *environment[] = {temporary, tunables, NULL};

    int error = posix_spawn(child, arguments[0], &actions, &attributes, arguments, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* Clear of the numbers that the worker's own descriptors will have. */
static int move_up(int descriptor)
{
    if (descriptor < 0)
        return -1;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, WORKER_CACHE_ROOT + 1);
    close(descriptor);
    return moved;
}

int worker_start(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends))
        return -1;
    AUTO_FREE char *path = checked_format("%s/lib/" WORKER_NAME, os_java_home());
    AUTO_FREE char *processors = checked_format("--processors=%u", os_processor_count());
    int channel = move_up(ends[1]), root = move_up(cache_open_root());
    AUTO_FREE char *folder = checked_format("--folder=%s", root < 0 ? "" : cache_program_folder());
    AUTO_FREE char *bound = checked_format("--bound=%lu", flags.MaxCacheSize);
    AUTO_FREE char *linger = checked_format("--linger=%ld", flags.LingerSeconds < 0 ? 0 : flags.LingerSeconds);
    AUTO_FREE char *uptime = checked_format("--uptime=%ld", os_uptime_nanos());
    char *arguments[] = {
        path, processors, folder, bound, linger, uptime, flags.BackgroundCompilation ? "--hurry=0" : "--hurry=1", NULL};
    int error = spawn(arguments, channel, root, &group);
    close(channel);
    if (root >= 0)
        close(root);
    if (error) {
        log_info(LOG_JIT, "Cannot start %s: %s", path, strerror(error));
        close(ends[0]);
        return -1;
    }
    TEMP_FAILURE_RETRY(waitpid(group, NULL, 0));
    return ends[0];
}

bool heir_is_affordable(void)
{
    AUTO_FREE char *sizes = text_read_file("/proc/self/statm");
    const char *resident_pages = sizes ? strchr(sizes, ' ') : NULL;
    return resident_pages && strtoull(resident_pages, NULL, 10) * PAGE_BYTES < 2 * GB;
}

void worker_kill(void) { kill(-group, SIGKILL); }

/* A process that embeds the VM outlives it, and would never reap a child that it did not start. So the copy is the
 * child of a go-between, which shares our memory and so costs no second copy. Every signal is blocked in the copy. */
static NOINLINE bool fork_orphan(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t go_between = vfork();
    if (go_between == 0) {
        if (fork() == 0)
            return true;
        _exit(0);
    }
    if (go_between > 0)
        waitpid(go_between, NULL, 0);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return false;
}

static void close_all_but(int one, int other)
{
    int last = MAX(one, other);
    /* Unlike close_range(), this works before Linux 5.9. */
    closefrom(last + 1);
    for (int descriptor = 0; descriptor < last; descriptor++)
        if (descriptor != one && descriptor != other)
            close(descriptor);
}

static void await_other_writers(const int ends[2])
{
    close(ends[1]);
    char byte;
    TEMP_FAILURE_RETRY(read(ends[0], &byte, 1));
    close(ends[0]);
}

bool become_heir(int kept_descriptor)
{
    /* Whoever sees the VM end may at once need its ports, locks and folder, so it waits until the heir has let go. */
    int holding[2];
    if (pipe2(holding, O_CLOEXEC))
        return false;
    if (!fork_orphan()) {
        await_other_writers(holding);
        return false;
    }
    close_all_but(kept_descriptor, holding[1]);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_DUMPABLE, 0);
    prctl(PR_SET_NAME, "dewar-heir");
    alarm((unsigned)MIN(flags.LingerSeconds, HEIR_SECONDS));
    /* It may be slow from here on, and must not keep the program's folder busy meanwhile. */
    AUTO_FREE char *root = cache_root_path(flags.CacheDirectory);
    flags.CacheDirectory = realpath(root, NULL);
    if (!flags.CacheDirectory || chdir("/"))
        _exit(0);
    close(holding[1]);
    idle_enter();
    memset(log_levels, LEVEL_OFF, sizeof log_levels);
    flags.PrintCompilation = false;
    flags.DumpCodeCache = flags.HtmlReport = NULL;
    return true;
}
