/* runtime/inspect/perf_file.h: the file /tmp/hsperfdata_USER/PID, by which jps and jstat find a VM. Thread-safe. */
#pragma once

#include "runtime/base/base.h"

enum { PERF_FILE_BYTES = 32 * KB };

/* Maps a new, zeroed file, and removes those of dead VMs. NULL if there can be none. */
void *perf_file_create(void);

/* At exit. No file is made afterwards. */
void perf_file_remove(void);
bool perf_file_is_removed(void);
