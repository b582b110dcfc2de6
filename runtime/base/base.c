#include "runtime/base/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

int (*vm_vfprintf)(FILE *file, const char *format, va_list arguments) = vfprintf;

int vm_fprintf(FILE *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vm_vfprintf(file, format, arguments);
    va_end(arguments);
    return length;
}

static void report(const char *kind, const char *format, va_list arguments)
{
    flockfile(stderr);
    vm_fprintf(stderr, "Dewar %s: ", kind);
    vm_vfprintf(stderr, format, arguments);
    vm_fprintf(stderr, "\n");
    funlockfile(stderr);
}

void fatal(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report("fatal error", format, arguments);
    va_end(arguments);
    abort();
}

void cannot_continue(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report("error", format, arguments);
    va_end(arguments);
    _Exit(1);
}

void warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report("warning", format, arguments);
    va_end(arguments);
}

static void *checked(void *memory)
{
    if (!memory)
        cannot_continue("out of native memory");
    return memory;
}

void *checked_calloc(size_t count, size_t size_bytes) { return checked(calloc(count ? count : 1, size_bytes)); }

void *checked_realloc(void *memory, size_t size_bytes) { return checked(realloc(memory, size_bytes ? size_bytes : 1)); }

void *checked_copy(const void *memory, size_t size_bytes)
{
    return memcpy(checked_realloc(NULL, size_bytes), memory, size_bytes);
}

char *checked_strdup(const char *text) { return checked(strdup(text)); }

char *checked_vformat(const char *format, va_list arguments)
{
    char *text = NULL;
    return checked(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *checked_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = checked_vformat(format, arguments);
    va_end(arguments);
    return text;
}

void free_indirect(void *pointer_address) { free(*(void **)pointer_address); }

int64_t clock_nanos(clockid_t clock)
{
    struct timespec now;
    return clock_gettime(clock, &now) == 0 ? timespec_nanos(now) : -1;
}
