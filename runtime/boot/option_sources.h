/* runtime/boot/option_sources.h: where options come from: the launcher, the environment and files. */
#pragma once

#include "runtime/base/base.h"

#include <jni.h>

/* Adds every option to the stb_ds array *gathered, in the order in which they apply. Their text is never freed. False,
 * having said why, if a source cannot be read. */
MUST_CHECK bool option_sources_gather(const JavaVMInitArgs *arguments, char ***gathered);

/* The text of a file that a user wrote, without a byte-order mark. The caller frees it. NULL leaves the reason in
 * *problem. */
char *option_file_read(const char *path, const char **problem);
