#include "jit/code/worker.h"

#include "jit/channel.h"
#include "runtime/base/containers.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/base/os.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static int spawn(char *const *arguments, int channel, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, channel, WORKER_CHANNEL);
    for (int standard = 0; standard < WORKER_CHANNEL; standard++)
        posix_spawn_file_actions_addopen(&actions, standard, "/dev/null", O_RDWR, 0);
    posix_spawn_file_actions_addclosefrom_np(&actions, WORKER_CHANNEL + 1);
    posix_spawn_file_actions_addchdir_np(&actions, "/");

    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    /* The program's environment may hold secrets, a locale or an LD_PRELOAD; the worker wants none of them. */
    const char *temporary = getenv("TMPDIR");
    AUTO_FREE char *temporary_setting =
        checked_format("TMPDIR=%s", temporary && *temporary == '/' ? temporary : "/tmp");
    char *environment[] = {"PATH=/usr/bin:/bin:/usr/local/bin", temporary_setting, NULL};

    int error = posix_spawn(child, arguments[0], &actions, &attributes, arguments, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

int worker_start(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends))
        return -1;
    AUTO_FREE char *path = checked_format("%s/lib/" WORKER_NAME, os_java_home());
    AUTO_FREE char *processors = checked_format("--processors=%u", os_processor_count());
    char *arguments[] = {path, processors, flags.BackgroundCompilation ? NULL : "--hurry", NULL};
    pid_t child;
    int error = spawn(arguments, ends[1], &child);
    close(ends[1]);
    if (error) {
        log_info(LOG_JIT, "Cannot start %s: %s", path, strerror(error));
        close(ends[0]);
        return -1;
    }
    waitpid(child, NULL, 0);
    return ends[0];
}
