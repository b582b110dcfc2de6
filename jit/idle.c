#include "jit/idle.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

void idle_demote(pid_t process) { sched_setscheduler(process, SCHED_IDLE, &(struct sched_param){0}); }

/* With autogroups the kernel shares time among sessions first, whatever their processes' priorities. So this takes a
 * session that nothing else is in, and lowers that. The kernel allows ten such changes a second, to all users. */
void idle_enter(void)
{
    enum { ATTEMPTS = 20, RETRY_MICROS = 100 * 1000 };
    static const char lowest[] = "19";
    int group = setsid() < 0 ? -1 : open("/proc/self/autogroup", O_WRONLY | O_CLOEXEC);
    if (group >= 0) {
        for (int left = ATTEMPTS; left && write(group, lowest, strlen(lowest)) < 0 && errno == EAGAIN; left--)
            usleep(RETRY_MICROS);
        close(group);
    }
    idle_demote(0);
}
