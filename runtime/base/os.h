/* runtime/base/os.h: what the machine, or the container, gives this process. */
#pragma once

#include "runtime/base/base.h"

/* The least of the affinity mask and the cgroup's quota, unless ActiveProcessorCount says otherwise. */
unsigned os_processor_count(void);

/* The least of physical memory and the cgroup's limit. */
uint64_t os_memory_bytes(void);

/* The limit of `ulimit -v`, or UINT64_MAX. */
uint64_t os_address_space_bytes(void);

/* dlopen, for a library of the user's. One that was linked with -ffast-math makes the thread that loads it flush
 * subnormal numbers to zero, which this undoes. */
void *os_open_library(const char *path);

/* The JAVA_HOME that holds this libjvm. */
const char *os_java_home(void);

/* Differs between any two builds of this program or library, and between patch levels of the JDK under it. */
uint64_t os_build_id(void);

/* Nanoseconds since the VM was created. */
int64_t os_uptime_nanos(void);

/* Starts that clock. */
void os_init(void);

/* When the VM was created, in milliseconds since 1970. */
int64_t os_start_time_millis(void);

/* pattern with %p replaced by the process id, %t by the start time and %% by %. The caller frees it. */
char *os_expand_pattern(const char *pattern);

/* Runs a command that an option gave, with %p expanded, through the shell, and waits for it. */
void os_run_command(const char *command);

/* Where the JDK's tools look for a VM. It is not TMPDIR, which differs between processes. */
#define OS_TEMPORARY_DIRECTORY "/tmp"
