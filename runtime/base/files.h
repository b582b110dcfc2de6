/* runtime/base/files.h: what glibc lacks for files and folders. */
#pragma once

#include "runtime/base/base.h"

#include <sys/types.h>

/* Like mkdir -p. False, with errno set, on failure. */
MUST_CHECK bool make_folders(const char *path, mode_t mode);

/* All of a regular file, which the caller frees. NULL if it cannot be read. */
uint8_t *file_read(const char *path, size_t *size_bytes);
