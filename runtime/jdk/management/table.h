/* runtime/jdk/management/table.h: the table of functions that libmanagement gets from JVM_GetManagement.
 * Each file of this folder fills in its own slots. Their order is the JDK's. */
#pragma once

#include "runtime/jdk/vm_entry.h"

enum jmm_slot {
    JMM_GET_VERSION = 2,
    JMM_GET_OPTIONAL_SUPPORT,
    JMM_GET_THREAD_INFO,
    JMM_GET_POOLS,
    JMM_GET_MANAGERS,
    JMM_GET_POOL_USAGE,
    JMM_GET_POOL_PEAK,
    JMM_GET_ONE_THREAD_ALLOCATION,
    JMM_GET_THREAD_ALLOCATIONS,
    JMM_GET_MEMORY_USAGE,
    JMM_GET_LONG,
    JMM_GET_BOOL,
    JMM_SET_BOOL,
    JMM_GET_LONGS,
    JMM_FIND_MONITOR_DEADLOCKS,
    JMM_GET_THREAD_CPU,
    JMM_GET_FLAG_NAMES,
    JMM_GET_FLAGS,
    JMM_GET_INTERNAL_THREAD_TIMES,
    JMM_RESET_STATISTIC,
    JMM_SET_POOL_SENSOR,
    JMM_SET_POOL_THRESHOLD,
    JMM_GET_POOL_COLLECTION_USAGE,
    JMM_GET_GC_ATTRIBUTE_INFO,
    JMM_GET_LAST_COLLECTION,
    JMM_GET_THREAD_CPU_OF_KIND,
    JMM_GET_THREAD_CPUS_OF_KIND,
    JMM_DUMP_HEAP,
    JMM_FIND_DEADLOCKS,
    JMM_SET_FLAG,
    JMM_GET_TOTAL_ALLOCATION,
    JMM_DUMP_THREADS,
    JMM_SET_GC_NOTIFICATIONS,
    JMM_GET_COMMANDS,
    JMM_GET_COMMAND_INFO,
    JMM_GET_COMMAND_ARGUMENTS,
    JMM_RUN_COMMAND,
    JMM_SET_COMMAND_NOTIFICATIONS,
    JMM_SLOT_COUNT,
};

void jmm_install_commands(void **table);
void jmm_install_flags(void **table);
void jmm_install_memory(void **table);
void jmm_install_notifications(void **table);
void jmm_install_threads(void **table);

/* A String[] of the names that name_at gives until it gives NULL. May collect; NULL means that an exception is
 * pending. */
jobjectArray jmm_names(struct thread *self, const char *(*name_at)(unsigned index));

/* Zeroes the count, or the time, of the delays of the thread with this id, or of every thread for 0. */
bool jmm_reset_delays(struct thread *self, jlong id, bool times);
