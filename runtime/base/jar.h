/* runtime/base/jar.h: reading jars, through the JDK's libzip. Thread-safe. A fault in a jar is named in a warning. */
#pragma once

#include "runtime/base/base.h"

struct jar;

/* NULL if the file cannot be read as a jar. One that is opened twice is shared. */
struct jar *jar_open(const char *path);
void jar_close(struct jar *jar);

/* The content of an entry, which the caller frees; NULL if it is missing or damaged. path is only for the warning. */
uint8_t *jar_read(struct jar *jar, const char *path, const char *entry_name, size_t *size_bytes);
