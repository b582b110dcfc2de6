#include "runtime/base/os.h"

#include "runtime/base/cgroup.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/base/text.h"

#include <dlfcn.h>
#include <elf.h>
#include <fenv.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

static int64_t start_nanos, start_millis;
static struct cgroup_limits container = {UINT64_MAX, UINT_MAX};
static const char *java_home;

void os_init(void)
{
    start_millis = clock_nanos(CLOCK_REALTIME) / NANOS_PER_MILLI;
    start_nanos = monotonic_nanos();
}

int64_t os_uptime_nanos(void) { return monotonic_nanos() - start_nanos; }

int64_t os_start_time_millis(void) { return start_millis; }

static void read_container_limits(void)
{
    if (flags.UseContainerSupport)
        container = cgroup_read_limits("/proc/self/cgroup", "/sys/fs/cgroup");
    if (container.memory_bytes != UINT64_MAX)
        log_info(LOG_OS_CONTAINER, "Memory Limit is: %" PRIu64, container.memory_bytes);
    if (container.processors != UINT_MAX)
        log_info(LOG_OS_CONTAINER, "CPU Quota count based on quota/period: %u", container.processors);
}

static struct cgroup_limits container_limits(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_container_limits);
    return container;
}

unsigned os_processor_count(void)
{
    if (flags.ActiveProcessorCount > 0)
        return (unsigned)flags.ActiveProcessorCount;
    cpu_set_t sets[8];
    int allowed = sched_getaffinity(0, sizeof sets, sets) == 0 ? CPU_COUNT_S(sizeof sets, sets) : 1;
    return MIN((unsigned)allowed, container_limits().processors);
}

uint64_t os_memory_bytes(void)
{
    if (flags.MaxRAM)
        return flags.MaxRAM;
    uint64_t physical = (uint64_t)sysconf(_SC_PHYS_PAGES) * PAGE_BYTES;
    return MIN(physical, container_limits().memory_bytes);
}

uint64_t os_address_space_bytes(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

void *os_open_library(const char *path)
{
    fenv_t before;
    fegetenv(&before);
    void *library = dlopen(path, RTLD_LAZY);
    fesetenv(&before);
    return library;
}

/* This code lies in HOME/lib/server/libjvm.so. */
static void find_java_home(void)
{
    Dl_info library;
    char *path = dladdr(&java_home, &library) ? realpath(library.dli_fname, NULL) : NULL;
    if (!path)
        fatal("cannot find the path of libjvm.so: %m");
    java_home = dirname(dirname(dirname(path)));
}

const char *os_java_home(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_java_home);
    return java_home;
}

uint64_t os_build_id(void)
{
    /* The linker defines this at the start of our own ELF file, whose first segment holds the notes. */
    extern const Elf64_Ehdr own_header __asm__("__ehdr_start");
    const char *base = (const char *)&own_header;
    const Elf64_Phdr *segments = (const Elf64_Phdr *)(base + own_header.e_phoff);
    AUTO_FREE char *classes = checked_format("%s/lib/modules", os_java_home());
    struct stat status = {0};
    stat(classes, &status);
    uint64_t id = (uint64_t)status.st_size << 32 ^ (uint64_t)status.st_mtime;
    for (unsigned i = 0; i < own_header.e_phnum; i++)
        if (segments[i].p_type == PT_NOTE)
            id = XXH3_64bits_withSeed(base + segments[i].p_vaddr, segments[i].p_filesz, id);
    return id;
}

char *os_expand_pattern(const char *pattern)
{
    struct text_stream text;
    FILE *out = text_stream_open(&text);
    for (const char *at = pattern; *at; at++) {
        char code = *at == '%' ? at[1] : '\0';
        if (code == 'p') {
            fprintf(out, "%d", getpid());
        } else if (code == 't') {
            char stamp[32];
            time_t seconds = start_millis / 1000;
            strftime(stamp, sizeof stamp, "%F_%H-%M-%S", localtime_r(&seconds, &(struct tm){0}));
            fputs(stamp, out);
        } else {
            fputc(*at, out);
        }
        at += code == 'p' || code == 't' || code == '%';
    }
    return text_stream_close(&text);
}

void os_run_command(const char *command)
{
    AUTO_FREE char *expanded = os_expand_pattern(command);
    printf("#   Executing /bin/sh -c \"%s\"...\n", expanded);
    fflush(stdout);
    if (system(expanded) < 0)
        warning("cannot run %s: %m", expanded);
}
