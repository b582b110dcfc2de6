#include "runtime/base/cgroup.h"

#include "runtime/base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>

/* The first or second number in a file; 0 if there is none, as for "max" and "-1". */
static uint64_t read_number(const char *folder, const char *file, bool second)
{
    AUTO_FREE char *path = checked_format("%s/%s", folder, file);
    AUTO_FREE char *text = text_read_file(path);
    const char *at = text && second ? strchr(text, ' ') : text;
    long long number = at ? strtoll(at, NULL, 10) : 0;
    return MAX(number, 0);
}

static void limit_memory(struct cgroup_limits *limits, const char *folder, bool unified)
{
    uint64_t bytes = read_number(folder, unified ? "memory.max" : "memory.limit_in_bytes", false);
    if (bytes)
        limits->memory_bytes = MIN(limits->memory_bytes, bytes);
}

static void limit_processors(struct cgroup_limits *limits, const char *folder, bool unified)
{
    uint64_t quota = read_number(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", false);
    uint64_t period = quota ? read_number(folder, unified ? "cpu.max" : "cpu.cfs_period_us", unified) : 0;
    if (period)
        limits->processors = (unsigned)MIN(limits->processors, howmany(quota, period));
}

static bool has_controller(const char *controllers, const char *wanted)
{
    AUTO_FREE char *words = checked_strdup(controllers);
    return words_include(text_replace(words, ',', ' '), wanted);
}

/* In a container the group's own folder is often mounted as the root, so every level is tried. */
static void read_hierarchy(struct cgroup_limits *limits, const char *mount_path, const char *controllers, char *group)
{
    bool unified = !*controllers;
    bool memory = unified || has_controller(controllers, "memory"), cpu = unified || has_controller(controllers, "cpu");
    if (text_equals(group, "/"))
        *group = 0;
    while (memory || cpu) {
        AUTO_FREE char *folder = checked_format("%s/%s%s", mount_path, controllers, group);
        if (memory)
            limit_memory(limits, folder, unified);
        if (cpu)
            limit_processors(limits, folder, unified);
        char *slash = strrchr(group, '/');
        if (!slash)
            break;
        *slash = 0;
    }
}

struct cgroup_limits cgroup_read_limits(const char *membership_path, const char *mount_path)
{
    struct cgroup_limits limits = {UINT64_MAX, UINT_MAX};
    AUTO_FREE char *membership = text_read_file(membership_path);
    for (char *rest = membership, *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (line)
            read_hierarchy(&limits, mount_path, controllers, line);
    }
    return limits;
}
