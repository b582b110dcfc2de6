/* runtime/base/files.h: what glibc lacks for files and folders. */
#pragma once

#include "runtime/base/base.h"

#include <sys/types.h>

/* Like mkdir -p. False, with errno set, on failure. */
MUST_CHECK bool make_folders(const char *path, mode_t mode);
