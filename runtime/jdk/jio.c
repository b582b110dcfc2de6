/* The C library as the JDK's native libraries import it from the VM. */
#include "runtime/base/base.h"

#include <jni.h>
#include <stdarg.h>
#include <stdio.h>

/* Unlike vsnprintf, gives -1 if the text was cut short. */
JNIEXPORT int jio_vsnprintf(char *text, size_t size_bytes, const char *format, va_list arguments)
{
    if ((intptr_t)size_bytes <= 0)
        return -1;
    int length = vsnprintf(text, size_bytes, format, arguments);
    return (size_t)length >= size_bytes ? -1 : length;
}

JNIEXPORT int jio_snprintf(char *text, size_t size_bytes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = jio_vsnprintf(text, size_bytes, format, arguments);
    va_end(arguments);
    return length;
}

JNIEXPORT int jio_vfprintf(FILE *file, const char *format, va_list arguments)
{
    return vm_vfprintf(file, format, arguments);
}

JNIEXPORT int jio_fprintf(FILE *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = jio_vfprintf(file, format, arguments);
    va_end(arguments);
    return length;
}

JNIEXPORT char *JVM_NativePath(char *path) { return path; }
