#include "runtime/base/perf_map.h"

#include "runtime/base/text.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <unistd.h>

static int descriptor;

/* perf looks for this file, and no other. */
static void create_map(void)
{
    AUTO_FREE char *path = checked_format("/tmp/perf-%d.map", getpid());
    unlink(path);
    descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600);
}

void perf_map_add(const void *code, size_t size_bytes, const char *format, ...)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_map);
    struct text_stream stream;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(text_stream_open(&stream), format, arguments);
    va_end(arguments);
    AUTO_FREE char *name = text_replace(text_stream_close(&stream), '\n', '?');
    dprintf(descriptor, "%lx %zx %s\n", (uintptr_t)code, size_bytes, name);
}
