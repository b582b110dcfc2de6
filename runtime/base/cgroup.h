/* runtime/base/cgroup.h: the limits that control groups, version 1 or 2, put on a process. */
#pragma once

#include "runtime/base/base.h"

/* The largest value of a type means no limit. */
struct cgroup_limits {
    uint64_t memory_bytes;
    unsigned processors;
};

/* The tightest limits of the groups that a file like /proc/self/cgroup names, and of their ancestors. */
struct cgroup_limits cgroup_read_limits(const char *membership_path, const char *mount_path);
