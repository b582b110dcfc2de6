/* runtime/link/boot_path.h: where the boot loader finds class files. */
#pragma once

#include "runtime/model/klass.h"
#include "runtime/model/thread.h"

struct boot_class_file {
    uint8_t *bytes; /* from malloc; NULL if there is no such class */
    size_t size_bytes;
    const struct symbol *source; /* "jrt:/java.base", or a path */
};

/* May collect, since it reads files as THREAD_SAFE. */
struct boot_class_file boot_path_read(struct thread *self, const struct symbol *class_name);
