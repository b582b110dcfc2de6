/* runtime/base/os.h: what the machine, or the container, gives this process. */
#pragma once

#include "runtime/base/base.h"

/* The least of the affinity mask and the cgroup's quota, unless ActiveProcessorCount says otherwise. */
unsigned os_processor_count(void);

/* The least of physical memory and the cgroup's limit. */
uint64_t os_memory_bytes(void);

/* The JAVA_HOME that holds this libjvm. */
const char *os_java_home(void);

/* Nanoseconds since the VM was created. */
int64_t os_uptime_nanos(void);
